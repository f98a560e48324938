//! Takes up the work that no transaction could start itself: what waited for room or for its time, and
//! what a crash left behind.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::subscriptions::Subscriptions;
use super::thread::Route;
use super::{Gateway, Tx, claim, jobs, outbox};
use crate::domain::id::WorkspaceId;
use crate::store::node::Claim;
use crate::store::{self, Result};

const TICK: Duration = Duration::from_millis(500);
/// Of one workspace, before the next has its turn.
const TURNS_AT_ONCE: usize = 64;
const SENDS_AT_ONCE: usize = 512;

pub(super) async fn run(gateway: Arc<Gateway>) {
    loop {
        if !gateway.stopping.is_cancelled() {
            report(start_turns(&gateway).await.and(start_sends(&gateway).await).and(jobs::start_due(&gateway).await));
        }
        gateway.wake.notified().await;
    }
}

pub(super) async fn keep_house(gateway: Arc<Gateway>) {
    let mut subscriptions = Subscriptions::default();
    loop {
        report(release_stray_claims(&gateway).await);
        report(gateway.refresh().await);
        report(subscriptions.follow(&gateway).await);
        report(call_people_for_unconfirmed(&gateway).await);
        gateway.wake.notify_one();
        gateway.clock.sleep(TICK).await;
    }
}

pub(super) fn report(result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!(%error, "background work failed, and will be tried again");
    }
}

async fn start_turns(gateway: &Arc<Gateway>) -> Result<()> {
    let mut waiting = gateway.store.read(store::conversation::waiting_workspaces).await?;
    let mut full = HashSet::new();
    fastrand::shuffle(&mut waiting);
    for workspace in waiting {
        match gateway.change(move |tx| admit_waiting(tx, workspace)).await {
            Ok(Queue::Empty) => continue,
            Ok(Queue::NoRoom) => {}
            Ok(Queue::More) => gateway.wake.notify_one(),
            Err(error) => report(Err(error)),
        }
        full.insert(workspace);
    }
    gateway.turns.update_backlog(|workspace| full.contains(workspace));
    Ok(())
}

enum Queue {
    Empty,
    NoRoom,
    More,
}

fn admit_waiting(tx: &mut Tx<'_>, workspace: WorkspaceId) -> Result<Queue> {
    let waiting = store::conversation::lock_waiting(tx.c, workspace, TURNS_AT_ONCE)?;
    let queue = if waiting.len() == TURNS_AT_ONCE { Queue::More } else { Queue::Empty };
    for mut conversation in waiting {
        let Some(route) = Route::of(tx, &conversation)? else { continue };
        if !claim::admit(tx, &mut conversation, route)? {
            return Ok(Queue::NoRoom);
        }
        store::conversation::save(tx.c, &conversation)?;
    }
    Ok(queue)
}

async fn start_sends(gateway: &Arc<Gateway>) -> Result<()> {
    let now = gateway.clock.now();
    let due = gateway.store.read(move |c| store::outbox::due(c, now, SENDS_AT_ONCE)).await?;
    gateway.sends.update_backlog(|_| false);
    let claims =
        due.into_iter().map(|(workspace, conversation)| gateway.change(move |tx| outbox::claim_due(tx, workspace, conversation)));
    join_all(claims).await.into_iter().collect()
}

/// Frees the claims of nodes that are gone, and those of this node that nothing works on.
pub(super) async fn release_stray_claims(gateway: &Arc<Gateway>) -> Result<()> {
    let node = gateway.node;
    // Claims are read first: a node that made one of them had told of itself before.
    let (claims, known) = gateway.store.read(|c| Ok((store::node::claims(c)?, store::node::known(c)?))).await?;
    let is_held = |claim| [&gateway.turns, &gateway.sends, &gateway.jobs].iter().any(|slots| slots.holds(claim));
    // On SQLite a file lock keeps other nodes out, and none is known.
    let strays =
        claims.into_iter().filter(|(holder, claim)| if *holder == node { !is_held(*claim) } else { !known.contains(holder) });
    let release = |claim| {
        move |tx: &mut Tx<'_>| match claim {
            Claim::Send { part, attempt } => outbox::release(tx, part, attempt),
            _ => store::node::release(tx.c, claim),
        }
    };
    join_all(strays.map(|(_, claim)| gateway.change(release(claim)))).await.into_iter().collect()
}

async fn call_people_for_unconfirmed(gateway: &Arc<Gateway>) -> Result<()> {
    let now = gateway.clock.now();
    let overdue = gateway.store.read(move |c| store::outbox::overdue(c, now)).await?;
    let calls = overdue.into_iter().map(|part| gateway.change(move |tx| outbox::call_person_for_unconfirmed(tx, &part)));
    join_all(calls).await.into_iter().collect()
}
