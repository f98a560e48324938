//! What came in and is no message to answer.

use diesel::insert_into;
use diesel::prelude::*;

use super::schema::{held, mentions};
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ChannelId, HeldId, WorkspaceId};

#[derive(Queryable, Insertable)]
#[diesel(table_name = held, treat_none_as_default_value = false)]
pub struct Held {
    pub id: HeldId,
    pub workspace_id: WorkspaceId,
    pub channel_id: ChannelId,
    pub file: String,
    pub reason: String,
    pub sender: Option<String>,
    pub summary: String,
    pub created_at: Timestamp,
}

/// `handles` are those that it mentions. Does nothing for a repeat.
pub fn insert(c: &mut Conn, row: &Held, handles: &[String]) -> Result<()> {
    if q!(c, insert_into(held::table).values(row).on_conflict_do_nothing().execute(c))? == 0 {
        return Ok(());
    }
    for handle in handles {
        let mention = (mentions::held_id.eq(row.id), mentions::handle.eq(handle), mentions::workspace_id.eq(row.workspace_id));
        q!(c, insert_into(mentions::table).values(mention).on_conflict_do_nothing().execute(c))?;
    }
    Ok(())
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, id: HeldId) -> Result<Option<Held>> {
    Ok(q!(c, held::table.find(id).filter(held::workspace_id.eq(workspace)).get_result(c)).optional()?)
}

/// Newest first.
pub fn page(c: &mut Conn, workspace: WorkspaceId, before: Option<HeldId>, most: usize) -> Result<Vec<Held>> {
    let query = held::table.filter(held::workspace_id.eq(workspace)).filter(held::id.lt(before.unwrap_or(HeldId::LAST)));
    Ok(q!(c, query.order(held::id.desc()).limit(big(most)).load(c))?)
}
