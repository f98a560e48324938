//! Whatever a model gets wrong, the customer gets a clean answer or the fallback.

use crate::support::model::{completion, failure};
use crate::support::prelude::*;

#[tokio::test]
async fn reasoning_is_cut_whichever_of_its_markers_is_missing() {
    let app = TestApp::usual().await;
    for written in [
        "<think>Billing sounds unsure<final>Your refund left today.</final>",
        "<think>Unsure</think>\nYour refund left today.",
        "<think>Draft: <final>Deny it.</final> Too blunt.</think>Your refund left today.",
        "◁think▷Unsure◁/think▷Your refund left today.",
        "[THINK]Unsure[/THINK]Your refund left today.",
        "Unsure</think>Your refund left today.",
        "Your refund left today.<THINKING>Was that right?",
    ] {
        app.model.script("front", [say(written)]);
        assert_eq!(app.ask("Hello").await, ["Your refund left today."], "{written}");
    }
}

#[tokio::test]
async fn an_answer_that_only_sounds_like_an_error_is_sent_unchanged() {
    let app = TestApp::usual().await;
    for written in
        ["Invoice 402 shows a billing error, which we have fixed.", "Please consult (or call) your doctor; I think 2 < 3."]
    {
        app.model.script("front", [say(written)]);
        assert_eq!(app.ask("Hello").await, [written]);
    }
}

#[tokio::test]
async fn an_unusable_answer_is_asked_for_once_more_and_then_falls_back() {
    let app = TestApp::usual().await;
    for unusable in [
        say("One moment <tool_call>{\"name\":\"consult\"}</tool_call>"),
        say("{\"name\": \"hand_off\", \"arguments\": {}}"),
        say("hand_off {\"reason\": \"suspected fraud\"}"),
        say("consult('billing', 'Is it paid?')"),
        say("<think>Never closed"),
        say(""),
        say(" \n\u{200b}"),
        completion(json!({ "role": "assistant", "content": null }), "stop"),
        completion(json!({ "role": "assistant", "content": "Your refund is" }), "length"),
    ] {
        app.model.script("front", [consult(&["billing"]), unusable.clone(), say("Refunded.")]);
        assert_eq!(app.ask("Hello").await, ["Refunded."]);
        assert!(app.model.take_calls().last().unwrap().mentions("Words of billing."));

        app.model.script("front", [unusable.clone(), unusable]);
        assert_eq!(app.ask("Hello").await, [FALLBACK]);
        assert_eq!((app.staff.status().await.as_str(), app.model.take_calls().len()), ("needs_person", 2));
    }
}

#[tokio::test]
async fn a_providers_error_goes_to_staff_and_not_to_the_customer() {
    let app = TestApp::usual().await;
    app.model.script("front", [failure(402, "Balance used up for model-key")]);
    assert_eq!(app.ask("Hello").await, [FALLBACK]);
    let reason = app.staff.receipt().await["reason"].to_string();
    assert!(reason.contains("Balance used up") && !reason.contains("model-key"), "{reason}");
    assert_eq!(app.model.all_calls().len(), 1);
}

#[tokio::test]
async fn a_specialists_error_reaches_neither_the_coordinator_nor_the_customer() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"])]);
    app.model.script("billing", [failure(401, "Account 77 is locked")]);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    assert!(!app.model.calls("front")[1].mentions("Account 77"));
}

#[tokio::test]
async fn a_faulty_tool_call_gets_a_result_that_names_the_fault() {
    let app = TestApp::usual().await;
    for (name, arguments, fault) in [
        ("consult", r#"{"specialist": "billing", "question": {"text": "Is it paid?"}}"#, "question"),
        ("consult", r#"{"question": "Is it paid?"}"#, "specialist"),
        ("consult", r#"{"specialist": "nobody", "question": "Is it paid?"}"#, "specialist"),
        ("consult", r#"{"specialist": "billing", "quest"#, "JSON"),
        ("refund", "{}", "no tool `refund`"),
    ] {
        app.model.script("front", [tool_calls(&[(name, arguments)]), consult(&["billing"]), say("It is paid.")]);
        assert_eq!(app.ask("Hello").await, ["It is paid."]);
        let calls = app.model.take_calls();
        assert!(calls[1].said_by("tool")[0].contains(fault), "{:?}", calls[1].said_by("tool"));
        calls.iter().for_each(|call| call.assert_well_formed());
        assert_eq!(app.staff.conversations().await[0]["consultations"], 1);
    }
}

#[tokio::test]
async fn a_request_that_the_provider_finds_too_long_is_shortened_until_it_fits() {
    let app = TestApp::start_with(&team(&["billing", "shipping"], ""), &["--replies-per-contact=1000"]).await;
    let visitor = app.visitor().await;
    for number in 0..20 {
        app.converse(&visitor, &format!("Message {number}. {}", "More. ".repeat(100))).await;
    }
    app.model.usually(|call| match call.body.to_string().len() {
        ..4_000 => say("A real answer."),
        _ => failure(400, "context_length_exceeded"),
    });
    for question in ["The newest question", "The one after"] {
        assert_eq!(app.converse(&visitor, question).await.last().unwrap(), "A real answer.");
        let last = app.model.take_calls().pop().unwrap();
        assert!(last.mentions("You are front.") && last.mentions(question));
    }
}

#[tokio::test]
async fn notes_that_overflow_the_context_are_shortened_and_leave_no_call_open() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing", "shipping"])]);
    app.model.usually(|call| match (call.topic.as_str(), call.body.to_string().len()) {
        ("front", ..8_000) => say("A real answer."),
        ("front", _) => failure(400, "This model's maximum context length is 2048 tokens"),
        (agent, _) => say(&format!("From {agent}. {}", "More. ".repeat(1_000))),
    });
    assert_eq!(app.ask("Hello").await, ["A real answer."]);
    let calls = app.model.calls("front");
    calls.iter().for_each(|call| call.assert_well_formed());
    assert!(calls.last().unwrap().mentions("From billing.") && calls.last().unwrap().mentions("From shipping."));
}

#[tokio::test]
async fn a_character_that_a_database_refuses_blocks_nothing() {
    let app = TestApp::usual().await;
    app.model.script("front", [tool_calls(&[("consult", r#"{"specialist": "billing", "question": "a\u0000b"}"#)]), say("c\0d")]);
    app.model.script("billing", [say("e\0f")]);
    assert_eq!(app.ask("g\0h").await, ["c\u{fffd}d"]);
}

#[tokio::test]
async fn an_error_in_an_unusual_place_is_taken_for_what_it_is() {
    let app = TestApp::start(&team(&["billing"], "").replace("name = \"front\"", "second_model = \"main/second\"")).await;
    for (error, reply) in [
        (failure(400, "Use max_completion_tokens with this model"), "Words of front."),
        (Answer::json(200, json!({ "error": { "code": "context_length_exceeded" } })), "Words of front."),
        (failure(403, "Your input was flagged by moderation"), FALLBACK),
    ] {
        app.model.script("front", [error]);
        assert_eq!(app.ask(&"Hello. ".repeat(100)).await, [reply]);
    }
    app.model.take_calls();
    app.model.script("front", [consult(&["billing"]), failure(400, "The thinking block is bound to a different conversation")]);
    assert_eq!(app.ask("Is it paid?").await, ["Words of front."]);
    let last = app.model.calls("front").pop().unwrap();
    assert!(last.said_by("tool").is_empty() && last.mentions("Words of billing."));
}
