//! The parts of replies on their way out. A conversation's lock guards all of its parts.

use channels::{RichText, Template};
use diesel::prelude::*;
use diesel::{insert_into, update};
use serde::{Deserialize, Serialize};

use super::schema::outbox::{self as table, dsl::*};
use super::{Conn, Result, big, prepared};
use crate::domain::attachment::Attachment;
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
    /// For the adapter.
    pub context: Option<String>,
    /// A [`Body`] in JSON.
    pub body: String,
    pub automated: bool,
    pub retry_until: Timestamp,
    pub delivery: Delivery,
    pub due_at: Option<Timestamp>,
    pub node_id: Option<NodeId>,
    pub attempts: i64,
    pub tried_at: Option<Timestamp>,
    pub platform_id: Option<String>,
    pub error: Option<String>,
    pub confirm_by: Option<Timestamp>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    pub text: RichText,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Attachment>,
    /// Without one, a template part is the channel's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<Template>,
}

impl Part {
    /// The number of the part that reopens a closed window.
    pub const TEMPLATE: i64 = -1;

    pub fn key(&self) -> (ConversationId, i64, i64) {
        (self.conversation_id, self.seq, self.part)
    }

    /// What a platform is given to bring back.
    pub fn reference(&self) -> String {
        format!("{}.{}.{}", self.conversation_id, self.seq, self.part - Self::TEMPLATE)
    }
}

pub fn insert(c: &mut Conn, row: &Part) -> Result<()> {
    q!(c, insert_into(outbox).values(row), prepared)?;
    Ok(())
}

pub fn save(c: &mut Conn, it: &Part) -> Result<()> {
    let claim = (due_at.eq(it.due_at), node_id.eq(it.node_id), attempts.eq(it.attempts));
    let times = (retry_until.eq(it.retry_until), tried_at.eq(it.tried_at));
    let result = (delivery.eq(it.delivery), platform_id.eq(&it.platform_id), error.eq(&it.error), confirm_by.eq(it.confirm_by));
    let key = conversation_id.eq(it.conversation_id).and(seq.eq(it.seq)).and(part.eq(it.part));
    q!(c, prepared::update(outbox, key, (claim, times, result)), prepared)?;
    Ok(())
}

pub fn reload(c: &mut Conn, it: &Part) -> Result<Part> {
    Ok(q!(c, outbox.find(it.key()).get_result(c))?)
}

/// The part whose turn it is, which holds back all later ones.
pub fn head(c: &mut Conn, conversation: ConversationId) -> Result<Option<Part>> {
    Ok(q!(c, outbox.filter(conversation_id.eq(conversation)).filter(due_at.is_not_null()).get_result(c)).optional()?)
}

/// A conversation's first parts in this state, in order.
pub fn in_state(c: &mut Conn, conversation: ConversationId, state: Delivery, most: usize) -> Result<Vec<Part>> {
    let query = outbox.filter(conversation_id.eq(conversation)).filter(delivery.eq(state));
    Ok(q!(c, query.order((seq, part)).limit(big(most)).load(c))?)
}

/// The last parts that may have left, newest first.
pub fn tried(c: &mut Conn, conversation: ConversationId, most: usize) -> Result<Vec<Part>> {
    let query = outbox.filter(conversation_id.eq(conversation)).filter(tried_at.is_not_null());
    Ok(q!(c, query.order((seq.desc(), part.desc())).limit(big(most)).load(c))?)
}

pub fn last_template(c: &mut Conn, conversation: ConversationId) -> Result<Option<Part>> {
    let query = outbox.filter(conversation_id.eq(conversation)).filter(part.eq(Part::TEMPLATE));
    Ok(q!(c, query.order(seq.desc()).first(c)).optional()?)
}

/// The part that has this reference, or else this id at the platform.
pub fn named(c: &mut Conn, channel: ChannelId, reference: Option<&str>, theirs: &str) -> Result<Option<Part>> {
    let of_channel = outbox.filter(channel_id.eq(channel));
    if let Some((conversation, message, number)) = reference.and_then(parse_reference) {
        let query = of_channel.filter(conversation_id.eq(conversation)).filter(seq.eq(message)).filter(part.eq(number));
        return Ok(q!(c, query.first(c)).optional()?);
    }
    Ok(q!(c, of_channel.filter(platform_id.eq(theirs)).first(c)).optional()?)
}

fn parse_reference(reference: &str) -> Option<(ConversationId, i64, i64)> {
    let mut fields = reference.split('.');
    let (conversation, message) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some((conversation, message, fields.next()?.parse::<i64>().ok()?.checked_add(Part::TEMPLATE)?))
}

/// Moves on what the platform had taken by `until`.
pub fn advance_all(c: &mut Conn, conversation: ConversationId, until: Timestamp, to: Delivery) -> Result<()> {
    let behind = delivery.eq(Delivery::Sent).or(delivery.eq(Delivery::Delivered));
    let query = outbox.filter(conversation_id.eq(conversation)).filter(tried_at.le(until)).filter(behind);
    q!(c, update(query).set(delivery.eq(to)).execute(c))?;
    Ok(())
}

/// Makes all of a channel's waiting heads due.
pub fn hurry(c: &mut Conn, channel: ChannelId, now: Timestamp) -> Result<()> {
    let query = outbox.filter(due_at.is_not_null()).filter(due_at.gt(now)).filter(channel_id.eq(channel));
    q!(c, update(query).set(due_at.eq(now)).execute(c))?;
    Ok(())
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
