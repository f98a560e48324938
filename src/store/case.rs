use std::collections::HashMap;

use diesel::prelude::*;
use diesel::{delete, insert_into};
use schemars::JsonSchema;
use serde::Serialize;

use super::schema::cases::dsl::*;
use super::{Conn, Result, big};
use crate::domain::case::TestCase;
use crate::domain::id::{CaseId, ConversationId, WorkspaceId};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SavedCase {
    pub id: CaseId,
    /// It is erased with the one that it came from.
    pub conversation: Option<ConversationId>,
    #[serde(flatten)]
    pub case: TestCase,
}

pub fn save(c: &mut Conn, workspace: WorkspaceId, key: &str, it: &SavedCase) -> Result<()> {
    let json = serde_json::to_string(&it.case)?;
    let content = (name.eq(&it.case.name), body.eq(&json));
    let row = (id.eq(it.id), workspace_id.eq(workspace), team.eq(key), conversation_id.eq(it.conversation), content);
    q!(c, insert_into(cases).values(row).on_conflict(id).do_update().set(content).execute(c))?;
    Ok(())
}

pub fn names(c: &mut Conn, workspace: WorkspaceId, key: &str) -> Result<HashMap<String, CaseId>> {
    Ok(q!(c, cases.filter(workspace_id.eq(workspace)).filter(team.eq(key)).select((name, id)).load(c))?.into_iter().collect())
}

/// Newest first, from `last` down.
pub fn page(c: &mut Conn, workspace: WorkspaceId, key: &str, last: Option<CaseId>, most: usize) -> Result<Vec<SavedCase>> {
    let query = cases.filter(workspace_id.eq(workspace)).filter(team.eq(key)).filter(id.le(last.unwrap_or(CaseId::LAST)));
    let rows: Vec<(CaseId, Option<ConversationId>, String)> =
        q!(c, query.order(id.desc()).limit(big(most)).select((id, conversation_id, body)).load(c))?;
    rows.into_iter()
        .map(|(own, conversation, json)| Ok(SavedCase { id: own, conversation, case: serde_json::from_str(&json)? }))
        .collect()
}

/// One, or all of the team's. Returns whether there were any.
pub fn remove(c: &mut Conn, workspace: WorkspaceId, key: &str, only: Option<CaseId>) -> Result<bool> {
    let theirs = cases.filter(workspace_id.eq(workspace)).filter(team.eq(key));
    Ok(match only {
        Some(only) => q!(c, delete(theirs.filter(id.eq(only))).execute(c))?,
        None => q!(c, delete(theirs).execute(c))?,
    } > 0)
}
