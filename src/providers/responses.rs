//! OpenAI's Responses API, which its current models need in order to reason and call tools together.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::endpoint::{Endpoint, ReportedUsage, parse};
use super::tool_call::CallReader;
use super::{Completion, Failure, Message, Provider, Request, Stop, Tool};
use crate::domain::setup;
use crate::net::Net;

pub(super) struct Responses {
    endpoint: Endpoint,
    reasoning: Option<Reasoning>,
}

#[derive(Serialize)]
struct Reasoning {
    effort: String,
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    instructions: &'a str,
    input: Vec<Item<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    max_output_tokens: usize,
    /// Otherwise OpenAI keeps the conversation. Reasoning then has to travel with each request.
    store: bool,
    include: [&'static str; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<&'a Reasoning>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item<'a> {
    Text { role: &'static str, content: &'a str },
    Result { r#type: &'static str, call_id: &'a str, output: &'a str },
    Raw(&'a RawValue),
    Built(Value),
}

#[derive(Serialize)]
struct Function<'a> {
    r#type: &'static str,
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
    /// A strict schema can have no optional field.
    strict: bool,
}

#[derive(Deserialize)]
struct Answer<'a> {
    #[serde(borrow)]
    output: Option<&'a RawValue>,
    status: Option<String>,
    incomplete_details: Option<Value>,
    usage: Option<ReportedUsage>,
    error: Option<Value>,
}

impl Responses {
    pub fn new(settings: setup::Provider, net: &Net) -> Self {
        Self {
            endpoint: Endpoint::new(&settings, "responses", net),
            reasoning: settings.reasoning_effort.map(|effort| Reasoning { effort }),
        }
    }

    fn body<'a>(&'a self, request: &Request<'a>) -> Result<Body<'a>, Failure> {
        let mut input = Vec::new();
        for message in request.messages {
            match message {
                Message::User(content) => input.push(Item::Text { role: "user", content }),
                Message::Pictured(text, pictures) => {
                    let pictures = pictures.iter().map(|url| json!({ "type": "input_image", "image_url": url }));
                    let content = Value::from_iter([json!({ "type": "input_text", "text": text })].into_iter().chain(pictures));
                    input.push(Item::Built(json!({ "role": "user", "content": content })));
                }
                Message::Assistant(content) => input.push(Item::Text { role: "assistant", content }),
                Message::Calls(raw) => input.extend(parse::<Vec<&RawValue>>(raw.as_bytes())?.into_iter().map(Item::Raw)),
                Message::ToolResult { call_id, text, .. } => {
                    input.push(Item::Result { r#type: "function_call_output", call_id, output: text });
                }
            }
        }
        let function = |Tool { name, description, parameters }: &'a Tool| Function {
            r#type: "function",
            name,
            description,
            parameters,
            strict: false,
        };
        Ok(Body {
            model: request.model,
            instructions: request.system,
            input,
            tools: request.tools.iter().map(function).collect(),
            max_output_tokens: request.output_limit,
            store: false,
            include: ["reasoning.encrypted_content"],
            reasoning: self.reasoning.as_ref(),
        })
    }
}

#[async_trait]
impl Provider for Responses {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let body = self.endpoint.post(&self.body(request)?).await?;
        let answer: Answer<'_> = parse(&body)?;
        if let Some(error) = &answer.error {
            return Err(self.endpoint.embedded_failure(error));
        }
        let stop = match (answer.status.as_deref(), answer.incomplete_details.as_ref().and_then(|details| details.get("reason")))
        {
            (Some("failed" | "cancelled"), _) => return Err(Failure::Lost("the model failed part-way".to_owned())),
            (Some("incomplete"), Some(reason)) if reason == "content_filter" => Stop::Refused,
            (Some("incomplete"), _) => Stop::CutOff,
            _ => Stop::Finished,
        };
        let completion = read_output(answer.output.map_or("[]", RawValue::get), stop, request.messages)?;
        Ok(Completion { usage: answer.usage.and_then(ReportedUsage::read), ..completion })
    }
}

fn read_output(raw: &str, mut stop: Stop, history: &[Message]) -> Result<Completion, Failure> {
    let mut items: Vec<Map<String, Value>> = parse(raw.as_bytes())?;
    let (mut reader, mut texts) = (CallReader::new(history), Vec::new());
    for item in &mut items {
        let field = |key| item.get(key).and_then(Value::as_str);
        match field("type") {
            Some("function_call") if reader.calls.len() < CallReader::MOST_READ => {
                let id = reader.id(item, "call_id");
                reader.function(id, item);
            }
            Some("message") if field("phase") != Some("commentary") => {
                let parts = item.get("content").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                let of_kind =
                    |kind: &'static str| parts.iter().filter(move |part| part.get("type").is_some_and(|found| found == kind));
                if of_kind("refusal").next().is_some() {
                    stop = Stop::Refused;
                }
                texts.push(of_kind("output_text").filter_map(|part| part.get("text")?.as_str()).collect::<String>());
            }
            _ => {}
        }
    }
    Ok(Completion { stop, ..reader.finish(texts.join("\n\n"), raw, || Value::from_iter(items)) })
}
