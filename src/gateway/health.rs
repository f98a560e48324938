//! A channel's troubles. Each node knows those that it has met, and stores every change for staff.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::channel::Channel;
use super::{Gateway, Tx};
use crate::domain::clock::Timestamp;
use crate::domain::health::{Side, Trouble};
use crate::domain::text::{clip, storable};
use crate::store;

/// While credentials are dead, one send in this time finds out whether they still are.
pub(super) const PROBE_EVERY: Duration = Duration::from_secs(30);
const REASON_BYTES: usize = 1_000;

/// With the time at which each was last met, or probed.
#[derive(Default)]
pub(super) struct Health(Mutex<HashMap<Side, (String, Timestamp)>>);

impl Health {
    /// Why a send must wait, unless it is the probe.
    pub fn holds_back(&self, now: Timestamp) -> Option<String> {
        let mut troubles = self.0.lock();
        let (reason, probed_at) = troubles.get_mut(&Side::Sending)?;
        if now.since(*probed_at) < PROBE_EVERY {
            return Some(reason.clone());
        }
        *probed_at = now;
        None
    }
}

/// `reason` is None where that side has just worked.
pub(super) fn report(gateway: &Arc<Gateway>, channel: &Arc<Channel>, side: Side, reason: Option<String>) {
    let mut troubles = channel.health.0.lock();
    let before = match reason.clone() {
        Some(reason) => troubles.insert(side, (reason, gateway.clock.now())),
        None => troubles.remove(&side),
    };
    if before.map(|(reason, _)| reason) != reason {
        store_soon(gateway, channel, side);
    }
}

/// Stored troubles may be those of earlier settings.
pub(super) fn start_afresh(gateway: &Arc<Gateway>, channel: &Arc<Channel>) {
    [Side::Receiving, Side::Sending, Side::Check].into_iter().for_each(|side| store_soon(gateway, channel, side));
}

fn store_soon(gateway: &Arc<Gateway>, channel: &Arc<Channel>, side: Side) {
    let (inner, channel) = (gateway.clone(), channel.clone());
    gateway.spawn(async move {
        if let Err(error) = inner.change(move |tx| store_newest(tx, &channel, side)).await {
            tracing::warn!(%error, "a channel's health could not be stored");
        }
    });
}

fn store_newest(tx: &mut Tx<'_>, channel: &Channel, side: Side) -> store::Result<()> {
    let reason = channel.health.0.lock().get(&side).map(|(reason, _)| storable(clip(reason, REASON_BYTES).into_owned()));
    if let Some(reason) = reason {
        return store::channel::set_trouble(tx.c, channel.workspace, channel.id, &Trouble { side, reason, since: tx.now });
    }
    if store::channel::clear_trouble(tx.c, channel.id, side)? && side == Side::Sending {
        store::outbox::hurry(tx.c, channel.id, tx.now)?;
        tx.after_commit(|gateway| gateway.wake.notify_one());
    }
    Ok(())
}
