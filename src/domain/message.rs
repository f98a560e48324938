use diesel::Queryable;

use super::attachment::Attachments;
use super::clock::Timestamp;
use super::column::named_enum;

named_enum! {
    pub enum Author { Contact, Agent, Person, Gateway }
}

#[derive(Debug, Clone, Queryable)]
pub struct Message {
    /// Its place in the conversation, from 1.
    pub seq: i64,
    pub author: Author,
    /// An agent's key, or the id of what a person signed in with.
    pub author_id: Option<String>,
    /// For staff only: a note, a reply that was cancelled before it left, or a placeholder that was replaced.
    pub private: bool,
    /// Set on an edit of an earlier message, to the platform's time of the edit.
    pub edited_at: Option<i64>,
    /// Whether anyone vouches that the contact wrote it.
    pub verified: bool,
    pub text: String,
    #[diesel(deserialize_as = String)]
    pub attachments: Attachments,
    pub created_at: Timestamp,
}

impl Message {
    pub fn new(seq: i64, author: Author, text: String, created_at: Timestamp) -> Self {
        let attachments = Attachments::default();
        Self { seq, author, author_id: None, private: false, edited_at: None, verified: false, text, attachments, created_at }
    }
}

named_enum! {
    /// Where one part of a reply stands. A platform's report moves it only down this list.
    #[derive(PartialOrd, Ord)]
    pub enum Delivery {
        Queued,
        Cancelled,
        /// It waits for the contact to write again, which opens the platform's window.
        Held,
        /// It left and got no answer. It is not sent again.
        Unconfirmed,
        Sent,
        Failed,
        Delivered,
        Read,
    }
}

impl From<channels::Progress> for Delivery {
    fn from(progress: channels::Progress) -> Self {
        match progress {
            channels::Progress::Sent => Self::Sent,
            channels::Progress::Delivered => Self::Delivered,
            channels::Progress::Read => Self::Read,
        }
    }
}
