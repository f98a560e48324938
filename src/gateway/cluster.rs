//! This node among the others on PostgreSQL: its heartbeat, and the notes between them.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::Gateway;
use super::dispatch::report;
use super::live::News;
use crate::domain::id::NodeId;
use crate::store::node::SILENCE;
use crate::store::{self, Result};

const BEAT_EVERY: Duration = Duration::from_millis(500);
/// For this long after a heartbeat, no other node can have taken this one's claims.
const LEASE: Duration = SILENCE.checked_div(2).unwrap();
const WAITING_NOTES: usize = 8_192;

#[derive(Default)]
pub(super) struct Cluster(Mutex<Option<Pulse>>);

#[derive(Clone, Copy)]
struct Pulse {
    unbroken_since: Instant,
    last: Instant,
    nodes: usize,
}

impl Cluster {
    pub fn nodes(&self) -> usize {
        self.0.lock().map_or(1, |pulse| pulse.nodes.max(1))
    }

    /// A node that is alone on SQLite always has it.
    pub fn has_lease(&self) -> bool {
        self.0.lock().is_none_or(|pulse| pulse.last.elapsed() < LEASE)
    }
}

pub(super) fn start(gateway: &Arc<Gateway>) -> Vec<JoinHandle<()>> {
    if !gateway.store.is_shared() {
        return Vec::new();
    }
    let ((sender, notes), beating, hearing) = (mpsc::channel(WAITING_NOTES), gateway.clone(), gateway.clone());
    let node = gateway.node;
    // PostgreSQL folds notes that are alike, so each has a number of its own.
    gateway
        .live
        .relay(move |news| drop(serde_json::to_string(&(node, fastrand::u32(..), news)).map(|note| sender.try_send(note))));
    let heard = move |note: Option<&str>| match note.map(serde_json::from_str::<(NodeId, u32, News)>) {
        None => hearing.live.announce_to_all(),
        Some(Ok((from, ..))) if from == node => {}
        Some(Ok((.., News::Work))) => hearing.wake.notify_one(),
        Some(Ok((.., news))) => hearing.live.hear(news),
        Some(Err(_)) => {}
    };
    let beat = async move {
        loop {
            tokio::time::sleep(BEAT_EVERY).await;
            report(beat(&beating).await);
        }
    };
    vec![tokio::spawn(beat), tokio::spawn(store::bus::run(gateway.store.database.clone(), notes, heard))]
}

/// After an outage of the database every node looks silent. So only one that has had the database all the while judges the others.
pub(super) async fn beat(gateway: &Gateway) -> Result<()> {
    if !gateway.store.is_shared() {
        return Ok(());
    }
    let (node, now) = (gateway.node, Instant::now());
    let unbroken = gateway.cluster.0.lock().filter(|pulse| now - pulse.last < LEASE);
    let unbroken_since = unbroken.map_or(now, |pulse| pulse.unbroken_since);
    let nodes = gateway
        .store
        .write_ahead(move |c| store::node::heartbeat(c, node, now.elapsed() < LEASE && now - unbroken_since >= LEASE))
        .await?;
    *gateway.cluster.0.lock() = Some(Pulse { unbroken_since, last: now, nodes });
    Ok(())
}
