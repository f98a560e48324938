//! Chat Completions: OpenAI's older API, and the many servers that copy it.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::endpoint::{Endpoint, ReportedUsage, parse};
use super::tool_call::CallReader;
use super::{Completion, Failure, Message, Provider, Request, Stop, Tool};
use crate::domain::setup;
use crate::net::Net;

pub(super) struct Chat {
    endpoint: Endpoint,
    reasoning_effort: Option<String>,
    /// OpenAI's reasoning models refuse `max_tokens`, while Ollama silently ignores the newer name.
    newer_limit_name: AtomicBool,
    /// Mistral refuses a user's message straight after a tool result.
    needs_filler: bool,
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<Sent<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Sent<'a> {
    Text { role: &'static str, content: &'a str },
    Result { role: &'static str, tool_call_id: &'a str, content: &'a str },
    Raw(&'a RawValue),
    Built(Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Function<'a> {
    function: &'a Tool,
}

#[derive(Deserialize)]
struct Answer<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<ReportedUsage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

impl Chat {
    pub fn new(settings: setup::Provider, net: &Net) -> Self {
        let endpoint = Endpoint::new(&settings, "chat/completions", net);
        Self {
            newer_limit_name: (endpoint.is_at("openai.com") || endpoint.is_at("azure.com")).into(),
            needs_filler: endpoint.is_at("mistral.ai"),
            reasoning_effort: settings.reasoning_effort,
            endpoint,
        }
    }

    fn body<'a>(&'a self, request: &Request<'a>, newer_limit_name: bool) -> Result<Body<'a>, Failure> {
        let mut messages = vec![Sent::Text { role: "system", content: request.system }];
        for message in request.messages {
            if self.needs_filler && matches!((messages.last(), message), (Some(Sent::Result { .. }), Message::User(_))) {
                messages.push(Sent::Text { role: "assistant", content: "…" });
            }
            messages.push(match message {
                Message::User(content) => Sent::Text { role: "user", content },
                Message::Pictured(text, pictures) => {
                    let pictures = pictures.iter().map(|url| json!({ "type": "image_url", "image_url": { "url": url } }));
                    let content = Value::from_iter([json!({ "type": "text", "text": text })].into_iter().chain(pictures));
                    Sent::Built(json!({ "role": "user", "content": content }))
                }
                Message::Assistant(content) => Sent::Text { role: "assistant", content },
                Message::Calls(raw) => Sent::Raw(parse(raw.as_bytes())?),
                Message::ToolResult { call_id, text, .. } => Sent::Result { role: "tool", tool_call_id: call_id, content: text },
            });
        }
        Ok(Body {
            model: request.model,
            messages,
            tools: request.tools.iter().map(|function| Function { function }).collect(),
            max_tokens: (!newer_limit_name).then_some(request.output_limit),
            max_completion_tokens: newer_limit_name.then_some(request.output_limit),
            reasoning_effort: self.reasoning_effort.as_deref(),
        })
    }

    fn read(&self, body: &[u8], history: &[Message]) -> Result<Completion, Failure> {
        let answer: Answer<'_> = parse(body)?;
        let choice = answer.choices.into_iter().flatten().next();
        if let Some(error) = answer.error.as_ref().or_else(|| choice.as_ref()?.error.as_ref()) {
            return Err(self.endpoint.embedded_failure(error));
        }
        let Some((raw, finish)) = choice.and_then(|choice| Some((choice.message?, choice.finish_reason))) else {
            return Err(Failure::Lost("the provider's answer holds no message".to_owned()));
        };
        let mut message: Map<String, Value> = parse(raw.get().as_bytes())?;
        let stop = match finish.as_deref() {
            Some("error") => return Err(Failure::Lost("the model failed part-way".to_owned())),
            Some("content_filter") => Stop::Refused,
            _ if message.get("refusal").and_then(Value::as_str).is_some_and(|refusal| !refusal.is_empty()) => Stop::Refused,
            Some("length" | "model_length") => Stop::CutOff,
            _ => Stop::Finished,
        };
        let (text, reader) = (text(message.get("content")), read_calls(&mut message, history));
        Ok(Completion {
            usage: answer.usage.and_then(ReportedUsage::read),
            stop,
            ..reader.finish(text, raw.get(), || message.into())
        })
    }
}

#[async_trait]
impl Provider for Chat {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let newer_limit_name = self.newer_limit_name.load(Ordering::Relaxed);
        let other_name = if newer_limit_name { "max_tokens" } else { "max_completion_tokens" };
        match self.endpoint.post(&self.body(request, newer_limit_name)?).await {
            Ok(body) => self.read(&body, request.messages),
            Err(Failure::Rejected(detail)) if detail.contains(other_name) => {
                self.newer_limit_name.store(!newer_limit_name, Ordering::Relaxed);
                Err(Failure::Misnamed(detail))
            }
            Err(failure) => Err(failure),
        }
    }
}

/// `content` is a string, null, or a list of parts of which only the text is the answer.
fn text(content: Option<&Value>) -> String {
    match content {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(parts)) => {
            let texts = parts.iter().filter(|part| part.get("type").is_none_or(|kind| kind == "text"));
            texts.filter_map(|part| part.get("text")?.as_str()).collect()
        }
        _ => String::new(),
    }
}

fn read_calls<'a>(message: &mut Map<String, Value>, history: &'a [Message]) -> CallReader<'a> {
    let mut reader = CallReader::new(history);
    reader.set(message, "role", "assistant");
    for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten().take(CallReader::MOST_READ) {
        let Some(call) = reader.object(call) else { continue };
        reader.set(call, "type", "function");
        let id = reader.id(call, "id");
        if let Some(function) = reader.object(call.entry("function").or_insert(Value::Null)) {
            reader.function(id, function);
        }
    }
    reader
}
