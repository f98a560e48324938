//! What a visitor sees: their messages and the replies, across all of their conversations.

use std::fmt;

use channels::RichText;
use serde::{Serialize, Serializer};

use super::Visitor;
use crate::domain::clock::Timestamp;
use crate::domain::message::{Author, Message};
use crate::gateway::Gateway;
use crate::store::{self, Conn, Result};

/// A message's id: the number of the visitor's conversation, and its place there.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cursor {
    conversation: i64,
    seq: i64,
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
}

/// The last `most` after `cursor`, oldest first.
pub(super) async fn after(gateway: &Gateway, visitor: &Visitor, cursor: Cursor, most: usize) -> Result<Vec<Item>> {
    let Visitor { channel, address } = visitor.clone();
    let load = move |c: &mut Conn| {
        let mut found: Vec<(i64, Message)> = Vec::new();
        let Some(identity) = store::contact::find(c, channel.workspace, channel.id, &address)? else { return Ok(found) };
        for conversation in
            store::conversation::of_identity(c, channel.workspace, identity, (cursor.conversation, i64::MAX), most)?
        {
            let after = if conversation.number == cursor.conversation { cursor.seq } else { 0 };
            let messages = store::message::public(c, &conversation, after, most - found.len())?;
            found.extend(messages.into_iter().rev().map(|message| (conversation.number, message)));
        }
        Ok(found)
    };
    Ok(gateway
        .store
        .read(load)
        .await?
        .into_iter()
        .rev()
        .map(|(conversation, message)| Item::new(conversation, message))
        .collect())
}

impl Item {
    fn new(conversation: i64, Message { seq, author, text, created_at, .. }: Message) -> Self {
        let (from, runs) =
            if author == Author::Contact { ("customer", None) } else { ("support", Some(RichText::from_markdown(&text))) };
        Self { id: Cursor { conversation, seq }, from, text, runs, automated: author == Author::Agent, created_at }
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
