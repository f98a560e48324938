//! What platforms deliver, in one shape.

use serde::{Deserialize, Serialize};

use crate::SendError;

pub(crate) const UNREADABLE: &str = "[A message of a kind that can't be shown]";

#[derive(Debug, Clone)]
pub enum Event {
    Message(Inbound),
    /// What the business wrote to `message.contact`, through the gateway or elsewhere.
    Echo {
        message: Inbound,
        reference: Option<String>,
    },
    Status(Status),
    /// All that was sent to the contact up to this time has come this far.
    Watermark {
        contact: Contact,
        until: i64,
        progress: Progress,
    },
    Renamed {
        contact: Contact,
        to: Contact,
    },
    /// The contact deleted a message.
    Unsent {
        contact: Contact,
        platform_id: String,
    },
    /// No message, but it opens the window.
    Activity {
        contact: Contact,
        at: Option<i64>,
    },
    Held(Held),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contact {
    /// The most lasting of the names by which the platform knows them.
    pub address: String,
    /// A second name, which comes and goes. Replies go there where it is known.
    pub alias: Option<String>,
    pub name: Option<String>,
}

/// A customer's message, in words.
#[derive(Debug, Clone, Default)]
pub struct Inbound {
    pub contact: Contact,
    pub platform_id: String,
    pub text: String,
    pub media: Vec<Media>,
    /// The platform's time, in milliseconds.
    pub sent_at: Option<i64>,
    /// Set on an edit of the message with this `platform_id`. A later edit has a higher number.
    pub edited_at: Option<i64>,
    /// Set on an edit that means nothing unless its original is known.
    pub needs_original: bool,
    /// The platform's id of the message that it answers.
    pub reply_to: Option<String>,
    /// Whether anyone vouches that the contact is who they claim to be.
    pub verified: bool,
    /// Why the team must not answer it.
    pub for_people: Option<&'static str>,
    /// Set by a button that hands off with no model.
    pub asks_for_person: bool,
    /// The language of the page that they wrote on, as a tag such as `de`.
    pub locale: Option<String>,
    /// Handed back to the adapter with each reply.
    pub context: Option<String>,
    pub mail: Option<Mail>,
}

#[derive(Debug, Clone, Default)]
pub struct Mail {
    /// Of its content, since its id need not be unique.
    pub digest: String,
    /// The ids and references of the mails that it follows, nearest first.
    pub follows: Vec<String>,
    /// The text without its quotation, for a thread that is known.
    pub new_text: String,
}

#[derive(Debug, Clone)]
pub struct Media {
    pub kind: MediaKind,
    pub name: Option<String>,
    pub mime: Option<String>,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MediaKind {
    Image,
    Audio,
    Video,
    File,
    /// A mail as it came.
    Original,
    /// Content that the platform has announced. It may follow under the same id.
    Missing,
}

#[derive(Debug, Clone)]
pub enum Source {
    /// For [`crate::Adapter::download`].
    Platform(String),
    Bytes(Vec<u8>),
    Nowhere,
}

/// What became of one part that was sent.
#[derive(Debug, Clone)]
pub struct Status {
    pub platform_id: String,
    pub reference: Option<String>,
    pub attempt: Option<i64>,
    pub outcome: Result<Progress, SendError>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Sent,
    Delivered,
    Read,
}

/// Authentic, and no message to answer. It is kept for staff.
#[derive(Debug, Clone)]
pub struct Held {
    pub reason: String,
    pub sender: Option<String>,
    pub summary: String,
    pub original: Vec<u8>,
}

impl Event {
    pub fn contact(&self) -> Option<&Contact> {
        match self {
            Self::Message(message) | Self::Echo { message, .. } => Some(&message.contact),
            Self::Watermark { contact, .. }
            | Self::Renamed { contact, .. }
            | Self::Unsent { contact, .. }
            | Self::Activity { contact, .. } => Some(contact),
            Self::Status(_) | Self::Held(_) => None,
        }
    }

    pub(crate) fn held(reason: &str, original: impl Into<Vec<u8>>) -> Self {
        let original = original.into();
        let summary = String::from_utf8_lossy(&original).into_owned();
        Self::Held(Held { reason: reason.to_owned(), sender: None, summary, original })
    }

    pub(crate) fn unreadable(original: impl Into<Vec<u8>>) -> Self {
        Self::held("It is not in a shape that can be read.", original)
    }
}

impl Contact {
    pub fn at(address: impl Into<String>) -> Self {
        Self { address: address.into(), ..Self::default() }
    }
}

impl MediaKind {
    /// For a file whose sender said nothing else about it.
    pub fn of(mime: Option<&str>) -> Self {
        match mime.and_then(|mime| mime.split_once('/')) {
            Some(("image", _)) => Self::Image,
            Some(("audio", _)) => Self::Audio,
            Some(("video", _)) => Self::Video,
            _ => Self::File,
        }
    }
}

/// Something that is not text, as a line of it: `[Location: Depot, 52.5, 13.4]`.
pub(crate) fn described(what: &str, details: impl IntoIterator<Item = Option<String>>) -> String {
    let details: Vec<_> = details.into_iter().flatten().collect();
    if details.is_empty() { format!("[{what}]") } else { format!("[{what}: {}]", details.join(", ")) }
}

pub(crate) fn lines(lines: impl IntoIterator<Item = Option<String>>) -> String {
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
