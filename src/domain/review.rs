//! What an agent may not settle alone: a call that changes something, or a question to staff.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::clock::Timestamp;
use super::column::named_enum;
use super::id::{ConversationId, ReviewId};

/// Just inside the 24 hours in which Meta's platforms still take a reply, and in which the conversation stays open.
pub const PATIENCE: Duration = Duration::from_hours(23);
/// What a model is told of a call that has not run.
pub const WAITS: &str = "Not done yet: it waits for staff. Say so, and promise nothing.";
pub const WITHHELD: &str = "This is a test, so nothing was done. Answer as if it had been passed on to staff.";

named_enum! {
    pub enum ReviewState {
        Waiting,
        Approved,
        Running,
        /// The call left, and nobody knows whether it took effect.
        Unknown,
        Done,
        Failed,
        Declined,
        Expired,
        Answered,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Matter {
    Call {
        tool: String,
        /// A digest of where the call goes. A yes does not hold for a tool that was pointed elsewhere.
        target: String,
        arguments: Map<String, Value>,
    },
    Question {
        question: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// It is the call's idempotency key too.
    pub id: ReviewId,
    pub conversation: ConversationId,
    pub turn: i64,
    pub agent: String,
    #[serde(flatten)]
    pub matter: Matter,
    pub state: ReviewState,
    /// The tool's answer, or the words of whoever decided.
    pub result: String,
    pub decided_by: Option<String>,
    pub created_at: Timestamp,
    /// Its outcome's number among the conversation's news, or 0.
    pub news: i64,
    /// Its outcome was unknown once, so a refusal of the second try does not show that nothing happened.
    pub was_unknown: bool,
}

impl Matter {
    pub fn tool(&self) -> Option<&str> {
        if let Self::Call { tool, .. } = self { Some(tool) } else { None }
    }

    pub fn summary(&self) -> String {
        match self {
            Self::Call { tool, arguments, .. } => format!("{tool} {}", Value::from(arguments.clone())),
            Self::Question { question } => format!("the question {}", Value::from(question.as_str())),
        }
    }
}

impl Review {
    /// Whether it waits for a person.
    pub fn is_open(&self) -> bool {
        matches!(self.state, ReviewState::Waiting | ReviewState::Unknown)
    }

    pub fn is_settled(&self) -> bool {
        !self.is_open() && !matches!(self.state, ReviewState::Approved | ReviewState::Running)
    }

    pub fn expires_at(&self) -> Timestamp {
        self.created_at + PATIENCE
    }

    pub fn standing(&self) -> &'static str {
        match self.state {
            ReviewState::Waiting => "waits for staff",
            ReviewState::Approved | ReviewState::Running => "is under way",
            ReviewState::Unknown => "may or may not have been done, and staff are finding out",
            ReviewState::Done => "is done",
            ReviewState::Failed => "failed, and was not done",
            ReviewState::Declined => "was declined by staff",
            ReviewState::Expired => "got no decision in time, and was not done",
            ReviewState::Answered => "was answered by staff",
        }
    }
}
