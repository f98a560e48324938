//! One suite for every provider's wire format, and then what is particular to one.

use crate::support::dialect::{self, DIALECTS, Said, answer, essentials};
use crate::support::meta;
use crate::support::model::failure;
use crate::support::prelude::*;
use crate::support::visitor::Visitor;

/// Returns the coordinator's two calls.
async fn consult_both(app: &TestApp, dialect: &'static str) -> [crate::support::fake::Call; 2] {
    app.model.script("front", [answer(dialect, Said::Consults(&["billing", "nobody", "shipping"]))]);
    app.model.script("billing", [answer(dialect, Said::Text("PAID"))]);
    app.model.script("shipping", [answer(dialect, Said::Text("SENT"))]);
    app.model.usually(move |_| answer(dialect, Said::Text("Done.")));
    assert_eq!(app.ask("Hello").await, ["Done."], "{dialect}");
    app.model.calls("front").try_into().unwrap()
}

#[tokio::test]
async fn each_replays_its_reasoning_only_appends_and_counts_thought_and_cache() {
    let paths = ["/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1/models/front:generateContent"];
    for (dialect, path) in DIALECTS.into_iter().zip(paths) {
        let app = dialect::app(dialect).await;
        let [first, second] = consult_both(&app, dialect).await;
        let ((.., before), (called, key, limit, after)) = (essentials(dialect, &first), essentials(dialect, &second));
        assert_eq!((called, key, limit), (path, "model-key", &json!(4000)));
        assert!(
            after.starts_with(before) && first.mentions("You are front.") && first.mentions("All about billing"),
            "{dialect}"
        );
        for part in ["system", "instructions", "systemInstruction", "tools"] {
            assert_eq!(first.body[part], second.body[part], "{dialect}");
        }
        let added = json!(after[before.len()..]).to_string();
        assert!(["SIGNED", "PAID", "SENT"].map(|it| added.find(it).unwrap()).is_sorted(), "{added}");
        assert!(app.model.calls("billing")[0].body.get("tools").is_none() && !first.mentions("temperature"));

        let prices = ["front", "billing", "shipping"]
            .map(|it| (format!("main/{it}"), json!({ "input": "1000", "output": "0", "cached": "100" })));
        app.staff.call("PUT", "/budget", json!({ "prices": serde_json::Map::from_iter(prices) })).await.ok();
        let usage = app.staff.get("/usage").await.ok();
        let figures = ["tokens", "cached_tokens", "cost", "cache_savings"].map(|key| usage[key].clone());
        assert_eq!(json!(figures), json!([600, 160, "0.256", "0.144"]), "{dialect}");
    }
}

#[tokio::test]
async fn from_none_does_a_refusal_a_cut_off_answer_or_an_error_reach_the_customer() {
    for dialect in DIALECTS {
        let app = dialect::app(dialect).await;
        let inside = Answer::json(200, json!({ "error": { "code": 401, "message": "model-key is wrong" } }));
        for (bad, calls) in [
            (answer(dialect, Said::Refusal), 1),
            (answer(dialect, Said::CutOff), 2),
            (failure(401, "model-key is wrong"), 1),
            (inside, 1),
        ] {
            app.model.usually(move |_| bad.clone());
            assert_eq!((app.ask("Hello").await, app.model.take_calls().len()), (vec![FALLBACK.to_owned()], calls), "{dialect}");
            assert!(!app.staff.receipt().await.to_string().contains("model-key"));
        }
        app.model.script("front", [failure(529, "Overloaded"), Answer::new(200, "<html>"), answer(dialect, Said::Text("Done."))]);
        assert_eq!(app.ask("Hello").await, ["Done."]);
    }
}

#[tokio::test]
async fn each_is_shown_a_picture_and_a_voice_note_goes_where_it_can_be_heard() {
    let shapes = [
        "\"image_url\":{\"url\":\"data:image/jpeg",
        "\"image_url\":\"data:image/jpeg",
        "\"media_type\":\"image/jpeg\"",
        "\"mimeType\":\"image/jpeg\"",
    ];
    for (dialect, shape) in DIALECTS.into_iter().zip(shapes) {
        let app = TestApp::start(&(dialect::file(dialect) + &meta::channel("whatsapp", ""))).await;
        app.model.usually(move |call| match call.mentions("audio/ogg") {
            true if dialect != "gemini" => Answer::json(200, json!({ "text": "SPOKEN" })),
            is_audio => answer(dialect, Said::Text(if is_audio { "SPOKEN" } else { "Done." })),
        });
        let messages = ["image", "audio"].map(|kind| meta::message(kind, json!({ "id": "media1" })));
        app.whatsapp_delivers("messages", json!({ "messages": messages })).await;
        app.graph.called(meta::SEND, 1).await;
        let call = app.model.calls("front").pop().unwrap();
        assert!(call.mentions(shape) && call.mentions(if dialect == "anthropic" { "can't hear" } else { "SPOKEN" }), "{dialect}");
    }
}

