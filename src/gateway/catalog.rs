//! Every workspace's set-up, held in memory by revision, so that a message costs no query for it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tokio::sync::OnceCell;

use super::Gateway;
use super::channel::Channel;
use crate::domain::id::{ChannelId, PlanId, WorkspaceId};
use crate::domain::plan::{Plan, Responder};
use crate::domain::setup::{self, Setup};
use crate::knowledge::Index;
use crate::providers::{self, Provider};
use crate::runtime::Crew;
use crate::store::{self, Conn};

/// None for a plan with no knowledge.
type LazyIndex = OnceCell<Option<Arc<Index>>>;

#[derive(Default)]
pub struct Catalog {
    by_slug: RwLock<HashMap<String, Arc<Workspace>>>,
    by_id: RwLock<HashMap<WorkspaceId, Arc<Workspace>>>,
    /// The last one loaded. Its lock puts refreshes in a row.
    revision: tokio::sync::Mutex<i64>,
}

/// One revision of a workspace.
pub struct Workspace {
    pub id: WorkspaceId,
    pub slug: String,
    pub name: String,
    /// The sample shop, as the gateway wrote it.
    pub is_sample: bool,
    pub setup: Setup,
    pub channels: BTreeMap<String, Arc<Channel>>,
    pub plans: HashMap<Responder, (PlanId, Plan)>,
    providers: BTreeMap<String, Arc<dyn Provider>>,
    /// These outlive the revision, for as long as their plan is live.
    indexes: Mutex<HashMap<PlanId, Arc<LazyIndex>>>,
    crews: Mutex<HashMap<PlanId, Arc<Crew>>>,
}

impl Catalog {
    pub fn find(&self, slug: &str) -> Option<Arc<Workspace>> {
        self.by_slug.read().get(slug).cloned()
    }

    pub fn get(&self, id: WorkspaceId) -> Option<Arc<Workspace>> {
        self.by_id.read().get(&id).cloned()
    }

    pub fn channel(&self, workspace: WorkspaceId, id: ChannelId) -> Option<Arc<Channel>> {
        self.by_id.read().get(&workspace)?.channel(id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Workspace>> {
        self.by_id.read().values().cloned().collect()
    }
}

impl Gateway {
    /// Loads the workspaces that have changed.
    pub async fn refresh(&self) -> store::Result<()> {
        let mut revision = self.catalog.revision.lock().await;
        let (since, vault) = (*revision, self.vault.clone());
        let load = move |c: &mut Conn| {
            let rows = store::workspace::changed_since(c, since)?.into_iter();
            rows.map(|row| Ok((store::setup::load(c, &vault, row.id)?, store::plan::live(c, row.id)?, row)))
                .collect::<store::Result<Vec<_>>>()
        };
        for (setup, plans, row) in self.store.read(load).await? {
            *revision = row.revision.max(*revision);
            let workspace = Arc::new(self.next_revision(row, setup, plans));
            self.catalog.by_id.write().insert(workspace.id, workspace.clone());
            self.catalog.by_slug.write().insert(workspace.slug.clone(), workspace);
        }
        Ok(())
    }

    /// What has not changed is kept, with its pace, its poller and its calls under way.
    fn next_revision(
        &self,
        row: store::workspace::Workspace,
        setup: Setup,
        plans: HashMap<Responder, (PlanId, Plan)>,
    ) -> Workspace {
        let before = self.catalog.get(row.id);
        let providers = setup.providers.iter().filter_map(|(key, settings)| {
            let kept = before.as_ref().filter(|before| before.setup.providers.get(key) == Some(settings));
            let kept = kept.and_then(|before| before.providers.get(key).cloned());
            Some((key.clone(), kept.or_else(|| Some(providers::connect(setup::Provider::parse(settings).ok()?, &self.net)))?))
        });
        let channels = setup.channels.iter().filter_map(|(key, channel)| {
            let kept = before.as_ref().and_then(|before| before.channels.get(key)).filter(|kept| kept.setup == *channel).cloned();
            let made = kept.map_or_else(|| Channel::new(&row, key, channel, self).map(Arc::new), Ok);
            Some((
                key.clone(),
                made.inspect_err(|problem| tracing::error!(channel = %channel.id, %problem, "a channel is unusable")).ok()?,
            ))
        });
        let mut indexes = before.as_ref().map(|before| before.indexes.lock().clone()).unwrap_or_default();
        indexes.retain(|id, _| plans.values().any(|(live, _)| live == id));
        Workspace {
            providers: providers.collect(),
            channels: channels.collect(),
            indexes: indexes.into(),
            crews: Mutex::default(),
            is_sample: row.is_unedited_sample(),
            id: row.id,
            slug: row.slug,
            name: row.name,
            setup,
            plans,
        }
    }
}

impl Workspace {
    pub fn channel(&self, id: ChannelId) -> Option<&Arc<Channel>> {
        self.channels.values().find(|channel| channel.id == id)
    }

    pub fn is_active(&self, agent: &str) -> bool {
        self.setup.agents.get(agent).is_some_and(|agent| agent.active)
    }

    /// None where people answer: by choice, or because the coordinator is switched off.
    pub fn live_plan(&self, responder: &Responder) -> Option<PlanId> {
        self.plans.get(responder).filter(|(_, plan)| self.is_active(&plan.coordinator.agent)).map(|(id, _)| *id)
    }

    pub(super) async fn crew(&self, id: PlanId, store: &store::Store) -> anyhow::Result<Arc<Crew>> {
        if let Some(crew) = self.crews.lock().get(&id) {
            return Ok(crew.clone());
        }
        let workspace = self.id;
        let plan = store.read(move |c| store::plan::get(c, workspace, id)).await?;
        let index = self.indexes.lock().entry(id).or_default().clone();
        let index = index.get_or_try_init(|| build_index(workspace, plan.clone(), store)).await?.clone();
        let crew = Arc::new(Crew::new(plan, index, &self.providers, |agent| self.is_active(agent))?);
        Ok(self.crews.lock().entry(id).or_insert(crew).clone())
    }
}

async fn build_index(workspace: WorkspaceId, plan: Plan, store: &store::Store) -> anyhow::Result<Option<Arc<Index>>> {
    let load = move |c: &mut Conn| {
        let members = plan.specialists.into_iter().map(|specialist| (specialist.member, specialist.hint));
        let mut shelves = Vec::new();
        for (member, hint) in members.chain([(plan.coordinator, String::new())]) {
            for source in member.knowledge {
                shelves.push((member.agent.clone(), hint.clone(), store::knowledge::passages(c, workspace, source)?));
            }
        }
        Ok(shelves)
    };
    let shelves = store.read(load).await?;
    if shelves.is_empty() {
        return Ok(None);
    }
    Ok(Some(Arc::new(tokio::task::spawn_blocking(|| Index::build(shelves)).await??)))
}
