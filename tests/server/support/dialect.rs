//! The same answers in each provider's wire format. Each reports 100 tokens in, 40 of them cached, and 50 out, 30 of them thought.

use serde_json::{Value, json};

use super::app::{TestApp, team};
use super::fake::{Answer, Call};

pub const DIALECTS: [&str; 4] = ["openai", "openai-responses", "anthropic", "gemini"];

#[derive(Clone, Copy)]
pub enum Said {
    Text(&'static str),
    Consults(&'static [&'static str]),
    CutOff,
    Refusal,
}

pub async fn app(dialect: &str) -> TestApp {
    TestApp::start(&file(dialect)).await
}

pub fn file(dialect: &str) -> String {
    team(&["billing", "shipping"], "").replace("kind = \"openai\"", &format!("kind = \"{dialect}\""))
}

/// Each holds reasoning that says THOUGHT, and a signature that says SIGNED.
pub fn answer(dialect: &str, said: Said) -> Answer {
    let (text, aliases) = match said {
        Said::Text(text) => (text, &[][..]),
        Said::Consults(aliases) => ("", aliases),
        Said::CutOff | Said::Refusal => ("Your refund is", &[][..]),
    };
    let stop = |words: [&'static str; 3]| {
        words[usize::from(matches!(said, Said::CutOff)) + 2 * usize::from(matches!(said, Said::Refusal))]
    };
    let calls = aliases.iter().map(|alias| (format!("id_{alias}"), json!({ "specialist": alias, "question": "Well?" })));
    let body = match dialect {
        "openai" => {
            let calls = calls.map(|(id, it)| json!({ "id": id, "type": "function", "function": { "name": "consult", "arguments": it.to_string() } }));
            let message = json!({ "role": "assistant", "content": text, "reasoning_content": "THOUGHT", "reasoning_details": "SIGNED", "tool_calls": Value::from_iter(calls) });
            let usage = json!({ "prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 150, "prompt_tokens_details": { "cached_tokens": 40 } });
            json!({ "choices": [{ "message": message, "finish_reason": stop(["stop", "length", "content_filter"]) }], "usage": usage })
        }
        "openai-responses" => {
            let calls = calls.map(
                |(id, it)| json!({ "type": "function_call", "call_id": id, "name": "consult", "arguments": it.to_string() }),
            );
            let thought = json!({ "type": "reasoning", "summary": [{ "type": "summary_text", "text": "THOUGHT" }], "encrypted_content": "SIGNED" });
            let message = json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] });
            json!({
                "status": stop(["completed", "incomplete", "incomplete"]),
                "incomplete_details": { "reason": stop(["", "max_output_tokens", "content_filter"]) },
                "output": Value::from_iter([thought, message].into_iter().chain(calls)),
                "usage": { "input_tokens": 100, "output_tokens": 50, "input_tokens_details": { "cached_tokens": 40 } },
            })
        }
        "anthropic" => {
            let calls = calls.map(|(id, it)| json!({ "type": "tool_use", "id": id, "name": "consult", "input": it }));
            let blocks = [
                json!({ "type": "thinking", "thinking": "THOUGHT", "signature": "SIGNED" }),
                json!({ "type": "text", "text": text }),
            ];
            let usage = json!({ "input_tokens": 50, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 40, "output_tokens": 50 });
            json!({ "content": Value::from_iter(blocks.into_iter().chain(calls)), "stop_reason": stop(["end_turn", "max_tokens", "refusal"]), "usage": usage })
        }
        _ => {
            let mut parts = vec![json!({ "text": "THOUGHT", "thought": true }), json!({ "text": text })];
            parts.extend(calls.map(|(_, it)| json!({ "functionCall": { "name": "consult", "args": it } })));
            parts.get_mut(2).into_iter().for_each(|first| first["thoughtSignature"] = "SIGNED".into());
            let usage = json!({ "promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 20, "thoughtsTokenCount": 30 });
            json!({ "candidates": [{ "content": { "role": "model", "parts": parts }, "finishReason": stop(["STOP", "MAX_TOKENS", "SAFETY"]) }], "usageMetadata": usage })
        }
    };
    Answer::json(200, body)
}

/// Its path, its key, its output limit and its turns.
pub fn essentials<'a>(dialect: &str, call: &'a Call) -> (&'a str, &'a str, &'a Value, &'a [Value]) {
    let (header, limit, turns) = match dialect {
        "openai" => ("authorization", "/max_tokens", "messages"),
        "openai-responses" => ("authorization", "/max_output_tokens", "input"),
        "anthropic" => ("x-api-key", "/max_tokens", "messages"),
        _ => ("x-goog-api-key", "/generationConfig/maxOutputTokens", "contents"),
    };
    (
        &call.path,
        call.headers[header].trim_start_matches("Bearer "),
        call.body.pointer(limit).unwrap(),
        call.body[turns].as_array().unwrap(),
    )
}
