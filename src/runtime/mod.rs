//! One turn: from unanswered messages to one outcome, under one budget.
//!
//! Nothing here knows a database or a channel. Steps go to a [`Sink`], and the caller decides what
//! becomes of the [`Draft`].

mod aside;
mod briefing;
mod budget;
mod call;
mod case;
mod consultation;
mod crew;
mod delegation;
mod kit;
mod prompt;
mod reviewer;
mod tool_use;
mod tools;
mod transcript;
mod turn;

use std::sync::Arc;

use async_trait::async_trait;

pub use self::aside::Aside;
pub use self::case::Case;
pub use self::crew::{Crew, Supplies};
pub use self::turn::Turn;
use crate::domain::id::FactId;
use crate::domain::message::Message;
use crate::domain::plan::Plan;
use crate::domain::receipt::{Ending, Limit, Outcome, Step, ToolState};
use crate::domain::reply::Reply;
use crate::tools::{Arguments, Prepared};

#[async_trait]
pub trait Sink: Sync {
    /// Stores a step, and takes the consultations that it grants from the conversation's count.
    /// Returns what the contact wrote after the message `seen`.
    async fn record(&self, step: Step, seen: i64) -> Result<Vec<Message>, Suspended>;

    /// Does what outlasts the turn. The text is for the model.
    async fn act(&self, agent: &str, act: Act) -> Result<(ToolState, String), Suspended>;
}

pub enum Act {
    /// A call to a tool that changes something, with its checked arguments.
    Change {
        tool: Arc<Prepared>,
        arguments: Arguments,
        /// `builtin` goes by words, and can't be sure that a message asks for the change.
        is_guess: bool,
    },
    AskStaff(String),
    OpenTicket {
        title: String,
        description: String,
    },
    Remember(String),
    Forget(FactId),
    SendCode(String),
    /// One of [`Case::powers`], by its name.
    Power(String, Arguments),
}

/// The turn can't go on here. Whoever holds the conversation next resumes it from its steps.
#[derive(Debug)]
pub struct Suspended;

/// A turn's outcome, not yet committed.
#[derive(Debug, Clone)]
pub struct Draft {
    pub reply: Reply,
    pub ending: Ending,
    /// The last of the contact's messages that the reply deals with.
    pub covered_seq: i64,
    /// The call that gave it. It is stored with the reply, which saves a write.
    pub step: Option<Step>,
    /// An answer that the reviewer has not approved. It is no [`Reply`], and only a person can send it.
    pub unapproved: Option<String>,
}

impl Draft {
    pub fn fallback(plan: &Plan, covered_seq: i64, limit: Option<Limit>, reason: String) -> Self {
        let ending = Ending { outcome: Outcome::Fallback, limit, reason: Some(reason), urgent: false };
        Self { reply: Reply::fallback(plan), ending, covered_seq, step: None, unapproved: None }
    }
}
