use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::id::PersonId;
use super::limits::{Limits, MOST_SPECIALISTS};
use super::plan::Model;
use super::problem::Problem;
use super::release::ReleaseRequest;
use super::room::chat::TeamChat;
use super::setup::{Agent, Setup};
use super::ticket::team::TeamTickets;

const ALIAS_CHARACTERS: usize = 64;
const HINT_CHARACTERS: usize = 1_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Team {
    pub name: Option<String>,
    pub coordinator: String,
    pub fallback_reply: Option<String>,
    pub hand_off_reply: Option<String>,
    pub limits: Limits,
    pub quick_routing: bool,
    pub reviewer: Option<Reviewer>,
    /// Its edits go into a draft, which only an owner releases.
    pub protected: bool,
    pub release_request: Option<ReleaseRequest>,
    pub chat: TeamChat,
    pub tickets: TeamTickets,
    /// The person who leads it, in the place of its coordinator.
    pub leader: Option<PersonId>,
    pub archived: bool,
    pub specialists: Vec<Connection>,
    /// Changes with every edit of the team or of a member.
    pub revision: i64,
    /// Each connection as it was last approved, for as long as any is pending.
    pub last_approved: Vec<Connection>,
}

/// It checks each reply before it is sent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `model` and `policy`")]
pub struct Reviewer {
    /// Not the coordinator's.
    pub model: Model,
    #[serde(default)]
    pub policy: String,
}

/// A specialist's place in a team.
#[derive(Debug, Clone, PartialEq, Eq, diesel::Queryable, Serialize, Deserialize)]
pub struct Connection {
    pub agent: String,
    pub alias: String,
    pub hint: String,
    pub approved: bool,
}

impl Team {
    pub fn led_by(coordinator: String) -> Self {
        Self {
            name: None,
            coordinator,
            fallback_reply: None,
            hand_off_reply: None,
            limits: Limits::default(),
            quick_routing: false,
            reviewer: None,
            protected: false,
            release_request: None,
            chat: TeamChat::default(),
            tickets: TeamTickets::default(),
            leader: None,
            archived: false,
            specialists: Vec::new(),
            revision: 0,
            last_approved: Vec::new(),
        }
    }

    pub fn connection(&self, agent: &str) -> Option<&Connection> {
        self.specialists.iter().find(|connection| connection.agent == agent)
    }

    pub fn members(&self) -> impl Iterator<Item = &String> {
        [&self.coordinator].into_iter().chain(self.specialists.iter().map(|connection| &connection.agent))
    }

    pub fn approved(&self) -> usize {
        self.specialists.iter().filter(|connection| connection.approved).count()
    }

    pub fn pending(&self) -> impl Iterator<Item = &Connection> {
        self.specialists.iter().filter(|connection| !connection.approved)
    }

    /// The former lead becomes a specialist. Approvals were for it, so every connection is pending.
    pub fn hand_the_lead_to(&mut self, agent: String, former_name: &str) {
        self.specialists.retain(|connection| connection.agent != agent);
        let former = std::mem::replace(&mut self.coordinator, agent);
        self.specialists.push(Connection {
            alias: former.clone(),
            agent: former,
            hint: format!("What {former_name} knows"),
            approved: false,
        });
        self.specialists.iter_mut().for_each(|connection| connection.approved = false);
        self.last_approved.clear();
    }

    pub fn remember_approvals(&mut self) {
        let (approved, pending): (Vec<_>, Vec<_>) = self.specialists.iter().cloned().partition(|each| each.approved);
        self.last_approved.retain(|old| !pending.is_empty() && approved.iter().all(|new| new.agent != old.agent));
        self.last_approved.extend(approved);
    }

    /// Whether exactly this connection is approved, under this coordinator.
    pub fn has_approved(&self, coordinator: &str, connection: &Connection) -> bool {
        self.coordinator == coordinator && self.specialists.contains(&Connection { approved: true, ..connection.clone() })
    }

    pub(super) fn check(&self, agents: &BTreeMap<String, Agent>) -> Result<(), Problem> {
        self.limits.check().map_err(|problem| problem.under("limits"))?;
        self.check_member("coordinator", &self.coordinator, agents)?;
        for (key, reply) in [("fallback_reply", &self.fallback_reply), ("hand_off_reply", &self.hand_off_reply)] {
            if reply.as_ref().is_some_and(|reply| reply.trim().is_empty()) {
                return Err(Problem::at(key, "a customer can't be sent an empty reply; write one, or remove the key"));
            }
        }
        if self.specialists.len() > MOST_SPECIALISTS {
            let excess = self.specialists.len() - MOST_SPECIALISTS;
            return Err(Problem::at(
                "specialists",
                format!("a team has at most {MOST_SPECIALISTS} specialists; remove {excess}"),
            ));
        }
        let (mut members, mut aliases) = (HashSet::new(), HashSet::new());
        for (position, connection) in self.specialists.iter().enumerate() {
            let Connection { agent, alias, .. } = connection;
            let checked = if *agent == self.coordinator {
                Err(Problem::at("agent", format!("`{agent}` coordinates this team and can't consult itself; name another agent")))
            } else if !members.insert(agent) {
                Err(Problem::at("agent", format!("`{agent}` is in this team already; keep one entry, with both hints")))
            } else if !aliases.insert(alias.to_lowercase()) {
                Err(Problem::at("alias", format!("`{alias}` is taken, whatever its case; choose another alias")))
            } else {
                self.check_member("agent", agent, agents).and_then(|()| connection.check())
            };
            checked.map_err(|problem| problem.within("specialists", position))?;
        }
        Ok(())
    }

    pub(super) fn check_reviewer(&self, setup: &Setup) -> Result<(), Problem> {
        let Some(Reviewer { model, policy }) = &self.reviewer else { return Ok(()) };
        let Model::Hosted { provider, name } = model else {
            return Err(Problem::at("model", "`builtin` can't review; write PROVIDER/MODEL"));
        };
        if !setup.providers.contains_key(provider) {
            return Err(Problem::unknown("model", "provider", provider, setup.providers.keys()));
        }
        let mut own = setup.agents.get(&self.coordinator).into_iter().flat_map(Agent::models);
        if own.any(|own| matches!(own, Model::Hosted { name: same, .. } if same == name)) {
            return Err(Problem::at(
                "model",
                format!(
                    "the coordinator and the reviewer both have `{name}`, which would miss its own mistakes; give one another model"
                ),
            ));
        }
        let most = self.limits.instruction_bytes() / 2;
        (policy.len() <= most)
            .then_some(())
            .ok_or_else(|| Problem::at("policy", format!("the token ceiling allows {most} bytes here")))
    }

    fn check_member(&self, key: &str, name: &str, agents: &BTreeMap<String, Agent>) -> Result<(), Problem> {
        let agent = agents.get(name).ok_or_else(|| Problem::unknown(key, "agent", name, agents.keys()))?;
        agent.check_fits(key, &self.limits)
    }
}

impl Connection {
    fn check(&self) -> Result<(), Problem> {
        let alias = &self.alias;
        if alias.is_empty()
            || alias.trim() != alias
            || alias.chars().count() > ALIAS_CHARACTERS
            || alias.contains(char::is_control)
        {
            return Err(Problem::at(
                "alias",
                format!("use 1 to {ALIAS_CHARACTERS} characters on one line, with no space around them"),
            ));
        }
        if self.hint.trim().is_empty() || self.hint.chars().count() > HINT_CHARACTERS {
            return Err(Problem::at("hint", format!("say when to ask this specialist, in 1 to {HINT_CHARACTERS} characters")));
        }
        Ok(())
    }
}
