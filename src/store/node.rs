//! Nodes, and the claims that they hold on conversations, on parts of the outbox and on jobs.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::BigInt;
use diesel::{delete, insert_into, select, update};

use super::schema::{conversations, jobs, nodes, outbox, subscriptions};
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ChannelId, ConversationId, JobId, NodeId};

/// Shorter, and a pause in the database makes healthy nodes lose their work.
/// Longer, and customers wait that much more after a crash.
pub const SILENCE: Duration = Duration::from_secs(10);

/// One holding of a turn, a send or a job. It names the holding, so releasing it does nothing once it has changed hands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Claim {
    Turn { conversation: ConversationId, fence: i64 },
    Send { part: (ConversationId, i64, i64), attempt: i64 },
    Job { id: JobId, attempt: i64 },
}

/// Renews this node's heartbeat, and returns how many nodes there are. A judge also forgets those that fell silent.
pub fn heartbeat(c: &mut Conn, node: NodeId, is_judge: bool) -> Result<usize> {
    let now = clock(c)?;
    let seen = nodes::seen_at.eq(now);
    q!(c, insert_into(nodes::table).values((nodes::id.eq(node), seen)).on_conflict(nodes::id).do_update().set(seen).execute(c))?;
    if is_judge {
        q!(c, delete(nodes::table.filter(nodes::seen_at.le(now.minus(SILENCE)))).execute(c))?;
    }
    living(c)
}

pub fn living(c: &mut Conn) -> Result<usize> {
    let recent = nodes::table.filter(nodes::seen_at.gt(clock(c)?.minus(SILENCE)));
    Ok(q!(c, recent.select(nodes::id).load::<NodeId>(c))?.len())
}

/// Those that have neither left nor been judged silent.
pub fn known(c: &mut Conn) -> Result<Vec<NodeId>> {
    Ok(q!(c, nodes::table.select(nodes::id).load(c))?)
}

fn clock(c: &mut Conn) -> Result<Timestamp> {
    let clock = match c {
        Conn::Sqlite(_) => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
        Conn::Pg(_) => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
    };
    Ok(q!(c, select(sql::<BigInt>(clock)).get_result(c))?)
}

/// Lets the other nodes take over at once.
pub fn leave(c: &mut Conn, node: NodeId) -> Result<()> {
    q!(c, delete(nodes::table.find(node)).execute(c))?;
    Ok(())
}

/// Claims those of `channels` that no node has, and returns all that this node has.
pub fn claim_subscriptions(c: &mut Conn, node: NodeId, mut channels: Vec<ChannelId>) -> Result<HashSet<ChannelId>> {
    let mut holders: HashMap<ChannelId, NodeId> = q!(c, subscriptions::table.load(c))?.into_iter().collect();
    channels.retain(|channel| !holders.contains_key(channel));
    channels.sort();
    for channel in channels {
        let row = (subscriptions::channel_id.eq(channel), subscriptions::node_id.eq(node));
        if q!(c, insert_into(subscriptions::table).values(row).on_conflict_do_nothing().execute(c))? == 1 {
            holders.insert(channel, node);
        }
    }
    Ok(holders.into_iter().filter(|(_, holder)| *holder == node).map(|(channel, _)| channel).collect())
}

/// Every claim, with its holder. A test's turn is not among them: nobody waits for it to resume.
pub fn claims(c: &mut Conn) -> Result<Vec<(NodeId, Claim)>> {
    let query = conversations::table.filter(conversations::due_at.is_not_null()).filter(conversations::node_id.is_not_null());
    let columns = (conversations::node_id.assume_not_null(), conversations::id, conversations::fence);
    let turns: Vec<(NodeId, ConversationId, i64)> =
        q!(c, query.filter(conversations::is_test.eq(false)).select(columns).load(c))?;
    let query = outbox::table.filter(outbox::due_at.is_not_null()).filter(outbox::node_id.is_not_null());
    let columns = (outbox::node_id.assume_not_null(), (outbox::conversation_id, outbox::seq, outbox::part), outbox::attempts);
    let sends: Vec<(NodeId, (ConversationId, i64, i64), i64)> = q!(c, query.select(columns).load(c))?;
    let turns = turns.into_iter().map(|(node, conversation, fence)| (node, Claim::Turn { conversation, fence }));
    let sends = sends.into_iter().map(|(node, part, attempt)| (node, Claim::Send { part, attempt }));
    let query =
        jobs::table.filter(jobs::node_id.is_not_null()).select((jobs::node_id.assume_not_null(), jobs::id, jobs::attempts));
    let jobs = q!(c, query.load(c))?.into_iter().map(|(node, id, attempt)| (node, Claim::Job { id, attempt }));
    Ok(turns.chain(sends).chain(jobs).collect())
}

pub fn release(c: &mut Conn, claim: Claim) -> Result<()> {
    match claim {
        Claim::Turn { conversation, fence } => {
            let held = conversations::table.find(conversation).filter(conversations::fence.eq(fence));
            q!(c, update(held).set((conversations::node_id.eq(None::<NodeId>), conversations::fence.eq(fence + 1))).execute(c))?
        }
        Claim::Send { part, attempt } => {
            let held = outbox::table.find(part).filter(outbox::attempts.eq(attempt));
            q!(c, update(held).set(outbox::node_id.eq(None::<NodeId>)).execute(c))?
        }
        Claim::Job { id, attempt } => {
            let held = jobs::table.find(id).filter(jobs::attempts.eq(attempt));
            q!(c, update(held).set(jobs::node_id.eq(None::<NodeId>)).execute(c))?
        }
    };
    Ok(())
}