#[tokio::test]
async fn anthropic_caches_the_instructions_and_gets_all_results_in_one_turn() {
    let app = TestApp::start(&dialect::file("anthropic").replace("api_key", "reasoning_effort = \"low\"\napi_key")).await;
    let [_, call] = consult_both(&app, "anthropic").await;
    assert_eq!(
        call.body["system"][0],
        json!({ "type": "text", "text": "You are front.", "cache_control": { "type": "ephemeral" } })
    );
    assert_eq!(column(&call.body["messages"][1]["content"], "type"), ["thinking", "tool_use", "tool_use", "tool_use"]);
    let results = &call.body["messages"][2]["content"];
    assert_eq!(
        [column(results, "tool_use_id"), column(results, "is_error")],
        [["id_billing", "id_nobody", "id_shipping"], ["false", "true", "false"]]
    );
    assert_eq!(
        (call.headers["anthropic-version"].as_str(), &call.body["output_config"]),
        ("2023-06-01", &json!({ "effort": "low" }))
    );
    let prices = [
        ("input main/front", "1000"),
        ("output main/front", "0"),
        ("cached main/front", "100"),
        ("cache_write main/front", "1400"),
    ];
    app.person("owner").await.fill("budget", &prices).await.says("Saved by caching0.06 USD");
}

#[tokio::test]
async fn gemini_gets_results_by_name_and_its_own_wait_is_obeyed() {
    let app = dialect::app("gemini").await;
    let [_, call] = consult_both(&app, "gemini").await;
    assert_eq!(call.body["contents"][1]["parts"][2]["thoughtSignature"], "SIGNED");
    let results = &call.body["contents"][2]["parts"];
    assert_eq!(results[0], json!({ "functionResponse": { "name": "consult", "response": { "output": "PAID" } } }));
    assert!(results[1]["functionResponse"]["response"]["error"].is_string());

    app.model.script("front", [Answer::json(200, json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] }))]);
    assert_eq!(app.ask("Hello").await, ["Done."]);
    let slow_down = Answer::json(429, json!({ "error": { "details": [{ "retryDelay": "120s" }] } }));
    for bad in [slow_down, Answer::json(200, json!({ "promptFeedback": { "blockReason": "SAFETY" } }))] {
        app.model.script("front", [bad]);
        assert_eq!(app.ask("Hello").await, [FALLBACK]);
    }
}

#[tokio::test]
async fn the_first_run_picks_up_anthropics_or_geminis_key_and_a_small_model() {
    let claude = json!({ "data": [{ "id": "claude-opus-5-5" }, { "id": "claude-haiku-4-5" }] });
    let gemini = ["3-flash", "3.5-flash", "4-pro", "4-flash-image"].map(|it| json!({ "name": format!("models/gemini-{it}") }));
    let gemini = json!({ "models": gemini });
    for (dialect, [key, base], list, path) in [
        ("anthropic", ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"], claude, "/v1/messages claude-haiku-4-5"),
        (
            "gemini",
            ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"],
            gemini,
            "/v1beta/models/gemini-3.5-flash:generateContent gemini-3.5-flash",
        ),
    ] {
        let (server, home) = (crate::support::model::start(), Home::new().await);
        server.script("", [Answer::json(200, list)]);
        server.usually(move |_| answer(dialect, Said::Text("Done.")));
        let process = home.serve(&[(key, "k"), (base, &server.url)], true);
        let visitor = Visitor::arrive(&format!("{}/chat/shop/web", process.url)).await;
        visitor.says("Hello").await;
        assert_eq!(visitor.answered(1).await, ["Done."]);
        let call = server.all_calls().pop().unwrap();
        assert_eq!(format!("{} {}", call.path, call.topic), path);
    }
}

#[tokio::test]
async fn a_preset_fills_the_form_and_no_key_goes_to_another_maker() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    assert_eq!(
        admin.get("new-provider?preset=Groq").await.attributes("#field-base_url", "value"),
        ["https://api.groq.com/openai/v1"]
    );
    admin.fill("new-provider?preset=Azure", &[("api_key", "k")]).await.says("not a web address");
    app.staff.call("PUT", "/providers/other", json!({ "kind": "anthropic", "api_key": "k" })).await.ok();
    assert!(app.staff.call("PUT", "/providers/other", json!({ "kind": "gemini" })).await.text.contains("not sent to a new host"));
}
