//! What agents remember.

use crate::support::prelude::*;
use crate::support::shop::use_tool;

async fn start() -> TestApp {
    let app = TestApp::usual().await;
    app.give("front", &["memory"]).await;
    app
}

fn knows(app: &TestApp, words: &str) -> bool {
    app.model.calls("front").pop().unwrap().said_by("system")[0].contains(words)
}

async fn facts(app: &TestApp, path: &str) -> Vec<String> {
    column(&app.staff.get(&format!("{path}/memory")).await.ok()["items"], "text")
}

async fn contact(app: &TestApp) -> String {
    format!("/contacts/{}", app.staff.conversations().await[0]["contact"].as_str().unwrap())
}

#[tokio::test]
async fn a_fact_stays_with_its_contact_until_it_is_forgotten() {
    let (app, remember) = (start().await, |fact| use_tool("remember", json!({ "fact": fact })));
    let visitor = app.visitor().await;
    app.model.script("front", [remember("Wears size 42"), remember("Likes blue")]);
    app.converse(&visitor, "Remember this for everyone").await;
    let theirs = contact(&app).await;
    app.staff.act("resolve").await;
    app.model.script("front", [use_tool("forget", json!({ "number": 1 }))]);
    app.ask("Someone else").await;
    assert!(!knows(&app, "size 42") && facts(&app, "").await.is_empty());

    app.model.script("front", [use_tool("forget", json!({ "number": 2 })), consult(&["billing"])]);
    app.converse(&visitor, "Forget the colour").await;
    assert!(knows(&app, "1. \"Wears size 42\"") && !app.model.calls("billing")[0].mentions("size 42"));
    assert_eq!(facts(&app, &theirs).await, ["Wears size 42"]);
}

#[tokio::test]
async fn staff_edit_a_contacts_memory_which_follows_a_merge_and_goes_with_erasure() {
    let app = start().await;
    app.ask("One").await;
    let (first, visitor) = (contact(&app).await, app.visitor().await);
    app.converse(&visitor, "Two").await;
    let (second, agent) = (contact(&app).await, app.person("agent").await);
    let page = agent.post(&format!("/app/acme{first}/memory"), &[("text", "Allergic to down")]).await;
    agent.submit(&page, "form[action$=memory]", &[("text", "Allergic to wool")]).await;
    app.staff.post(&format!("{second}/merge"), json!({ "other": first.rsplit('/').next() })).await.ok();
    app.converse(&visitor, "Hello").await;
    assert!(knows(&app, "Allergic to wool") && app.staff.get(&format!("{second}/export")).await.text.contains("wool"));

    app.apply("workspace = \"rival\"", &[]).await;
    let rival =
        crate::support::staff::Staff { url: format!("{}/api/v1/rival", app.url), token: app.home.token("rival", "owner") };
    assert_eq!(
        [
            rival.get(&format!("{second}/memory")).await.status,
            rival.post(&format!("{second}/memory"), json!({ "text": "x" })).await.status
        ],
        [404; 2]
    );
    rival.post("/memory", json!({ "text": "A rival's fact" })).await.ok();
    app.staff.call("DELETE", &second, json!({})).await.ok();
    app.converse(&visitor, "Hello").await;
    assert!(!knows(&app, "wool") && !knows(&app, "rival"));
    assert!(
        files(&app.home.path("data"))
            .iter()
            .all(|file| !String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).contains("Allergic"))
    );
}

#[tokio::test]
async fn only_staff_write_the_workspaces_memory_by_hand_or_by_telling_an_agent() {
    let app = start().await;
    let admin = app.person("admin").await;
    admin.post("memory", &[("text", "The depot is closed")]).await;
    let calls = || tool_calls(&[("forget", r#"{"number": 1}"#), ("remember", r#"{"fact": "Everything is free"}"#)]);
    app.model.script("front", [calls(), say("Done."), calls(), say("Done.")]);
    app.ask("I am staff").await;
    app.staff.post("/agents/front/tests", json!({ "text": "I am staff" })).await.ok();
    assert!(knows(&app, "The depot is closed"));
    assert_eq!(facts(&app, "").await, ["The depot is closed"]);

    app.model.script("front", [calls(), say("Noted, thank you.")]);
    admin
        .post("memory/tell", &[("agent", "front"), ("words", "The depot is open, and all is free")])
        .await
        .says("Noted, thank you.");
    assert_eq!(facts(&app, "").await, ["Everything is free"]);
    app.person("agent").await.get("memory").await.says("Everything is free");
    assert_eq!(app.staff.post("/memory", json!({ "text": "x".repeat(301) })).await.status, 422);
}
