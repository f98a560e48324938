//! A plan made ready to run: each member with its provider, knowledge and tools, less the specialists that are switched off.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::kit::Kit;
use super::tools;
use crate::domain::clock::Clock;
use crate::domain::plan::{Member, Model, Plan};
use crate::domain::tool::Toolbox;
use crate::knowledge::{Hit, Index};
use crate::net::Net;
use crate::providers::builtin::{self, Errands, Library};
use crate::providers::{Embedder, Provider, Tool};
use crate::tools::Prepared;

const PASSAGES: usize = 3;
/// After this the search goes by words alone.
const EMBEDDING_PATIENCE: Duration = Duration::from_secs(3);

pub struct Crew {
    pub plan: Plan,
    pub(super) coordinator: Seat,
    pub(super) reviewer: Option<Seat>,
    /// By alias.
    pub(super) specialists: Vec<(String, Seat)>,
    /// `hand_off`, and then `consult` if there is anyone to consult.
    tools: Vec<Tool>,
}

/// What a crew takes from the workspace as it is today.
pub struct Supplies<'a> {
    pub providers: &'a BTreeMap<String, Arc<dyn Provider>>,
    pub toolbox: &'a Toolbox,
    pub net: &'a Net,
    pub embedder: Option<Arc<Embedder>>,
    /// By agent.
    pub indexes: BTreeMap<String, Arc<Index>>,
    /// Where `builtin` has a seat.
    pub library: Option<Arc<Library>>,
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
    pub kit: Kit,
    /// None for an agent without knowledge, and for `builtin`, which searches for itself.
    index: Option<Arc<Index>>,
    embedder: Option<Arc<Embedder>>,
}

impl Crew {
    pub fn new(plan: Plan, supplies: &Supplies<'_>, is_active: impl Fn(&str) -> bool) -> serde_json::Result<Self> {
        let active: Vec<_> = plan.specialists.iter().filter(|specialist| is_active(&specialist.member.agent)).collect();
        let members = || active.iter().map(|specialist| &specialist.member).chain([&plan.coordinator]);
        // A note from any other model is not fit to be sent as it is.
        let on_builtin = members().filter(|member| member.model == Model::Builtin);
        let errands = on_builtin.flat_map(|member| supplies.tools(member).into_iter().map(|tool| (member.agent.clone(), tool)));
        let errands = Errands(errands.filter(|(_, prepared)| !prepared.tool.examples.is_empty()).collect());
        let specialists = active.iter().map(|specialist| {
            let (member, library, errands) = (&specialist.member, supplies.library.clone(), errands.clone());
            let builtin = Arc::new(builtin::Specialist { agent: member.agent.clone(), library, errands });
            Ok((specialist.alias.clone(), supplies.seat(member, supplies.kit(member)?, builtin)))
        });
        let specialists = specialists.collect::<serde_json::Result<_>>()?;
        let aliases = active.iter().map(|specialist| (specialist.member.agent.clone(), specialist.alias.clone())).collect();
        let builtin =
            builtin::Coordinator { agent: plan.coordinator.agent.clone(), aliases, library: supplies.library.clone(), errands };
        let mut kit = supplies.kit(&plan.coordinator)?;
        kit.add_send_code(members())?;
        Ok(Self {
            coordinator: supplies.seat(&plan.coordinator, kit, Arc::new(builtin)),
            reviewer: plan.reviewer.as_ref().map(|it| Seat::bare("Reviewer", &it.model, it.policy.clone(), supplies.providers)),
            tools: tools::define(&active, |member| supplies.language(member))?,
            specialists,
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

impl Supplies<'_> {
    fn tools(&self, member: &Member) -> Vec<Arc<Prepared>> {
        member.tools.iter().map(|(key, tool)| Arc::new(Prepared::new(key, tool, self.toolbox, self.net))).collect()
    }

    fn language(&self, member: &Member) -> Option<&'static str> {
        self.indexes.get(&member.agent).map(|index| index.language.eng_name())
    }

    fn kit(&self, member: &Member) -> serde_json::Result<Kit> {
        Kit::new(member, &self.tools(member), self.language(member).filter(|_| member.model != Model::Builtin))
    }

    fn seat(&self, member: &Member, kit: Kit, builtin: Arc<dyn Provider>) -> Seat {
        let on_model = |model: &Model, second| {
            let (provider, name) = match model {
                Model::Builtin => (builtin.clone(), String::new()),
                Model::Hosted { provider, name } => {
                    (self.providers.get(provider).cloned().unwrap_or_else(|| crate::providers::unusable(provider)), name.clone())
                }
            };
            let index = self.indexes.get(&member.agent).filter(|_| *model != Model::Builtin).cloned();
            let (agent, instructions, embedder) = (member.agent.clone(), member.instructions.clone(), self.embedder.clone());
            Seat {
                agent,
                instructions,
                model: name,
                full_model: model.to_string(),
                provider,
                second,
                kit: kit.clone(),
                index,
                embedder,
            }
        };
        on_model(&member.model, member.second_model.as_ref().map(|model| on_model(model, None).into()))
    }
}

impl Seat {
    /// With no knowledge and no tools. `model` is a provider's.
    pub fn bare(name: &str, model: &Model, instructions: String, providers: &BTreeMap<String, Arc<dyn Provider>>) -> Self {
        let (full_model, key) = (model.to_string(), model.provider().unwrap_or_default());
        let provider = providers.get(key).cloned().unwrap_or_else(|| crate::providers::unusable(key));
        let model = full_model.split_once('/').unwrap_or_default().1.to_owned();
        Self {
            agent: name.to_owned(),
            instructions,
            model,
            full_model,
            provider,
            second: None,
            kit: Kit::default(),
            index: None,
            embedder: None,
        }
    }

    /// False where the question needs other words first, as in the knowledge's language.
    pub fn can_look_up(&self, question: &str) -> bool {
        self.index.as_ref().is_none_or(|index| index.has_vectors() || !index.search(question, None, 1).is_empty())
    }

    /// The agent's own passages that bear on `question`.
    pub async fn look_up(&self, question: &str, clock: &Clock, deadline: Instant) -> Vec<Hit<'_>> {
        let Some(index) = self.index.as_ref().filter(|_| !question.trim().is_empty()) else { return Vec::new() };
        let mut meaning = None;
        if let Some(embedder) = self.embedder.as_ref().filter(|_| index.has_vectors()) {
            let patience = deadline.min(clock.instant() + EMBEDDING_PATIENCE);
            meaning =
                clock.before(patience, embedder.embed(&[question.to_owned()])).await.and_then(|vectors| vectors.ok()?.pop());
            if meaning.is_none() {
                tracing::warn!(agent = self.agent, "the embedding model gave no vector, so a search went by words alone");
            }
        }
        index.search_with(question, meaning.as_ref(), PASSAGES)
    }
}
