use std::collections::HashMap;

use diesel::prelude::*;
use diesel::{insert_into, update};

use super::schema::conversations;
use super::schema::messages::dsl::*;
use super::{Conn, Result, big};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, IdentityId};
use crate::domain::message::{Author, Message};

pub(super) const MESSAGE: (seq, author, author_id, private, edited_at, verified, text, attachments, created_at) =
    (seq, author, author_id, private, edited_at, verified, text, attachments, created_at);

/// How a platform knows a message.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub id: &'a str,
    /// Of a mail's content.
    pub digest: Option<&'a str>,
}

/// One of the messages that share a platform's id.
#[derive(Queryable)]
pub struct Version {
    pub conversation: ConversationId,
    pub digest: Option<String>,
    pub message: Message,
}

pub fn insert(c: &mut Conn, conversation: &Conversation, message: &Message, origin: Option<Origin<'_>>) -> Result<()> {
    let files = message.attachments.to_column()?;
    let row = (
        conversation_id.eq(conversation.id),
        seq.eq(message.seq),
        workspace_id.eq(conversation.workspace),
        author.eq(message.author),
        author_id.eq(&message.author_id),
        private.eq(message.private),
        identity_id.eq(origin.and(conversation.identity)),
        platform_id.eq(origin.map(|origin| origin.id)),
        digest.eq(origin.and_then(|origin| origin.digest)),
        edited_at.eq(message.edited_at),
        verified.eq(message.verified),
        text.eq(&message.text),
        attachments.eq(&files),
        created_at.eq(message.created_at),
    );
    q!(c, insert_into(messages).values(row), prepared)?;
    if conversation.is_test { Ok(()) } else { super::search::enqueue(c, conversation.id, message.seq, false) }
}

/// A message and its edits, oldest first.
pub fn versions(c: &mut Conn, identity: IdentityId, origin: &str) -> Result<Vec<Version>> {
    let query = messages.filter(identity_id.eq(identity)).filter(platform_id.eq(origin));
    Ok(q!(c, query.order((conversation_id, seq)).select((conversation_id, digest, MESSAGE)).load(c))?)
}

pub fn get(c: &mut Conn, conversation: ConversationId, place: i64) -> Result<Option<Message>> {
    Ok(q!(c, messages.find((conversation, place)).select(MESSAGE).get_result(c)).optional()?)
}

/// One message of each of these conversations.
pub fn get_each(c: &mut Conn, places: &[(ConversationId, i64)]) -> Result<HashMap<ConversationId, Message>> {
    // Each adds a level to the query's nesting.
    const AT_ONCE: usize = 64;
    let mut found = HashMap::new();
    for some in places.chunks(AT_ONCE) {
        found.extend(q!(c, {
            let none = messages.select((conversation_id, MESSAGE)).into_boxed();
            let query = some.iter().fold(none, |query, (key, place)| query.or_filter(conversation_id.eq(key).and(seq.eq(place))));
            query.load::<(ConversationId, Message)>(c)
        })?);
    }
    Ok(found)
}

/// For each of them, the last message that the contact has seen or written.
pub fn last_public(c: &mut Conn, all: &[ConversationId]) -> Result<Vec<(ConversationId, i64)>> {
    let theirs = messages.filter(conversation_id.eq(conversations::id)).filter(private.eq(false));
    let last = theirs.order(seq.desc()).select(seq).single_value();
    let query = conversations::table.filter(conversations::id.eq_any(all)).select((conversations::id, last));
    let found: Vec<(ConversationId, Option<i64>)> = q!(c, query.load(c))?;
    Ok(found.into_iter().filter_map(|(key, place)| Some((key, place?))).collect())
}

pub fn save_content(c: &mut Conn, conversation: ConversationId, message: &Message) -> Result<()> {
    let files = message.attachments.to_column()?;
    q!(c, update(messages.find((conversation, message.seq))).set((text.eq(&message.text), attachments.eq(&files))).execute(c))?;
    super::search::enqueue(c, conversation, message.seq, true)
}

/// The last messages after `after` that the contact has seen or written, oldest first.
pub fn public(c: &mut Conn, conversation: &Conversation, after: i64, most: usize) -> Result<Vec<Message>> {
    let query = messages.filter(conversation_id.eq(conversation.id)).filter(seq.gt(after)).filter(private.eq(false));
    let mut found: Vec<Message> = q!(c, query.order(seq.desc()).limit(big(most)).select(MESSAGE).load(c))?;
    found.reverse();
    Ok(found)
}

pub fn from_contact(c: &mut Conn, conversation: ConversationId, after: i64) -> Result<Vec<Message>> {
    let query = messages.filter(conversation_id.eq(conversation)).filter(seq.gt(after)).filter(author.eq(Author::Contact));
    Ok(q!(c, query.filter(private.eq(false)).order(seq).select(MESSAGE).load(c))?)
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

pub fn make_private(c: &mut Conn, conversation: ConversationId, message: i64) -> Result<()> {
    q!(c, update(messages.find((conversation, message))).set(private.eq(true)).execute(c))?;
    Ok(())
}

/// The first reply that a person wrote after the message `after`.
pub fn persons_reply(c: &mut Conn, conversation: ConversationId, after: i64) -> Result<Option<String>> {
    let query = messages.filter(conversation_id.eq(conversation)).filter(seq.gt(after)).filter(author.eq(Author::Person));
    Ok(q!(c, query.filter(private.eq(false)).order(seq).select(text).first(c)).optional()?)
}
