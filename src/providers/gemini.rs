//! Gemini's `generateContent`.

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

pub(super) struct Gemini {
    endpoint: Endpoint,
    thinking: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    system_instruction: Value,
    contents: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Functions<'a>; 1]>,
    generation_config: Config<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Turn<'a> {
    Built { role: &'static str, parts: Vec<Value> },
    Raw { role: &'static str, parts: &'a RawValue },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Functions<'a> {
    function_declarations: Vec<Function<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function<'a> {
    name: &'a str,
    description: &'a str,
    parameters_json_schema: &'a RawValue,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    max_output_tokens: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<&'a Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Option<Value>,
    usage_metadata: Option<Reported>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reported {
    prompt_token_count: Option<u32>,
    cached_content_token_count: Option<u32>,
    candidates_token_count: Option<u32>,
    thoughts_token_count: Option<u32>,
    total_token_count: Option<u32>,
}

impl Gemini {
    /// Gemini 3 takes an effort by name, and 2.5 as a number of tokens.
    pub fn new(settings: setup::Provider, net: &Net) -> Self {
        let thinking = |effort: &String| {
            effort.parse::<i32>().map_or(json!({ "thinkingLevel": effort }), |budget| json!({ "thinkingBudget": budget }))
        };
        Self { thinking: settings.reasoning_effort.as_ref().map(thinking), endpoint: Endpoint::new(&settings, "models", net) }
    }
}

#[async_trait]
impl Provider for Gemini {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let functions = Functions { function_declarations: request.tools.iter().map(function).collect() };
        let body = Body {
            system_instruction: json!({ "parts": [{ "text": request.system }] }),
            contents: contents(request.messages)?,
            tools: (!request.tools.is_empty()).then_some([functions]),
            generation_config: Config { max_output_tokens: request.output_limit, thinking_config: self.thinking.as_ref() },
        };
        let method = format!("{}:generateContent", request.model.trim_start_matches("models/"));
        let body = self.endpoint.post_below(Some(&method), &body).await?;
        let answer: Answer<'_> = parse(&body)?;
        if let Some(error) = &answer.error {
            return Err(self.endpoint.embedded_failure(error));
        }
        let usage = answer.usage_metadata.and_then(Reported::read);
        let Some(Candidate { content, finish_reason }) = answer.candidates.into_iter().flatten().next() else {
            let is_blocked = answer.prompt_feedback.is_some_and(|feedback| feedback.get("blockReason").is_some());
            let refusal = is_blocked.then(|| Completion { usage, stop: Stop::Refused, ..Completion::default() });
            return refusal.ok_or_else(|| Failure::Lost("the provider's answer holds no message".to_owned()));
        };
        let stop = match finish_reason.as_deref() {
            None | Some("STOP") => Stop::Finished,
            Some("MAX_TOKENS") => Stop::CutOff,
            Some("SAFETY" | "PROHIBITED_CONTENT" | "BLOCKLIST" | "SPII" | "RECITATION") => Stop::Refused,
            // An empty answer is asked for once more.
            Some("MALFORMED_FUNCTION_CALL") => return Ok(Completion { usage, ..Completion::default() }),
            // Whatever text came is not whole.
            Some(_) => return Err(Failure::Lost("the model failed part-way".to_owned())),
        };
        let parts = content.and_then(|content| content.parts).map_or("[]", RawValue::get);
        Ok(Completion { usage, stop, ..read_parts(parts, request.messages)? })
    }
}

fn function(Tool { name, description, parameters }: &Tool) -> Function<'_> {
    Function { name, description, parameters_json_schema: parameters }
}

/// A call may have no id, so results are matched to the calls before them by their order.
fn contents(messages: &[Message]) -> Result<Vec<Turn<'_>>, Failure> {
    let (mut turns, mut calls) = (Vec::new(), Vec::new());
    for turn in Message::turns(messages) {
        turns.push(match turn {
            [Message::User(text)] => Turn::Built { role: "user", parts: vec![json!({ "text": text })] },
            [Message::Assistant(text)] => Turn::Built { role: "model", parts: vec![json!({ "text": text })] },
            [Message::Pictured(text, files)] => {
                let inline = |(kind, data)| json!({ "inlineData": { "mimeType": kind, "data": data } });
                let files = files.iter().filter_map(|url| split_data_url(url)).map(inline);
                Turn::Built { role: "user", parts: files.chain([json!({ "text": text })]).collect() }
            }
            [Message::Calls(raw)] => {
                let parts: Vec<Map<String, Value>> = parse(raw.as_bytes())?;
                calls = parts.into_iter().filter_map(|mut part| part.remove("functionCall")).collect();
                Turn::Raw { role: "model", parts: parse(raw.as_bytes())? }
            }
            results => Turn::Built { role: "user", parts: results.iter().zip(&calls).filter_map(response).collect() },
        });
    }
    Ok(turns)
}

fn response((result, call): (&Message, &Value)) -> Option<Value> {
    let Message::ToolResult { text, is_error, .. } = result else { return None };
    let mut response: Map<_, _> =
        ["id", "name"].into_iter().filter_map(|key| Some((key.to_owned(), call.get(key)?.clone()))).collect();
    response.insert("response".to_owned(), json!({ if *is_error { "error" } else { "output" }: text }));
    Some(json!({ "functionResponse": response }))
}

/// A thought's signature stays beside its call in `raw`.
fn read_parts(raw: &str, history: &[Message]) -> Result<Completion, Failure> {
    let mut parts: Vec<Map<String, Value>> = parse(raw.as_bytes())?;
    let (mut reader, mut text) = (CallReader::new(history), String::new());
    for part in &mut parts {
        if part.get("thought").is_none_or(|thought| thought != true) {
            text.extend(part.get("text").and_then(Value::as_str));
        }
        let call = part.get_mut("functionCall").filter(|_| reader.calls.len() < CallReader::MOST_READ);
        if let Some(call) = call.and_then(|call| reader.object(call)) {
            reader.with_object(CallReader::new_id(), call, "args");
        }
    }
    Ok(reader.finish(text, raw, || Value::from_iter(parts)))
}

impl Reported {
    fn read(self) -> Option<Usage> {
        let (input, cached) = (count(self.prompt_token_count), count(self.cached_content_token_count));
        let output = count(self.candidates_token_count) + count(self.thoughts_token_count);
        (input > 0).then_some(Usage {
            input,
            output: output.max(count(self.total_token_count).saturating_sub(input)),
            cached,
            cache_written: 0,
        })
    }
}
