//! What is proved about whoever writes. A tool's argument can be bound to it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::column::named_enum;

pub const CODE_TIME: Duration = Duration::from_mins(15);
pub const CODE_TRIES: u32 = 5;
const CODE_DIGITS: usize = 6;

named_enum! {
    pub enum Handle { Email, Phone, UserId }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verified {
    pub email: Option<String>,
    /// With its `+`.
    pub phone: Option<String>,
    /// As the site that shows the web chat signed it.
    pub user_id: Option<String>,
}

/// A one-time code that was mailed, and not typed yet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Challenge {
    pub email: String,
    /// The code's signature. The code itself is not kept.
    pub proof: String,
    pub expires_at: Timestamp,
    pub tries: u32,
}

impl Verified {
    pub fn place(&mut self, handle: Handle) -> &mut Option<String> {
        match handle {
            Handle::Email => &mut self.email,
            Handle::Phone => &mut self.phone,
            Handle::UserId => &mut self.user_id,
        }
    }

    pub fn get(&self, handle: Handle) -> Option<&str> {
        match handle {
            Handle::Email => self.email.as_deref(),
            Handle::Phone => self.phone.as_deref(),
            Handle::UserId => self.user_id.as_deref(),
        }
    }
}

pub fn new_code() -> String {
    let number = u64::from_le_bytes(super::vault::random_bytes().first_chunk().copied().unwrap_or_default());
    format!("{:06}", number % 1_000_000)
}

/// Whatever in `text` could be a code, also one that is typed in two halves.
pub fn codes_in(text: &str) -> Vec<String> {
    let mut codes = Vec::new();
    for text in [text, &text.replace([' ', '-'], "")] {
        let runs = text.split(|each: char| !each.is_ascii_digit()).filter(|run| run.len() == CODE_DIGITS);
        for run in runs.take(CODE_DIGITS) {
            if !codes.iter().any(|code| code == run) {
                codes.push(run.to_owned());
            }
        }
    }
    codes
}
