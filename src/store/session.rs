//! Who is signed in. Only the digests of their cookies are stored.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::person::Person;
use super::schema::{people, sessions};
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::PersonId;

pub fn insert(c: &mut Conn, digest: &[u8], person: PersonId, expires_at: Timestamp) -> Result<()> {
    let row = (sessions::digest.eq(digest), sessions::person_id.eq(person), sessions::expires_at.eq(expires_at));
    q!(c, insert_into(sessions::table).values(row).execute(c))?;
    Ok(())
}

pub fn person(c: &mut Conn, digest: &[u8], now: Timestamp) -> Result<Option<Person>> {
    let query = sessions::table.inner_join(people::table).filter(sessions::digest.eq(digest));
    Ok(q!(c, query.filter(sessions::expires_at.gt(now)).select(people::all_columns).get_result(c)).optional()?)
}

pub fn end(c: &mut Conn, digest: &[u8]) -> Result<()> {
    q!(c, delete(sessions::table.find(digest)).execute(c))?;
    Ok(())
}

pub fn end_all(c: &mut Conn, person: PersonId) -> Result<()> {
    q!(c, delete(sessions::table.filter(sessions::person_id.eq(person))).execute(c))?;
    Ok(())
}

pub fn forget_expired(c: &mut Conn, now: Timestamp) -> Result<()> {
    q!(c, delete(sessions::table.filter(sessions::expires_at.le(now))).execute(c))?;
    Ok(())
}
