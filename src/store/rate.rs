//! Allowances that refill evenly, shared by all nodes.

use std::num::NonZeroU32;
use std::time::Duration;

use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::rates::dsl::*;
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::vault::digest;

/// Takes one of `most` in each `period`, or says how long it is until the next.
pub fn take(c: &mut Conn, what: &str, most: NonZeroU32, period: Duration, now: Timestamp) -> Result<Option<Duration>> {
    let name = digest(what);
    let locking = insert_into(rates).values((key.eq(&name), full_at.eq(now))).on_conflict(key);
    let stored: Timestamp = q!(c, locking.do_update().set(full_at.eq(full_at)).returning(full_at).get_result(c))?;
    let next = stored.max(now) + period / most.get();
    if next > now + period {
        return Ok(Some(next.since(now + period)));
    }
    q!(c, update(rates.find(&name)).set(full_at.eq(next)).execute(c))?;
    Ok(None)
}

pub fn forget_expired(c: &mut Conn, now: Timestamp) -> Result<()> {
    q!(c, delete(rates.filter(full_at.le(now))).execute(c))?;
    Ok(())
}
