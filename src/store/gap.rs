use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::gaps::{self as table, dsl::*};
use super::{Conn, Result, big};
use crate::domain::id::{ConversationId, GapId, WorkspaceId};

#[derive(Debug, Clone, Queryable, Insertable, serde::Serialize, schemars::JsonSchema)]
#[diesel(table_name = table)]
pub struct Gap {
    pub id: GapId,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    #[serde(rename = "conversation")]
    pub conversation_id: ConversationId,
    /// Of the question.
    pub seq: i64,
    /// The last one that was asked.
    pub agent: String,
    pub question: String,
    /// Its search terms, with spaces between them.
    #[serde(skip)]
    pub terms: String,
}

pub fn insert(c: &mut Conn, gap: &Gap) -> Result<()> {
    q!(c, insert_into(gaps).values(gap).execute(c))?;
    Ok(())
}

pub fn newest(c: &mut Conn, workspace: WorkspaceId, most: usize) -> Result<Vec<Gap>> {
    Ok(q!(c, gaps.filter(workspace_id.eq(workspace)).order(id.desc()).limit(big(most)).load(c))?)
}

pub fn remove(c: &mut Conn, workspace: WorkspaceId, all: &[GapId]) -> Result<()> {
    q!(c, delete(gaps.filter(workspace_id.eq(workspace)).filter(id.eq_any(all))).execute(c))?;
    Ok(())
}
