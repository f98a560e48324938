//! Rooms: conversations in which staff and agents speak in the open.

pub mod chat;
pub mod floor;
pub mod mention;
pub mod post;
pub mod venue;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::column::written_as_text;
use super::id::ConversationId;

/// It stands where an agent's key would, and can be none.
pub const ASSISTANT: &str = "(assistant)";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum RoomKey {
    Team(String),
    /// Its direct chat, which all staff share.
    Agent(String),
    /// With the id of the person or token that it is private to.
    Assistant(String),
    /// With its room's id.
    Ticket(ConversationId),
}

impl RoomKey {
    pub fn is_ticket(&self) -> bool {
        matches!(self, Self::Ticket(_))
    }
}

impl FromStr for RoomKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').map(|(kind, key)| (kind, key.to_owned())) {
            Some(("team", key)) => Ok(Self::Team(key)),
            Some(("agent", key)) => Ok(Self::Agent(key)),
            Some(("assistant", key)) => Ok(Self::Assistant(key)),
            Some(("ticket", id)) if let Ok(id) = id.parse() => Ok(Self::Ticket(id)),
            _ => Err(format!("`{text}` is not a room; write \"team:NAME\" or \"agent:NAME\"")),
        }
    }
}

impl fmt::Display for RoomKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Team(key) => write!(formatter, "team:{key}"),
            Self::Agent(key) => write!(formatter, "agent:{key}"),
            Self::Assistant(key) => write!(formatter, "assistant:{key}"),
            Self::Ticket(id) => write!(formatter, "ticket:{id}"),
        }
    }
}

written_as_text!(RoomKey);
