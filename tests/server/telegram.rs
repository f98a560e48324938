//! Telegram's way in, and the form of its replies.

use crate::support::prelude::*;
use crate::support::telegram::{SEND, hooked_workspace, refusal, result, sent, update, workspace};

fn edit(id: u32, text: &str, at: u64) -> Value {
    json!({ "update_id": at, "edited_message": update(id, json!({ "text": text, "edit_date": at }))["message"] })
}

#[tokio::test]
async fn a_webhook_needs_its_secret_and_a_repeat_is_answered_once() {
    let app = TestApp::on_telegram().await;
    let hello = update(1, json!({ "text": "Hello" }));
    assert_eq!(app.telegram_hook("wrong", hello.to_string()).await.status, 403);
    assert_eq!(app.staff.conversations().await, json!([]));
    tokio::join!(app.telegram_delivers(&hello), app.telegram_delivers(&hello));
    app.settle().await;
    app.telegram_delivers(&hello).await;
    app.settle().await;
    assert_eq!(app.telegram_texts(), ["Words of front."]);
    assert_eq!(app.telegram.calls(SEND)[0].body["chat_id"], 7);
}

#[tokio::test]
async fn the_webhook_is_registered_where_there_is_a_public_address() {
    let app = TestApp::start_with(&hooked_workspace(""), &["--public-url=https://help.example/sotto"]).await;
    let call = app.telegram.called("setwebhook", 1).await.remove(0);
    assert!(call.mentions("https://help.example/sotto/hooks/acme/telegram") && call.mentions("hook-secret"), "{call:?}");
}

#[tokio::test]
async fn polling_stores_a_batch_whatever_it_holds_and_only_then_moves_the_offset() {
    let app = TestApp::start(&team(&["billing"], "")).await;
    let story = update(10, json!({ "story": { "chat": { "id": 9, "type": "private" }, "id": 1 } }));
    let from_the_future =
        update(11, json!({ "text": "Newer than us", "entities": [{ "type": "hologram", "offset": 0, "length": 1 }] }));
    let batch = json!([story, from_the_future, update(12, json!({ "text": "Hello" }))]);
    app.telegram.script("getupdates", [refusal(502, "Bad Gateway"), result(batch)]);
    app.apply(&workspace(""), &[]).await;

    let polls = app.telegram.called("getupdates", 3).await;
    assert_eq!(polls.iter().map(|poll| poll.body["offset"].as_u64()).collect::<Vec<_>>(), [None, None, Some(13)]);
    assert_eq!(
        column(&app.staff.messages().await, "text")[..3],
        ["[A message of a kind that can't be shown]", "Newer than us", "Hello"]
    );
    app.settle().await;
    assert_eq!((app.telegram_texts().len(), app.telegram.calls("deletewebhook").len()), (1, 1));
}

#[tokio::test]
async fn an_edit_that_changes_the_text_is_a_new_message() {
    let app = TestApp::on_telegram().await;
    let correction = edit(1, "Cancel order 51", 1_800_000_010);
    for update in [
        update(1, json!({ "text": "Cancel order 15" })),
        correction.clone(),
        correction,
        edit(1, "Cancel order 51", 1_800_000_020),
    ] {
        app.telegram_delivers(&update).await;
        app.settle().await;
    }
    assert_eq!(
        column(&app.staff.messages().await, "text"),
        ["Cancel order 15", "Words of front.", "Cancel order 51", "Words of front."]
    );
    assert_eq!(app.model.calls("front")[1].said_by("user")[1], "[Corrects an earlier message to:] Cancel order 51");
}

#[tokio::test]
async fn groups_and_unknown_updates_get_no_reply_and_an_unreadable_one_is_kept() {
    let app = TestApp::on_telegram().await;
    app.telegram_delivers(&update(1, json!({ "text": "Hello", "chat": { "id": -5, "type": "group" } }))).await;
    app.telegram_delivers(&json!({ "update_id": 2, "something_new": {} })).await;
    app.telegram_hook("hook-secret", "{ not JSON".to_owned()).await.ok();
    assert_eq!(app.staff.conversations().await, json!([]));
    assert_eq!(column(&app.staff.get("/held").await.ok()["items"], "summary"), ["{ not JSON"]);
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused() {
    let app = TestApp::start_with(&hooked_workspace(""), &["--webhook-bytes=1000"]).await;
    assert_eq!(app.telegram_hook("hook-secret", " ".repeat(1001)).await.status, 413);
}

#[tokio::test]
async fn typing_shows_for_as_long_as_the_turn_runs() {
    let (app, gate) = (TestApp::on_telegram().await, Gate::new());
    app.model.script("front", [say("Done.").after(&gate)]);
    app.telegram_says("Hello").await;
    assert_eq!(app.telegram.called("sendchataction", 1).await[0].body["action"], "typing");
    app.skip(4);
    app.telegram.called("sendchataction", 2).await;
    gate.cancel();
    app.settle().await;
    assert_eq!(app.telegram_texts(), ["Done."]);
}

#[tokio::test]
async fn formatting_goes_as_entities_and_text_that_looks_like_markup_stays() {
    let app = TestApp::on_telegram().await;
    app.model.script("front", [say("📦 Write to Returns <returns@acme.example> if 2 < 3 & it is **unused**")]);
    app.telegram_says("Hello").await;
    let body = app.telegram.called(SEND, 1).await.remove(0).body;
    assert_eq!(body["text"], "📦 Write to Returns <returns@acme.example> if 2 < 3 & it is unused");
    assert_eq!((&body["entities"], &body["parse_mode"]), (&json!([{ "type": "bold", "offset": 60, "length": 6 }]), &Value::Null));
}

#[tokio::test]
async fn a_reply_whose_entities_are_refused_goes_plain_with_its_links() {
    let app = TestApp::on_telegram().await;
    app.model.script("front", [say("See [the form](https://acme.example/a_b).")]);
    app.telegram.script(SEND, [refusal(400, "Bad Request: can't parse entities"), sent()]);
    app.telegram_says("Hello").await;
    app.settle().await;
    assert_eq!(app.telegram_texts()[1], "See the form (https://acme.example/a_b).");
}

#[tokio::test]
async fn a_long_reply_is_split_in_utf_16_units_and_keeps_its_emoji_whole() {
    let app = TestApp::on_telegram().await;
    app.model.script("front", [say(&format!("{}📦 sent", "a".repeat(4095)))]);
    app.telegram_says("Hello").await;
    app.settle().await;
    assert_eq!(app.telegram_texts(), ["a".repeat(4095).as_str(), "📦 sent"]);
}

#[tokio::test]
async fn the_disclosure_joins_the_first_automated_reply_only() {
    let app = TestApp::start(&hooked_workspace("disclosure = \"An AI wrote this.\"")).await;
    for text in ["One", "Two"] {
        app.telegram_says(text).await;
        app.settle().await;
    }
    assert_eq!(app.telegram_texts(), ["Words of front.\n\nAn AI wrote this.", "Words of front."]);
}
