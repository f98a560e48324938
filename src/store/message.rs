use diesel::prelude::*;
use diesel::{insert_into, update};

use super::schema::messages::dsl::*;
use super::schema::unreadable_payloads as payloads;
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ChannelId, IdentityId, PayloadId, WorkspaceId};
use crate::domain::message::{Author, Message};

const MESSAGE: (seq, author, author_id, private, edited_at, text, created_at) =
    (seq, author, author_id, private, edited_at, text, created_at);

/// `origin` is the platform's id for a contact's message.
pub fn insert(c: &mut Conn, conversation: &Conversation, message: &Message, origin: Option<&str>) -> Result<()> {
    let row = (
        conversation_id.eq(conversation.id),
        seq.eq(message.seq),
        workspace_id.eq(conversation.workspace),
        author.eq(message.author),
        author_id.eq(&message.author_id),
        private.eq(message.private),
        identity_id.eq(origin.and(conversation.identity)),
        platform_id.eq(origin),
        edited_at.eq(message.edited_at),
        text.eq(&message.text),
        created_at.eq(message.created_at),
    );
    q!(c, insert_into(messages).values(row).execute(c))?;
    Ok(())
}

/// A contact's message and its edits, oldest first.
pub fn versions(c: &mut Conn, workspace: WorkspaceId, identity: IdentityId, origin: &str) -> Result<Vec<Message>> {
    let query = messages.filter(identity_id.eq(identity)).filter(platform_id.eq(origin)).filter(workspace_id.eq(workspace));
    Ok(q!(c, query.order((conversation_id, seq)).select(MESSAGE).load(c))?)
}

/// The last messages after `after` that the contact has seen or written, oldest first.
pub fn public(c: &mut Conn, conversation: &Conversation, after: i64, most: usize) -> Result<Vec<Message>> {
    let query = messages.filter(conversation_id.eq(conversation.id)).filter(seq.gt(after)).filter(private.eq(false));
    let mut found: Vec<Message> = q!(c, query.order(seq.desc()).limit(big(most)).select(MESSAGE).load(c))?;
    found.reverse();
    Ok(found)
}

pub fn from_contact(c: &mut Conn, conversation: &Conversation, after: i64) -> Result<Vec<Message>> {
    let query = messages.filter(conversation_id.eq(conversation.id)).filter(seq.gt(after)).filter(author.eq(Author::Contact));
    Ok(q!(c, query.order(seq).select(MESSAGE).load(c))?)
}

pub fn last_seen_from(c: &mut Conn, conversation: &Conversation, writer: Author) -> Result<Option<i64>> {
    let query = messages.filter(conversation_id.eq(conversation.id)).filter(author.eq(writer)).filter(private.eq(false));
    Ok(q!(c, query.order(seq.desc()).select(seq).first(c)).optional()?)
}

/// Private ones too, newest first.
pub fn page(c: &mut Conn, conversation: &Conversation, before: Option<i64>, most: usize) -> Result<Vec<Message>> {
    let query = messages.filter(conversation_id.eq(conversation.id)).filter(seq.lt(before.unwrap_or(i64::MAX)));
    Ok(q!(c, query.order(seq.desc()).limit(big(most)).select(MESSAGE).load(c))?)
}

pub fn make_private(c: &mut Conn, conversation: &Conversation, message: i64) -> Result<()> {
    q!(c, update(messages.find((conversation.id, message))).set(private.eq(true)).execute(c))?;
    Ok(())
}

/// Authentic, but not in a shape that we can read.
#[derive(Queryable)]
pub struct Payload {
    pub id: PayloadId,
    pub channel: ChannelId,
    pub body: Vec<u8>,
    pub created_at: Timestamp,
}

pub fn keep_unreadable(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, body: &[u8], now: Timestamp) -> Result<()> {
    let place = (payloads::id.eq(PayloadId::generate()), payloads::workspace_id.eq(workspace), payloads::channel_id.eq(channel));
    q!(c, insert_into(payloads::table).values((place, payloads::body.eq(body), payloads::created_at.eq(now))).execute(c))?;
    Ok(())
}

/// Newest first.
pub fn unreadable(c: &mut Conn, workspace: WorkspaceId, before: Option<PayloadId>, most: usize) -> Result<Vec<Payload>> {
    let query =
        payloads::table.filter(payloads::workspace_id.eq(workspace)).filter(payloads::id.lt(before.unwrap_or(PayloadId::LAST)));
    let columns = (payloads::id, payloads::channel_id, payloads::body, payloads::created_at);
    Ok(q!(c, query.order(payloads::id.desc()).limit(big(most)).select(columns).load(c))?)
}
