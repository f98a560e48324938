use std::num::NonZeroU32;
use std::time::Duration;

use async_trait::async_trait;
use url::Url;

use crate::{Event, Length, Markup, Offer, Outbound, RichText, Template};

/// How the platforms differ, as data.
#[derive(Debug, Clone, Copy)]
pub struct Capabilities {
    pub max_length: Length,
    pub markup: Markup,
    pub sends_per_second: NonZeroU32,
    /// How often the typing indicator must be renewed to stay visible.
    pub typing_every: Option<Duration>,
    pub window: Option<Window>,
    /// Whether messages are fetched with [`Adapter::poll`].
    pub polls: bool,
    /// Whether one webhook may carry the messages of several accounts.
    pub shares_hook: bool,
    /// Whether the platform tells of each send later, so that one which a crash cut off can be checked.
    pub reports_sends: bool,
    /// Mail is large, has threads, and is answered by other machines.
    pub is_mail: bool,
    /// Its messages don't name their sender.
    pub hides_names: bool,
}

/// For how long after a contact's last message they may be written to.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub for_team: Duration,
    pub for_people: Duration,
    /// Whether the channel has a template of its own for [`Adapter::reopen`].
    pub reopens: bool,
}

#[async_trait]
pub trait Adapter: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Keeps the platform delivering. `hook` is this channel's public address, if it has one.
    async fn subscribe(&self, hook: Option<&Url>) -> Result<(), SendError>;

    /// Tries the credentials, registers `hook` where that can be done, and reports to the owner.
    async fn check(&self, hook: Option<&Url>) -> Vec<Finding>;

    /// The answer to a `GET` with which the platform tests the webhook.
    fn handshake(&self, _query: &str) -> Result<String, Unverified> {
        Err(Unverified)
    }

    /// Refuses what can be refused before the body is read.
    fn admit(&self, header: Header<'_>) -> Result<(), Unverified>;

    fn receive(&self, hook: &Hook<'_>) -> Result<Vec<Event>, Unverified>;

    /// Waits for events. Passing a batch's cursor tells the platform that the batch is stored.
    async fn poll(&self, _cursor: Option<&str>) -> Result<Batch, SendError> {
        Err(SendError::Refused("this channel is not polled".to_owned()))
    }

    /// As [`Self::poll`], for what people have sent from the account itself.
    async fn poll_echoes(&self, _cursor: Option<&str>) -> Result<Batch, SendError> {
        std::future::pending().await
    }

    /// The approved templates that can be filled in with text alone.
    async fn templates(&self) -> Result<Vec<Offer>, SendError> {
        Ok(Vec::new())
    }

    /// Sends one of the [`crate::parts`], and returns the platform's id for it.
    async fn send(&self, outbound: &Outbound<'_>, part: &RichText) -> Result<String, SendError>;

    /// Sends the one thing that a closed window lets through: this template, or else the channel's own.
    async fn reopen(&self, _outbound: &Outbound<'_>, _template: Option<&Template>) -> Result<String, SendError> {
        Err(SendError::Refused("this channel has no template".to_owned()))
    }

    /// Shows that a reply is on its way. A failure here is not worth reporting.
    async fn show_typing(&self, _to: &str, _context: Option<&str>) {}

    /// Where [`Capabilities::hides_names`] is set.
    async fn name_of(&self, _address: &str) -> Option<String> {
        None
    }

    /// Fetches what a [`crate::Source::Platform`] names.
    async fn download(&self, _source: &str) -> Result<Download, SendError> {
        Err(SendError::Refused("this channel has no downloads".to_owned()))
    }
}

pub type Header<'a> = &'a dyn Fn(&str) -> Option<&'a [u8]>;

/// A request to a channel's webhook.
pub struct Hook<'a> {
    pub header: Header<'a>,
    pub body: &'a [u8],
}

#[derive(Debug, thiserror::Error)]
#[error("the request does not carry this channel's signature")]
pub struct Unverified;

pub struct Batch {
    pub events: Vec<Event>,
    pub cursor: Option<String>,
}

pub struct Download {
    pub bytes: Vec<u8>,
    pub mime: Option<String>,
}

/// One line of a channel's check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    Good(String),
    /// Something that only the owner can see to.
    Advice(String),
    Fault(String),
}

impl Finding {
    pub(crate) fn of<T>(result: &Result<T, SendError>, good: impl FnOnce(&T) -> String, mend: &str) -> Self {
        match result {
            Ok(value) => Self::Good(good(value)),
            Err(error) if error.to_string().contains("InvalidContentType") => {
Self::Fault("That port does not start with TLS. For STARTTLS, write a whole address that ends in `?tls=required`, such as `smtp://HOST:PORT?tls=required`.".to_owned())
}
Err(error @ (SendError::Retry { .. } | SendError::OutcomeUnknown(_))) => {
                Self::Fault(format!("The server could not be asked ({error}). Check its address and this machine's network."))
            }
            Err(error) => Self::Fault(format!("{}. {mend}", error.to_string().trim_end_matches('.'))),
        }
    }

    pub fn no_public_url() -> Self {
        Self::Advice("The gateway's public address is not known. Give it with --public-url or --domain.".to_owned())
    }
}

/// Why a call to a platform failed. The text is for staff and holds no credential.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// It never left, or the platform answered with a passing error.
    #[error("{reason}")]
    Retry { after: Option<Duration>, reason: String },
    #[error("{0}")]
    Refused(String),
    /// Nothing can be sent until the owner acts.
    #[error("{0}")]
    CredentialsDead(String),
    #[error("the contact last wrote too long ago for this platform to take a reply")]
    WindowClosed,
    /// It left and got no answer, so the customer may have it.
    #[error("{0}")]
    OutcomeUnknown(String),
}

impl SendError {
    pub fn retry(reason: impl ToString) -> Self {
        Self::Retry { after: None, reason: reason.to_string() }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Retry { .. } => "retry",
            Self::Refused(_) => "refused",
            Self::CredentialsDead(_) => "credentials_dead",
            Self::WindowClosed => "window_closed",
            Self::OutcomeUnknown(_) => "outcome_unknown",
        }
    }
}
