//! What a channel gathers as it runs: its adapter's memory, and its troubles.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{channel_memory as memory, channel_troubles as troubles, channels, held, identities, subscriptions};
use super::{Conn, Result};
use crate::domain::health::{Side, Trouble};
use crate::domain::id::{ChannelId, HeldId, IdentityId, WorkspaceId};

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

/// How many channels have trouble, in all workspaces.
pub fn count_troubled(c: &mut Conn) -> Result<usize> {
    let active = channels::table.filter(channels::active.eq(true)).select(channels::id);
    let query = troubles::table.filter(troubles::channel_id.eq_any(active)).select(troubles::channel_id);
    Ok(q!(c, query.distinct().load::<ChannelId>(c))?.len())
}

/// Whether anything has come in on it.
pub fn is_used(c: &mut Conn, channel: ChannelId) -> Result<bool> {
    let identity =
        q!(c, identities::table.filter(identities::channel_id.eq(channel)).select(identities::id).first::<IdentityId>(c));
    Ok(identity.optional()?.is_some()
        || q!(c, held::table.filter(held::channel_id.eq(channel)).select(held::id).first::<HeldId>(c)).optional()?.is_some())
}

pub(super) fn remove(c: &mut Conn, channel: ChannelId) -> Result<()> {
    q!(c, delete(memory::table.filter(memory::channel_id.eq(channel))).execute(c))?;
    q!(c, delete(troubles::table.filter(troubles::channel_id.eq(channel))).execute(c))?;
    q!(c, delete(subscriptions::table.find(channel)).execute(c))?;
    q!(c, delete(channels::table.find(channel)).execute(c))?;
    Ok(())
}
