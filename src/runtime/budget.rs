//! The token ceiling. A call is made only under a [`Hold`] that covers the most that it can cost.

use std::sync::Arc;

use parking_lot::Mutex;

#[derive(Clone)]
pub(super) struct Budget {
    ceiling: usize,
    /// Spent or held.
    taken: Arc<Mutex<usize>>,
}

/// Tokens that nobody else can spend. What is left goes back when it is dropped.
pub(super) struct Hold {
    budget: Budget,
    tokens: usize,
}

impl Budget {
    pub fn new(ceiling: usize, spent: usize) -> Self {
        Self { ceiling, taken: Arc::new(Mutex::new(spent)) }
    }

    pub fn free(&self) -> usize {
        self.ceiling.saturating_sub(*self.taken.lock())
    }

    /// An empty one.
    pub fn hold(&self) -> Hold {
        Hold { budget: self.clone(), tokens: 0 }
    }
}

impl Hold {
    pub fn tokens(&self) -> usize {
        self.tokens
    }

    /// The most that it could be set to.
    pub fn reach(&self) -> usize {
        self.budget.ceiling.saturating_sub(*self.budget.taken.lock() - self.tokens)
    }

    /// Changes nothing, and says so, if `tokens` would pass the ceiling.
    #[must_use]
    pub fn set(&mut self, tokens: usize) -> bool {
        let mut taken = self.budget.taken.lock();
        let wanted = (*taken - self.tokens).saturating_add(tokens);
        let fits = wanted <= self.budget.ceiling;
        if fits {
            (*taken, self.tokens) = (wanted, tokens);
        }
        fits
    }

    /// A provider may report more than was held. That is charged too.
    pub fn spend(&mut self, tokens: usize) {
        let mut taken = self.budget.taken.lock();
        *taken = taken.saturating_add(tokens.saturating_sub(self.tokens));
        self.tokens = self.tokens.saturating_sub(tokens);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        *self.budget.taken.lock() -= self.tokens;
    }
}
