use std::num::NonZeroU32;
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

/// The operator's limits on what comes in.
#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct TrafficLimits {
    /// Largest webhook body
    #[arg(long, env = "SOTTO_WEBHOOK_BYTES", default_value_t = Self::DEFAULT.webhook_bytes)]
    pub webhook_bytes: usize,
    /// Largest mail
    #[arg(long, env = "SOTTO_MAIL_BYTES", default_value_t = Self::DEFAULT.mail_bytes)]
    pub mail_bytes: usize,
    /// Largest attachment that is downloaded
    #[arg(long, env = "SOTTO_ATTACHMENT_BYTES", default_value_t = Self::DEFAULT.attachment_bytes)]
    pub attachment_bytes: usize,
    /// Longest web chat message or staff reply
    #[arg(long, env = "SOTTO_MESSAGE_CHARACTERS", default_value_t = Self::DEFAULT.message_characters)]
    pub message_characters: usize,
    /// Automated replies to one contact in 10 minutes
    #[arg(long, env = "SOTTO_REPLIES_PER_CONTACT", default_value_t = Self::DEFAULT.replies_per_contact)]
    pub replies_per_contact: usize,
    /// Automated mails to one address in an hour
    #[arg(long, env = "SOTTO_MAILS_PER_CONTACT", default_value_t = Self::DEFAULT.mails_per_contact)]
    pub mails_per_contact: usize,
    /// Web chat messages answered per day from one network address
    #[arg(long, env = "SOTTO_WEB_TURNS_PER_ADDRESS", default_value_t = Self::DEFAULT.web_turns_per_address)]
    pub web_turns_per_address: NonZeroU32,
    /// Web chat messages answered per day on one channel
    #[arg(long, env = "SOTTO_WEB_TURNS_PER_CHANNEL", default_value_t = Self::DEFAULT.web_turns_per_channel)]
    pub web_turns_per_channel: NonZeroU32,
    /// Tests in one workspace in a minute
    #[arg(long, env = "SOTTO_TESTS_PER_MINUTE", default_value_t = Self::DEFAULT.tests_per_minute)]
    pub tests_per_minute: usize,
    /// Turns that this node runs at once; the others wait in the database
    #[arg(long, env = "SOTTO_CONCURRENT_TURNS", default_value_t = Self::DEFAULT.concurrent_turns)]
    pub concurrent_turns: usize,
}

impl TrafficLimits {
    pub const DEFAULT: Self = Self {
        webhook_bytes: 4 << 20,
        mail_bytes: 40 << 20,
        attachment_bytes: 25 << 20,
        message_characters: 16_000,
        replies_per_contact: 30,
        mails_per_contact: 10,
        web_turns_per_address: NonZeroU32::new(120).unwrap(),
        web_turns_per_channel: NonZeroU32::new(5_000).unwrap(),
        tests_per_minute: 10,
        concurrent_turns: 4_096,
    };
}
