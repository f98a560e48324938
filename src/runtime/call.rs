//! One request to a model, under a deadline and a hold on the budget.

use std::time::Duration;

use tokio::time::Instant;
use tracing::Instrument;

use super::budget::Hold;
use super::crew::Seat;
use super::transcript::Transcript;
use crate::domain::clock::Clock;
use crate::domain::receipt::{Limit, Step, Work};
use crate::domain::review::Review;
use crate::domain::text::storable;
use crate::providers::{Completion, Failure, Request};

const RETRIES: u32 = 2;
const FIRST_RETRY_MILLIS: u64 = 400;

/// Makes one agent's calls, and keeps count of the failures in a row.
pub(super) struct Caller<'a> {
    pub seat: &'a Seat,
    pub clock: &'a Clock,
    pub deadline: Instant,
    pub output_limit: usize,
    failures: u32,
}

/// Why a call gave no completion, and what can be done about it.
pub(super) enum Miss {
    /// Call again at this time.
    Retry(Instant),
    TooLong,
    /// Call again with a new opening, since the reasoning so far can't be sent back: as to the second model.
    Reopen,
    Final(Option<Limit>),
}

impl<'a> Caller<'a> {
    pub fn new(seat: &'a Seat, clock: &'a Clock, deadline: Instant, output_limit: usize) -> Self {
        Self { seat, clock, deadline, output_limit, failures: 0 }
    }

    /// The most that a call can cost.
    pub fn cost(&self, transcript: &Transcript<'_>) -> usize {
        transcript.bound() + self.output_limit
    }

    pub fn is_late(&self) -> bool {
        self.clock.instant() >= self.deadline
    }

    /// `hold` must cover [`Self::cost`]. The step's work is left for the caller to fill in.
    pub async fn call(
        &mut self,
        transcript: &Transcript<'_>,
        (question, news): (&str, &[Review]),
        hold: &mut Hold,
    ) -> (Step, Result<Completion, Miss>) {
        let Transcript { system, tools, messages, .. } = transcript;
        let Seat { model, instructions, provider, second, agent, full_model, .. } = self.seat;
        let (stable_bytes, output_limit) = (instructions.len(), self.output_limit);
        let request = Request { model, system, stable_bytes, messages, tools, output_limit, question, news };
        let start = self.clock.instant();
        // A model that hangs must leave time for the second.
        let deadline = if second.is_some() { start + (self.deadline - start) / 2 } else { self.deadline };
        let span = tracing::debug_span!("model", agent, model = full_model);
        let result = self.clock.before(deadline, provider.complete(&request)).instrument(span).await;
        let usage = result.as_ref().and_then(|result| result.as_ref().ok()?.usage);
        // A call that reports nothing, or whose answer was lost, may have been billed in full.
        let tokens = match (&result, usage) {
            (_, Some(usage)) => usage.total(),
            (None | Some(Ok(_) | Err(Failure::Lost(_))), None) => self.cost(transcript),
            (Some(Err(_)), None) => 0,
        };
        hold.spend(tokens);
        let (error, result) = match result {
            None => {
                let miss = if self.switch() { Miss::Reopen } else { Miss::Final(Some(Limit::Time)) };
                (Some("the model did not answer in time".to_owned()), Err(miss))
            }
            Some(Err(failure)) => (Some(storable(failure.to_string())), Err(self.judge(&failure))),
            Some(Ok(completion)) => {
                self.failures = 0;
                (None, Ok(completion))
            }
        };
        let (agent, duration_ms) = (agent.clone(), self.clock.millis_since(start));
        let passages = match &result {
            Ok(completion) if model.is_empty() => completion.quoted.clone(),
            Ok(_) => transcript.cited.clone(),
            Err(_) => Vec::new(),
        };
        (Step { agent, model: full_model.clone(), tokens, usage, duration_ms, error, passages, work: Work::Attempt }, result)
    }

    /// Goes on with the second model, and returns whether there is one.
    pub fn switch(&mut self) -> bool {
        self.seat.second.as_deref().map(|second| self.seat = second).is_some()
    }

    fn judge(&mut self, failure: &Failure) -> Miss {
        let named_wait = match failure {
            Failure::TooLong(_) => return Miss::TooLong,
            Failure::Filtered => return Miss::Final(None),
            Failure::StaleReasoning => return Miss::Reopen,
            Failure::Misnamed(_) if self.failures < RETRIES => Some(Duration::ZERO),
            _ if self.switch() => return Miss::Reopen,
            Failure::Passing { wait, .. } if self.failures < RETRIES => *wait,
            Failure::Lost(_) if self.failures < RETRIES => None,
            _ => return Miss::Final(None),
        };
        let longest = FIRST_RETRY_MILLIS << self.failures;
        self.failures += 1;
        let wait = named_wait.unwrap_or_else(|| Duration::from_millis(fastrand::u64(longest / 2..=longest)));
        let retry_at = self.clock.instant().checked_add(wait).filter(|at| *at < self.deadline);
        retry_at.map_or(Miss::Final(Some(Limit::Time)), Miss::Retry)
    }
}
