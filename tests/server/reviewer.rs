//! A second model checks each reply.

use crate::support::draft::TEAM;
use crate::support::model::failure;
use crate::support::prelude::*;

async fn app() -> TestApp {
    TestApp::start(&team(&["billing"], "reviewer = { model = \"main/checker\", policy = \"Promise nothing.\" }")).await
}

async fn kept_draft(app: &TestApp) -> Value {
    let last = app.staff.messages().await.as_array().unwrap().last().unwrap().clone();
    assert_eq!((&last["private"], app.staff.status().await.as_str()), (&json!(true), "needs_person"));
    last["text"].clone()
}

#[tokio::test]
async fn it_sees_the_policy_and_the_notes_and_sends_a_reply_back_with_reasons() {
    let app = app().await;
    app.give("front", &["memory"]).await;
    app.staff.post("/memory", json!({ "text": "Closed on Monday." })).await.ok();
    app.model.script("front", [consult(&["billing"]), say("You get it today."), say("We are looking into it.")]);
    app.model.script(
        "checker",
        [say("Only without the date."), say("APPROVE\nunless it is late."), say("<think>Fine.</think>**APPROVE**")],
    );
    assert_eq!(app.ask("Where is my refund?").await, ["We are looking into it."]);
    let first = &app.model.calls("checker")[0];
    assert!(
        ["Promise nothing.", "Closed on Monday.", "Words of billing.", "Where is my refund?", "You get it today."]
            .iter()
            .all(|it| first.mentions(it))
            && first.tools().is_empty()
    );
    assert!(
        app.model.calls("front")[2].mentions("without the date") && app.model.calls("front")[2].mentions("Words of billing.")
    );
    assert_eq!(
        column(&app.staff.receipt().await["steps"], "kind")[2..],
        ["compose", "inspection", "compose", "inspection", "inspection"]
    );
}

#[tokio::test]
async fn after_three_rounds_a_person_gets_the_draft() {
    let app = app().await;
    app.model.script("front", ["One.", "Two.", "Three."].map(say));
    assert_eq!(app.ask("Hello").await, [HAND_OFF]);
    assert_eq!(
        (kept_draft(&app).await, app.model.calls("checker").len(), app.model.calls("front").len()),
        (json!("Three."), 3, 3)
    );
    let page = app
        .person("agent")
        .await
        .get(&app.thread().await)
        .await
        .says("The reviewer did not approve the reply: Words of checker.");
    assert_eq!(page.texts("#writer textarea"), ["Three."]);
}

#[tokio::test]
async fn a_reviewer_that_fails_or_hangs_lets_nothing_through() {
    let app = app().await;
    app.model.script("checker", [failure(401, "No key")]);
    assert_eq!(app.ask("Hello").await, [FALLBACK]);
    assert_eq!(kept_draft(&app).await, "Words of front.");

    app.model.script("checker", [Answer::never()]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("checker", 2).await;
    app.skip(90);
    assert_eq!(visitor.answered(1).await, [FALLBACK]);
    assert_eq!((kept_draft(&app).await, app.staff.receipt().await["limit"].take()), (json!("Words of front."), json!("time")));
}

#[tokio::test]
async fn a_crash_gives_no_more_rounds() {
    let mut app = app().await;
    app.model.script("checker", [say("No."), say("No."), Answer::never()]);
    let process = app.as_process(&[]).await;
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("checker", 3).await;
    drop(process);
    app.restart().await;
    eventually("the hand-off", async || app.staff.receipt().await["outcome"] == "handed_off").await;
    assert_eq!(app.model.calls("checker").len(), 4);
}

#[tokio::test]
async fn it_needs_another_model_than_the_coordinators() {
    let app = app().await;
    for (model, why) in [("main/front", "both have `front`"), ("builtin", "can't review"), ("other/x", "no provider")] {
        assert!(app.staff.call("PATCH", TEAM, json!({ "reviewer": { "model": model } })).await.text.contains(why), "{model}");
    }
    app.apply(&team(&["billing"], ""), &[]).await;
    assert!(app.home.export().contains("Promise nothing."));
    app.person("admin").await.fill("teams/support/settings", &[("model", "")]).await.says("Saved");
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
}
