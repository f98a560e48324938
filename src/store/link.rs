//! One-time links. Only their digests are stored.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::links;
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{LinkId, PersonId, WorkspaceId};
use crate::domain::person::Purpose;
use crate::domain::role::Role;

#[derive(Clone, Queryable, Insertable)]
#[diesel(table_name = links)]
pub struct Link {
    pub digest: Vec<u8>,
    pub id: LinkId,
    pub purpose: Purpose,
    /// Empty for the first owner.
    pub email: String,
    /// This and the next two are an invitation's.
    pub workspace_id: Option<WorkspaceId>,
    pub role: Role,
    pub made_by: Option<PersonId>,
    pub expires_at: Timestamp,
    /// The one that an invited person joins, if not the default.
    pub team: Option<String>,
}

pub fn insert(c: &mut Conn, link: &Link) -> Result<()> {
    q!(c, insert_into(links::table).values(link).execute(c))?;
    Ok(())
}

pub fn find(c: &mut Conn, digest: &[u8], now: Timestamp) -> Result<Option<Link>> {
    Ok(q!(c, links::table.find(digest).filter(links::expires_at.gt(now)).get_result(c)).optional()?)
}

pub fn invitations(c: &mut Conn, workspace: WorkspaceId, now: Timestamp) -> Result<Vec<Link>> {
    let query = links::table.filter(links::workspace_id.eq(workspace)).filter(links::expires_at.gt(now));
    Ok(q!(c, query.order(links::id.desc()).load(c))?)
}

pub fn sent_to(c: &mut Conn, email: &str, purpose: Purpose, now: Timestamp) -> Result<Vec<Link>> {
    let query = links::table.filter(links::email.eq(email)).filter(links::purpose.eq(purpose));
    Ok(q!(c, query.filter(links::expires_at.gt(now)).load(c))?)
}

/// Returns whether it was still there.
pub fn remove(c: &mut Conn, link: &Link) -> Result<bool> {
    Ok(q!(c, delete(links::table.find(&link.digest)).execute(c))? == 1)
}

pub fn remove_all(c: &mut Conn, email: &str, purpose: Purpose) -> Result<()> {
    q!(c, delete(links::table.filter(links::email.eq(email)).filter(links::purpose.eq(purpose))).execute(c))?;
    Ok(())
}

pub fn forget_expired(c: &mut Conn, now: Timestamp) -> Result<()> {
    q!(c, delete(links::table.filter(links::expires_at.le(now))).execute(c))?;
    Ok(())
}
