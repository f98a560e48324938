//! Sends one claimed part.

use std::sync::Arc;
use std::time::Duration;

use channels::{Adapter, Outbound, SendError};
use futures_util::FutureExt;

use super::outcome;
use super::window::{self, Standing};
use crate::domain::health::Side;
use crate::domain::message::Delivery;
use crate::gateway::channel::Channel;
use crate::gateway::slots::Ticket;
use crate::gateway::{Gateway, health, media};
use crate::store;
use crate::store::outbox::{Body, Part};

const FRESH_CLAIM: Duration = Duration::from_secs(2);
const SETTLE_AGAIN_AFTER: Duration = Duration::from_millis(500);

pub(super) async fn send(gateway: Arc<Gateway>, part: Part, _ticket: Ticket) {
    let result = attempt(&gateway, &part).await;
    // Giving up here would leave the part to be sent again.
    loop {
        let (part, result) = (part.clone(), result.clone());
        let Err(error) = gateway.change(move |tx| outcome::settle(tx, &part, result)).await else { return };
        tracing::warn!(%error, "the result of a send could not be stored yet");
        tokio::time::sleep(SETTLE_AGAIN_AFTER).await;
    }
}

/// None if it was not sent.
async fn attempt(gateway: &Arc<Gateway>, part: &Part) -> Option<Result<String, SendError>> {
    if part.delivery != Delivery::Queued {
        return None;
    }
    let channel = gateway.catalog.channel(part.workspace_id, part.channel_id);
    let Some((channel, adapter)) = channel.as_ref().and_then(|channel| Some((channel, channel.adapter.as_ref()?))) else {
        return Some(Err(SendError::retry("this node has not loaded the channel")));
    };
    if let Some(reason) = channel.health.holds_back(gateway.clock.now()) {
        return Some(Err(SendError::CredentialsDead(reason)));
    }
    wait_for_pace(gateway, channel, part).await?;
    let muting = gateway.catalog.get(part.workspace_id).filter(|it| part.automated && it.is_muted(part.channel_id));
    if muting.is_some() {
        return Some(Err(SendError::Refused("automated replies were switched off before it left".to_owned())));
    }
    let standing = standing(gateway, channel, part).await.filter(|standing| *standing != Standing::Closed)?;
    still_holds(gateway, part).await?;
    let result = deliver(gateway, adapter.as_ref(), part, standing == Standing::Late).await;

    let label = result.as_ref().map_or_else(SendError::name, |_| "sent");
    gateway.metrics.sends.with_label_values(&[channel.setup.kind.as_str(), label]).inc();
    match &result {
        Ok(_) => health::report(gateway, channel, Side::Sending, None),
        Err(SendError::CredentialsDead(reason)) => health::report(gateway, channel, Side::Sending, Some(reason.clone())),
        Err(_) => {}
    }
    if result.is_err() {
        tracing::warn!(conversation = %part.conversation_id, result = label, "a send failed");
    }
    Some(result)
}

/// None if the part is no longer to be sent from here.
async fn wait_for_pace(gateway: &Gateway, channel: &Channel, part: &Part) -> Option<()> {
    let mut pace = std::pin::pin!(tokio::task::unconstrained(channel.pace(gateway.cluster.nodes())));
    if pace.as_mut().now_or_never().is_some() {
        return Some(());
    }
    gateway.stopping.run_until_cancelled(pace).await?;
    // A person may have taken over meanwhile.
    is_current(gateway, part).await
}

/// A node that was frozen or cut off may have lost the part to another.
async fn still_holds(gateway: &Gateway, part: &Part) -> Option<()> {
    if !gateway.cluster.has_lease() {
        tokio::time::sleep(SETTLE_AGAIN_AFTER).await;
        return None;
    }
    let is_fresh = part.tried_at.is_some_and(|claimed| gateway.clock.now().since(claimed) < FRESH_CLAIM);
    if is_fresh { Some(()) } else { is_current(gateway, part).await }
}

async fn is_current(gateway: &Gateway, part: &Part) -> Option<()> {
    let claimed = part.clone();
    let stored = gateway.store.read(move |c| store::outbox::reload(c, &claimed)).await.ok()?;
    (stored.delivery == Delivery::Queued && (stored.attempts, stored.node_id) == (part.attempts, part.node_id)).then_some(())
}

async fn standing(gateway: &Gateway, channel: &Channel, part: &Part) -> Option<Standing> {
    let Some(window) = channel.window() else { return Some(Standing::Open) };
    let (part, now) = (part.clone(), gateway.clock.now());
    gateway.store.read(move |c| window::standing(c, window, &part, now)).await.ok()
}

async fn deliver(gateway: &Gateway, adapter: &dyn Adapter, part: &Part, is_late: bool) -> Result<String, SendError> {
    let Body { text, files, template } =
        serde_json::from_str(&part.body).map_err(|error| SendError::Refused(error.to_string()))?;
    let (reference, context, files) =
        (&part.reference(), part.context.as_deref(), &media::load(gateway, part.workspace_id, files).await?);
    let outbound =
        Outbound { to: &part.address, reference, attempt: part.attempts, automated: part.automated, is_late, context, files };
    if part.part == Part::TEMPLATE {
        adapter.reopen(&outbound, template.as_ref()).await
    } else {
        adapter.send(&outbound, &text).await
    }
}
