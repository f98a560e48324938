//! Tickets: rooms with a number, a status and an assignee.

pub mod team;
mod venue;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::column::{named_enum, written_as_text};
use super::id::{ConversationId, IdentityId, PersonId, WorkspaceId};
use super::problem::Problem;
use super::setup::Setup;
use super::text::{clip, one_line, search_words, storable};

const TITLE_CHARACTERS: usize = 200;

named_enum! {
    #[derive(Default)]
    pub enum TicketStatus { #[default] Backlog, Todo, InProgress, Done, Cancelled }
}

named_enum! {
    /// How a leader's run ended.
    pub enum RunDecision { Acted, ChoseNotTo, Failed }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Assignee {
    #[default]
    Nobody,
    Person(PersonId),
    Agent(String),
    Team(String),
}

#[derive(Debug, Clone, diesel::Queryable)]
pub struct Ticket {
    /// Its room's.
    pub id: ConversationId,
    pub workspace: WorkspaceId,
    pub team: String,
    pub number: i64,
    pub title: String,
    pub description: String,
    pub status: TicketStatus,
    #[diesel(deserialize_as = String)]
    pub assignee: Assignee,
    pub parent: Option<ConversationId>,
    /// The customer's conversation.
    pub origin: Option<ConversationId>,
    /// The customer, with whom it is erased.
    pub identity: Option<IdentityId>,
    /// The page that a visitor was on, and the part of it that they chose.
    pub pointed: String,
    pub created_at: Timestamp,
}

impl TicketStatus {
    pub const OPEN: [Self; 3] = [Self::Backlog, Self::Todo, Self::InProgress];
    /// Agents work unasked only on these.
    pub const ACTIVE: [Self; 2] = [Self::Todo, Self::InProgress];

    pub fn label(self) -> &'static str {
        match self {
            Self::Backlog => "Backlog",
            Self::Todo => "To do",
            Self::InProgress => "In progress",
            Self::Done => "Done",
            Self::Cancelled => "Cancelled",
        }
    }
}

impl Ticket {
    /// In the backlog, assigned to its team, and with no number yet.
    pub fn new(workspace: WorkspaceId, team: &str, title: String, description: String, now: Timestamp) -> Self {
        Self {
            id: ConversationId::generate(),
            workspace,
            team: team.to_owned(),
            number: 0,
            title,
            description: storable(description),
            status: TicketStatus::Backlog,
            assignee: Assignee::Team(team.to_owned()),
            parent: None,
            origin: None,
            identity: None,
            pointed: String::new(),
            created_at: now,
        }
    }

    pub fn key(&self, setup: &Setup) -> String {
        format!("{}-{}", setup.teams.get(&self.team).map_or("", |team| &team.tickets.identifier), self.number)
    }

    pub fn words(&self) -> String {
        search_words(&format!("{} {}", self.title, self.description))
    }
}

/// The identifier and the number in `ACME-123`, whatever its case.
pub fn read_key(text: &str) -> Option<(String, i64)> {
    let (identifier, number) = text.trim().split_once('-')?;
    Some(identifier.to_ascii_uppercase()).filter(|it| team::is_identifier(it)).zip(number.parse().ok())
}

pub fn title(typed: &str) -> Result<String, Problem> {
    let title = one_line(typed);
    let fits = (1..=TITLE_CHARACTERS).contains(&title.chars().count());
    fits.then_some(title).ok_or_else(|| Problem::at("title", format!("use 1 to {TITLE_CHARACTERS} characters")))
}

/// For words that nobody can be asked to shorten.
pub fn title_from(text: &str) -> String {
    clip(&one_line(text), TITLE_CHARACTERS / 2).into_owned()
}

impl FromStr for Assignee {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.split_once(':').filter(|(_, key)| super::setup::check_key(key).is_ok()), text.parse()) {
            _ if text == "nobody" => Ok(Self::Nobody),
            (Some(("agent", key)), _) => Ok(Self::Agent(key.to_owned())),
            (Some(("team", key)), _) => Ok(Self::Team(key.to_owned())),
            (_, Ok(id)) => Ok(Self::Person(id)),
            _ => Err("write \"team:NAME\", \"agent:NAME\", a person's id, or \"nobody\"".to_owned()),
        }
    }
}

impl fmt::Display for Assignee {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nobody => write!(formatter, "nobody"),
            Self::Person(id) => write!(formatter, "{id}"),
            Self::Agent(key) => write!(formatter, "agent:{key}"),
            Self::Team(key) => write!(formatter, "team:{key}"),
        }
    }
}

written_as_text!(Assignee);
