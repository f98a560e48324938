//! The models that a turn calls, behind one small trait.

mod anthropic;
mod breaker;
pub mod builtin;
mod chat;
mod embedding;
mod endpoint;
mod failure;
mod gemini;
mod listing;
mod responses;
mod tool_call;
mod transcription;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::RawValue;

pub use self::embedding::Embedder;
pub use self::failure::Failure;
pub use self::listing::list_models;
pub use self::tool_call::ToolCall;
pub use self::transcription::transcribe;
use crate::domain::clock::Clock;
use crate::domain::knowledge::Citation;
use crate::domain::receipt::Usage;
use crate::domain::review::Review;
use crate::domain::setup::{self, Dialect};
use crate::net::Net;

#[async_trait]
pub trait Provider: Send + Sync {
    /// Makes exactly one request. Retries belong to the turn, which owns the deadline and the budget.
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure>;
}

pub fn connect(settings: setup::Provider, net: &Net, clock: &Clock) -> Arc<dyn Provider> {
    let inner: Arc<dyn Provider> = match settings.kind {
        Dialect::ChatCompletions => Arc::new(chat::Chat::new(settings, net)),
        Dialect::Anthropic => Arc::new(anthropic::Anthropic::new(settings, net)),
        Dialect::Gemini => Arc::new(gemini::Gemini::new(settings, net)),
        Dialect::Responses => Arc::new(responses::Responses::new(settings, net)),
    };
    Arc::new(breaker::Breaker::new(inner, clock.clone()))
}

/// Stands in for a provider that is gone, or whose settings can't be read.
pub fn unusable(key: &str) -> Arc<dyn Provider> {
    struct Unusable(Failure);

    #[async_trait]
    impl Provider for Unusable {
        async fn complete(&self, _: &Request<'_>) -> Result<Completion, Failure> {
            Err(self.0.clone())
        }
    }
    Arc::new(Unusable(Failure::Rejected(format!("the provider `{key}` is not set up"))))
}

pub struct Request<'a> {
    pub model: &'a str,
    pub system: &'a str,
    /// How many of its first bytes are the same in each of this agent's calls.
    pub stable_bytes: usize,
    pub messages: &'a [Message],
    pub tools: &'a [Tool],
    pub output_limit: usize,
    /// The words that are to be answered, with none of ours among them. Only `builtin` reads this and the next.
    pub question: &'a str,
    /// Outcomes that the customer has not heard yet.
    pub news: &'a [Review],
}

#[derive(Debug, Clone)]
pub enum Message {
    User(String),
    /// The customer's words with images, each a `data:` URL.
    Pictured(String, Vec<Arc<str>>),
    /// An earlier reply.
    Assistant(String),
    /// A turn with tool calls, as [`Completion::raw`] gave it.
    Calls(String),
    ToolResult {
        call_id: String,
        text: String,
        is_error: bool,
    },
}

impl Message {
    /// Messages that go together: all results of one turn, or else one message.
    fn turns(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|one, next| matches!((one, next), (Self::ToolResult { .. }, Self::ToolResult { .. })))
    }
}

/// The media type and the base64 of a `data:` URL.
fn split_data_url(url: &str) -> Option<(&str, &str)> {
    url.strip_prefix("data:")?.split_once(";base64,")
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Box<RawValue>,
}

#[derive(Debug, Default)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Where there are calls: the model's turn in its provider's JSON, well formed and ready to be sent back.
    pub raw: String,
    /// None if the provider reported none.
    pub usage: Option<Usage>,
    pub stop: Stop,
    /// The passages that `builtin` found for itself.
    pub quoted: Vec<Citation>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    #[default]
    Finished,
    CutOff,
    Refused,
}
