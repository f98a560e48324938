use crate::support::http::{CLIENT, send};
use crate::support::prelude::*;
use crate::support::visitor::Visitor;

#[tokio::test]
async fn a_repeated_id_is_ignored_and_each_visitor_sees_only_their_own() {
    let app = TestApp::usual().await;
    let (one, other) = (app.visitor().await, app.visitor().await);
    for (visitor, text) in [(&one, "Mine"), (&one, "Mine again"), (&other, "Theirs")] {
        assert_eq!(send(visitor.message("same", text)).await.status, 202);
        app.settle().await;
    }
    let items = one.history().await.ok()["items"].take();
    assert_eq!([column(&items, "from"), column(&items, "text")], [["customer", "support"], ["Mine", "Words of front."]]);
    assert_eq!(column(&other.history().await.ok()["items"], "text")[0], "Theirs");
}

#[tokio::test]
async fn a_token_works_only_as_given_and_on_its_own_channel() {
    let app = TestApp::start(&(team(&[], "") + "[channels.other]\nkind = \"web\"\nresponder = \"people\"\n")).await;
    let visitor = app.visitor().await;
    let forged = Visitor { token: format!("x{}", visitor.token), ..visitor.clone() };
    let elsewhere = Visitor { url: format!("{}/chat/acme/other", app.url), ..visitor };
    assert_eq!((forged.history().await.status, elsewhere.history().await.status), (401, 401));
}

#[tokio::test]
async fn empty_and_overlong_messages_are_refused_with_a_reason() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    for (text, status) in [(" \n".to_owned(), 422), ("📦".repeat(16_001), 413), ("📦".repeat(16_000), 202)] {
        let response = send(visitor.message("1", &text)).await;
        assert_eq!((response.status, response.json["detail"].is_string()), (status, status != 202));
    }
}

#[tokio::test]
async fn events_bring_typing_and_messages_and_resume_after_the_last_id() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("front", [say("First").after(&gate), say("Second")]);
    let visitor = app.visitor().await;
    let mut events = visitor.events(None).await;
    visitor.says("Hello").await;
    assert_eq!(events.next("typing").await["typing"], true);
    gate.cancel();
    let mut first = events.next("message").await;
    if first["from"] == "customer" {
        first = events.next("message").await;
    }
    assert_eq!(first["text"], "First");
    drop(events);

    app.staff.act("resolve").await;
    app.converse(&visitor, "While away").await;
    let mut events = visitor.events(first["id"].as_str()).await;
    assert_eq!([&events.next("message").await["text"], &events.next("message").await["text"]], ["While away", "Second"]);
}

#[tokio::test]
async fn only_allowed_origins_may_chat() {
    let app = TestApp::start(&(team(&[], "") + "allowed_origins = [\"https://Shop.example/\"]\n")).await;
    for (origin, status) in [("https://shop.example", 201), ("https://shop.example.evil.example", 403), ("null", 403)] {
        let request = CLIENT.post(format!("{}/chat/acme/web/visitors", app.url)).header("origin", origin).json(&json!({}));
        assert_eq!(send(request).await.status, status, "{origin}");
    }
}
