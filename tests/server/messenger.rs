//! Messenger and Instagram.

use crate::support::meta::{self, ACCOUNT, CUSTOMER, SEND};
use crate::support::prelude::*;

const DAY: u64 = 24 * 60 * 60;

async fn echo(app: &TestApp, kind: &str, message: Value) {
    let message = meta::with(message, json!({ "is_echo": true }));
    app.page_delivers(kind, json!({ "sender": { "id": ACCOUNT }, "recipient": { "id": CUSTOMER }, "message": message })).await;
}

#[tokio::test]
async fn buttons_stories_and_edits_reach_the_model_as_words() {
    let app = TestApp::on_meta("instagram", "").await;
    let story = json!({ "mid": "2", "text": "How much?", "reply_to": { "story": { "url": "https://cdn.example/s" } } });
    for (event, words) in [
        (json!({ "postback": { "mid": "1", "title": "Get started", "payload": "START" } }), "Get started"),
        (json!({ "message": story }), "[In reply to your story: https://cdn.example/s]\nHow much?"),
        (json!({ "message": { "mid": "3", "attachments": [{ "type": "story_mention" }] } }), "[Mentioned you in a story]"),
        (
            json!({ "message_edit": { "mid": "2", "text": "How many?", "num_edit": 1 } }),
            "[Corrects an earlier message to:] How many?",
        ),
    ] {
        for _ in 0..2 {
            app.page_delivers("instagram", event.clone()).await;
            app.settle().await;
        }
        assert_eq!(app.heard(), words);
    }
    assert_eq!(app.meta_texts().len(), 4);
}

#[tokio::test]
async fn a_long_reply_is_split_in_each_platforms_own_unit() {
    let reply = "Größe 不对 😀. ".repeat(300);
    for (kind, most) in [("messenger", 2_000), ("instagram", 1_000)] {
        let size = |text: &str| if kind == "instagram" { text.len() } else { text.encode_utf16().count() };
        let app = TestApp::on_meta(kind, "").await;
        app.model.script("front", [say(&reply)]);
        app.page_says(kind, "Hello").await;
        app.settle().await;
        assert!(app.meta_texts().iter().all(|part| size(part) <= most && part.ends_with('.')));
        assert_eq!(app.meta_texts().join(" "), reply.trim());
    }
}

#[tokio::test]
async fn our_own_echo_is_ours_however_early_or_late_it_comes() {
    let (app, gate) = (TestApp::on_meta("instagram", "").await, Gate::new());
    let card = json!({ "type": "fallback", "payload": { "url": "https://shop.example", "title": "Shop" } });
    app.graph.script(SEND, [Answer::cut_off().after(&gate)]);
    app.page_says("instagram", "Hello").await;
    app.graph.called(SEND, 1).await;
    echo(&app, "instagram", json!({ "mid": "early", "text": "Words of  front.", "attachments": [card] })).await;
    gate.cancel();
    app.settle().await;
    assert_eq!((app.staff.status().await.as_str(), &app.staff.parts().await[0]["delivery"]), ("automated", &json!("sent")));

    app.staff.act("resolve").await;
    echo(&app, "instagram", json!({ "mid": "early" })).await;
    assert_eq!(column(&app.staff.conversations().await, "status"), ["resolved"]);
}

#[tokio::test]
async fn a_reply_typed_in_metas_inbox_stops_the_turn_and_staff_see_all_that_follows() {
    let app = TestApp::on_meta("messenger", "").await;
    app.model.script("front", [Answer::never()]);
    app.page_says("messenger", "Hello").await;
    app.graph.called("typing", 1).await;
    echo(&app, "messenger", json!({ "mid": "typed", "text": "I'm here" })).await;
    let photo = json!([{ "type": "image", "payload": { "url": format!("{}/files/1", app.graph.url) } }]);
    app.page_delivers("messenger", json!({ "message": { "mid": "photo", "attachments": photo } })).await;
    app.page_delivers("messenger", json!({ "postback": { "title": "Yes" } })).await;
    app.settle().await;
    assert_eq!(column(&app.staff.messages().await, "text"), ["Hello", "I'm here", "", "Yes"]);
    assert_eq!(app.staff.attachment(3, 0).await.bytes, meta::png(40, 30));
    assert!(!app.graph.calls("file")[0].headers.contains_key("authorization"));
    assert_eq!((app.staff.status().await.as_str(), app.model.all_calls().len(), app.meta_texts().len()), ("with_person", 1, 0));
}

