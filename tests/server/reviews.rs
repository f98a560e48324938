//! Tools that change something, and questions to staff.

use crate::support::fake::Fake;
use crate::support::prelude::*;
use crate::support::shop::{strings, use_tool};
use crate::support::visitor::Visitor;

const CHECKING: &str = "A colleague is checking this, and you will hear back here.";

fn refund() -> Answer {
    use_tool("refund", json!({ "order": "7" }))
}

async fn asks_for_refund(app: &TestApp) -> Visitor {
    app.model.script("front", [consult(&["billing"]), say("One moment.")]);
    app.model.script("billing", [refund(), refund()]);
    let visitor = app.visitor().await;
    assert_eq!(app.converse(&visitor, "Refund order 7").await, [format!("One moment.\n\n{CHECKING}")]);
    visitor
}

/// What the coordinator was to pass on in its last call.
fn news(app: &TestApp) -> String {
    let system = app.model.calls("front").pop().unwrap().said_by("system").remove(0);
    system.lines().filter(|line| line.starts_with("An outcome")).collect()
}

async fn waive_sign_off(app: &TestApp, shop: &Fake) {
    app.tool(
        "refund",
        json!({ "method": "POST", "url": format!("{}/refunds", shop.url), "parameters": strings(&["order"]), "sign_off": false }),
    )
    .await;
}

#[tokio::test]
async fn a_yes_runs_the_stored_call_once_and_the_team_tells_the_customer() {
    let (app, shop) = TestApp::with_shop().await;
    let visitor = asks_for_refund(&app).await;
    let reviews = app.reviews().await;
    assert!(shop.all_calls().is_empty() && reviews[1].is_null() && reviews[0]["arguments"] == json!({ "order": "7" }));
    let agent = app.person("agent").await;
    let page =
        agent.get("reviews").await.says("billing wants to call refund").says("Refund order 7").says("Identity not verified");
    let approve = async || agent.submit(&page, "form[action*=reviews]", &[("verdict", "approve")]).await;
    let (one, other) = tokio::join!(approve(), approve());
    assert!(one.status == 200 && other.status == 200);
    assert_eq!(visitor.answered(2).await[1], "Words of front.");
    let calls = shop.all_calls();
    assert!(
        calls.len() == 1 && calls[0].body == json!({ "order": "7" }) && reviews[0]["id"] == calls[0].headers["idempotency-key"]
    );
    assert!(news(&app).contains("is done") && news(&app).contains("shipped"));
    assert_eq!(app.model.calls("front").pop().unwrap().tools(), ["hand_off"]);
    assert_eq!(app.staff.conversations().await[0]["consultations"], 1);
    assert_eq!((app.converse(&visitor, "Thanks").await.len(), news(&app)), (3, String::new()));
}

#[tokio::test]
async fn a_no_an_expiry_a_refusal_and_a_changed_tool_are_told_too() {
    let (app, shop) = TestApp::with_shop().await;
    let visitor = asks_for_refund(&app).await;
    app.staff.act("resolve").await;
    app.decide(json!({ "verdict": "decline", "text": "It was used." })).await;
    assert!(visitor.replies().await.len() == 2 && news(&app).contains("was declined by staff: \"It was used.\""));

    let visitor = asks_for_refund(&app).await;
    app.skip(23 * 3_600);
    app.hurry("the expiry", async || visitor.replies().await.len() == 2).await;
    assert!(news(&app).contains("no decision in time") && app.reviews().await == json!([]));

    asks_for_refund(&app).await;
    shop.script("/refunds", [Answer::new(409, "Too late")]);
    app.decide(json!({ "verdict": "approve" })).await;
    assert!(news(&app).contains("failed") && shop.take_calls().len() == 1);

    asks_for_refund(&app).await;
    app.tool("refund", json!({ "method": "DELETE", "url": format!("{}/orders", shop.url) })).await;
    app.decide(json!({ "verdict": "approve" })).await;
    assert!(news(&app).contains("was changed") && shop.all_calls().is_empty());
}

#[tokio::test]
async fn an_outcome_reaches_a_newer_conversation_and_never_speaks_over_a_person() {
    let (app, _shop) = TestApp::with_shop().await;
    let visitor = asks_for_refund(&app).await;
    app.staff.act("resolve").await;
    app.converse(&visitor, "Hello again").await;
    app.staff.act("take-over").await;
    app.decide(json!({ "verdict": "approve" })).await;
    assert!(visitor.replies().await.len() == 2 && app.staff.listed("view=needs_person", "id").await.len() == 1);
    app.staff.act("hand-back").await;
    visitor.answered(3).await;
    assert!(news(&app).contains("is done"));
}

