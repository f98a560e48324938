//! The parts of replies on their way out. A conversation's lock guards all of its parts.

use diesel::prelude::*;
use diesel::{insert_into, update};

use super::schema::outbox::{self as table, dsl::*};
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ChannelId, ConversationId, NodeId, WorkspaceId};
use crate::domain::message::Delivery;

#[derive(Debug, Clone, Queryable, Insertable)]
#[diesel(table_name = table, treat_none_as_default_value = false)]
pub struct Part {
    pub conversation_id: ConversationId,
    pub seq: i64,
    pub part: i64,
    pub workspace_id: WorkspaceId,
    pub channel_id: ChannelId,
    pub address: String,
    /// A `RichText` in JSON.
    pub body: String,
    pub automated: bool,
    pub created_at: Timestamp,
    pub delivery: Delivery,
    pub due_at: Option<Timestamp>,
    pub node_id: Option<NodeId>,
    pub attempts: i64,
    pub platform_id: Option<String>,
    pub error: Option<String>,
    pub confirm_by: Option<Timestamp>,
}

impl Part {
    pub fn key(&self) -> (ConversationId, i64, i64) {
        (self.conversation_id, self.seq, self.part)
    }
}

pub fn insert(c: &mut Conn, row: &Part) -> Result<()> {
    q!(c, insert_into(outbox).values(row).execute(c))?;
    Ok(())
}

pub fn save(c: &mut Conn, it: &Part) -> Result<()> {
    let claim = (due_at.eq(it.due_at), node_id.eq(it.node_id), attempts.eq(it.attempts));
    let result = (delivery.eq(it.delivery), platform_id.eq(&it.platform_id), error.eq(&it.error), confirm_by.eq(it.confirm_by));
    q!(c, update(outbox.find(it.key())).set((claim, result)).execute(c))?;
    Ok(())
}

pub fn reload(c: &mut Conn, it: &Part) -> Result<Part> {
    Ok(q!(c, outbox.find(it.key()).get_result(c))?)
}

/// The part whose turn it is, which holds back all later ones.
pub fn head(c: &mut Conn, conversation: ConversationId) -> Result<Option<Part>> {
    Ok(q!(c, outbox.filter(conversation_id.eq(conversation)).filter(due_at.is_not_null()).get_result(c)).optional()?)
}

/// The parts that still wait, in order, starting with the message `from`.
pub fn queued(c: &mut Conn, conversation: ConversationId, from: i64, most: usize) -> Result<Vec<Part>> {
    let query = outbox.filter(conversation_id.eq(conversation)).filter(seq.ge(from)).filter(delivery.eq(Delivery::Queued));
    Ok(q!(c, query.order((seq, part)).limit(big(most)).load(c))?)
}

pub fn of_messages(c: &mut Conn, conversation: &Conversation, first: i64, last: i64) -> Result<Vec<Part>> {
    Ok(q!(c, outbox.filter(conversation_id.eq(conversation.id)).filter(seq.between(first, last)).order((seq, part)).load(c))?)
}

/// The conversations whose head is due and unclaimed.
pub fn due(c: &mut Conn, now: Timestamp, most: usize) -> Result<Vec<(WorkspaceId, ConversationId)>> {
    let query = outbox.filter(due_at.is_not_null()).filter(due_at.le(now)).filter(node_id.is_null());
    Ok(q!(c, query.order(due_at).limit(big(most)).select((workspace_id, conversation_id)).load(c))?)
}

/// Sends that have stayed unconfirmed for too long.
pub fn overdue(c: &mut Conn, now: Timestamp) -> Result<Vec<Part>> {
    Ok(q!(c, outbox.filter(confirm_by.le(now)).load(c))?)
}
