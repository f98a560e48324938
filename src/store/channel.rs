//! What a channel gathers as it runs: its adapter's memory, and its troubles.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{channel_memory as memory, channel_troubles as troubles};
use super::{Conn, Result};
use crate::domain::health::{Side, Trouble};
use crate::domain::id::{ChannelId, WorkspaceId};

pub fn recall(c: &mut Conn, channel: ChannelId, key: &str) -> Result<Option<Vec<u8>>> {
    Ok(q!(c, memory::table.find((channel, key)).select(memory::value).get_result(c)).optional()?)
}

pub fn remember(c: &mut Conn, channel: ChannelId, key: &str, sealed: &[u8]) -> Result<()> {
    let value = memory::value.eq(sealed);
    let row = (memory::channel_id.eq(channel), memory::key.eq(key), value);
    q!(c, insert_into(memory::table).values(row).on_conflict(memory::table.primary_key()).do_update().set(value).execute(c))?;
    Ok(())
}

/// Trouble that goes on keeps the time at which it began.
pub fn set_trouble(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, trouble: &Trouble) -> Result<()> {
    let (reason, key) = (troubles::reason.eq(&trouble.reason), troubles::table.primary_key());
    let place = (troubles::channel_id.eq(channel), troubles::side.eq(trouble.side), troubles::workspace_id.eq(workspace));
    let row = (place, reason, troubles::since.eq(trouble.since));
    q!(c, insert_into(troubles::table).values(row).on_conflict(key).do_update().set(reason).execute(c))?;
    Ok(())
}

/// Returns whether there was any.
pub fn clear_trouble(c: &mut Conn, channel: ChannelId, side: Side) -> Result<bool> {
    Ok(q!(c, delete(troubles::table.find((channel, side))).execute(c))? > 0)
}

pub fn troubles(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<(ChannelId, Trouble)>> {
    let columns = (troubles::channel_id, (troubles::side, troubles::reason, troubles::since));
    Ok(q!(c, troubles::table.filter(troubles::workspace_id.eq(workspace)).order(troubles::side).select(columns).load(c))?)
}
