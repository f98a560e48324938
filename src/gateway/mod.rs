//! A message's path: intake, dispatch, turn, commit and outbox.

pub mod above;
mod acts;
mod anonymous;
pub mod calls;
pub mod catalog;
mod change;
pub mod channel;
mod chores;
mod claim;
pub mod closing;
mod cluster;
mod dispatch;
mod embedding;
mod ending;
pub mod erasure;
mod findings;
mod follow_up;
pub mod hand_off;
mod health;
mod host;
pub mod import;
mod indexes;
pub mod intake;
mod jobs;
mod ledger;
pub mod live;
pub mod mail;
pub mod media;
pub mod metrics;
mod outbox;
pub mod replay;
mod restored;
pub mod review;
pub mod room;
pub mod routing;
pub mod schedule;
pub mod search;
pub mod setup;
pub mod signed;
mod slots;
mod subscriptions;
pub mod thread;
pub mod ticket;
pub mod turn;
pub mod usage;
mod verification;
pub mod voice;
pub mod webhook;

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use self::above::{Powers, Slack};
pub use self::anonymous::subscriber;
use self::catalog::Catalog;
pub use self::change::Tx;
use self::cluster::Cluster;
use self::live::Live;
use self::metrics::Metrics;
use self::slots::Slots;
use crate::domain::clock::{Clock, Timestamp};
use crate::domain::id::{NodeId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::limits::MOST_SECONDS;
use crate::domain::slack::SlackTask;
use crate::domain::traffic::TrafficLimits;
use crate::domain::vault::{Keys, Signer, Vault};
use crate::knowledge::read::Reader;
use crate::net::{Mailer, Net};
use crate::store::{self, Files, Store};

const CONCURRENT_SENDS: usize = 4_096;
/// Each may hold a whole attachment in memory.
const CONCURRENT_JOBS: usize = 32;
/// The longest turn, and its send.
const MOST_DRAIN_TIME: Duration = Duration::from_secs(MOST_SECONDS + 20);
const METRICS_PATIENCE: Duration = Duration::from_secs(1);

/// What a gateway is made from.
pub struct Parts {
    pub store: Store,
    pub files: Files,
    pub keys: Keys,
    pub net: Net,
    pub clock: Clock,
    pub limits: TrafficLimits,
    pub public_url: Option<Url>,
    pub mailer: Option<Mailer>,
    pub reader: Reader,
    pub powers: Arc<dyn Powers>,
    pub slack: Arc<dyn Slack>,
}

pub struct Gateway {
    pub store: Store,
    pub files: Files,
    pub vault: Vault,
    pub signer: Signer,
    pub recovery_key: channels::Secret,
    pub net: Net,
    pub clock: Clock,
    pub limits: TrafficLimits,
    pub public_url: Option<Url>,
    pub catalog: Catalog,
    pub live: Live,
    pub metrics: Metrics,
    /// Cancelled when the gateway starts to drain.
    pub stopping: CancellationToken,
    mailer: Option<Mailer>,
    reader: Reader,
    powers: Arc<dyn Powers>,
    slack: Arc<dyn Slack>,
    node: NodeId,
    cluster: Cluster,
    /// On PostgreSQL a search would pass over the messages that another batch is indexing.
    indexing: tokio::sync::Mutex<()>,
    restored_at: Option<Timestamp>,
    turns: Arc<Slots>,
    sends: Arc<Slots>,
    jobs: Arc<Slots>,
    /// Wakes the dispatcher.
    wake: Arc<Notify>,
    tasks: TaskTracker,
    runtime: Handle,
}

/// The background work of a gateway that serves.
pub struct Running {
    gateway: Arc<Gateway>,
    loops: Vec<JoinHandle<()>>,
}

impl Gateway {
    /// It can change the database at once, and takes up no waiting work before [`Self::start`].
    pub async fn open(
        Parts { store, files, keys, net, clock, limits, public_url, mailer, reader, powers, slack }: Parts,
    ) -> anyhow::Result<Arc<Self>> {
        let wake = Arc::new(Notify::new());
        Ok(Arc::new(Self {
            catalog: Catalog::default(),
            live: Live::default(),
            metrics: Metrics::new()?,
            stopping: CancellationToken::new(),
            node: NodeId::generate(),
            cluster: Cluster::default(),
            indexing: tokio::sync::Mutex::default(),
            restored_at: store.read(store::installation::last_restore).await?,
            vault: keys.vault()?,
            signer: keys.signer()?,
            recovery_key: keys.recovery.into(),
            turns: Slots::new(limits.concurrent_turns, wake.clone()),
            sends: Slots::new(CONCURRENT_SENDS, wake.clone()),
            jobs: Slots::new(CONCURRENT_JOBS, wake.clone()),
            tasks: TaskTracker::new(),
            runtime: Handle::current(),
            store,
            files,
            net,
            clock,
            limits,
            public_url,
            mailer,
            reader,
            powers,
            slack,
            wake,
        }))
    }

    pub async fn start(self: &Arc<Self>) -> store::Result<Running> {
        self.refresh().await?;
        self.settle_restore().await?;
        // Other nodes must know this one before it claims anything.
        cluster::beat(self).await?;
        dispatch::release_stray_claims(self).await?;
        [&self.turns, &self.sends, &self.jobs].into_iter().for_each(|slots| slots.set_open(true));
        let mut loops = vec![tokio::spawn(dispatch::run(self.clone())), tokio::spawn(dispatch::keep_house(self.clone()))];
        loops.extend(cluster::start(self));
        loops.extend(chores::start(self));
        Ok(Running { gateway: self.clone(), loops })
    }

    /// Whether no turn, send or job is under way on this node.
    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Where a platform reaches this channel, if the gateway's address is known.
    pub fn hook_url(&self, channel: &channel::Channel) -> Option<Url> {
        self.public_url.as_ref()?.join(&channel.hook_path).ok()
    }

    /// Returns once the task is on disk.
    pub async fn tell_slack(self: &Arc<Self>, workspace: WorkspaceId, task: SlackTask) -> store::Result<()> {
        self.change(move |tx| jobs::enqueue(tx, workspace, &Task::Slack(task))).await
    }

    pub async fn metrics_text(&self) -> prometheus::Result<String> {
        // The other figures matter most while the database is away.
        let troubled = tokio::time::timeout(METRICS_PATIENCE, self.store.read(store::channel::count_troubled)).await;
        self.metrics.text(self.turns.running(), self.sends.running(), troubled.ok().and_then(Result::ok))
    }

    /// Work that a drain waits for. It runs on the main runtime, whichever thread asks.
    fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.tasks.spawn_on(work, &self.runtime)
    }
}

impl Running {
    /// Starts no more turns, and waits for those under way and for their sends.
    pub async fn drain(self) {
        let Self { gateway, loops } = self;
        gateway.turns.set_open(false);
        gateway.jobs.set_open(false);
        gateway.stopping.cancel();
        gateway.tasks.close();
        if tokio::time::timeout(MOST_DRAIN_TIME, gateway.tasks.wait()).await.is_err() {
            tracing::warn!("some work did not finish in time, and will be resumed");
        }
        gateway.sends.set_open(false);
        loops.iter().for_each(JoinHandle::abort);
        // A heartbeat that is under way must not come after the farewell.
        futures_util::future::join_all(loops).await;
        let node = gateway.node;
        if let Err(error) = gateway.store.write_ahead(move |c| store::node::leave(c, node)).await {
            tracing::warn!(%error, "this node could not sign off");
        }
    }
}