#[tokio::test]
async fn after_a_crash_in_mid_call_it_is_not_repeated_until_a_person_says_so() {
    let (mut app, shop) = TestApp::with_shop().await;
    asks_for_refund(&app).await;
    let decision = format!("/reviews/{}/decision", app.reviews().await[0]["id"].as_str().unwrap());
    app.stop().await;
    let process = app.home.serve(&[("SOTTO_ALLOW_NETWORKS", "127.0.0.1")], false);
    app.staff.url = format!("{}/api/v1/acme", process.url.trim_end_matches('/'));
    shop.script("/refunds", [Answer::never()]);
    app.staff.post(&decision, json!({ "verdict": "approve" })).await.ok();
    shop.called("/refunds", 1).await;
    drop(process);
    app.restart().await;
    eventually("the doubt", async || app.reviews().await[0]["state"] == "unknown").await;
    assert_eq!(app.staff.post(&decision, json!({ "verdict": "approve" })).await.status, 409);
    assert!(shop.all_calls().len() == 1 && app.staff.status().await == "needs_person");
    app.decide(json!({ "verdict": "approve", "state": "unknown" })).await;
    let calls = shop.all_calls();
    assert!(
        calls.len() == 2
            && calls[0].headers["idempotency-key"] == calls[1].headers["idempotency-key"]
            && news(&app).contains("is done")
    );
}

#[tokio::test]
async fn only_an_owner_waives_sign_off_and_then_a_call_in_doubt_brings_it_back() {
    let (app, shop) = TestApp::with_shop().await;
    let admin = app.person("admin").await;
    for effect in ["unchecked", "reads"] {
        admin.fill("tools/refund", &[("sign_off", effect)]).await.says("Only an owner can let such a tool");
    }
    waive_sign_off(&app, &shop).await;
    admin.fill("tools/refund", &[("description", "Pays back")]).await.says("Saved");
    app.model.script("front", [refund(), refund()]);
    assert_eq!(app.ask("Refund").await, ["Words of front."]);
    assert!(shop.take_calls().len() == 1 && app.results("front")[1].contains("shipped"));

    shop.script("/refunds", [Answer::new(502, "")]);
    app.model.script("front", [refund(), refund(), use_tool("refund", json!({ "order": "#7" }))]);
    let visitor = app.visitor().await;
    assert!(app.converse(&visitor, "Refund").await[0].ends_with(CHECKING));
    assert_eq!(
        (shop.all_calls().len(), column(&app.reviews().await, "state")),
        (1, vec!["waiting".to_owned(), "unknown".to_owned()])
    );
    app.decide(json!({ "verdict": "decline" })).await;
    app.decide(json!({ "verdict": "happened" })).await;
    assert!(news(&app).contains("is done") && shop.all_calls().len() == 1);
}

#[tokio::test]
async fn tests_and_drafts_never_run_a_changing_tool() {
    let (app, shop) = TestApp::with_shop().await;
    waive_sign_off(&app, &shop).await;
    app.model.script("front", [refund()]);
    let test = app.staff.post("/teams/support/tests", json!({ "text": "Refund" })).await.ok();
    let used = &test["receipt"]["steps"][1]["tool"];
    assert!(used["state"] == "withheld" && used["arguments"]["order"] == "7" && app.reviews().await == json!([]), "{test}");
    app.person("admin")
        .await
        .get(&format!("teams/support?run={}", test["conversation"].as_str().unwrap()))
        .await
        .says("would have called refund");

    app.ask("Refund").await;
    app.model.script("front", [refund()]);
    app.staff.act("draft").await;
    app.settle().await;
    assert!(app.reviews().await[0]["state"] == "waiting" && shop.all_calls().is_empty());
}

#[tokio::test]
async fn an_agent_asks_staff_and_passes_the_answer_on_and_erasure_takes_the_review() {
    let app = TestApp::usual().await;
    app.give("front", &["ask_staff"]).await;
    app.model.script("front", [use_tool("ask_staff", json!({ "question": "Is the blue one back?" }))]);
    let visitor = app.visitor().await;
    assert!(app.converse(&visitor, "Blue?").await[0].ends_with(CHECKING));
    let agent = app.person("agent").await;
    assert!(agent.get("calls").await.html.contains("\"reviews\":1"));
    agent
        .submit(
            &agent.get("reviews").await.says("Is the blue one back?"),
            "form[action*=reviews]",
            &[("verdict", "answer"), ("text", "On Friday")],
        )
        .await;
    visitor.answered(2).await;
    assert!(news(&app).contains("On Friday"));
    let contact = app.staff.conversations().await[0]["contact"].take();
    app.staff.call("DELETE", &format!("/contacts/{}", contact.as_str().unwrap()), json!({})).await.ok();
    assert_eq!(app.staff.get("/reviews/history").await.ok()["items"], json!([]));
}
