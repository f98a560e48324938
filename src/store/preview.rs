//! Preview links, of which only the digests are stored, and the feedback that came through them.

use diesel::prelude::*;
use diesel::{delete, insert_into};
use schemars::JsonSchema;
use serde::Serialize;

use super::schema::{feedback, previews};
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ConversationId, PreviewId, WorkspaceId};

#[derive(Clone, Queryable, Insertable, Serialize, JsonSchema)]
#[diesel(table_name = previews)]
pub struct Preview {
    pub id: PreviewId,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    pub team: String,
    #[serde(skip)]
    pub digest: Vec<u8>,
    /// Of whoever it is for.
    pub name: String,
    pub expires_at: Timestamp,
}

#[derive(Queryable, Insertable, AsChangeset, Serialize, JsonSchema)]
#[diesel(table_name = feedback, primary_key(conversation_id, seq))]
pub struct Feedback {
    pub conversation_id: ConversationId,
    pub seq: i64,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    pub team: String,
    /// The link's name.
    pub author: String,
    pub is_good: bool,
    pub text: String,
    pub created_at: Timestamp,
}

pub fn insert(c: &mut Conn, preview: &Preview) -> Result<()> {
    q!(c, insert_into(previews::table).values(preview).execute(c))?;
    Ok(())
}

pub fn find(c: &mut Conn, digest: &[u8], now: Timestamp) -> Result<Option<Preview>> {
    Ok(q!(c, previews::table.filter(previews::digest.eq(digest)).filter(previews::expires_at.gt(now)).get_result(c))
        .optional()?)
}

/// Newest first.
pub fn of_team(c: &mut Conn, workspace: WorkspaceId, team: &str, now: Timestamp) -> Result<Vec<Preview>> {
    let query = previews::table.filter(previews::workspace_id.eq(workspace)).filter(previews::team.eq(team));
    Ok(q!(c, query.filter(previews::expires_at.gt(now)).order(previews::id.desc()).load(c))?)
}

pub fn remove(c: &mut Conn, id: PreviewId) -> Result<()> {
    q!(c, delete(previews::table.find(id)).execute(c))?;
    Ok(())
}

pub fn forget_team(c: &mut Conn, workspace: WorkspaceId, team: &str) -> Result<()> {
    q!(c, delete(previews::table.filter(previews::workspace_id.eq(workspace)).filter(previews::team.eq(team))).execute(c))?;
    q!(c, delete(feedback::table.filter(feedback::workspace_id.eq(workspace)).filter(feedback::team.eq(team))).execute(c))?;
    Ok(())
}

pub fn forget_expired(c: &mut Conn, now: Timestamp) -> Result<()> {
    q!(c, delete(previews::table.filter(previews::expires_at.le(now))).execute(c))?;
    Ok(())
}

/// It replaces what was said of that reply before.
pub fn save_feedback(c: &mut Conn, it: &Feedback) -> Result<()> {
    q!(c, insert_into(feedback::table).values(it).on_conflict(feedback::table.primary_key()).do_update().set(it).execute(c))?;
    Ok(())
}

pub fn feedback_in(c: &mut Conn, conversation: ConversationId) -> Result<Vec<Feedback>> {
    Ok(q!(c, feedback::table.filter(feedback::conversation_id.eq(conversation)).load(c))?)
}

/// Newest first.
pub fn feedback_on(c: &mut Conn, workspace: WorkspaceId, team: &str, most: usize) -> Result<Vec<Feedback>> {
    let query = feedback::table.filter(feedback::workspace_id.eq(workspace)).filter(feedback::team.eq(team));
    Ok(q!(c, query.order(feedback::created_at.desc()).limit(big(most)).load(c))?)
}
