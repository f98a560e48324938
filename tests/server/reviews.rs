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
    let process = app.as_process(&[]).await;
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

#[tokio::test]
async fn a_refused_second_try_stays_in_doubt_and_settling_takes_the_call_back() {
    let (app, shop) = TestApp::with_shop().await;
    let visitor = asks_for_refund(&app).await;
    shop.script("/refunds", [Answer::new(500, ""), Answer::new(409, "That key is in use")]);
    app.decide(json!({ "verdict": "approve" })).await;
    app.decide(json!({ "verdict": "approve", "state": "unknown" })).await;
    assert!(app.reviews().await[0]["state"] == "unknown" && visitor.replies().await.len() == 1);
    app.decide(json!({ "verdict": "happened" })).await;
    assert!(news(&app).contains("is done") && app.staff.status().await == "automated");
}

#[tokio::test]
async fn the_guards_against_a_second_run_outlast_the_conversation() {
    let (app, shop) = TestApp::with_shop().await;
    waive_sign_off(&app, &shop).await;
    shop.script("/refunds", [Answer::new(500, "")]);
    let visitor = app.visitor().await;
    for order in ["7", "7", "#7", "#7"] {
        app.model.script("front", [use_tool("refund", json!({ "order": order }))]);
        app.converse(&visitor, "Refund").await;
        app.staff.act("resolve").await;
    }
    assert!(shop.all_calls().len() == 1 && column(&app.reviews().await, "state") == ["waiting", "unknown"]);
}

#[tokio::test]
async fn an_outcome_that_the_team_could_not_tell_calls_a_person_and_is_kept() {
    for is_handed_off in [false, true] {
        let (app, _shop) = TestApp::with_shop().await;
        let visitor = asks_for_refund(&app).await;
        app.model.script("front", [if is_handed_off { hand_off("Angry") } else { Answer::new(400, "") }]);
        if is_handed_off {
            app.converse(&visitor, "Hurry!").await;
        }
        let before = visitor.replies().await.len();
        app.decide(json!({ "verdict": "approve" })).await;
        assert_eq!(visitor.replies().await.len(), before);
        app.person("agent").await.get(&app.thread().await).await.says("waits to hear the outcome");
        let id = app.staff.conversations().await[0]["id"].take();
        assert_eq!(app.staff.post(&format!("/conversations/{}/resolve", id.as_str().unwrap()), json!({})).await.status, 409);
        app.staff.act("hand-back").await;
        visitor.answered(before + 1).await;
        assert!(news(&app).contains("is done"));
    }
}

#[tokio::test]
async fn an_admin_cannot_call_a_changing_get_harmless() {
    let (app, shop) = TestApp::with_shop().await;
    app.tool("refund", json!({ "url": format!("{}/cancel", shop.url), "changes": true })).await;
    app.person("admin").await.fill("tools/refund", &[("sign_off", "reads")]).await.says("Only an owner can");
}

#[tokio::test]
async fn builtin_asks_for_the_number_and_changes_nothing_on_its_own() {
    let (app, shop) = (TestApp::on_builtin().await, Fake::start(|call| call.path.clone(), |_| Answer::new(200, "Paid back.")));
    let (url, examples) = (format!("{}/refunds", shop.url), ["Refund my order", "Refund me"]);
    app.tool(
        "refund",
        json!({ "method": "POST", "url": url, "parameters": strings(&["order"]), "sign_off": false, "examples": examples }),
    )
    .await;
    app.staff
        .call("PUT", "/agents/front", json!({ "name": "front", "model": "builtin", "instructions": "", "tools": ["refund"] }))
        .await
        .ok();
    for text in [
        "Did you refund my order 1001?",
        "Don't refund my order 1002",
        "Thanks for the refund of order 1001",
        "Refund my order, I bought it in 2026",
    ] {
        app.ask(text).await;
        assert_eq!(app.reviews().await, json!([]), "{text}");
    }
    let visitor = app.visitor().await;
    assert_eq!(app.converse(&visitor, "It did not arrive. Refund me, please!").await, ["Could you send me its number?"]);
    app.converse(&visitor, "order 1003").await;
    assert!(app.reviews().await[0]["arguments"]["order"] == "1003" && shop.all_calls().is_empty());
    app.decide(json!({ "verdict": "decline", "text": "It was delivered." })).await;
    assert!(visitor.replies().await[2].ends_with("could not approve it. It was delivered."));
}
