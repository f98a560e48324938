//! The limits on consultations, calls, time, tokens and rates.

use crate::support::http::send;
use crate::support::prelude::*;

#[tokio::test]
async fn five_consultations_last_a_whole_conversation_even_across_a_restart() {
    let mut app = TestApp::usual().await;
    let mut visitor = app.visitor().await;
    app.model.script("front", [consult(&["billing"; 3])]);
    app.converse(&visitor, "First").await;
    app.restart().await;
    visitor.url = format!("{}/chat/acme/web", app.url);
    app.model.script("front", [consult(&["billing"; 3])]);
    app.converse(&visitor, "Second").await;
    assert_eq!((app.model.calls("billing").len(), &app.staff.receipt().await["limit"]), (5, &json!("consultations")));

    app.model.script("front", [consult(&["billing"])]);
    assert_eq!(app.converse(&visitor, "Third").await.len(), 3);
    assert_eq!((app.model.calls("billing").len(), app.model.calls("front")[4].tools()), (5, vec!["hand_off"]));
}

#[tokio::test]
async fn a_new_conversation_has_new_consultations_and_sees_the_end_of_the_last() {
    let app = TestApp::start(&team(&["billing"], "limits = { consultations = 1 }")).await;
    let visitor = app.visitor().await;
    app.model.script("front", [consult(&["billing"]), say("Paid in May."), consult(&["billing"])]);
    app.converse(&visitor, "Is it paid?").await;
    app.skip(24 * 3600);
    assert_eq!(app.staff.status().await, "resolved");
    app.converse(&visitor, "And the next one?").await;
    assert_eq!(column(&app.staff.conversations().await, "consultations"), ["1", "1"]);
    assert!(app.model.calls("front")[2].mentions("Paid in May."));
}

#[tokio::test]
async fn a_coordinator_that_only_calls_tools_gets_eight_calls_and_the_last_has_none() {
    let app = TestApp::usual().await;
    app.model.usually(|_| tool_calls(&[("search", "{}")]));
    assert_eq!(app.ask("Hello").await, [FALLBACK]);
    let calls = app.model.calls("front");
    assert_eq!((calls.len(), calls[7].tools().len()), (8, 0));
    assert_eq!((app.staff.status().await.as_str(), &app.staff.receipt().await["limit"]), ("needs_person", &json!("calls")));
}

#[tokio::test]
async fn a_silent_specialist_is_given_up_after_sixty_seconds_which_leaves_time_to_answer() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"]), say("Billing will write to you.")]);
    app.model.script("billing", [Answer::never()]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("billing", 1).await;
    app.skip(60);
    assert_eq!(visitor.answered(1).await, ["Billing will write to you."]);
    assert_eq!(app.staff.receipt().await["limit"], "time");
}

#[tokio::test]
async fn a_silent_coordinator_ends_in_the_teams_fallback_after_ninety_seconds() {
    let app = TestApp::start(&team(&[], "fallback_reply = \"Bear with us.\"")).await;
    app.model.script("front", [Answer::never()]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("front", 1).await;
    app.skip(61);
    assert!(visitor.replies().await.is_empty() && !app.is_idle());
    app.skip(29);
    assert_eq!(visitor.answered(1).await, ["Bear with us."]);
    assert_eq!((app.staff.status().await.as_str(), &app.staff.receipt().await["limit"]), ("needs_person", &json!("time")));
    assert_eq!(app.converse(&visitor, "Still there?").await[1], "Words of front.");
}

#[tokio::test]
async fn a_message_larger_than_the_token_ceiling_is_shortened_and_answered() {
    let app = TestApp::start(&team(&["billing"], "limits = { tokens = 4000 }")).await;
    assert_eq!(app.ask(&format!("Dear shop, {} where is it?", "and so on ".repeat(1500))).await, ["Words of front."]);
    let call = &app.model.calls("front")[0];
    assert!(call.body.to_string().len() < 4000 && call.mentions("Dear shop") && call.mentions("where is it?"));
    assert_eq!(call.body["max_tokens"], 400);
}

#[tokio::test]
async fn a_consultation_that_the_ceiling_cannot_pay_for_is_refused() {
    let app = TestApp::start(&team(&["billing"], "limits = { tokens = 2500 }")).await;
    app.model.script("front", [consult(&["billing"; 5])]);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    assert!(app.model.calls("billing").len() < 5);
    assert_eq!(app.staff.receipt().await["limit"], "tokens");
}

#[tokio::test]
async fn a_bot_that_answers_every_reply_is_stopped_at_the_cap() {
    let app = TestApp::on_telegram().await;
    for case in 1001..1036 {
        app.telegram_says(&format!("Case {case} noted")).await;
        app.settle().await;
    }
    let texts = app.telegram_texts();
    assert_eq!((texts.len(), texts[30].as_str(), app.model.all_calls().len()), (31, FALLBACK, 30));
    assert_eq!(app.staff.status().await, "needs_person");
    assert!(app.staff.messages().await.to_string().contains("Case 1035"));

    app.skip(600);
    app.telegram_says("Hello again").await;
    app.settle().await;
    assert_eq!(app.telegram_texts()[31], "Words of front.");
}

#[tokio::test]
async fn anonymous_turns_are_counted_by_address_and_a_forged_hop_does_not_help() {
    let app = TestApp::start_with(&team(&[], ""), &["--web-turns-per-address=2"]).await;
    let mut replies = Vec::new();
    for hops in ["203.0.113.1", "192.0.2.8, 203.0.113.1", "192.0.2.9, 203.0.113.1", "203.0.113.2"] {
        let visitor = app.visitor().await;
        send(visitor.message("1", "Hello").header("x-forwarded-for", hops)).await.ok();
        replies.extend(visitor.answered(1).await);
    }
    assert_eq!(replies, ["Words of front.", "Words of front.", FALLBACK, "Words of front."]);
}

#[tokio::test]
async fn turns_past_the_nodes_limit_wait_and_their_clock_waits_too() {
    let app = TestApp::start_with(&team(&[], ""), &["--concurrent-turns=1"]).await;
    app.model.script("front", [Answer::never()]);
    let (first, second) = (app.visitor().await, app.visitor().await);
    first.says("One").await;
    app.model.called("front", 1).await;
    second.says("Two").await;
    assert_eq!(app.model.all_calls().len(), 1);
    app.skip(90);
    assert_eq!([first.answered(1).await, second.answered(1).await], [[FALLBACK], ["Words of front."]]);
}
