//! A plan is an immutable copy of what is approved. A turn sees nothing else of the set-up.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::column::written_as_text;
use super::knowledge::Shelf;
use super::language::{Sentence, english};
use super::limits::Limits;
use super::room::ASSISTANT;
use super::setup::Setup;
use super::team::{Reviewer, Team};
use super::tool::{ASK_STAFF, MEMORY, OPEN_TICKET, Tool};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub coordinator: Member,
    /// Approved ones only.
    pub specialists: Vec<Specialist>,
    pub limits: Limits,
    #[serde(default)]
    pub quick_routing: bool,
    pub reviewer: Option<Reviewer>,
    pub fallback_reply: String,
    pub hand_off_reply: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub agent: String,
    pub model: Model,
    pub second_model: Option<Model>,
    pub instructions: String,
    pub knowledge: Vec<Shelf>,
    /// Without their headers.
    pub tools: BTreeMap<String, Tool>,
    pub remembers: bool,
    pub asks_staff: bool,
    #[serde(default)]
    pub opens_tickets: bool,
}

impl Member {
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        [&self.model].into_iter().chain(&self.second_model)
    }

    /// As an agent lists them, with those that need no set-up.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        let own = [(self.remembers, MEMORY), (self.asks_staff, ASK_STAFF), (self.opens_tickets, OPEN_TICKET)];
        self.tools.keys().map(String::as_str).chain(own.into_iter().filter(|(has, _)| *has).map(|(_, name)| name))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Specialist {
    pub alias: String,
    pub hint: String,
    pub member: Member,
}

impl Plan {
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.specialists.iter().map(|specialist| &specialist.member).chain([&self.coordinator])
    }

    pub(super) fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.specialists.iter_mut().map(|specialist| &mut specialist.member).chain([&mut self.coordinator])
    }
}

impl Setup {
    /// The plan of every team, and of every agent alone.
    pub fn plans(&self) -> impl Iterator<Item = (Responder, Plan)> {
        let teams = self.teams.iter().filter_map(|(key, team)| Some((Responder::Team(key.clone()), self.team_plan(team)?)));
        let agents = self.agents.keys().map(String::as_str).chain([ASSISTANT]);
        teams.chain(agents.filter_map(|key| Some((Responder::Agent(key.to_owned()), self.lone_plan(key)?))))
    }

    pub fn team_plan(&self, team: &Team) -> Option<Plan> {
        let alone = self.lone_plan(&team.coordinator)?;
        let specialists = team.specialists.iter().filter(|connection| connection.approved).map(|connection| {
            Some(Specialist {
                alias: connection.alias.clone(),
                hint: connection.hint.clone(),
                member: self.member(&connection.agent)?,
            })
        });
        Some(Plan {
            coordinator: alone.coordinator,
            specialists: specialists.collect::<Option<_>>()?,
            limits: team.limits,
            quick_routing: team.quick_routing,
            reviewer: team.reviewer.clone(),
            fallback_reply: team.fallback_reply.clone().unwrap_or(alone.fallback_reply),
            hand_off_reply: team.hand_off_reply.clone().unwrap_or(alone.hand_off_reply),
        })
    }

    fn lone_plan(&self, agent: &str) -> Option<Plan> {
        Some(Plan {
            coordinator: self.member(agent)?,
            specialists: Vec::new(),
            limits: Limits::default(),
            quick_routing: false,
            reviewer: None,
            fallback_reply: english(Sentence::Fallback).to_owned(),
            hand_off_reply: english(Sentence::HandOff).to_owned(),
        })
    }

    fn member(&self, key: &str) -> Option<Member> {
        if key == ASSISTANT {
            return Some(Member { agent: key.to_owned(), model: self.assistant()?.clone(), ..Member::default() });
        }
        let tool = |key: &String| Some((key.clone(), Tool { headers: None, ..self.toolbox.tools.get(key)?.clone() }));
        self.agents.get(key).map(|agent| Member {
            agent: key.to_owned(),
            model: agent.model.clone(),
            second_model: agent.second_model.clone(),
            instructions: agent.instructions.clone(),
            knowledge: agent.knowledge.iter().filter_map(|source| source.in_use_among(&agent.knowledge)).collect(),
            tools: agent.tools.iter().filter_map(tool).collect(),
            remembers: agent.tools.iter().any(|name| name == MEMORY),
            asks_staff: agent.tools.iter().any(|name| name == ASK_STAFF),
            opens_tickets: agent.tools.iter().any(|name| name == OPEN_TICKET),
        })
    }
}

/// Who answers on a channel.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Responder {
    Team(String),
    /// What a protected team would be after a release. It answers no channel.
    Draft(String),
    Agent(String),
    People,
}

impl FromStr for Responder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("team", key)) => Ok(Self::Team(key.trim().to_owned())),
            Some(("draft", key)) => Ok(Self::Draft(key.to_owned())),
            Some(("agent", key)) => Ok(Self::Agent(key.trim().to_owned())),
            None if text == "people" => Ok(Self::People),
            _ => Err(format!("`{text}` is not a responder; write \"team:NAME\", \"agent:NAME\" or \"people\"")),
        }
    }
}

impl fmt::Display for Responder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Team(key) => write!(formatter, "team:{key}"),
            Self::Draft(key) => write!(formatter, "draft:{key}"),
            Self::Agent(key) => write!(formatter, "agent:{key}"),
            Self::People => formatter.write_str("people"),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Model {
    #[default]
    Builtin,
    Hosted {
        provider: String,
        name: String,
    },
}

impl Model {
    pub fn provider(&self) -> Option<&str> {
        if let Self::Hosted { provider, .. } = self { Some(provider) } else { None }
    }
}

impl FromStr for Model {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/') {
            Some((provider, name)) if !name.is_empty() => {
                Ok(Self::Hosted { provider: provider.to_owned(), name: name.to_owned() })
            }
            None if text == "builtin" => Ok(Self::Builtin),
            _ => Err(format!("`{text}` is not a model; write \"PROVIDER/MODEL\" or \"builtin\"")),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => formatter.write_str("builtin"),
            Self::Hosted { provider, name } => write!(formatter, "{provider}/{name}"),
        }
    }
}

written_as_text!(Responder, Model);
