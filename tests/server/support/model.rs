//! A chat-completions server. Each agent's model is named after the agent, and has its own script.

use base64::prelude::*;
use serde_json::{Value, json};

use super::fake::{Answer, Call, Fake};

/// What each scripted answer reports.
pub const CALL_TOKENS: u64 = 120;
pub const TRANSCRIPTIONS: &str = "/audio/transcriptions";

pub fn start() -> Fake {
    Fake::start(
        |call| {
            call.body["model"]
                .as_str()
                .or(call.path.strip_suffix(":generateContent").and_then(|path| path.rsplit('/').next()))
                .unwrap_or(if call.path.ends_with(TRANSCRIPTIONS) { TRANSCRIPTIONS } else { "" })
                .to_owned()
        },
        |call| say(&format!("Words of {}.", call.topic)),
    )
}

pub fn completion(message: Value, finish: &str) -> Answer {
    let usage = json!({ "prompt_tokens": CALL_TOKENS - 20, "completion_tokens": 20 });
    Answer::json(200, json!({ "choices": [{ "message": message, "finish_reason": finish }], "usage": usage }))
}

pub fn say(text: &str) -> Answer {
    completion(json!({ "role": "assistant", "content": text }), "stop")
}

/// Each call is a tool's name and its arguments, as the model wrote them.
pub fn tool_calls(calls: &[(&str, &str)]) -> Answer {
    let call = |(name, arguments): &(&str, &str)| json!({ "id": format!("call_{}", fastrand::u64(..)), "type": "function", "function": { "name": name, "arguments": arguments } });
    completion(
        json!({ "role": "assistant", "content": null, "tool_calls": Value::from_iter(calls.iter().map(call)) }),
        "tool_calls",
    )
}

pub fn consult(aliases: &[&str]) -> Answer {
    let arguments: Vec<_> = aliases
        .iter()
        .map(|alias| json!({ "specialist": alias, "question": format!("A question for {alias}?") }).to_string())
        .collect();
    tool_calls(&arguments.iter().map(|arguments| ("consult", arguments.as_str())).collect::<Vec<_>>())
}

pub fn hand_off(reason: &str) -> Answer {
    tool_calls(&[("hand_off", &json!({ "reason": reason }).to_string())])
}

pub fn failure(status: u16, message: &str) -> Answer {
    Answer::json(status, json!({ "error": { "message": message } }))
}

impl Call {
    pub fn said_by(&self, role: &str) -> Vec<String> {
        let messages = self.body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == role);
        let text = |content: &Value| content.as_str().or(content[0]["text"].as_str()).map(str::to_owned);
        messages.filter_map(|message| text(&message["content"])).collect()
    }

    /// As the model sees them.
    pub fn pictures(&self) -> Vec<image::DynamicImage> {
        let parts =
            self.body["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_array()).flatten();
        let encoded = parts.filter_map(|part| part["image_url"]["url"].as_str()?.strip_prefix("data:image/jpeg;base64,"));
        encoded.map(|text| image::load_from_memory(&BASE64_STANDARD.decode(text).unwrap()).unwrap()).collect()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    pub fn tools(&self) -> Vec<&str> {
        self.body["tools"].as_array().into_iter().flatten().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }

    /// Each tool call has arguments in JSON and then its result, and each result has its call.
    pub fn assert_well_formed(&self) {
        let mut open = Vec::new();
        for message in self.body["messages"].as_array().unwrap() {
            if message["role"] == "tool" {
                let at = open.iter().position(|id| *id == &message["tool_call_id"]).expect("a result has no call");
                open.remove(at);
                continue;
            }
            assert!(open.is_empty(), "a call has no result: {}", self.body);
            for call in message["tool_calls"].as_array().into_iter().flatten() {
                let arguments: Value = serde_json::from_str(call["function"]["arguments"].as_str().unwrap()).unwrap();
                assert!(arguments.is_object() && call["id"].is_string() && !open.contains(&&call["id"]), "{call}");
                open.push(&call["id"]);
            }
        }
        assert!(open.is_empty(), "a call has no result: {}", self.body);
    }
}
