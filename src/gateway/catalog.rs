//! Every workspace's set-up, held in memory by revision, so that a message costs no query for it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::Gateway;
use super::channel::Channel;
use super::indexes::Indexes;
use super::routing::Routers;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ChannelId, PlanId, WorkspaceId};
use crate::domain::plan::{Model, Plan, Responder};
use crate::domain::release::Release;
use crate::domain::setup::{self, Setup};
use crate::providers::{self, Embedder, Provider};
use crate::runtime::{Crew, Supplies};
use crate::store::{self, Conn};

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
    /// The live one of each team.
    pub releases: BTreeMap<String, Release>,
    pub(super) providers: BTreeMap<String, Arc<dyn Provider>>,
    pub(super) embedder: Option<Arc<Embedder>>,
    /// They outlive the revision.
    pub(super) indexes: Arc<Indexes>,
    pub(super) routers: Arc<Routers>,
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
            rows.map(|row| {
                Ok((
                    store::setup::load(c, &vault, row.id)?,
                    store::plan::live(c, row.id)?,
                    store::plan::live_releases(c, row.id)?,
                    row,
                ))
            })
            .collect::<store::Result<Vec<_>>>()
        };
        for (setup, plans, releases, row) in self.store.read(load).await? {
            *revision = row.revision.max(*revision);
            let workspace = Arc::new(self.next_revision(row, setup, plans, releases));
            self.catalog.by_id.write().insert(workspace.id, workspace.clone());
            self.catalog.by_slug.write().insert(workspace.slug.clone(), workspace);
        }
        Ok(())
    }

    fn embedder(&self, setup: &Setup) -> Option<Embedder> {
        let Some(Model::Hosted { provider, name }) = &setup.embedding.model else { return None };
        Some(Embedder::new(&setup::Provider::parse(setup.providers.get(provider)?).ok()?, name, &self.net))
    }

    /// What has not changed is kept, with its pace, its poller and its calls under way.
    fn next_revision(
        &self,
        row: store::workspace::Workspace,
        setup: Setup,
        plans: HashMap<Responder, (PlanId, Plan)>,
        releases: BTreeMap<String, Release>,
    ) -> Workspace {
        let before = self.catalog.get(row.id);
        let providers = setup.providers.iter().filter_map(|(key, settings)| {
            let kept = before.as_ref().filter(|before| before.setup.providers.get(key) == Some(settings));
            let kept = kept.and_then(|before| before.providers.get(key).cloned());
            Some((
                key.clone(),
                kept.or_else(|| Some(providers::connect(setup::Provider::parse(settings).ok()?, &self.net, &self.clock)))?,
            ))
        });
        let channels = setup.channels.iter().filter_map(|(key, channel)| {
            let kept = before.as_ref().and_then(|before| before.channels.get(key)).filter(|kept| kept.setup == *channel).cloned();
            let made = kept.map_or_else(|| Channel::new(&row, key, channel, self).map(Arc::new), Ok);
            Some((
                key.clone(),
                made.inspect_err(|problem| tracing::error!(channel = %channel.id, %problem, "a channel is unusable")).ok()?,
            ))
        });
        let indexes = before.as_ref().map(|before| before.indexes.clone()).unwrap_or_default();
        indexes.keep_only(plans.values().map(|(_, plan)| plan), &setup.embedding);
        let routers = before.as_ref().map(|before| before.routers.clone()).unwrap_or_default();
        routers.keep_only(|plan| plans.values().any(|(live, _)| *live == plan));
        Workspace {
            routers,
            releases,
            providers: providers.collect(),
            channels: channels.collect(),
            embedder: self.embedder(&setup).map(Arc::new),
            indexes,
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

    /// That of the team that answers this customer.
    pub fn slack_channel(&self, conversation: &Conversation) -> Option<&str> {
        let Responder::Team(key) = &self.channel(conversation.channel?)?.setup.responder else { return None };
        self.setup.teams.get(key).filter(|_| self.setup.slack.is_some())?.chat.slack_channel.as_deref()
    }

    pub fn is_active(&self, agent: &str) -> bool {
        self.setup.agents.get(agent).is_some_and(|agent| agent.active)
    }

    /// None where people answer: by choice, or because the coordinator is switched off.
    pub fn live_plan(&self, responder: &Responder) -> Option<PlanId> {
        self.plans.get(responder).filter(|(_, plan)| self.is_active(&plan.coordinator.agent)).map(|(id, _)| *id)
    }

    /// What tests and previews get: a team's draft, if it has one.
    pub fn newest_plan(&self, responder: &Responder) -> Option<&(PlanId, Plan)> {
        let draft = if let Responder::Team(key) = responder { self.plans.get(&Responder::Draft(key.clone())) } else { None };
        draft.or(self.plans.get(responder))
    }

    pub(super) async fn crew(&self, id: PlanId, gateway: &Gateway) -> anyhow::Result<Arc<Crew>> {
        if let Some(crew) = self.crews.lock().get(&id) {
            return Ok(crew.clone());
        }
        let workspace = self.id;
        let plan = gateway.store.read(move |c| store::plan::get(c, workspace, id)).await?;
        let crew = Arc::new(self.crew_of(plan, gateway).await?);
        Ok(self.crews.lock().entry(id).or_insert(crew).clone())
    }

    /// Switches and gates act at once, whatever the plan.
    pub(super) async fn crew_of(&self, plan: Plan, gateway: &Gateway) -> anyhow::Result<Crew> {
        let (indexes, library) = self.indexes.of_plan(&gateway.store, self.id, &plan, &self.setup.embedding).await?;
        let (toolbox, embedder) = (&self.setup.toolbox, self.embedder.clone());
        let supplies = Supplies { providers: &self.providers, toolbox, net: &gateway.net, embedder, indexes, library };
        Ok(Crew::new(plan, &supplies, |agent| self.is_active(agent) && self.setup.gates.allow_teams())?)
    }
}

/// Indexing takes seconds for a large help centre, and the first customer should not wait for it.
pub(super) async fn prepare_crews(gateway: Arc<Gateway>) -> store::Result<()> {
    for workspace in gateway.catalog.all() {
        for plan in
            workspace.channels.values().filter(|it| it.setup.active).filter_map(|it| workspace.live_plan(&it.setup.responder))
        {
            if let Err(error) = workspace.crew(plan, &gateway).await {
                tracing::warn!(%plan, %error, "a plan could not be loaded");
            }
        }
    }
    Ok(())
}
