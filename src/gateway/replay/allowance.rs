//! A replay's token budget. Work starts only once the most that it can cost is set aside.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::watch;

pub(super) struct Allowance {
    /// What is left, and how much of that is set aside.
    tokens: watch::Sender<(usize, usize)>,
    is_spent: AtomicBool,
}

impl Allowance {
    pub fn new(tokens: usize) -> Self {
        Self { tokens: watch::Sender::new((tokens, 0)), is_spent: false.into() }
    }

    /// Whether any work has been refused.
    pub fn is_spent(&self) -> bool {
        self.is_spent.load(Ordering::Relaxed)
    }

    /// Runs `work`, which returns what it spent beside its value. None if `most` is more than will ever be free.
    pub async fn spend<T>(&self, most: usize, work: impl Future<Output = (usize, T)>) -> Option<T> {
        let mut changes = self.tokens.subscribe();
        let take = |(left, held): &mut (usize, usize)| (*held + most <= *left).then(|| *held += most).is_some();
        while !self.tokens.send_if_modified(take) {
            if self.tokens.borrow().0 < most {
                self.is_spent.store(true, Ordering::Relaxed);
                return None;
            }
            changes.changed().await.ok()?;
        }
        let (spent, value) = work.await;
        self.tokens.send_modify(|(left, held)| (*left, *held) = (left.saturating_sub(spent), *held - most));
        Some(value)
    }
}
