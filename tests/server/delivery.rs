//! What platforms report about a reply after it has left.

use crate::support::meta::{self, SEND, text};
use crate::support::prelude::*;

/// About the send with this number.
async fn report(app: &TestApp, send: usize, status: &str, code: Option<u32>) {
    let callback = app.graph.called(SEND, send + 1).await[send].body["biz_opaque_callback_data"].clone();
    let errors = Value::from_iter(code.map(|code| json!({ "code": code, "title": "Undeliverable" })));
    let status =
        json!({ "id": format!("wamid.{send}"), "status": status, "biz_opaque_callback_data": callback, "errors": errors });
    app.whatsapp_delivers("messages", json!({ "statuses": [status] })).await;
}

async fn delivery(app: &TestApp) -> Vec<String> {
    column(&app.staff.parts().await, "delivery")
}

#[tokio::test]
async fn a_status_only_moves_forward() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.whatsapp_gets(&text("Hello")).await;
    for (status, code) in [("read", None), ("delivered", None), ("sent", None), ("failed", Some(131_026))] {
        report(&app, 0, status, code).await;
        assert_eq!(delivery(&app).await, ["read"]);
    }
    assert_eq!(app.staff.status().await, "automated");
}

#[tokio::test]
async fn a_failure_is_kept_with_its_reason_even_if_it_overtakes_the_acceptance() {
    let (app, gate) = (TestApp::on_meta("whatsapp", "").await, Gate::new());
    app.graph.script(SEND, [meta::sent("wamid.0").after(&gate)]);
    app.whatsapp_delivers("messages", json!({ "messages": [text("Hello")] })).await;
    report(&app, 0, "failed", Some(131_026)).await;
    gate.cancel();
    app.settle().await;
    report(&app, 0, "sent", None).await;
    let parts = app.staff.parts().await;
    assert_eq!((&parts[0]["delivery"], &parts[0]["error"]), (&json!("failed"), &json!("Undeliverable (Meta's error 131026)")));
    assert_eq!(app.staff.status().await, "needs_person");
}

#[tokio::test]
async fn a_passing_failure_that_is_reported_twice_brings_one_more_send() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.whatsapp_gets(&text("Hello")).await;
    report(&app, 0, "failed", Some(130_429)).await;
    report(&app, 0, "sent", None).await;
    app.hurry("the second send", async || delivery(&app).await == ["sent"]).await;
    report(&app, 0, "failed", Some(130_429)).await;
    assert_eq!((delivery(&app).await, app.meta_texts().len()), (vec!["sent".to_owned()], 2));
}

#[tokio::test]
async fn a_reply_that_fails_after_a_take_over_is_not_sent_again() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.whatsapp_gets(&text("Hello")).await;
    app.staff.act("take-over").await;
    report(&app, 0, "failed", Some(130_429)).await;
    assert_eq!(delivery(&app).await, ["cancelled"]);
}

#[tokio::test]
async fn a_status_settles_a_send_that_got_no_answer() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script(SEND, [Answer::cut_off()]);
    app.whatsapp_gets(&text("Hello")).await;
    assert_eq!(delivery(&app).await, ["unconfirmed"]);
    report(&app, 0, "delivered", None).await;
    assert_eq!((delivery(&app).await, app.meta_texts().len()), (vec!["delivered".to_owned()], 1));
}

#[tokio::test]
async fn a_watermark_covers_only_what_was_sent_before_it() {
    let app = TestApp::on_meta("messenger", "").await;
    app.page_says("messenger", "One").await;
    app.settle().await;
    let between = app.now();
    app.skip(5);
    app.page_says("messenger", "Two").await;
    app.settle().await;
    app.page_delivers("messenger", json!({ "read": { "watermark": between } })).await;
    app.page_delivers("messenger", json!({ "delivery": { "watermark": app.now() } })).await;
    let messages = app.staff.messages().await;
    assert_eq!([1, 3].map(|at| messages[at]["parts"][0]["delivery"].clone()), ["read", "delivered"]);
}

#[tokio::test]
async fn each_class_of_error_has_its_own_outcome() {
    for (kind, answer, outcome) in [
        ("whatsapp", meta::error(131_056, None), "queued"),
        ("whatsapp", meta::error(131_026, None), "failed"),
        ("whatsapp", Answer::new(502, "Bad gateway"), "unconfirmed"),
        ("messenger", meta::error(613, None), "queued"),
        ("messenger", meta::error(200, Some(1_545_041)), "failed"),
        ("messenger", meta::error(10, Some(2_018_278)), "failed"),
    ] {
        let app = TestApp::on_meta(kind, "").await;
        app.graph.script(SEND, vec![answer; 9]);
        if kind == "whatsapp" {
            app.whatsapp_gets(&text("Hello")).await
        } else {
            app.page_says(kind, "Hello").await
        }
        app.settle().await;
        assert_eq!(delivery(&app).await, [outcome]);
        assert_eq!(app.staff.status().await == "needs_person", outcome == "failed");
        assert_eq!(app.troubles(kind).await, json!([]), "one customer's error must not stop the channel");
    }
}
