//! Order, retries and doubt on the way out.

use crate::support::prelude::*;
use crate::support::telegram::{SEND, TOKEN, hooked_workspace, refusal};

fn throttled(seconds: u64) -> Answer {
    refusal(429, "Too Many Requests").with(|body| body["parameters"] = json!({ "retry_after": seconds }))
}

#[tokio::test]
async fn a_throttled_reply_holds_back_the_next_and_goes_without_asking_the_model_again() {
    let app = TestApp::on_telegram().await;
    app.model.script("front", [say("First"), say("Second")]);
    app.telegram.script(SEND, [throttled(300)]);
    for text in ["One", "Two"] {
        app.telegram_says(text).await;
        app.settle().await;
    }
    assert_eq!(app.telegram_texts(), ["First"]);
    app.skip(300);
    app.telegram.called(SEND, 3).await;
    assert_eq!(app.telegram_texts(), ["First", "First", "Second"]);
    assert_eq!(app.model.all_calls().len(), 2);
}

#[tokio::test]
async fn a_reply_that_waits_survives_a_restart() {
    let mut app = TestApp::on_telegram().await;
    app.telegram.script(SEND, [throttled(300)]);
    app.telegram_says("Hello").await;
    app.settle().await;
    app.restart().await;
    app.skip(300);
    eventually("the reply", async || app.staff.parts().await[0]["delivery"] == "sent").await;
    assert_eq!(app.telegram_texts().len(), 2);
}

#[tokio::test]
async fn passing_errors_are_retried_for_a_day_and_then_a_person_is_called() {
    let app = TestApp::on_telegram().await;
    app.telegram.usually(|_| Answer::new(502, "<html>Bad Gateway</html>"));
    app.telegram_says("Hello").await;
    app.telegram.called(SEND, 2).await;
    assert_eq!(app.staff.status().await, "automated");
    app.skip(24 * 3600);
    eventually("the failure", async || app.staff.parts().await[0]["delivery"] == "failed").await;
    assert_eq!(app.staff.status().await, "needs_person");
}

#[tokio::test]
async fn a_send_that_got_no_answer_is_not_repeated_and_calls_a_person_after_a_minute() {
    let app = TestApp::on_telegram().await;
    app.telegram.script(SEND, [Answer::cut_off()]);
    app.telegram_says("Hello").await;
    app.settle().await;
    let parts = app.staff.parts().await;
    assert!(parts[0]["delivery"] == "unconfirmed" && !parts.to_string().contains(TOKEN), "{parts}");
    assert_eq!(app.staff.status().await, "automated");

    app.skip(60);
    eventually("a person to be called", async || app.staff.status().await == "needs_person").await;
    assert_eq!(app.telegram_texts().len(), 1);
}

#[tokio::test]
async fn a_refusal_is_kept_with_its_reason_and_blocks_nothing() {
    let app = TestApp::on_telegram().await;
    app.telegram.script(SEND, [refusal(403, "Forbidden: bot was blocked by the user")]);
    app.telegram_says("Hello").await;
    app.settle().await;
    let parts = app.staff.parts().await;
    assert!(parts[0]["delivery"] == "failed" && parts.to_string().contains("blocked"), "{parts}");
    assert_eq!(app.staff.status().await, "needs_person");
    app.telegram_says("Again").await;
    app.settle().await;
    assert_eq!(app.staff.parts().await[0]["delivery"], "sent");
}

#[tokio::test]
async fn taking_over_cancels_the_teams_unsent_reply() {
    let app = TestApp::on_telegram().await;
    app.model.script("front", [say("Too late")]);
    app.telegram.script(SEND, [throttled(300)]);
    app.telegram_says("Hello").await;
    app.settle().await;
    app.staff.write("A person here.", false).await;
    app.skip(300);
    app.settle().await;
    assert_eq!(app.telegram_texts(), ["Too late", "A person here."]);
    assert_eq!(app.staff.messages().await[1]["parts"][0]["delivery"], "cancelled");
}

#[tokio::test]
async fn a_hand_back_answers_the_question_whose_reply_was_cancelled() {
    let app = TestApp::start(&hooked_workspace("disclosure = \"An AI wrote this.\"")).await;
    app.telegram.script(SEND, [throttled(300)]);
    app.model.script("front", [say("Cancelled"), say("Anew")]);
    app.telegram_says("Hello").await;
    app.settle().await;
    app.staff.act("take-over").await;
    app.staff.act("hand-back").await;
    app.settle().await;
    assert_eq!(app.telegram_texts()[1..], ["Anew\n\nAn AI wrote this."]);
}

#[tokio::test]
async fn taking_over_also_cancels_a_reply_from_the_conversation_before() {
    let app = TestApp::on_telegram().await;
    app.telegram.script(SEND, [throttled(300)]);
    app.telegram_says("One").await;
    app.settle().await;
    let old = app.staff.newest().await;
    app.staff.act("resolve").await;
    app.telegram_says("Two").await;
    app.staff.act("take-over").await;
    assert_eq!(app.staff.get(&format!("{old}/messages")).await.ok()["items"][1]["parts"][0]["delivery"], "cancelled");
}

#[tokio::test]
async fn a_persons_reply_that_fails_shows_on_the_conversation() {
    let app = TestApp::on_telegram().await;
    app.telegram_says("Hello").await;
    app.settle().await;
    app.telegram.script(SEND, [refusal(403, "Forbidden: bot was blocked by the user")]);
    for undelivered in [true, false] {
        app.staff.write("A person here.", false).await;
        app.settle().await;
        assert_eq!(app.staff.conversations().await[0]["undelivered"], undelivered);
    }
}

#[tokio::test]
async fn a_send_that_keeps_failing_calls_a_person_and_is_still_tried() {
    let app = TestApp::on_telegram().await;
    app.telegram.script(SEND, vec![Answer::new(403, "<html>Blocked by a firewall</html>"); 21]);
    app.telegram_says("Hello").await;
    app.hurry("a person to be called", async || app.staff.status().await == "needs_person").await;
    app.hurry("the reply", async || app.staff.parts().await[0]["delivery"] == "sent").await;
}
