//! A message in a room.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RoomKey;
use crate::domain::id::{ConversationId, ReviewId};
use crate::domain::message::Message;
use crate::domain::setup::Setup;
use crate::domain::ticket::RunDecision;

#[derive(Debug, Clone)]
pub struct Post {
    pub message: Message,
    /// The `seq` of its thread's first message.
    pub thread: Option<i64>,
    pub replies: i64,
    pub slack: Option<SlackPlace>,
    pub extras: Extras,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Extras {
    /// Its author's, at the time.
    pub name: String,
    /// The work thread behind it.
    pub work: Option<ConversationId>,
    /// What its agent waits for.
    pub review: Option<ReviewId>,
    /// The direct chat that it was said in.
    pub said_in: Option<RoomKey>,
    /// What the assistant asks leave for, until that is answered.
    pub deed: Option<Deed>,
    /// Why it may not have reached Slack.
    pub slack_fault: Option<String>,
    /// How a ticket's leader ended this run.
    pub decision: Option<RunDecision>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlackPlace {
    pub channel: String,
    pub ts: String,
}

/// What the assistant may do only after a person's click.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "deed", rename_all = "snake_case")]
pub enum Deed {
    DeleteAgent { agent: String },
    DisbandTeam { team: String },
    RemoveTeammate { team: String, agent: String },
    Instruct { agent: String, instructions: String },
}

impl Deed {
    /// In Sotto's words, so that no model can misstate it.
    pub fn question(&self, setup: &Setup) -> String {
        match self {
            Self::DeleteAgent { agent } => format!("Delete the agent {} ({agent}), with its knowledge?", setup.agent_name(agent)),
            Self::DisbandTeam { team } => format!("Disband the team {} ({team}), with its cases?", setup.team_name(team)),
            Self::RemoveTeammate { team, agent } => {
                format!("Remove {} ({agent}) from {}?", setup.agent_name(agent), setup.team_name(team))
            }
            Self::Instruct { agent, instructions } => {
                format!("Replace the instructions of {} ({agent}) with these?\n\n{instructions}", setup.agent_name(agent))
            }
        }
    }
}
