use diesel::insert_into;
use diesel::prelude::*;

use super::prepared::update;
use super::schema::conversations::dsl::*;
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::{Audience, Conversation};
use crate::domain::id::{ChannelId, ConversationId, IdentityId, WorkspaceId};

/// The columns that change over a conversation's life.
macro_rules! state {
    ($it:ident) => {
        (
            status.eq($it.stored_status),
            ends_at.eq($it.ends_at),
            quiet_until.eq($it.quiet_until),
            limited_until.eq($it.limited_until),
            consultations.eq(big($it.consultations)),
            undelivered.eq($it.undelivered),
            last_seq.eq($it.last_seq),
            last_contact_seq.eq($it.last_contact_seq),
            covered_seq.eq($it.covered_seq),
            handed_off_seq.eq($it.handed_off_seq),
            window_ends_at.eq($it.window_ends_at),
            window_replies.eq(big($it.window_replies)),
            due_at.eq($it.due_at),
            node_id.eq($it.node),
            fence.eq($it.fence),
            turn.eq($it.turn),
            turn_open.eq($it.turn_open),
            (context.eq(&$it.context), assignee.eq($it.assignee), wake_at.eq($it.wake_at)),
            (care.eq(serde_json::to_string(&$it.care)?), queue.eq($it.place().0), rank.eq($it.place().1)),
        )
    };
}

pub fn insert(c: &mut Conn, it: &Conversation) -> Result<()> {
    let fixed = (
        id.eq(it.id),
        workspace_id.eq(it.workspace),
        audience.eq(it.audience),
        channel_id.eq(it.channel),
        identity_id.eq(it.identity),
        number.eq(it.number),
        thread.eq(it.thread),
        is_test.eq(it.is_test),
        created_at.eq(it.created_at),
    );
    q!(c, insert_into(conversations).values((fixed, state!(it))), prepared)?;
    Ok(())
}

/// Stores the state of a conversation that this transaction has locked.
pub fn save(c: &mut Conn, it: &Conversation) -> Result<()> {
    q!(c, update(conversations, id.eq(it.id), state!(it)), prepared)?;
    Ok(())
}

pub fn save_consultations(c: &mut Conn, it: &Conversation, count: i64) -> Result<()> {
    q!(c, update(conversations, id.eq(it.id), consultations.eq(count)), prepared)?;
    Ok(())
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, key: ConversationId) -> Result<Option<Conversation>> {
    Ok(q!(c, conversations.find(key).filter(workspace_id.eq(workspace)).get_result(c)).optional()?)
}

/// In no order.
pub fn find_all(c: &mut Conn, workspace: WorkspaceId, keys: &[ConversationId]) -> Result<Vec<Conversation>> {
    // With the workspace in the query, SQLite may choose that index, and read all of its rows.
    let found: Vec<Conversation> = q!(c, conversations.filter(id.eq_any(keys)).load(c))?;
    Ok(found.into_iter().filter(|it| it.workspace == workspace).collect())
}

pub fn lock(c: &mut Conn, workspace: WorkspaceId, key: ConversationId) -> Result<Option<Conversation>> {
    Ok(q!(c, conversations.find(key).filter(workspace_id.eq(workspace)), locked.get_result(c)).optional()?)
}

/// Locks it if its fence is still the same. Returns the number of the contact's last message, and its consultations.
pub fn hold(c: &mut Conn, it: &Conversation) -> Result<Option<(i64, i64)>> {
    let query = conversations.find(it.id).filter(fence.eq(it.fence)).select((last_contact_seq, consultations));
    Ok(q!(c, query, locked.get_result(c)).optional()?)
}

/// The last one of the thread `within`.
pub fn lock_latest(c: &mut Conn, workspace: WorkspaceId, identity: IdentityId, within: i64) -> Result<Option<Conversation>> {
    let query = conversations.filter(identity_id.eq(identity)).filter(workspace_id.eq(workspace));
    Ok(q!(c, query.filter(number.ge(within)).filter(thread.eq(within)).order(number.desc()), locked.first(c)).optional()?)
}

/// An identity's conversations with numbers in `numbers`, newest first.
pub fn of_identity(
    c: &mut Conn,
    workspace: WorkspaceId,
    identity: IdentityId,
    numbers: (i64, i64),
    most: usize,
) -> Result<Vec<Conversation>> {
    let query = conversations.filter(identity_id.eq(identity)).filter(workspace_id.eq(workspace));
    Ok(q!(c, query.filter(number.between(numbers.0, numbers.1)).order(number.desc()).limit(big(most)).load(c))?)
}

/// Those that came before it in its thread, newest first.
pub fn earlier(c: &mut Conn, it: &Conversation, most: usize) -> Result<Vec<Conversation>> {
    let Some(identity) = it.identity.filter(|_| it.number > it.thread.max(1)) else { return Ok(Vec::new()) };
    let query = conversations.filter(identity_id.eq(identity)).filter(number.between(it.thread, it.number - 1));
    Ok(q!(c, query.filter(thread.eq(it.thread)).order(number.desc()).limit(big(most)).load(c))?)
}

/// Customers' conversations, newest first, without tests.
pub fn page(c: &mut Conn, workspace: WorkspaceId, before: Option<ConversationId>, most: usize) -> Result<Vec<Conversation>> {
    // Given a plain equality, PostgreSQL would walk down the primary key, past every ticket. A list of one keeps it on the index.
    let query =
        conversations.filter(workspace_id.eq_any([workspace])).filter(is_test.eq(false)).filter(audience.eq(Audience::Customer));
    let query = query.filter(id.lt(before.unwrap_or(ConversationId::LAST))).order((workspace_id.desc(), id.desc()));
    Ok(q!(c, query.limit(big(most)).load(c))?)
}

/// The workspaces in which a conversation waits for a turn.
pub fn waiting_workspaces(c: &mut Conn) -> Result<Vec<WorkspaceId>> {
    let query = conversations.filter(due_at.is_not_null()).filter(node_id.is_null()).filter(is_test.eq(false));
    Ok(q!(c, query.select(workspace_id).distinct().load(c))?)
}

/// Locks those that have waited longest, passing over any that another node is taking.
pub fn lock_waiting(c: &mut Conn, workspace: WorkspaceId, most: usize) -> Result<Vec<Conversation>> {
    let query = conversations.filter(workspace_id.eq(workspace)).filter(due_at.is_not_null()).filter(node_id.is_null());
    Ok(q!(c, query.filter(is_test.eq(false)).order(due_at).limit(big(most)), claimed.load(c))?)
}

/// When the channel's newest conversation began.
pub fn last_on(c: &mut Conn, channel: ChannelId) -> Result<Option<Timestamp>> {
    // A list of one, as in `page`.
    let query = conversations.filter(channel_id.eq_any([channel])).order((channel_id.desc(), id.desc()));
    Ok(q!(c, query.select(created_at).first(c)).optional()?)
}

/// For background work, which finds conversations by their ids alone.
pub fn get(c: &mut Conn, key: ConversationId) -> Result<Option<Conversation>> {
    Ok(q!(c, conversations.find(key).get_result(c)).optional()?)
}
