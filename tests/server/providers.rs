//! The two dialects, and retries.

use crate::support::model::failure;
use crate::support::prelude::*;

fn output(items: Value) -> Answer {
    Answer::json(200, json!({ "status": "completed", "output": items, "usage": { "input_tokens": 70, "output_tokens": 30 } }))
}

fn message(text: &str) -> Value {
    json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
}

#[tokio::test]
async fn responses_gets_its_reasoning_back_and_stores_nothing() {
    let app = TestApp::start(&team(&["billing"], "").replace("\"openai\"", "\"openai-responses\"")).await;
    let reasoning = json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed" });
    let arguments = json!({ "specialist": "billing", "question": "Paid?" }).to_string();
    let call = json!({ "type": "function_call", "call_id": "call_1", "name": "consult", "arguments": arguments });
    let mut aside = message("Let me look.");
    aside["phase"] = "commentary".into();
    app.model.script("front", [output(json!([reasoning, call])), output(json!([aside, message("It is paid.")]))]);
    app.model.script("billing", [output(json!([message("Paid in May.")]))]);

    assert_eq!(app.ask("Is it paid?").await, ["It is paid."]);
    let last = &app.model.calls("front")[1];
    assert_eq!((last.path.as_str(), last.headers["authorization"].as_str()), ("/v1/responses", "Bearer model-key"));
    let result = json!({ "type": "function_call_output", "call_id": "call_1", "output": "Paid in May." });
    assert_eq!(last.body["input"], json!([{ "role": "user", "content": "Is it paid?" }, reasoning, call, result]));
    assert_eq!((&last.body["store"], &last.body["max_output_tokens"]), (&json!(false), &json!(4000)));
    assert_eq!(app.staff.receipt().await["tokens"], 300);
}

#[tokio::test]
async fn a_refusal_or_a_cut_off_answer_from_responses_is_not_sent() {
    let app = TestApp::start(&team(&[], "").replace("\"openai\"", "\"openai-responses\"")).await;
    let refusal = output(json!([{ "type": "message", "content": [{ "type": "refusal", "refusal": "No." }] }]));
    let cut_off = output(json!([message("Your refund is")])).with(|body| body["status"] = "incomplete".into());
    for answer in [refusal, cut_off] {
        app.model.usually(move |_| answer.clone());
        assert_eq!(app.ask("Hello").await, [FALLBACK]);
    }
}

#[tokio::test]
async fn passing_failures_are_tried_twice_more() {
    let app = TestApp::usual().await;
    app.model.script("front", [failure(503, "Busy"), Answer::cut_off()]);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    app.model.usually(|_| failure(500, "Broken").header("retry-after", "0"));
    assert_eq!((app.ask("Hello").await, app.model.all_calls().len()), (vec![FALLBACK.to_owned()], 6));
}

#[tokio::test]
async fn retry_after_is_obeyed_unless_it_ends_after_the_deadline() {
    let app = TestApp::usual().await;
    app.model.script("front", [failure(429, "Slow down").header("retry-after", "45")]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    eventually("the failed step", async || app.staff.receipt().await["steps"][0].is_object()).await;
    assert_eq!(app.model.all_calls().len(), 1);
    app.skip(45);
    assert_eq!(visitor.answered(1).await, ["Words of front."]);

    app.model.script("front", [failure(429, "Slow down").header("retry-after", "120")]);
    assert_eq!((app.ask("Hello").await, app.model.all_calls().len()), (vec![FALLBACK.to_owned()], 3));
}

#[tokio::test]
async fn a_server_that_wants_the_newer_name_for_the_output_limit_gets_it() {
    let app = TestApp::usual().await;
    app.model.script("front", [failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")]);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    assert_eq!(app.model.calls("front")[1].body["max_completion_tokens"], 4000);
}

#[tokio::test]
async fn calls_past_max_concurrent_wait_their_turn() {
    let app = TestApp::start(&team(&["billing", "shipping"], "").replace("api_key", "max_concurrent = 1\napi_key")).await;
    let gate = Gate::new();
    app.model.script("front", [consult(&["billing", "shipping"])]);
    app.model.script("billing", [say("Paid.").after(&gate)]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("billing", 1).await;
    assert!(visitor.replies().await.is_empty() && app.model.calls("shipping").is_empty());
    gate.cancel();
    visitor.answered(1).await;
    assert_eq!(app.model.calls("shipping").len(), 1);
}

#[tokio::test]
async fn a_private_address_is_not_called_unless_the_operator_allows_it() {
    let app = TestApp::start_with(&team(&[], ""), &["--allow-networks="]).await;
    assert_eq!(app.ask("Hello").await, [FALLBACK]);
    assert!(app.staff.receipt().await["reason"].to_string().contains("SOTTO_ALLOW_NETWORKS"));
    app.apply(&team(&[], "").replace("$MODEL", &app.model.url.replace("127.0.0.1", "localhost")), &["--approve"]).await;
    assert_eq!(app.ask("Hello").await, [FALLBACK]);
    assert!(app.model.all_calls().is_empty());
}
