//! A provider's errors, sorted by what can be done about them.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::domain::text::clip;
use crate::net::named_wait;

const DETAIL_BYTES: usize = 500;
const OUT_OF_MONEY: &[&str] =
    &["insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit_exceeded", "usage limits", "perday"];
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "maximum context length",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "exceed_context_size",
];

/// The text is for staff, and never reaches a customer or another model.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    /// The provider did no work, and may do it later.
    #[error("{detail}")]
    Passing { wait: Option<Duration>, detail: String },
    /// The request left and no usable answer came, so it may have been billed.
    #[error("{0}")]
    Lost(String),
    #[error("the request was too long for the model: {0}")]
    TooLong(String),
    #[error("the provider's account is out of money: {0}")]
    OutOfMoney(String),
    /// No other model is asked in its place.
    #[error("the provider's content filter refused the request")]
    Filtered,
    /// A turn that resumed has another opening than the one that the model's reasoning was signed for.
    #[error("the model's earlier reasoning no longer fits the conversation")]
    StaleReasoning,
    /// The request had a field's other name, and nothing is wrong with the model.
    #[error("{0}")]
    Misnamed(String),
    /// Asking again would not help.
    #[error("{0}")]
    Rejected(String),
}

impl Failure {
    pub(super) fn from_answer(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let lower = body.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        let detail = format!("the provider answered {status}: {}", clip(&message(body), DETAIL_BYTES));
        let may_retry = headers.get("x-should-retry").is_none_or(|value| value != "false");
        match status {
            402 => Self::OutOfMoney(detail),
            400 | 429 if says(OUT_OF_MONEY) => Self::OutOfMoney(detail),
            413 => Self::TooLong(detail),
            400 | 422 | 500 if says(TOO_LONG) => Self::TooLong(detail),
            400 if says(&["\"content_filter\""]) => Self::Filtered,
            403 if says(&["flagged_input", "moderation"]) => Self::Filtered,
            400 if says(&["bound to a different conversation"]) => Self::StaleReasoning,
            400 if says(&["tool_use_failed"]) => Self::Lost("the provider could not read the model's tool call".to_owned()),
            408 | 409 | 429 | 500 | 502..=599 if may_retry => {
                Self::Passing { wait: named_wait(headers).or_else(|| retry_delay(body)), detail }
            }
            _ => Self::Rejected(detail),
        }
    }

    /// Some servers report a failure inside a 200, after the model has started.
    pub(super) fn from_embedded(error: &Value) -> Self {
        let code = error.get("code").and_then(Value::as_u64).and_then(|code| code.try_into().ok());
        match Self::from_answer(code.unwrap_or(400), &HeaderMap::new(), &error.to_string()) {
            Self::Rejected(_) if code.is_none() => {
                Self::Lost(format!("the model failed part-way: {}", clip(&message(&error.to_string()), DETAIL_BYTES)))
            }
            Self::Passing { detail, .. } => Self::Lost(detail),
            other => other,
        }
    }
}

fn message(body: &str) -> String {
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    let found =
        ["/error/message", "/0/error/message", "/message", "/error"].iter().find_map(|path| parsed.pointer(path)?.as_str());
    found.unwrap_or(body).trim().to_owned()
}

/// Gemini names its wait in the body, as `"36s"`.
fn retry_delay(body: &str) -> Option<Duration> {
    let parsed: Value = serde_json::from_str(body).ok()?;
    let delay = parsed
        .pointer("/error/details")
        .or(parsed.pointer("/0/error/details"))?
        .as_array()?
        .iter()
        .find_map(|detail| detail.get("retryDelay")?.as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
