//! Sliding windows that all nodes share.

use std::time::Duration;

use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::throttles::dsl::*;
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::vault::digest;

/// Counts one attempt at `what`, or says how long it must wait.
pub fn attempt(c: &mut Conn, what: &str, most: usize, period: Duration, now: Timestamp) -> Result<Option<Duration>> {
    let (name, end) = (digest(what), now + period);
    let locking = insert_into(throttles).values((key.eq(&name), ends.eq("[]"), expires_at.eq(end))).on_conflict(key);
    let stored: String = q!(c, locking.do_update().set(expires_at.eq(end)).returning(ends).get_result(c))?;
    let mut times: Vec<i64> = serde_json::from_str(&stored)?;
    times.retain(|time| *time > now.millis());
    if times.len() >= most {
        return Ok(Some(times.first().map_or(period, |first| Timestamp::from_millis(*first).since(now))));
    }
    times.push(end.millis());
    q!(c, update(throttles.find(&name)).set(ends.eq(serde_json::to_string(&times)?)).execute(c))?;
    Ok(None)
}

/// Takes back one attempt.
pub fn forgive(c: &mut Conn, what: &str) -> Result<()> {
    let name = digest(what);
    let stored: Option<String> = q!(c, throttles.find(&name).select(ends), locked.get_result(c)).optional()?;
    let mut times: Vec<i64> = serde_json::from_str(stored.as_deref().unwrap_or("[]"))?;
    times.pop();
    q!(c, update(throttles.find(&name)).set(ends.eq(serde_json::to_string(&times)?)).execute(c))?;
    Ok(())
}

pub fn forget_expired(c: &mut Conn, now: Timestamp) -> Result<()> {
    q!(c, delete(throttles.filter(expires_at.le(now))).execute(c))?;
    Ok(())
}