#[tokio::test]
async fn only_a_person_writes_past_a_day_and_only_for_a_week() {
    for (keys, days, tag) in [("human_agent = true", 2, Some("HUMAN_AGENT")), ("human_agent = true", 8, None), ("", 2, None)] {
        let app = TestApp::on_meta("messenger", keys).await;
        app.page_says("messenger", "Hello").await;
        app.settle().await;
        assert_eq!(app.graph.take_calls().iter().find(|call| call.topic == SEND).unwrap().body["messaging_type"], "RESPONSE");
        app.skip(days * DAY);
        app.staff.write("Sorry for the wait", false).await;
        app.settle().await;
        assert_eq!(app.graph.calls(SEND).first().map(|call| call.body["tag"].as_str().unwrap()), tag);
        assert_eq!(app.staff.parts().await[0]["delivery"], if tag.is_some() { "sent" } else { "failed" });
    }
}

#[tokio::test]
async fn instagrams_token_is_renewed_and_the_new_one_outlasts_a_restart() {
    let mut app = TestApp::on_meta("instagram", "").await;
    app.graph.called("subscribe", 1).await;
    app.graph.script("refresh_access_token", [Answer::json(200, json!({ "access_token": "renewed" }))]);
    app.restart().await;
    app.graph.called("subscribe", 2).await;
    app.restart().await;
    app.page_says("instagram", "Hello").await;
    assert_eq!(app.graph.called(SEND, 1).await[0].headers["authorization"], "Bearer renewed");
}

#[tokio::test]
async fn a_person_who_types_the_teams_own_words_takes_over() {
    let app = TestApp::on_meta("instagram", "").await;
    app.page_says("instagram", "Hello").await;
    app.settle().await;
    echo(&app, "instagram", json!({ "mid": "typed", "text": "Words of front." })).await;
    assert_eq!(app.staff.status().await, "with_person");
}

#[tokio::test]
async fn an_unsent_message_leaves_no_quotation_and_stays_unsent_if_it_comes_late() {
    let app = TestApp::on_meta("instagram", "").await;
    let (late, early) = (json!({ "mid": "0", "text": "pin 4111" }), json!({ "mid": "1", "text": "card 4111" }));
    let unsend = |mid| json!({ "mid": mid, "is_deleted": true });
    for message in [unsend("0"), late, early, json!({ "mid": "2", "text": "That one", "reply_to": { "mid": "1" } }), unsend("1")]
    {
        app.page_delivers("instagram", json!({ "message": message })).await;
        app.settle().await;
    }
    let texts = column(&app.staff.messages().await, "text").join("|");
    assert!(!texts.contains("4111") && texts.contains("That one"), "{texts}");
}

#[tokio::test]
async fn a_customers_name_is_asked_for_and_holds_no_reply_back() {
    let (app, gate) = (TestApp::on_meta("messenger", "").await, Gate::new());
    app.graph.script(CUSTOMER, [Answer::json(200, json!({ "first_name": "Sam", "last_name": "Lee" })).after(&gate)]);
    app.page_says("messenger", "Hello").await;
    app.graph.called(SEND, 1).await;
    gate.cancel();
    app.page_says("messenger", "Again").await;
    app.settle().await;
    assert_eq!((app.staff.listed("q=sam+lee", "id").await.len(), app.graph.calls(CUSTOMER).len()), (1, 1));
}

#[tokio::test]
async fn a_channel_that_is_switched_off_stays_the_address_of_its_apps_others() {
    let other =
        meta::channel("messenger", "active = false").replace("channels.messenger", "channels.old").replace(ACCOUNT, "2000");
    let app = TestApp::start(&(meta::workspace("messenger", "") + &other)).await;
    app.page_says("old", "Hello").await;
    app.meta_delivers(
        "old",
        json!([{ "id": "2000", "messaging": [{ "sender": { "id": "5" }, "message": { "mid": "1", "text": "Hi" } }] }]),
    )
    .await;
    app.settle().await;
    assert_eq!(column(&app.staff.conversations().await, "channel"), ["messenger"]);
}
