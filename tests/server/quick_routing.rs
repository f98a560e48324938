//! The classifier that saves the coordinator's first call.

use crate::support::prelude::*;

const BILLING: &str =
    "## Why was I charged twice?\nOne is a hold.\n## Where is my invoice?\nIn your account.\n## Can I pay by card?\nYes.";
const SHIPPING: &str =
    "## Where is my parcel?\nSee the tracking link.\n## How long does delivery take?\nTwo days.\n## Do you ship abroad?\nYes.";

async fn with_knowledge(team_keys: &str) -> TestApp {
    let app = TestApp::start(&team(&["billing", "shipping"], team_keys)).await;
    app.article("billing", "Billing", BILLING).await;
    app.article("shipping", "Shipping", SHIPPING).await;
    app
}

fn called(app: &TestApp) -> Vec<String> {
    app.model.take_calls().into_iter().map(|call| call.topic).collect()
}

#[tokio::test]
async fn a_clear_question_takes_two_calls_and_the_receipt_says_so() {
    let app = with_knowledge("quick_routing = true").await;
    assert_eq!(app.ask("Why was I charged twice?").await, ["Words of front."]);
    let front = app.model.calls("front").remove(0);
    assert!(
        front.mentions("Words of billing.")
            && front.tools().contains(&"consult")
            && app.model.calls("billing")[0].mentions("One is a hold.")
    );
    assert_eq!(called(&app), ["billing", "front"]);
    assert_eq!(column(&app.staff.receipt().await["steps"], "kind"), ["quick_routing", "consultation", "compose"]);
    assert_eq!(app.staff.conversations().await[0]["consultations"], 1);
    app.person("agent").await.get(&app.thread().await).await.says("Quick routing");
    assert!(app.home.export().contains("quick_routing = true"));
}

#[tokio::test]
async fn it_does_not_guess_on_greetings_follow_ups_several_subjects_or_strange_questions() {
    let app = with_knowledge("quick_routing = true").await;
    let visitor = app.visitor().await;
    for (text, calls) in
        [("Hello!", &["front"][..]), ("Where is my parcel?", &["shipping", "front"]), ("Where is my invoice?", &["front"])]
    {
        app.converse(&visitor, text).await;
        assert_eq!(called(&app), calls, "{text}");
    }
    for text in [
        "Why was I charged twice? And where is my parcel?",
        "Who won the cup?",
        "Why was I charged twice? Let me talk to a person",
    ] {
        app.ask(text).await;
        assert_eq!(called(&app), ["front"], "{text}");
    }
}

#[tokio::test]
async fn the_coordinator_consults_further_within_the_same_limit() {
    let app = with_knowledge("quick_routing = true\nlimits = { consultations = 2 }").await;
    app.model.script("front", [consult(&["shipping", "billing"])]);
    app.ask("Why was I charged twice?").await;
    assert_eq!(called(&app), ["billing", "front", "shipping", "front"]);
    assert_eq!(app.staff.receipt().await["limit"], "consultations");
}

#[tokio::test]
async fn a_crash_does_not_repeat_its_consultation() {
    let mut app = with_knowledge("quick_routing = true").await;
    let process = app.as_process(&[]).await;
    app.model.script("front", [Answer::never()]);
    app.visitor().await.says("Why was I charged twice?").await;
    app.model.called("front", 1).await;
    drop(process);
    app.restart().await;
    assert!(app.model.called("front", 2).await[1].mentions("Words of billing."));
    assert!(app.model.calls("billing").len() == 1 && app.staff.conversations().await[0]["consultations"] == 1);
}

#[tokio::test]
async fn it_learns_from_the_coordinator_and_shows_how_often_they_agree_before_it_is_on() {
    let app = TestApp::usual().await;
    let questions = [("My voucher is refused", "billing"), ("The courier left no card", "shipping")];
    let unlike = [("My voucher is refused", "shipping")];
    for (question, alias) in questions.iter().cycle().take(7).chain(&unlike) {
        app.model.script("front", [consult(&[alias])]);
        app.ask(question).await;
    }
    app.staff.post("/teams/support/tests", json!({ "text": "A test is no choice" })).await.ok();
    assert_eq!(app.staff.get("/teams/support/routing").await.ok(), json!({ "compared": 4, "sure": 4, "agreed": 3 }));
    let admin = app.person("admin").await;
    admin.get("teams/support").await.says("In 3 of those (75%) the two agree");
    admin.post("teams/support/routing", &[("on", "1")]).await.says("Quick routing is on");
    called(&app);
    app.ask("The courier left no card").await;
    assert_eq!(called(&app), ["shipping", "front"]);
}
