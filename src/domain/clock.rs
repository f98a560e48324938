use std::convert::Infallible;
use std::ops::Add;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use diesel::deserialize::FromSqlRow;
use diesel::expression::AsExpression;
use diesel::sql_types::BigInt;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tokio::sync::watch;
use tokio::time::Instant;

use super::column::column;

pub const DAY: Duration = Duration::from_hours(24);

/// A time: in RFC 3339 in JSON, and otherwise in milliseconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, AsExpression, FromSqlRow, schemars::JsonSchema)]
#[diesel(sql_type = BigInt)]
pub struct Timestamp(#[schemars(with = "String")] i64);

column!(Timestamp, BigInt, i64, |time| &time.0, i64, |millis| Ok::<_, Infallible>(Self(millis)));

impl Timestamp {
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.max(0))
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self::from_millis(self.0 - (Self(0) + duration).0)
    }

    /// Zero if `earlier` is not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).try_into().unwrap_or_default())
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&humantime::format_rfc3339_millis(UNIX_EPOCH + self.since(Self(0))))
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time: jiff::Timestamp = String::deserialize(deserializer)?.parse().map_err(Error::custom)?;
        Ok(Self::from_millis(time.as_millisecond()))
    }
}

/// The time that every deadline, back-off and window reads. The default is the system's.
#[derive(Clone, Default)]
pub struct Clock {
    skipped: Option<Arc<watch::Sender<Duration>>>,
}

impl Clock {
    /// A clock that runs as usual, and that [`Self::advance`] also moves.
    pub fn adjustable() -> Self {
        Self { skipped: Some(Arc::new(watch::Sender::new(Duration::ZERO))) }
    }

    pub fn advance(&self, by: Duration) {
        if let Some(skipped) = &self.skipped {
            skipped.send_modify(|skipped| *skipped += by);
        }
    }

    pub fn now(&self) -> Timestamp {
        Timestamp(0) + (SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default() + self.skipped())
    }

    /// Monotonic, for deadlines.
    pub fn instant(&self) -> Instant {
        Instant::now() + self.skipped()
    }

    pub fn millis_since(&self, start: Instant) -> usize {
        self.instant().duration_since(start).as_millis().try_into().unwrap_or(usize::MAX)
    }

    pub async fn sleep(&self, duration: Duration) {
        self.sleep_until(self.instant() + duration).await;
    }

    pub async fn sleep_until(&self, deadline: Instant) {
        let Some(skipped) = &self.skipped else { return tokio::time::sleep_until(deadline).await };
        let mut moves = skipped.subscribe();
        while self.instant() < deadline {
            let _ = tokio::time::timeout(deadline.duration_since(self.instant()), moves.changed()).await;
        }
    }

    /// The result of `work`, or nothing if the deadline comes first.
    pub async fn before<T>(&self, deadline: Instant, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.sleep_until(deadline) => None,
            result = work => Some(result),
        }
    }

    fn skipped(&self) -> Duration {
        self.skipped.as_ref().map_or(Duration::ZERO, |skipped| *skipped.borrow())
    }
}
