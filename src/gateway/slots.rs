//! Admission: how many turns, sends or jobs this node runs, and which.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::domain::id::WorkspaceId;
use crate::store::node::Claim;

/// A workspace may hold this many slots for each that is free. So one alone gets most of them, and a
/// newcomer always finds some.
const HELD_PER_FREE: usize = 8;

pub(super) struct Slots {
    capacity: usize,
    state: Mutex<State>,
    dispatcher: Arc<Notify>,
}

#[derive(Default)]
struct State {
    is_open: bool,
    running: usize,
    /// With the number of its tickets: that of a failed transaction may outlast the next one's making.
    claims: HashMap<Claim, (usize, CancellationToken)>,
    held: HashMap<WorkspaceId, usize>,
    /// The workspaces whose work waits in the database.
    backlog: HashSet<WorkspaceId>,
}

/// A slot. It is made before its claim commits, so a claim of this node that has none is a stray.
pub(super) struct Ticket {
    slots: Arc<Slots>,
    workspace: WorkspaceId,
    claim: Claim,
    pub cancelled: CancellationToken,
}

impl Slots {
    pub fn new(capacity: usize, dispatcher: Arc<Notify>) -> Arc<Self> {
        Arc::new(Self { capacity, state: Mutex::default(), dispatcher })
    }

    pub fn set_open(&self, is_open: bool) {
        self.state.lock().is_open = is_open;
    }

    pub fn running(&self) -> usize {
        self.state.lock().running
    }

    /// Refusing notes a backlog, for which each slot that comes free wakes the dispatcher.
    pub fn take(self: &Arc<Self>, workspace: WorkspaceId, claim: Claim) -> Option<Ticket> {
        let mut state = self.state.lock();
        let (free, held) = (self.capacity.saturating_sub(state.running), state.held.get(&workspace).copied().unwrap_or(0));
        if !state.is_open || held >= free.saturating_mul(HELD_PER_FREE) {
            state.backlog.insert(workspace);
            return None;
        }
        state.running += 1;
        state.held.insert(workspace, held + 1);
        let (count, cancelled) = state.claims.entry(claim).or_default();
        *count += 1;
        Some(Ticket { slots: self.clone(), workspace, claim, cancelled: cancelled.clone() })
    }

    pub fn has_backlog(&self, workspace: WorkspaceId) -> bool {
        self.state.lock().backlog.contains(&workspace)
    }

    /// Keeps the backlog only of the workspaces that `still_waits` names.
    pub fn update_backlog(&self, still_waits: impl FnMut(&WorkspaceId) -> bool) {
        self.state.lock().backlog.retain(still_waits);
    }

    pub fn holds(&self, claim: Claim) -> bool {
        self.state.lock().claims.contains_key(&claim)
    }

    pub fn cancel(&self, claim: Claim) {
        if let Some((_, cancelled)) = self.state.lock().claims.get(&claim) {
            cancelled.cancel();
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut state = self.slots.state.lock();
        state.running -= 1;
        state.held.entry(self.workspace).and_modify(|held| *held -= 1);
        if state.claims.entry(self.claim).and_modify(|(count, _)| *count -= 1).or_default().0 == 0 {
            state.claims.remove(&self.claim);
        }
        if !state.backlog.is_empty() {
            self.slots.dispatcher.notify_one();
        }
    }
}
