use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::problem::Problem;

pub const MOST_SPECIALISTS: usize = 8;
pub const MOST_CONSULTATIONS: usize = 5;
pub const MOST_SECONDS: u64 = 90;
/// Retries count, so this bounds the requests that a provider sees.
pub const COORDINATOR_CALLS: usize = 8;
pub const SPECIALIST_CALLS: usize = 4;
/// Calls to the reviewer in a turn, those that failed too.
pub const REVIEW_ROUNDS: usize = 3;
/// How often a draft that new messages have outdated is composed again.
pub const REDRAFTS: usize = 2;
/// The newest images, of those that a turn could show its coordinator.
pub const MOST_PICTURES: usize = 4;
/// A turn that was cut off this often may be what brings the process down.
pub const MOST_CRASHES: usize = 10;

const TOKEN_RANGE: std::ops::RangeInclusive<usize> = 1_000..=10_000_000;
/// Reasoning spends the output limit too, and a small one buys an answer with no text.
const MOST_OUTPUT_TOKENS: usize = 4_000;

/// A team's limits. Consultations count per conversation, the others per turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub consultations: usize,
    pub seconds: u64,
    pub tokens: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { consultations: MOST_CONSULTATIONS, seconds: MOST_SECONDS, tokens: 60_000 }
    }
}

impl Limits {
    pub fn turn_time(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    /// Consultations end early enough to leave time for a real answer.
    pub fn consulting_time(&self) -> Duration {
        self.turn_time() * 2 / 3
    }

    pub fn output_tokens(&self) -> usize {
        (self.tokens / 10).min(MOST_OUTPUT_TOKENS)
    }

    /// What the last call keeps free for each note.
    pub fn note_tokens(&self) -> usize {
        self.output_tokens() / 2
    }

    /// Instructions are never shortened, and a turn must be able to pay for them twice.
    pub fn instruction_bytes(&self) -> usize {
        self.tokens / 3
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        if self.consultations > MOST_CONSULTATIONS {
            return Err(Problem::at("consultations", format!("this is too many; use 0 to {MOST_CONSULTATIONS}")));
        }
        if !(1..=MOST_SECONDS).contains(&self.seconds) {
            return Err(Problem::at("seconds", format!("this is out of range; use 1 to {MOST_SECONDS}")));
        }
        if !TOKEN_RANGE.contains(&self.tokens) {
            let (least, most) = TOKEN_RANGE.into_inner();
            return Err(Problem::at("tokens", format!("this is out of range; use {least} to {most}")));
        }
        Ok(())
    }
}
