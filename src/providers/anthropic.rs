//! Anthropic's Messages API. `thinking` is left out, so each model does what it does by default.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::endpoint::{Endpoint, count, parse};
use super::tool_call::CallReader;
use super::{Completion, Failure, Message, Provider, Request, Stop, Tool, split_data_url};
use crate::domain::receipt::Usage;
use crate::domain::setup;
use crate::net::Net;

pub(super) struct Anthropic {
    endpoint: Endpoint,
    output_config: Option<Value>,
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: usize,
    system: Vec<Value>,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<&'a Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Turn<'a> {
    Text { role: &'static str, content: &'a str },
    Blocks { role: &'static str, content: Vec<Value> },
    Raw { role: &'static str, content: &'a RawValue },
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Deserialize)]
struct Answer<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    stop_reason: Option<String>,
    usage: Option<Reported>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Reported {
    /// Without the next two.
    input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

impl Anthropic {
    pub fn new(settings: setup::Provider, net: &Net) -> Self {
        let output_config = settings.reasoning_effort.as_ref().map(|effort| json!({ "effort": effort }));
        Self { endpoint: Endpoint::new(&settings, "messages", net), output_config }
    }
}

#[async_trait]
impl Provider for Anthropic {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let body = Body {
            model: request.model,
            max_tokens: request.output_limit,
            system: system(request),
            messages: Message::turns(request.messages).map(turn).collect::<Result<_, _>>()?,
            tools: request.tools.iter().map(function).collect(),
            output_config: self.output_config.as_ref(),
        };
        let body = self.endpoint.post(&body).await?;
        let answer: Answer<'_> = parse(&body)?;
        if let Some(error) = &answer.error {
            return Err(self.endpoint.embedded_failure(error));
        }
        let stop = match answer.stop_reason.as_deref() {
            Some("refusal") => Stop::Refused,
            Some("max_tokens" | "model_context_window_exceeded") => Stop::CutOff,
            _ => Stop::Finished,
        };
        let completion = read_content(answer.content.map_or("[]", RawValue::get), request.messages)?;
        Ok(Completion { usage: answer.usage.and_then(Reported::read), stop, ..completion })
    }
}

/// The cache ends with the instructions, and so covers the tools. What follows differs from call to call, and writing it would only cost.
fn system(request: &Request<'_>) -> Vec<Value> {
    match request
        .system
        .split_at_checked(request.stable_bytes)
        .filter(|(stable, rest)| [stable, rest].iter().all(|it| !it.trim().is_empty()))
    {
        Some((stable, rest)) => {
            vec![
                json!({ "type": "text", "text": stable, "cache_control": { "type": "ephemeral" } }),
                json!({ "type": "text", "text": rest }),
            ]
        }
        None => vec![json!({ "type": "text", "text": request.system })],
    }
}

fn function(Tool { name, description, parameters }: &Tool) -> Function<'_> {
    Function { name, description, input_schema: parameters }
}

fn turn(messages: &[Message]) -> Result<Turn<'_>, Failure> {
    let result = |message: &Message| match message {
        Message::ToolResult { call_id, text, is_error } => {
            Some(json!({ "type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error }))
        }
        _ => None,
    };
    Ok(match messages {
        [Message::User(content)] => Turn::Text { role: "user", content },
        [Message::Assistant(content)] => Turn::Text { role: "assistant", content },
        [Message::Calls(raw)] => Turn::Raw { role: "assistant", content: parse(raw.as_bytes())? },
        [Message::Pictured(text, pictures)] => {
            let image =
                |(kind, data)| json!({ "type": "image", "source": { "type": "base64", "media_type": kind, "data": data } });
            let images = pictures.iter().filter_map(|url| split_data_url(url)).map(image);
            Turn::Blocks { role: "user", content: images.chain([json!({ "type": "text", "text": text })]).collect() }
        }
        results => Turn::Blocks { role: "user", content: results.iter().filter_map(result).collect() },
    })
}

/// Thinking blocks stay in `raw`, since their signatures must come back.
fn read_content(raw: &str, history: &[Message]) -> Result<Completion, Failure> {
    let mut blocks: Vec<Map<String, Value>> = parse(raw.as_bytes())?;
    let (mut reader, mut text) = (CallReader::new(history), String::new());
    let words = |block: &Map<String, Value>| block.get("text")?.as_str().map(str::to_owned);
    for block in &mut blocks {
        match block.get("type").and_then(Value::as_str) {
            Some("text") => text.extend(words(block)),
            Some("tool_use") if reader.calls.len() < CallReader::MOST_READ => {
                let id = reader.id(block, "id");
                reader.with_object(id, block, "input");
            }
            _ => {}
        }
    }
    // The API may send a blank text block, and takes none.
    reader.mended |= blocks.extract_if(.., |block| words(block).is_some_and(|words| words.trim().is_empty())).count() > 0;
    Ok(reader.finish(text, raw, || Value::from_iter(blocks)))
}

impl Reported {
    fn read(self) -> Option<Usage> {
        let (cached, cache_written) = (count(self.cache_read_input_tokens), count(self.cache_creation_input_tokens));
        let input = count(self.input_tokens) + cached + cache_written;
        (input > 0).then_some(Usage { input, output: count(self.output_tokens), cached, cache_written })
    }
}
