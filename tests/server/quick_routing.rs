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
    has_learned(&app, "Where is my invoice?").await;
    app
}

/// Waits until it routes this question. Each try waits a moment for the learning, which is slow in a debug build.
pub async fn has_learned(app: &TestApp, question: &str) {
    for _ in 0..1_000 {
        app.skip(7);
        if app.staff.post("/teams/support/tests", json!({ "text": question })).await.ok()["consultations"] != json!([]) {
            return drop(called(app));
        }
    }
    panic!("it never routed {question}");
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
    for (text, calls) in [
        ("Hello!", &["front"][..]),
        ("Hola, necesito ayuda", &["front"]),
        ("Where is my parcel?", &["shipping", "front"]),
        ("Where is my invoice?", &["front"]),
    ] {
        app.converse(&visitor, text).await;
        assert_eq!(called(&app), calls, "{text}");
    }
    for text in [
        "Why was I charged twice? And where is my parcel?",
        "Who won the cup?",
        "The parcel, thanks!",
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
    has_learned(&app, "Where is my invoice?").await;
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
    has_learned(&app, "The courier left no card").await;
    app.ask("The courier left no card").await;
    assert_eq!(called(&app), ["shipping", "front"]);

    for contact in column(&app.staff.get("/contacts").await.ok()["items"], "id") {
        app.staff.call("DELETE", &format!("/contacts/{contact}"), json!({})).await.ok();
    }
    app.ask("The courier left no card").await;
    assert_eq!(called(&app), ["front"]);
}

#[tokio::test]
async fn a_letter_is_routed_by_its_question_and_a_customer_who_comes_back_is_not() {
    let app = with_knowledge("quick_routing = true").await;
    let visitor = app.visitor().await;
    app.converse(&visitor, "Subject: Enquiry\n\nDear team,\n\nWhere is my parcel?\n\nBest regards,\nSam Example\nExample Ltd")
        .await;
    assert_eq!(called(&app), ["shipping", "front"]);
    app.staff.act("resolve").await;
    app.converse(&visitor, "How long does delivery take?").await;
    assert_eq!(called(&app), ["front"]);
}

#[tokio::test]
async fn it_leaves_the_coordinators_own_questions_and_those_on_which_it_was_overruled() {
    let app = with_knowledge("quick_routing = true").await;
    app.article("front", "Shop", "## Do you ship gift cards?\nBy mail.").await;
    has_learned(&app, "Where is my invoice?").await;
    app.ask("Do you ship gift cards?").await;
    assert_eq!(called(&app), ["front"]);
    for _ in 0..4 {
        app.model.script("front", [consult(&["billing"])]);
        app.ask("Where is my parcel?").await;
    }
    assert_eq!(called(&app)[..3], ["shipping", "front", "billing"]);
    app.skip(3_600);
    eventually("it to have learned", async || app.ask("Where is my parcel?").await.len() == 1 && called(&app) == ["front"]).await;
}

#[tokio::test]
async fn the_coordinator_hears_that_a_quick_consultation_failed() {
    let app = with_knowledge("quick_routing = true").await;
    app.model.script("billing", [Answer::new(400, "")]);
    app.ask("Why was I charged twice?").await;
    assert!(app.model.calls("front")[0].mentions("billing was asked, and gave no answer"));
}
