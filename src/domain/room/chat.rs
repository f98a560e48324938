//! How a team works with staff.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::limits::MOST_SPECIALISTS;
use crate::domain::person;
use crate::domain::problem::Problem;
use crate::domain::setup::Setup;
use crate::domain::team::Team;

const MOST_HANDOFFS: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamChat {
    /// Between agents, from a person's last message on.
    pub handoffs: usize,
    /// The id of the channel that its room is linked to.
    pub slack_channel: Option<String>,
    /// By the agent's key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub members: BTreeMap<String, Position>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Position {
    pub title: Option<String>,
    /// One emoji.
    pub avatar: Option<String>,
    /// A member's key. Left out, the lead.
    pub reports_to: Option<String>,
}

impl Default for TeamChat {
    fn default() -> Self {
        Self { handoffs: 3, slack_channel: None, members: BTreeMap::new() }
    }
}

impl Team {
    /// For after an edit of its members.
    pub fn forget_former_members(&mut self, former: &Self) {
        let gone = Vec::from_iter(former.members().filter(|old| self.members().all(|it| it != *old)).cloned());
        self.chat.members.retain(|key, _| !gone.contains(key));
        self.tickets.roles.retain(|key, _| !gone.contains(key));
        for (key, position) in &mut self.chat.members {
            position.reports_to.take_if(|above| gone.contains(above) || (*key == self.coordinator && *key != former.coordinator));
        }
    }

    pub(in crate::domain) fn check_chat(&self, setup: &Setup) -> Result<(), Problem> {
        let mut names = HashSet::new();
        if let Some(name) =
            self.members().map(|key| setup.agent_name(key)).find(|name| !names.insert(super::mention::folded(name)))
        {
            return Err(Problem::at(
                "name",
                format!("two members would be called {name}, so a mention could mean either; rename one"),
            ));
        }
        self.chat.check(self, setup).map_err(|problem| problem.under("chat"))
    }
}

impl TeamChat {
    fn check(&self, team: &Team, setup: &Setup) -> Result<(), Problem> {
        if self.handoffs > MOST_HANDOFFS {
            return Err(Problem::at("handoffs", format!("use 0 to {MOST_HANDOFFS}")));
        }
        if let Some(channel) = &self.slack_channel {
            if !channel.starts_with(['C', 'G']) || !channel.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            {
                return Err(Problem::at(
                    "slack_channel",
                    "give the channel's id, such as C0123ABCD, from the end of its details in Slack",
                ));
            }
            if setup.teams.values().filter(|other| other.chat.slack_channel == self.slack_channel).count() > 1 {
                return Err(Problem::at("slack_channel", "another team is linked to this channel"));
            }
        }
        self.members
            .iter()
            .try_for_each(|(key, it)| self.check_member(team, key, it).map_err(|problem| problem.within("members", key)))
    }

    fn check_member(&self, team: &Team, key: &String, it: &Position) -> Result<(), Problem> {
        if let Some(other) = it.reports_to.iter().chain([key]).find(|named| team.members().all(|member| member != *named)) {
            return Err(Problem::at("reports_to", format!("`{other}` is not in this team")));
        }
        it.title.as_deref().map(|title| person::name("title", title)).transpose()?;
        if it.avatar.as_deref().is_some_and(|avatar| emojis::get(avatar).is_none()) {
            return Err(Problem::at("avatar", "use one emoji"));
        }
        let line = std::iter::successors(Some(key), |below| self.members.get(*below)?.reports_to.as_ref());
        if line.take(MOST_SPECIALISTS + 2).count() > MOST_SPECIALISTS + 1 || (*key == team.coordinator && it.reports_to.is_some())
        {
            return Err(Problem::at("reports_to", "a reporting line must end at the lead"));
        }
        Ok(())
    }
}
