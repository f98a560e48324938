use diesel::Queryable;

use super::clock::Timestamp;
use super::column::named_enum;

named_enum! {
    pub enum Author { Contact, Agent, Person }
}

#[derive(Debug, Clone, Queryable)]
pub struct Message {
    /// Its place in the conversation, from 1.
    pub seq: i64,
    pub author: Author,
    /// An agent's key, or the id of what a person signed in with.
    pub author_id: Option<String>,
    /// For staff only: a private note, or a reply that was cancelled before it left.
    pub private: bool,
    /// Set on an edit of an earlier message, to the platform's time of the edit.
    pub edited_at: Option<i64>,
    pub text: String,
    pub created_at: Timestamp,
}

impl Message {
    pub fn new(seq: i64, author: Author, text: String, now: Timestamp) -> Self {
        Self { seq, author, author_id: None, private: false, edited_at: None, text, created_at: now }
    }
}

named_enum! {
    /// Where one part of a reply stands.
    pub enum Delivery {
        Queued,
        Sent,
        /// It left and got no answer. It is not sent again.
        Unconfirmed,
        Failed,
        Cancelled,
    }
}
