//! Overload, and what Sotto depends on going away.

use std::process::Command;

use crate::support::cluster::Cluster;
use crate::support::home::{Output, Process};
use crate::support::http::{CLIENT, send};
use crate::support::model::failure;
use crate::support::prelude::*;
use crate::support::telegram;
use crate::support::visitor::Visitor;

/// The platform delivers the same update during the outage and after it.
async fn refuses_and_recovers(app: &TestApp, begin: impl FnOnce(), end: impl FnOnce()) {
    let deliver =
        async || app.telegram_hook("hook-secret", telegram::update(1, json!({ "text": "Hello" })).to_string()).await.status;
    let status = async |path: &str| send(CLIENT.get(format!("{}/{path}", app.url))).await.status;
    begin();
    assert_eq!([deliver().await, status("readyz").await, status("healthz").await], [503, 503, 200]);
    end();
    eventually("the recovery", async || status("readyz").await == 200 && deliver().await == 200).await;
    app.telegram.called(telegram::SEND, 1).await;
}

#[tokio::test]
#[ignore = "needs prlimit"]
async fn a_disk_that_takes_nothing_gives_503_until_it_has_room() {
    let mut app = TestApp::start_in(Home::on(None).await, &telegram::hooked_workspace(""), &[]).await;
    app.stop().await;
    let (usual, mut shell) = (app.home.command(&[]), Command::new("sh"));
    shell.args(["-c", "trap '' XFSZ; exec \"$0\" --allow-networks=127.0.0.1 2>/dev/null"]).arg(usual.get_program());
    let process = Process::start(shell.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?)))), false);
    app.turn_to(&process.url);
    let limit = |size| {
        drop(Output::of(Command::new("prlimit").args([format!("--pid={}", process.child.id()), format!("--fsize={size}:")])).ok())
    };
    refuses_and_recovers(&app, || limit("0"), || limit("unlimited")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs"]
async fn an_absent_database_gives_503_until_it_is_back() {
    let cluster = Cluster::quick();
    let app = TestApp::start_in(Home::on(Some(&cluster.url)).await, &telegram::hooked_workspace(""), &[]).await;
    refuses_and_recovers(&app, || cluster.crash(), || cluster.start()).await;
}

#[tokio::test]
async fn a_workspace_whose_model_hangs_leaves_room_for_another() {
    let app = TestApp::start_with(&team(&[], ""), &["--concurrent-turns=10"]).await;
    app.apply(&team(&[], "").replace("\"acme\"", "\"other\"").replace("main/front", "main/quick"), &["--approve"]).await;
    app.model.usually(|call| if call.topic == "front" { Answer::never() } else { say("At once") });
    for _ in 0..20 {
        app.visitor().await.says("Hello").await;
    }
    app.model.called("front", 9).await;
    let visitor = Visitor::arrive(&format!("{}/chat/other/web", app.url)).await;
    visitor.says("Hello").await;
    assert_eq!(visitor.answered(1).await, ["At once"]);
}

#[tokio::test]
async fn a_model_that_keeps_failing_is_left_alone_and_then_tried_again() {
    let app =
        TestApp::start(&team(&[], "").replace("model = \"main/front\"", "model = \"main/front\"\nsecond_model = \"main/spare\""))
            .await;
    app.model.usually(|call| if call.topic == "front" { failure(500, "Down") } else { say("Spare") });
    for _ in 0..10 {
        app.skip(2);
        assert_eq!(app.ask("Hello").await, ["Spare"]);
    }
    app.model.take_calls();
    assert!(app.ask("Hello").await == ["Spare"] && app.model.calls("front").is_empty());
    app.model.usually(|call| say(&call.topic));
    app.skip(21);
    assert_eq!([app.ask("Hello").await, app.ask("Hello").await], [["front"], ["front"]]);
}

#[tokio::test]
async fn a_turn_that_crashes_cut_off_ten_times_ends_in_the_fallback() {
    let mut app = TestApp::start_in(Home::on(None).await, &telegram::hooked_workspace(""), &[]).await;
    app.model.usually(|_| Answer::never());
    for crashes in 0..10 {
        let _process = app.as_process(&[]).await;
        if crashes == 0 {
            app.telegram_says("Hello").await;
        }
        app.model.called("front", crashes + 1).await;
    }
    app.restart().await;
    app.telegram.called(telegram::SEND, 1).await;
    assert!(
        app.telegram_texts() == [FALLBACK] && app.model.calls("front").len() == 10 && app.staff.status().await == "needs_person"
    );
}

#[tokio::test]
async fn a_web_chat_has_a_daily_limit_whatever_the_addresses() {
    let app = TestApp::start_with(&team(&[], ""), &["--web-turns-per-channel=2"]).await;
    for (address, reply) in [("203.0.113.1", "Words of front."), ("203.0.113.2", "Words of front."), ("203.0.113.3", FALLBACK)] {
        let visitor = app.visitor().await;
        send(visitor.message("1", "Hello").header("x-forwarded-for", address)).await.ok();
        assert_eq!(visitor.answered(1).await, [reply]);
    }
    app.skip(12 * 3_600);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
}
