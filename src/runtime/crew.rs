//! A plan made ready to run: each member with its provider, less the specialists that are switched off.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tools;
use crate::domain::plan::{Member, Model, Plan};
use crate::knowledge::{Hit, Index};
use crate::providers::{Provider, Tool, builtin};

const PASSAGES: usize = 3;

pub struct Crew {
    pub plan: Plan,
    pub(super) coordinator: Seat,
    /// By alias.
    pub(super) specialists: Vec<(String, Seat)>,
    /// `hand_off`, and then `consult` if there is anyone to consult.
    tools: Vec<Tool>,
}

/// All that is needed to call one agent. It leads to no other agent.
pub(super) struct Seat {
    pub agent: String,
    pub instructions: String,
    pub model: String,
    /// With its provider.
    pub full_model: String,
    pub provider: Arc<dyn Provider>,
    /// The same agent on its second model.
    pub second: Option<Box<Seat>>,
    /// None for an agent without knowledge.
    index: Option<Arc<Index>>,
}

impl Crew {
    pub fn new(
        plan: Plan,
        index: Option<Arc<Index>>,
        providers: &BTreeMap<String, Arc<dyn Provider>>,
        is_active: impl Fn(&str) -> bool,
    ) -> serde_json::Result<Self> {
        let on_model = |member: &Member, model: &Model, builtin: Arc<dyn Provider>| {
            let (provider, name) = match model {
                Model::Builtin => (builtin, String::new()),
                Model::Hosted { provider, name } => {
                    (providers.get(provider).cloned().unwrap_or_else(|| crate::providers::unusable(provider)), name.clone())
                }
            };
            let index = index.clone().filter(|_| !member.knowledge.is_empty());
            let Member { agent, instructions, .. } = member.clone();
            Seat { agent, instructions, model: name, full_model: model.to_string(), provider, second: None, index }
        };
        let seat = |member: &Member, builtin: Arc<dyn Provider>| {
            let second = member.second_model.as_ref().map(|model| on_model(member, model, builtin.clone()).into());
            Seat { second, ..on_model(member, &member.model, builtin) }
        };
        let active: Vec<_> = plan.specialists.iter().filter(|specialist| is_active(&specialist.member.agent)).collect();
        let specialists = active.iter().map(|specialist| {
            let builtin = builtin::Specialist { agent: specialist.member.agent.clone(), index: index.clone() };
            (specialist.alias.clone(), seat(&specialist.member, Arc::new(builtin)))
        });
        let aliases = active.iter().map(|specialist| (specialist.member.agent.clone(), specialist.alias.clone())).collect();
        let builtin = builtin::Coordinator { agent: plan.coordinator.agent.clone(), aliases, index: index.clone() };
        Ok(Self {
            coordinator: seat(&plan.coordinator, Arc::new(builtin)),
            specialists: specialists.collect(),
            tools: tools::define(&active)?,
            plan,
        })
    }

    pub(super) fn tools(&self, may_consult: bool) -> &[Tool] {
        self.tools.get(..1).filter(|_| !may_consult).unwrap_or(&self.tools)
    }

    pub(super) fn specialist(&self, alias: &str) -> Option<&(String, Seat)> {
        let alias = alias.trim().to_lowercase();
        self.specialists.iter().find(|(known, _)| known.to_lowercase() == alias)
    }
}

impl Seat {
    /// The agent's own passages that bear on `question`.
    pub fn passages(&self, question: &str) -> Vec<Hit<'_>> {
        self.index.as_ref().map(|index| index.search(question, Some(&self.agent), PASSAGES)).unwrap_or_default()
    }
}
