//! Leaves a model alone for a while once it keeps failing. Turns then wait, or go to their second model at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Completion, Failure, Provider, Request};
use crate::domain::clock::Clock;

/// It takes both: under load, a hiccup of a second fails many calls.
const FAILURES: usize = 10;
const FAILING_FOR: Duration = Duration::from_secs(10);
const REST: Duration = Duration::from_secs(20);
/// A call that is given up sooner was more likely called off than hung.
const HUNG_AFTER: Duration = Duration::from_secs(25);

pub(super) struct Breaker {
    inner: Arc<dyn Provider>,
    clock: Clock,
    /// By model, since its last answer.
    streaks: Mutex<HashMap<String, Streak>>,
}

struct Streak {
    since: Instant,
    failures: usize,
    rests_until: Option<Instant>,
}

/// Notices a call that its turn gives up.
struct Attempt<'a> {
    breaker: &'a Breaker,
    model: &'a str,
    start: Option<Instant>,
}

impl Breaker {
    pub fn new(inner: Arc<dyn Provider>, clock: Clock) -> Self {
        Self { inner, clock, streaks: Mutex::default() }
    }

    /// After each rest, one call goes through.
    fn rest_left(&self, model: &str) -> Option<Duration> {
        let (mut streaks, now) = (self.streaks.lock(), self.clock.instant());
        let until = streaks.get_mut(model)?.rests_until.as_mut()?;
        if now < *until {
            return Some(*until - now);
        }
        *until = now + REST;
        None
    }

    fn count_failure(&self, model: &str) {
        let (mut streaks, now) = (self.streaks.lock(), self.clock.instant());
        let streak = streaks.entry(model.to_owned()).or_insert(Streak { since: now, failures: 0, rests_until: None });
        streak.failures += 1;
        if streak.failures >= FAILURES && now - streak.since >= FAILING_FOR && streak.rests_until.is_none() {
            tracing::warn!(model, "a model keeps failing, and is left alone for a while");
            streak.rests_until = Some(now + REST);
        }
    }
}

#[async_trait]
impl Provider for Breaker {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        if let Some(wait) = self.rest_left(request.model) {
            return Err(Failure::Passing {
                wait: Some(wait),
                detail: "the model keeps failing, and is left alone for a while".to_owned(),
            });
        }
        let mut attempt = Attempt { breaker: self, model: request.model, start: Some(self.clock.instant()) };
        let result = self.inner.complete(request).await;
        attempt.start = None;
        match result {
            Err(Failure::Passing { .. } | Failure::Lost(_)) => self.count_failure(request.model),
            _ => drop(self.streaks.lock().remove(request.model)),
        }
        result
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if self.start.is_some_and(|start| self.breaker.clock.instant() - start >= HUNG_AFTER) {
            self.breaker.count_failure(self.model);
        }
    }
}
