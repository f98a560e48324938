//! A release is a team's plan that has been live.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::id::PlanId;
use super::knowledge::{Source, is_internal};
use super::language::{Sentence, english};
use super::limits::MOST_SPECIALISTS;
use super::plan::{Member, Model, Plan, Responder, Specialist};
use super::setup::{Agent, Setup};
use super::team::{Connection, Team};

#[derive(Debug, Clone, diesel::Queryable, Serialize, JsonSchema)]
pub struct Release {
    pub number: i64,
    /// As they were named at the time.
    pub author: String,
    pub note: String,
    pub created_at: Timestamp,
}

/// An admin's plea to the owners.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReleaseRequest {
    pub author: String,
    pub note: String,
    /// As it was then.
    pub draft: PlanId,
    pub created_at: Timestamp,
}

impl Setup {
    /// A plan takes credentials and switches from the set-up, so those of a live one must stay there.
    pub fn check_runnable(&self, plan: &Plan) -> Result<(), String> {
        let reviewer = plan.reviewer.iter().map(|reviewer| &reviewer.model);
        let mut providers = plan.members().flat_map(Member::models).chain(reviewer).filter_map(Model::provider);
        if let Some(key) = providers.find(|key| !self.providers.contains_key(*key)) {
            return Err(format!("the provider `{key}`"));
        }
        if let Some(member) = plan.members().find(|member| !self.agents.contains_key(&member.agent)) {
            return Err(format!("the agent `{}`", member.agent));
        }
        let moved = plan.members().flat_map(|member| &member.tools).find(|(key, tool)| !self.toolbox.has(key, tool));
        moved.map_or(Ok(()), |(key, _)| Err(format!("the tool `{key}`, with the method and address that it had")))
    }

    /// `plan`, with each safeguard that its tools and its knowledge have today.
    pub fn safeguarded(&self, mut plan: Plan) -> Plan {
        for member in plan.members_mut() {
            for (key, tool) in &mut member.tools {
                self.toolbox.tools.get(key).into_iter().for_each(|today| tool.keep_safeguards_of(today));
            }
            let today = self.agents.get(&member.agent).map(|agent| agent.knowledge.as_slice()).unwrap_or_default();
            member.knowledge.iter_mut().for_each(|shelf| shelf.internal |= is_internal(today, &shelf.name));
        }
        plan
    }

    /// The name of another team than `team`, or of an agent that answers a channel alone.
    pub fn bystander(&self, other: &Responder, team: &str) -> Option<&str> {
        match other {
            Responder::Team(key) => self.teams.get_key_value(key).filter(|_| key != team).map(|(key, _)| self.team_name(key)),
            Responder::Agent(key) => {
                self.agents.get(key).filter(|_| !self.live_on(other).is_empty()).map(|agent| agent.name.as_str())
            }
            _ => None,
        }
    }

    /// Gives the agent what a plan had of it. Its name and its switch stay, and it is not voice-only.
    pub fn restore_agent(&mut self, member: &Member, knowledge: Vec<Source>) {
        let (name, active) =
            self.agents.get(&member.agent).map_or((member.agent.clone(), true), |it| (it.name.clone(), it.active));
        let tools = member.tool_names().map(str::to_owned).collect();
        let Member { agent, model, second_model, instructions, .. } = member.clone();
        self.agents.insert(agent, Agent { name, model, second_model, instructions, active, voice_only: false, knowledge, tools });
    }
}

impl Team {
    /// With the plan's approvals. A connection that is pending stays so, where there is room for it.
    pub fn restore(&mut self, plan: &Plan) {
        let approved = |it: &Specialist| Connection {
            agent: it.member.agent.clone(),
            alias: it.alias.clone(),
            hint: it.hint.clone(),
            approved: true,
        };
        let before = std::mem::replace(&mut self.specialists, plan.specialists.iter().map(approved).collect());
        let is_free = |new: &Connection| {
            plan.members().all(|it| it.agent != new.agent)
                && plan.specialists.iter().all(|it| it.alias.to_lowercase() != new.alias.to_lowercase())
        };
        self.specialists.extend(before.into_iter().filter(|it| !it.approved && is_free(it)));
        self.specialists.truncate(MOST_SPECIALISTS);
        let custom = |text: &String, usual| Some(text.clone()).filter(|text| text != english(usual));
        self.fallback_reply = custom(&plan.fallback_reply, Sentence::Fallback);
        self.hand_off_reply = custom(&plan.hand_off_reply, Sentence::HandOff);
        (self.coordinator, self.reviewer) = (plan.coordinator.agent.clone(), plan.reviewer.clone());
        (self.limits, self.quick_routing) = (plan.limits, plan.quick_routing);
    }
}
