//! Durable work other than turns and sends. A task may run more than once.

use serde::{Deserialize, Serialize};

use super::attachment::FileKey;
use super::id::{ConversationId, ImportId, ReplayId, ReviewId, RunId};
use super::slack::SlackTask;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Media(MediaTask),
    Erase(Vec<FileKey>),
    /// A `Letter` in JSON, sealed and in hex: it may hold a link that signs in.
    Mail(String),
    /// Tells the workspace's webhook that a person is needed. It holds no text, so that erasing leaves none here.
    Hook {
        conversation: ConversationId,
        is_reminder: bool,
    },
    /// Mails a visitor the replies that they have not seen, up to this one.
    FollowUp(ConversationId, i64),
    /// As `Mail`, in the workspace's name.
    Letter(String),
    /// Asks the platform what this conversation's customer is called.
    Name(ConversationId),
    Import(ImportId),
    /// Gives a vector to each passage that has none.
    Embed,
    RunReview(ReviewId),
    ExpireReview(ReviewId),
    RunSchedule(RunId),
    /// Sends a run's result to its schedule's webhook.
    PostRun(RunId),
    Replay(ReplayId),
    /// Gives the agents of this room the floor, for as long as the number is its runner's.
    Speak(ConversationId, u32),
    Resume {
        room: ConversationId,
        work: ConversationId,
    },
    Slack(SlackTask),
    /// Calls a person to this ticket's customer.
    TicketDone(ConversationId),
    /// Takes erased conversations out of the search index.
    Unindex(Vec<ConversationId>),
}

impl Task {
    /// Whether nobody outside would notice it being done again.
    pub fn may_repeat(&self) -> bool {
        matches!(self, Self::Media(_) | Self::Erase(_) | Self::Import(_) | Self::Embed | Self::Name(_) | Self::Unindex(_))
    }
}

/// Makes one attachment ready for staff and for models.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MediaTask {
    pub conversation: ConversationId,
    pub seq: i64,
    pub file: FileKey,
    /// What the platform knows it by. None if it is stored already.
    pub source: Option<String>,
}

/// A mail that belongs to no conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Letter {
    pub to: String,
    pub subject: String,
    pub text: String,
}
