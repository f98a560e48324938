use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::saved_replies::dsl::*;
use super::{Conn, Result};
use crate::domain::id::WorkspaceId;

#[derive(Clone, Queryable, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SavedReply {
    pub title: String,
    pub text: String,
}

pub fn all(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<SavedReply>> {
    Ok(q!(c, saved_replies.filter(workspace_id.eq(workspace)).order(title).select((title, text)).load(c))?)
}

pub fn save(c: &mut Conn, workspace: WorkspaceId, reply: &SavedReply) -> Result<()> {
    let (words, key) = (text.eq(&reply.text), saved_replies.primary_key());
    let row = (workspace_id.eq(workspace), title.eq(&reply.title), words);
    q!(c, insert_into(saved_replies).values(row).on_conflict(key).do_update().set(words).execute(c))?;
    Ok(())
}

/// Returns whether it was there.
pub fn remove(c: &mut Conn, workspace: WorkspaceId, name: &str) -> Result<bool> {
    Ok(q!(c, delete(saved_replies.find((workspace, name))).execute(c))? == 1)
}
