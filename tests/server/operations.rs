//! Health, metrics, stopping and crashing.

use crate::support::http::{CLIENT, send};
use crate::support::model;
use crate::support::prelude::*;
use crate::support::visitor::Visitor;

#[tokio::test]
async fn health_is_open_and_metrics_need_their_token() {
    let closed = TestApp::usual().await;
    for (path, status) in [("healthz", 200), ("readyz", 200), ("metrics", 404)] {
        assert_eq!(send(CLIENT.get(format!("{}/{path}", closed.url))).await.status, status, "{path}");
    }
    let app = TestApp::start_with(&team(&["billing"], ""), &["--metrics-token=let-me-in"]).await;
    app.model.script("front", [consult(&["billing"])]);
    app.ask("Hello").await;
    let metrics = |token| send(CLIENT.get(format!("{}/metrics", app.url)).bearer_auth(token));
    assert_eq!(metrics("wrong").await.status, 401);
    let text = metrics("let-me-in").await.text;
    assert!(text.contains("sotto_turns_total{outcome=\"answered\"} 1") && text.contains("sotto_consultations_total 1"), "{text}");
}

#[tokio::test]
async fn stopping_finishes_the_turn_under_way_and_does_not_wait_for_event_streams() {
    let (mut app, gate) = (TestApp::on_telegram().await, Gate::new());
    app.model.script("front", [say("Just in time.").after(&gate)]);
    let _open = app.visitor().await.events(None).await;
    app.telegram_says("Hello").await;
    app.model.called("front", 1).await;
    tokio::join!(app.stop(), async { gate.cancel() });
    assert_eq!(app.telegram_texts(), ["Just in time."]);
}

#[tokio::test]
async fn a_killed_gateway_resumes_its_turn_and_repeats_no_finished_step() {
    let (home, model) = (Home::new().await, model::start());
    home.apply(team(&["billing", "shipping"], "").replace("$MODEL", &model.url), &["--approve"]).ok();
    model.script("front", [consult(&["billing"]), consult(&["shipping"])]);
    model.script("shipping", [Answer::never()]);
    let serve = || home.serve(&[("SOTTO_ALLOW_NETWORKS", "127.0.0.1")], false);
    let first = serve();
    let mut visitor = Visitor::arrive(&format!("{}/chat/acme/web", first.url)).await;
    visitor.says("Hello").await;
    model.called("shipping", 1).await;
    drop(first);
    // As if a step that began earlier had not reached the disk.
    crate::support::rows::run(&home.database(), "UPDATE steps SET position = 3 WHERE position = 2").await;

    let second = serve();
    visitor.url = format!("{}/chat/acme/web", second.url);
    assert_eq!(visitor.answered(1).await, ["Words of front."]);
    assert_eq!(["front", "billing", "shipping"].map(|agent| model.calls(agent).len()), [3, 1, 2]);
    assert_eq!(model.calls("front")[2].said_by("tool"), ["Words of billing.", "Words of shipping."]);
}

#[tokio::test]
async fn a_running_gateway_follows_apply_by_itself() {
    let app = TestApp::usual().await;
    let file = team(&[], "") + "[channels.added]\nkind = \"web\"\nresponder = \"people\"\n";
    app.home.apply(file.replace("$MODEL", &app.model.url), &[]).ok();
    eventually("the new channel", async || {
        send(CLIENT.get(format!("{}/chat/acme/added/widget.js", app.url))).await.status == 200
    })
    .await;
}

#[tokio::test]
async fn one_sqlite_file_admits_one_gateway() {
    let app = TestApp::usual().await;
    if app.home.database_url.is_empty() {
        assert!(app.home.run(&["serve"]).error().contains("another gateway serves"));
    }
}
