use std::num::NonZeroU32;
use std::time::Duration;

use async_trait::async_trait;
use url::Url;

use crate::{Length, RichText};

/// How the platforms differ, as data.
#[derive(Debug, Clone, Copy)]
pub struct Capabilities {
    pub max_length: Length,
    pub sends_per_second: NonZeroU32,
    /// How often the typing indicator must be renewed to stay visible.
    pub typing_every: Duration,
    /// Whether messages are fetched with [`Adapter::poll`] rather than delivered to a webhook.
    pub polls: bool,
}

#[async_trait]
pub trait Adapter: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Tells the platform where to deliver. `hook` is this channel's public address, if it has one.
    async fn subscribe(&self, hook: Option<&Url>) -> Result<(), SendError>;

    fn receive(&self, hook: &Hook<'_>) -> Result<Vec<Event>, Unverified>;

    /// Waits for events. Passing a batch's cursor tells the platform that the batch is stored.
    async fn poll(&self, cursor: Option<&str>) -> Result<Batch, SendError>;

    /// Sends one part that fits [`Capabilities::max_length`], and returns the platform's id for it.
    async fn send(&self, to: &str, part: &RichText) -> Result<String, SendError>;

    /// Shows that a reply is on its way. A failure here is not worth reporting.
    async fn show_typing(&self, to: &str);
}

/// The gateway's guarded way out.
pub trait Network {
    /// A client that may call `url`, or the reason why none may.
    fn teloxide_client(&self, url: &Url) -> Result<reqwest012::Client, String>;
}

/// A request to a channel's webhook.
pub struct Hook<'a> {
    pub header: &'a dyn Fn(&str) -> Option<&'a [u8]>,
    pub body: &'a [u8],
}

#[derive(Debug, thiserror::Error)]
#[error("the request does not carry this channel's signature")]
pub struct Unverified;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Message(Inbound),
    /// Authentic, but not in a shape that we can read. It is kept for staff.
    Unreadable(Vec<u8>),
}

/// A customer's message, in words.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Inbound {
    /// The sender's address on this channel, and so where replies go.
    pub sender: String,
    pub sender_name: Option<String>,
    pub platform_id: String,
    pub text: String,
    /// Set on an edit of the message with this `platform_id`: the platform's time of the edit.
    pub edited_at: Option<i64>,
}

pub struct Batch {
    pub events: Vec<Event>,
    pub cursor: Option<String>,
}

/// Why a call to a platform failed. The text is for staff and holds no credential.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// It never left, or the platform answered with a passing error.
    #[error("{reason}")]
    Retry { after: Option<Duration>, reason: String },
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    CredentialsDead(String),
    /// It left and got no answer, so the customer may have it.
    #[error("{0}")]
    OutcomeUnknown(String),
}

impl SendError {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Retry { .. } => "retry",
            Self::Refused(_) => "refused",
            Self::CredentialsDead(_) => "credentials_dead",
            Self::OutcomeUnknown(_) => "outcome_unknown",
        }
    }
}
