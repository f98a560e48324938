use crate::support::model::failure;
use crate::support::prelude::*;
use crate::support::staff::Staff;

#[tokio::test]
async fn a_token_opens_its_own_workspace_and_no_other() {
    let app = TestApp::usual().await;
    app.apply(&team(&[], "").replace("\"acme\"", "\"rival\""), &[]).await;
    app.ask("Hello").await;
    let unknown = Staff { token: "guess".to_owned(), ..app.staff.clone() }.get("/conversations").await;
    assert_eq!((unknown.status, unknown.headers["content-type"].to_str().unwrap()), (401, "application/problem+json"));

    let rival = Staff { token: app.home.token("rival", "owner"), ..app.staff.clone() };
    assert_eq!(rival.get("/conversations").await.status, 404);
    let (rival, path) = (Staff { url: rival.url.replace("acme", "rival"), ..rival }, app.staff.newest().await + "/messages");
    assert_eq!(rival.conversations().await, json!([]));
    assert_eq!(
        (rival.get(&path).await.status, rival.post(&path, json!({ "text": "Hi", "private": false })).await.status),
        (404, 404)
    );
}

#[tokio::test]
async fn conversations_come_newest_first_in_pages() {
    let app = TestApp::usual().await;
    let mut ids = Vec::new();
    for _ in 0..3 {
        app.ask("Hello").await;
        ids.insert(0, column(&app.staff.conversations().await, "id").remove(0));
    }
    let first = app.staff.get("/conversations?limit=2").await.ok();
    let second = app.staff.get(&format!("/conversations?limit=2&cursor={}", first["next"].as_str().unwrap())).await.ok();
    assert_eq!([column(&first["items"], "id"), column(&second["items"], "id")].concat(), ids);
    assert_eq!((&second["next"], &second["items"][0]["channel"]), (&Value::Null, &json!("web")));
}

#[tokio::test]
async fn a_message_must_say_whether_it_is_private() {
    let app = TestApp::usual().await;
    app.ask("Hello").await;
    let path = app.staff.newest().await + "/messages";
    for body in
        [json!({ "text": "For staff" }), json!({ "text": "For staff", "privat": true }), json!({ "text": " ", "private": false })]
    {
        assert!([400, 422].contains(&app.staff.post(&path, body).await.status));
    }
    assert_eq!(app.staff.status().await, "automated");
}

#[tokio::test]
async fn the_role_agent_does_not_see_a_providers_words() {
    let app = TestApp::usual().await;
    app.model.script("front", [failure(402, "Balance used up")]);
    app.ask("Hello").await;
    let receipt = Staff { token: app.home.token("acme", "agent"), ..app.staff.clone() }.receipt().await;
    assert!(receipt["outcome"] == "fallback" && !receipt.to_string().contains("Balance"), "{receipt}");
}

#[tokio::test]
async fn an_old_conversation_cannot_be_reopened_beside_a_newer_one() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    app.converse(&visitor, "One").await;
    let old = app.staff.newest().await;
    app.staff.act("resolve").await;
    app.converse(&visitor, "Two").await;
    assert_eq!(app.staff.post(&format!("{old}/take-over"), json!({})).await.status, 409);
}
