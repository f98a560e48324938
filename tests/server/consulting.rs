//! Who is consulted, what they see, and what becomes of their notes.

use crate::support::model::CALL_TOKENS;
use crate::support::prelude::*;

#[tokio::test]
async fn two_specialists_work_side_by_side_and_the_customer_gets_one_reply() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("front", [consult(&["billing", "shipping"]), say("Refunded, and on its way.")]);
    app.model.script("billing", [say("Private: refunded.").after(&gate)]);
    app.model.script("shipping", [say("Private: left on Monday.").after(&gate)]);
    let visitor = app.visitor().await;
    visitor.says("Charged twice, and late").await;
    app.model.called("billing", 1).await;
    app.model.called("shipping", 1).await;
    gate.cancel();

    assert_eq!(visitor.answered(1).await, ["Refunded, and on its way."]);
    assert!(!visitor.history().await.text.contains("Private"));
    assert_eq!(app.model.calls("front")[1].said_by("tool"), ["Private: refunded.", "Private: left on Monday."]);
    let receipt = app.staff.receipt().await;
    assert_eq!(column(&receipt["steps"], "kind"), ["delegate", "consultation", "consultation", "compose"]);
    assert_eq!(
        (&receipt["outcome"], &receipt["limit"], &receipt["tokens"]),
        (&json!("answered"), &Value::Null, &json!(4 * CALL_TOKENS))
    );
    assert!(receipt["duration_ms"].is_u64());
}

#[tokio::test]
async fn a_specialist_gets_the_question_and_the_recent_conversation_and_no_tool() {
    let app = TestApp::usual().await;
    app.model.script("front", [say("Which order?"), say("Noted."), consult(&["billing"])]);
    let visitor = app.visitor().await;
    app.converse(&visitor, "I was charged twice").await;
    app.ask("Another customer's secret").await;
    app.converse(&visitor, "Order 51").await;

    let call = &app.model.calls("billing")[0];
    assert!(call.said_by("system")[0].starts_with("You are billing."));
    for text in ["A question for billing?", "I was charged twice", "Which order?", "Order 51"] {
        assert!(call.mentions(text), "{text}");
    }
    assert!(call.tools().is_empty() && !call.mentions("secret"));
}

#[tokio::test]
async fn a_pending_specialist_is_neither_offered_nor_reached() {
    let app = TestApp::start(&team(&["billing"], "")).await;
    let report = app.apply(&team(&["billing", "legal"], ""), &[]).await;
    assert!(report.contains("Pending: `legal`"), "{report}");
    app.model.script("front", [consult(&["legal"])]);
    app.ask("Can I sue?").await;
    assert!(!app.model.calls("front")[0].mentions("legal") && app.model.calls("legal").is_empty());

    app.apply(&team(&["billing", "legal"], ""), &["--approve"]).await;
    app.model.script("front", [consult(&["legal"])]);
    app.ask("Can I sue?").await;
    assert_eq!(app.model.calls("legal").len(), 1);
}

#[tokio::test]
async fn a_specialist_that_is_switched_off_is_not_reached() {
    let app = TestApp::usual().await;
    app.apply(&team(&["billing", "shipping"], "").replace("name = \"billing\"", "name = \"billing\"\nactive = false"), &[]).await;
    app.model.script("front", [consult(&["billing", "shipping"])]);
    app.ask("Hello").await;
    assert_eq!((app.model.calls("billing").len(), app.model.calls("shipping").len()), (0, 1));
}

#[tokio::test]
async fn a_specialist_cannot_start_a_chain() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"])]);
    app.model.script("billing", (0..10).map(|_| consult(&["shipping"])));
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    assert_eq!((app.model.calls("billing").len(), app.model.calls("shipping").len()), (4, 0));
}

#[tokio::test]
async fn a_later_turn_has_the_notes_of_earlier_ones() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"])]);
    let visitor = app.visitor().await;
    app.converse(&visitor, "First").await;
    app.converse(&visitor, "Second").await;
    let call = &app.model.calls("front")[2];
    assert!(call.mentions("Words of billing."));
    assert_eq!(
        (call.said_by("user"), call.said_by("assistant")),
        (vec!["First".into(), "Second".into()], vec!["Words of front.".into()])
    );
}

#[tokio::test]
async fn a_draft_that_a_new_message_outdates_is_composed_again() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("front", [say("Which order?").after(&gate), say("Order 51 is cancelled.")]);
    let visitor = app.visitor().await;
    visitor.says("Cancel my order").await;
    app.model.called("front", 1).await;
    visitor.says("It is number 51").await;
    gate.cancel();
    app.settle().await;

    assert_eq!(visitor.replies().await, ["Order 51 is cancelled."]);
    let again = &app.model.calls("front")[1];
    assert!(again.mentions("number 51") && !again.mentions("Which order?"));
}

#[tokio::test]
async fn a_customer_who_keeps_writing_is_answered_after_two_redrafts() {
    let (app, gates) = (TestApp::usual().await, [(); 3].map(|()| Gate::new()));
    app.model.script("front", (1..).zip(&gates).map(|(number, gate)| say(&format!("Draft {number}")).after(gate)));
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    for (calls, gate) in (1..).zip(&gates) {
        app.model.called("front", calls).await;
        visitor.says("And another thing").await;
        gate.cancel();
    }
    assert_eq!(visitor.answered(2).await, ["Draft 3", "Words of front."]);
}

#[tokio::test]
async fn a_turn_keeps_its_plan_while_the_team_is_edited() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("front", [consult(&["billing"]).after(&gate)]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("front", 1).await;
    app.apply(&team(&["shipping"], ""), &["--approve"]).await;
    gate.cancel();
    visitor.answered(1).await;
    assert_eq!((app.model.calls("billing").len(), &app.staff.receipt().await["plan"]), (1, &json!(1)));
    app.converse(&visitor, "Again").await;
    assert_eq!(app.staff.receipt().await["plan"], 2);
}

#[tokio::test]
async fn a_lone_agent_answers_and_a_channel_for_people_calls_no_model() {
    let app = TestApp::start(&team(&["billing"], "").replace("team:support", "agent:billing")).await;
    assert_eq!(app.ask("Hello").await, ["Words of billing."]);
    assert_eq!(app.model.calls("billing")[0].tools(), ["hand_off"]);

    app.apply(&team(&["billing"], "").replace("team:support", "people"), &[]).await;
    assert!(app.ask("Hello").await.is_empty());
    assert_eq!((app.staff.status().await.as_str(), app.model.all_calls().len()), ("needs_person", 1));
}
