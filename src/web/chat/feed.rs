//! What a visitor sees: their messages and the replies, across all of their conversations.

use std::fmt;
use std::sync::Arc;

use channels::RichText;
use serde::{Serialize, Serializer};

use super::Visitor;
use crate::domain::attachment::Attachment;
use crate::domain::clock::Timestamp;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::language::Sentence;
use crate::domain::message::{Author, Message};
use crate::gateway::Gateway;
use crate::gateway::voice::Voice;
use crate::store::{self, Conn, Result};

/// A message's id: the number of the visitor's conversation, and its place there.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Cursor {
    pub conversation: i64,
    pub seq: i64,
}

#[derive(Serialize)]
pub(super) struct Item {
    pub id: Cursor,
    from: &'static str,
    text: String,
    /// A reply's Markdown as styled text, so that no client has to parse it.
    #[serde(skip_serializing_if = "Option::is_none")]
    runs: Option<RichText>,
    automated: bool,
    created_at: Timestamp,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<File>,
    /// On the message that asks for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<Rating>,
}

#[derive(Serialize)]
struct File {
    name: Option<String>,
    mime: Option<String>,
    /// From the gateway's root. It works for a day.
    path: String,
}

#[derive(Serialize)]
struct Rating {
    token: String,
    good: Option<bool>,
    /// The words for good, and for not good.
    choices: [String; 2],
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(super) struct State {
    /// A person has been called, or has come.
    person: bool,
    /// Nobody has come yet.
    waiting: bool,
    /// They have given an address.
    email: bool,
}

#[derive(Default)]
pub(super) struct Feed {
    pub items: Vec<Item>,
    pub state: State,
    /// The end of their last conversation. One that is behind a client's cursor has been erased.
    pub end: Cursor,
}

/// The last `most` after `cursor`, oldest first.
pub(super) async fn after(gateway: &Arc<Gateway>, visitor: &Visitor, cursor: Cursor, most: usize) -> Result<Feed> {
    let (Visitor { channel, address, .. }, inner) = (visitor.clone(), gateway.clone());
    let load = move |c: &mut Conn| {
        let (mut feed, workspace) = (Feed::default(), channel.workspace);
        let Some(identity) = store::contact::find(c, workspace, channel.id, &address)? else { return Ok(feed) };
        let conversations = store::conversation::of_identity(c, workspace, identity, (cursor.conversation, i64::MAX), most)?;
        if let Some(last) = conversations.first() {
            feed.end = Cursor { conversation: last.number, seq: last.last_seq };
            feed.state.waiting = last.care.call.is_some() && last.stored_status == Status::NeedsPerson;
            feed.state.person = feed.state.waiting || last.status(inner.clock.now()) == Status::WithPerson;
            feed.state.email = feed.state.person && store::contact::get(c, workspace, identity)?.reply_email.is_some();
        }
        for conversation in conversations {
            let after = if conversation.number == cursor.conversation { cursor.seq } else { 0 };
            let messages = store::message::public(c, &conversation, after, most - feed.items.len())?;
            for message in messages.into_iter().rev() {
                let asks = inner.catalog.get(workspace).filter(|_| conversation.care.rating_seq == Some(message.seq));
                let voice = asks.map(|workspace| Voice::of(c, workspace, &conversation)).transpose()?;
                let rating = voice.map(|voice| Rating {
                    token: inner.rating_token(conversation.id),
                    good: conversation.care.is_rated_good,
                    choices: [Sentence::RatingGood, Sentence::RatingBad].map(|it| voice.say(it, None).to_owned()),
                });
                feed.items.push(Item { rating, ..Item::new(&inner, &conversation, message) });
            }
        }
        feed.items.reverse();
        Ok(feed)
    };
    gateway.store.read(load).await
}

impl Item {
    fn new(
        gateway: &Gateway,
        conversation: &Conversation,
        Message { seq, author, text, attachments, created_at, .. }: Message,
    ) -> Self {
        let (from, runs) =
            if author == Author::Contact { ("customer", None) } else { ("support", Some(RichText::from_markdown(&text))) };
        let file = |it: Attachment| File { path: gateway.file_path(conversation.workspace, &it), name: it.name, mime: it.mime };
        let files = attachments.0.into_iter().map(file).collect();
        let id = Cursor { conversation: conversation.number, seq };
        Self { id, from, text, runs, automated: author == Author::Agent, created_at, files, rating: None }
    }
}

impl Cursor {
    pub fn parse(text: &str) -> Option<Self> {
        let (conversation, seq) = text.trim().split_once('-')?;
        Some(Self { conversation: conversation.parse().ok()?, seq: seq.parse().ok()? })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.conversation, self.seq)
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
