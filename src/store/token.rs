//! API tokens. Only their digests are stored.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::tokens;
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{PersonId, TokenId, WorkspaceId};
use crate::domain::role::Role;

#[derive(Queryable, Insertable)]
#[diesel(table_name = tokens)]
pub struct Token {
    pub digest: Vec<u8>,
    pub id: TokenId,
    pub workspace_id: WorkspaceId,
    pub role: Role,
    pub name: String,
    /// It never has more rights than they do.
    pub made_by: Option<PersonId>,
    pub created_at: Timestamp,
}

pub fn insert(c: &mut Conn, token: &Token) -> Result<()> {
    q!(c, insert_into(tokens::table).values(token).execute(c))?;
    Ok(())
}

pub fn find(c: &mut Conn, digest: &[u8]) -> Result<Option<Token>> {
    Ok(q!(c, tokens::table.find(digest).get_result(c)).optional()?)
}

/// Newest first.
pub fn all(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<Token>> {
    Ok(q!(c, tokens::table.filter(tokens::workspace_id.eq(workspace)).order(tokens::id.desc()).load(c))?)
}

pub fn remove(c: &mut Conn, token: &Token) -> Result<()> {
    q!(c, delete(tokens::table.find(&token.digest)).execute(c))?;
    Ok(())
}
