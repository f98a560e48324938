//! Days and months, in UTC.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::column::written_as_text;

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1_000;
const EPOCH: Date = date(1970, 1, 1);

/// Days are counted from 1970.
pub fn day_of(time: Timestamp) -> i64 {
    time.millis() / DAY_MILLIS
}

pub fn date_of(day: i64) -> Date {
    EPOCH.saturating_add(jiff::SignedDuration::from_millis(day.saturating_mul(DAY_MILLIS)))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Month(Date);

impl Month {
    pub fn of(time: Timestamp) -> Self {
        Self(date_of(day_of(time)).first_of_month())
    }

    pub fn days(self) -> Range<i64> {
        let first = self.0.duration_since(EPOCH).as_hours() / 24;
        first..first + i64::from(self.0.days_in_month())
    }

    pub fn plus(self, months: i8) -> Self {
        Self(self.0.saturating_add(months.months()).first_of_month())
    }

    pub fn name(self) -> String {
        self.0.strftime("%B %Y").to_string()
    }
}

impl FromStr for Month {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        format!("{text}-01").parse().ok().map(Self).ok_or_else(|| "write the month as 2027-01".to_owned())
    }
}

impl fmt::Display for Month {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%Y-%m").fmt(formatter)
    }
}

written_as_text!(Month);
