//! Who changed or approved what. No entry holds a secret.

use diesel::insert_into;
use diesel::prelude::*;

use super::schema::audit;
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::id::{AuditId, WorkspaceId};

#[derive(Queryable, Insertable, serde::Serialize, schemars::JsonSchema)]
#[diesel(table_name = audit)]
pub struct Entry {
    pub id: AuditId,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    /// As they were named at the time.
    pub actor: String,
    pub action: String,
    pub detail: String,
    pub created_at: Timestamp,
}

pub fn record(c: &mut Conn, workspace: WorkspaceId, by: &str, deed: &str, words: String, now: Timestamp) -> Result<()> {
    let entry = &Entry {
        id: AuditId::generate(),
        workspace_id: workspace,
        actor: by.to_owned(),
        action: deed.to_owned(),
        detail: words,
        created_at: now,
    };
    q!(c, insert_into(audit::table).values(entry).execute(c))?;
    Ok(())
}

/// Newest first.
pub fn page(c: &mut Conn, workspace: WorkspaceId, before: Option<AuditId>, most: usize) -> Result<Vec<Entry>> {
    let query = audit::table.filter(audit::workspace_id.eq(workspace)).filter(audit::id.lt(before.unwrap_or(AuditId::LAST)));
    Ok(q!(c, query.order(audit::id.desc()).limit(big(most)).load(c))?)
}
