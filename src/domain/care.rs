//! What staff's side of a conversation keeps, and where it stands in the inbox.

use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::column::named_enum;
use super::id::{ConversationId, PreviewId};
use super::verified::Challenge;

named_enum! {
    pub enum Queue { NeedsPerson, WithPerson, Automated, Snoozed, Resolved, Test, Staff }
}

named_enum! {
    /// A queue, or else the open conversations that are assigned to whoever looks.
    #[derive(Default)]
    pub enum View { #[default] NeedsPerson, Mine, WithPerson, Automated, Snoozed, Resolved }
}

named_enum! {
    /// Staff speak in all but the first, which have no contact.
    #[derive(Default)]
    pub enum Purpose { #[default] Support, Task, Teaching, Room, Assisting }
}

impl View {
    pub fn queue(self) -> Option<Queue> {
        Some(match self {
            Self::Mine => return None,
            Self::NeedsPerson => Queue::NeedsPerson,
            Self::WithPerson => Queue::WithPerson,
            Self::Automated => Queue::Automated,
            Self::Snoozed => Queue::Snoozed,
            Self::Resolved => Queue::Resolved,
        })
    }
}

/// Stored as JSON, without what is as usual.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Care {
    /// Of the last message or of the end, in milliseconds.
    pub updated_at: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub disclosed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub call: Option<Call>,
    #[serde(skip_serializing_if = "is_default")]
    pub snoozed_until: Option<Timestamp>,
    /// The last message that anyone on the staff has had on screen.
    #[serde(skip_serializing_if = "is_default")]
    pub read_seq: i64,
    /// The same for a web chat's visitor, or the last that was mailed to them.
    #[serde(skip_serializing_if = "is_default")]
    pub seen_seq: i64,
    /// The team's draft that nobody has used yet.
    #[serde(skip_serializing_if = "is_default")]
    pub draft_seq: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub locale: Option<String>,
    /// Set where staff wrote first.
    #[serde(skip_serializing_if = "is_default")]
    pub first_asked_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub first_reply_ms: Option<i64>,
    /// A person was called, or came.
    #[serde(skip_serializing_if = "is_default")]
    pub had_person: bool,
    /// Usage has its end, which a reopening does not take back.
    #[serde(skip_serializing_if = "is_default")]
    pub is_counted: bool,
    /// The message that asks for a rating.
    #[serde(skip_serializing_if = "is_default")]
    pub rating_seq: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_rated_good: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub purpose: Purpose,
    /// The link through which this test came.
    #[serde(skip_serializing_if = "is_default")]
    pub preview: Option<PreviewId>,
    /// The room that this is a work thread of.
    #[serde(skip_serializing_if = "is_default")]
    pub room: Option<ConversationId>,
    #[serde(skip_serializing_if = "is_default")]
    pub challenge: Option<Challenge>,
    /// By a one-time code, for this conversation alone.
    #[serde(skip_serializing_if = "is_default")]
    pub verified_email: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub has_reviews: bool,
    /// The next reply is to say that something is being checked.
    #[serde(skip_serializing_if = "is_default")]
    pub is_checking: bool,
    /// Counts the outcomes of its reviews.
    #[serde(skip_serializing_if = "is_default")]
    pub news: i64,
    /// How many of those the customer has been told.
    #[serde(skip_serializing_if = "is_default")]
    pub told: i64,
    /// How many the team has had a turn for. It does not try again unasked.
    #[serde(skip_serializing_if = "is_default")]
    pub tried: i64,
}

/// A call for a person, until one comes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub since: Timestamp,
    pub reason: String,
    pub urgent: bool,
    /// When the customer was told that a person will follow.
    pub told_at: Option<Timestamp>,
    /// How often staff have been told.
    pub rings: u32,
}

impl TryFrom<String> for Care {
    type Error = serde_json::Error;

    fn try_from(column: String) -> serde_json::Result<Self> {
        serde_json::from_str(&column)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
