//! Sends one claimed part.

use std::sync::Arc;
use std::time::Duration;

use channels::SendError;
use futures_util::FutureExt;

use super::slots::Ticket;
use super::{Gateway, outbox};
use crate::domain::message::Delivery;
use crate::store;
use crate::store::outbox::Part;

const SETTLE_AGAIN_AFTER: Duration = Duration::from_millis(500);

pub(super) async fn send(gateway: Arc<Gateway>, part: Part, _ticket: Ticket) {
    let result = attempt(&gateway, &part).await;
    // Giving up here would leave the part to be sent again.
    loop {
        let (part, result) = (part.clone(), result.clone());
        let Err(error) = gateway.change(move |tx| outbox::settle(tx, &part, result)).await else { return };
        tracing::warn!(%error, "the result of a send could not be stored yet");
        tokio::time::sleep(SETTLE_AGAIN_AFTER).await;
    }
}

/// None if it was not sent.
async fn attempt(gateway: &Gateway, part: &Part) -> Option<Result<String, SendError>> {
    if part.delivery != Delivery::Queued {
        return None;
    }
    let channel = gateway.catalog.get(part.workspace_id).and_then(|workspace| workspace.channel(part.channel_id).cloned());
    let Some((channel, adapter)) = channel.as_ref().and_then(|channel| Some((channel, channel.adapter.as_ref()?))) else {
        return Some(Err(SendError::Retry { after: None, reason: "this node has not loaded the channel".to_owned() }));
    };
    let mut pace = std::pin::pin!(tokio::task::unconstrained(channel.pace()));
    if pace.as_mut().now_or_never().is_none() {
        gateway.stopping.run_until_cancelled(pace).await?;
        // A person may have taken over meanwhile.
        let claimed = part.clone();
        let stored = gateway.store.read(move |c| store::outbox::reload(c, &claimed)).await.ok()?;
        (stored.delivery == Delivery::Queued && stored.attempts == part.attempts).then_some(())?;
    }
    let result = match serde_json::from_str(&part.body) {
        Ok(body) => adapter.send(&part.address, &body).await,
        Err(error) => Err(SendError::Refused(error.to_string())),
    };
    let label = result.as_ref().map_or_else(SendError::name, |_| "sent");
    gateway.metrics.sends.with_label_values(&[channel.setup.kind.as_str(), label]).inc();
    if result.is_err() {
        tracing::warn!(conversation = %part.conversation_id, result = label, "a send failed");
    }
    Some(result)
}
