//! API tokens. Only their digests are stored.

use diesel::insert_into;
use diesel::prelude::*;

use super::schema::tokens;
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{TokenId, WorkspaceId};
use crate::domain::role::Role;

#[derive(Queryable, Insertable)]
#[diesel(table_name = tokens)]
pub struct Token {
    pub digest: Vec<u8>,
    pub id: TokenId,
    pub workspace_id: WorkspaceId,
    pub role: Role,
    pub created_at: Timestamp,
}

pub fn insert(c: &mut Conn, token: &Token) -> Result<()> {
    q!(c, insert_into(tokens::table).values(token).execute(c))?;
    Ok(())
}

pub fn find(c: &mut Conn, digest: &[u8]) -> Result<Option<Token>> {
    Ok(q!(c, tokens::table.find(digest).get_result(c)).optional()?)
}
