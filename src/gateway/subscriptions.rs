//! Keeps each channel subscribed to its platform, and polls those that have no webhook. One node does
//! this for each channel, since two pollers would cut each other off.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use channels::{Adapter, Batch, SendError};
use tokio_util::task::AbortOnDropHandle;

use super::channel::Channel;
use super::{Gateway, health, intake};
use crate::domain::health::Side;
use crate::domain::id::ChannelId;
use crate::store::{self, Result};

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Mail providers lock an account after many failed logins.
const WAIT_AFTER_REFUSAL: Duration = Duration::from_secs(120);
const RENEW_EVERY: Duration = Duration::from_hours(1);
/// For a server that answers an empty poll at once.
const SHORTEST_EMPTY_POLL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Subscriptions(HashMap<ChannelId, (Arc<Channel>, AbortOnDropHandle<()>)>);

impl Subscriptions {
    pub async fn follow(&mut self, gateway: &Arc<Gateway>) -> Result<()> {
        let workspaces = if gateway.stopping.is_cancelled() { Vec::new() } else { gateway.catalog.all() };
        let channels = workspaces
            .iter()
            .flat_map(|workspace| workspace.channels.values())
            .filter(|channel| channel.adapter.is_some() && channel.setup.active);
        let mut wanted: HashMap<_, _> = channels.map(|channel| (channel.id, channel)).collect();
        if gateway.store.is_shared() && !wanted.is_empty() {
            let (node, channels) = (gateway.node, wanted.keys().copied().collect());
            let mine = gateway.store.write(move |c| store::node::claim_subscriptions(c, node, channels)).await?;
            wanted.retain(|id, _| mine.contains(id));
        }
        self.0.retain(|id, (running, _)| wanted.get(id).is_some_and(|channel| Arc::ptr_eq(channel, running)));
        for (id, channel) in wanted {
            let start = || (channel.clone(), AbortOnDropHandle::new(tokio::spawn(subscribe(gateway.clone(), channel.clone()))));
            self.0.entry(id).or_insert_with(start);
        }
        Ok(())
    }
}

async fn subscribe(gateway: Arc<Gateway>, channel: Arc<Channel>) {
    let Some(adapter) = &channel.adapter else { return };
    health::start_afresh(&gateway, &channel);
    let hook = gateway.hook_url(&channel);
    loop {
        persist(&gateway, &channel, || adapter.subscribe(hook.as_ref())).await;
        if adapter.capabilities().polls {
            break;
        }
        gateway.clock.sleep(RENEW_EVERY).await;
    }
    let read = async {
        let mut cursor = None;
        loop {
            cursor = persist(&gateway, &channel, || keep(&gateway, &channel, adapter.poll(cursor.as_deref()))).await;
        }
    };
    tokio::join!(read, follow_echoes(&gateway, &channel, adapter.as_ref()));
}

/// Its troubles don't make the channel unhealthy: those that matter meet the other poll too.
async fn follow_echoes(gateway: &Arc<Gateway>, channel: &Arc<Channel>, adapter: &dyn Adapter) {
    let mut cursor = None;
    loop {
        match keep(gateway, channel, adapter.poll_echoes(cursor.as_deref())).await {
            Ok(next) => cursor = next,
            Err(SendError::Retry { .. }) => gateway.clock.sleep(LONGEST_WAIT).await,
            Err(error) => {
                tracing::warn!(channel = channel.hook_path, %error, "what people send from this account is not seen");
                gateway.clock.sleep(RENEW_EVERY).await;
            }
        }
    }
}

/// Stores one batch, and only then returns the cursor that confirms it.
async fn keep(
    gateway: &Arc<Gateway>,
    channel: &Arc<Channel>,
    poll: impl Future<Output = Result<Batch, SendError>>,
) -> Result<Option<String>, SendError> {
    let earliest_end = gateway.clock.instant() + SHORTEST_EMPTY_POLL;
    let batch = poll.await?;
    if batch.events.is_empty() && batch.cursor.is_none() {
        gateway.clock.sleep_until(earliest_end).await;
    }
    let stored = intake::receive(gateway, channel, batch.events, None).await;
    stored.map(|()| batch.cursor).map_err(|error| SendError::Retry { after: None, reason: error.to_string() })
}

async fn persist<T, F: Future<Output = Result<T, SendError>>>(
    gateway: &Arc<Gateway>,
    channel: &Arc<Channel>,
    attempt: impl Fn() -> F,
) -> T {
    let mut backoff = FIRST_WAIT;
    loop {
        let result = attempt().await;
        health::report(gateway, channel, Side::Receiving, result.as_ref().err().map(ToString::to_string));
        let error = match result {
            Ok(value) => return value,
            Err(error) => error,
        };
        tracing::warn!(channel = channel.hook_path, %error, "a channel can't get its messages");
        let wait = match error {
            SendError::Retry { after: Some(wait), .. } => wait,
            SendError::CredentialsDead(_) => WAIT_AFTER_REFUSAL,
            _ => backoff,
        };
        gateway.clock.sleep(wait).await;
        backoff = (backoff * 2).min(LONGEST_WAIT);
    }
}
