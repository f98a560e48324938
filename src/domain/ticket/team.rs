//! How a team takes tickets.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::problem::Problem;
use crate::domain::setup::Setup;
use crate::domain::team::Team;

const IDENTIFIER_BYTES: usize = 10;
const INSTRUCTION_BYTES: usize = 4_000;
const ROLE_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamTickets {
    /// The `ACME` of `ACME-123`. Left out, it stays as it is, or is made from the team's name.
    pub identifier: String,
    /// Its leader sees them on every run.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    /// It gets the tickets and the people for whom no team is named.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub default: bool,
    /// What each agent is for, by its key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, String>,
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_uppercase())
        && text.len() <= IDENTIFIER_BYTES
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// One that is made from `name`, and that `is_taken` lets through.
pub fn new_identifier(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let name = deunicode::deunicode(name).to_ascii_uppercase();
    let stem = name.split(|each: char| !each.is_ascii_alphabetic()).find(|word| !word.is_empty()).unwrap_or("TEAM");
    let ending =
        |end: String| stem.chars().take(IDENTIFIER_BYTES.saturating_sub(end.len())).chain(end.chars()).collect::<String>();
    let endings = [String::new()].into_iter().chain((2_u32..).map(|number| number.to_string()));
    endings.map(ending).find(|it| !is_taken(it)).unwrap_or_default()
}

pub fn check_role(key: &str, role: &str) -> Result<(), Problem> {
    let fits = role.chars().count() <= ROLE_CHARACTERS && !role.contains(char::is_control);
    fits.then_some(()).ok_or_else(|| Problem::at(key, format!("a role has up to {ROLE_CHARACTERS} characters, on one line")))
}

impl Team {
    /// Whether its coordinator starts on what is given to the team.
    pub fn is_agent_led(&self) -> bool {
        self.leader.is_none() && !self.archived
    }

    pub(in crate::domain) fn check_tickets(&self, setup: &Setup) -> Result<(), Problem> {
        let TeamTickets { identifier, instructions, default, roles } = &self.tickets;
        let is_shared = |has: &dyn Fn(&TeamTickets) -> bool| setup.teams.values().filter(|it| has(&it.tickets)).count() > 1;
        let problem = if !is_identifier(identifier) {
            Problem::at("identifier", format!("use up to {IDENTIFIER_BYTES} capitals and digits, and start with a letter"))
        } else if is_shared(&|other| other.identifier == *identifier) {
            Problem::at("identifier", format!("another team has {identifier}"))
        } else if *default && is_shared(&|other| other.default) {
            Problem::at("default", "only one team can be the default")
        } else if instructions.len() > INSTRUCTION_BYTES || instructions.contains('\0') {
            Problem::at("instructions", format!("use up to {INSTRUCTION_BYTES} bytes of text"))
        } else if let Some(other) = roles.keys().find(|key| self.members().all(|member| member != *key)) {
            Problem::at("roles", format!("`{other}` is not in this team"))
        } else {
            return roles.values().try_for_each(|role| check_role("roles", role));
        };
        Err(problem)
    }
}

impl Setup {
    /// Those that are not archived.
    pub fn open_teams(&self) -> impl Iterator<Item = (&String, &Team)> {
        self.teams.iter().filter(|(_, team)| !team.archived)
    }

    /// The one that is marked, or else the first.
    pub fn default_team(&self) -> Option<&String> {
        self.open_teams().min_by_key(|(_, team)| !team.tickets.default).map(|(key, _)| key)
    }

    /// The team whose tickets this agent routes.
    pub fn routed_by(&self, agent: &str) -> Option<(&String, &Team)> {
        self.teams.iter().find(|(_, team)| team.coordinator == agent && team.is_agent_led())
    }

    /// Whether one agent may hand the other work.
    pub fn are_teammates(&self, one: &str, other: &str) -> bool {
        let has = |team: &Team, agent: &str| team.coordinator == agent || team.connection(agent).is_some_and(|it| it.approved);
        self.open_teams().any(|(_, team)| has(team, one) && has(team, other))
    }
}
