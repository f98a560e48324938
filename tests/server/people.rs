//! One voice speaks at a time.

use crate::support::prelude::*;

#[tokio::test]
async fn a_hand_off_tells_the_customer_once_and_silences_the_team_for_a_day() {
    let app = TestApp::usual().await;
    app.model.usually(|_| hand_off("Wants a manager"));
    let visitor = app.visitor().await;
    app.converse(&visitor, "Get me a person").await;
    assert_eq!(app.converse(&visitor, "Hello?").await, [HAND_OFF]);
    assert_eq!((app.staff.status().await.as_str(), app.model.all_calls().len()), ("needs_person", 1));
    assert_eq!(app.staff.receipt().await["reason"], "Wants a manager");

    app.skip(24 * 3600);
    app.model.script("front", [say("Back again.")]);
    assert_eq!(app.converse(&visitor, "Anyone?").await, [HAND_OFF, "Back again."]);
}

#[tokio::test]
async fn the_conversation_after_a_hand_off_does_not_see_the_old_plea() {
    let app = TestApp::usual().await;
    app.model.script("front", [hand_off("Wants a manager")]);
    let visitor = app.visitor().await;
    app.converse(&visitor, "Get me a person").await;
    app.staff.act("resolve").await;
    assert_eq!(app.converse(&visitor, "Do you ship abroad?").await, [HAND_OFF, "Words of front."]);
    assert!(!app.model.calls("front")[1].mentions("Get me a person"));
    assert_eq!(column(&app.staff.conversations().await, "status"), ["automated", "resolved"]);
}

#[tokio::test]
async fn a_persons_reply_takes_over_and_cancels_the_running_turn() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("front", [consult(&["billing"]).after(&gate)]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("front", 1).await;
    app.staff.write("I'll see to it.", false).await;
    gate.cancel();

    assert_eq!(app.converse(&visitor, "Thanks").await, ["I'll see to it."]);
    assert_eq!((app.staff.status().await.as_str(), app.model.all_calls().len()), ("with_person", 1));
    assert_eq!(app.staff.receipt().await["outcome"], "cancelled");
}

#[tokio::test]
async fn a_hand_back_answers_what_is_open_and_leaves_no_tool_call_open() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"])]);
    app.model.script("billing", [Answer::never()]);
    let visitor = app.visitor().await;
    visitor.says("Is it paid?").await;
    app.model.called("billing", 1).await;
    app.staff.act("take-over").await;
    app.staff.act("hand-back").await;

    assert_eq!(visitor.answered(1).await, ["Words of front."]);
    app.model.calls("front")[1].assert_well_formed();
    assert_eq!(app.staff.conversations().await[0]["consultations"], 1);
}

#[tokio::test]
async fn a_private_note_reaches_no_customer_and_no_model_and_takes_nothing_over() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    app.converse(&visitor, "Hello").await;
    app.staff.write("Known to be difficult", true).await;
    app.model.script("front", [consult(&["billing"])]);
    assert_eq!(app.converse(&visitor, "Again").await, ["Words of front."; 2]);
    assert!(!app.model.all_calls().iter().any(|call| call.mentions("difficult")));
    assert_eq!(column(&app.staff.messages().await, "private"), ["false", "false", "true", "false", "false"]);
}
