use crate::support::http::{CLIENT, send};
use crate::support::meta::{self, PHONE, SEND, change, message, text, with};
use crate::support::prelude::*;

const DAY: u64 = 24 * 60 * 60;
const TEMPLATE: &str = "template = { name = \"come_back\", language = \"en\" }";

#[tokio::test]
async fn only_a_signed_webhook_is_taken_and_only_once() {
    let app = TestApp::on_meta("whatsapp", "").await;
    let body = json!({ "entry": [{ "changes": [change("messages", json!({ "messages": [text("Hello")] }))] }] }).to_string();
    assert_eq!(app.meta_hook("whatsapp", "other-secret", body.clone()).await.status, 403);
    for _ in 0..2 {
        app.meta_hook("whatsapp", "app-secret", body.clone()).await.ok();
        app.settle().await;
    }
    let calls = app.graph.calls(SEND);
    assert_eq!((calls.len(), &calls[0].body["to"]), (1, &json!(format!("+{PHONE}"))));
    assert_eq!(calls[0].headers["authorization"], "Bearer graph-token");

    let handshake = async |token| {
        send(CLIENT.get(format!("{}/hooks/acme/whatsapp?hub.challenge=<b>&hub.verify_token={token}", app.url))).await
    };
    let answer = handshake("verify").await;
    assert_eq!((answer.text.as_str(), answer.headers["content-type"].to_str().unwrap()), ("<b>", "text/plain"));
    assert_eq!(handshake("wrong").await.status, 403);
}

#[tokio::test]
async fn all_of_a_batch_is_stored_and_each_sender_gets_one_reply() {
    let app = TestApp::on_meta("whatsapp", "").await;
    let pair = || change("messages", json!({ "messages": [text("One"), with(text("Two"), json!({ "from": "4915100000002" }))] }));
    app.meta_delivers("whatsapp", json!([{ "changes": [pair(), pair()] }, { "changes": [pair(), pair()] }])).await;
    app.settle().await;
    let mut heard: Vec<_> = app.model.calls("front").iter().map(|call| call.said_by("user").concat().replace('\n', "")).collect();
    heard.sort();
    assert_eq!((heard, app.meta_texts().len()), (vec!["One".repeat(4), "Two".repeat(4)], 2));
}

#[tokio::test]
async fn one_address_serves_every_number_of_an_app() {
    let second = meta::channel("whatsapp", "").replace("channels.whatsapp", "channels.second").replace(meta::ACCOUNT, "2000");
    let app = TestApp::start(&(meta::workspace("whatsapp", "") + &second)).await;
    let to = |number: &str| json!({ "field": "messages", "value": { "metadata": { "phone_number_id": number }, "messages": [text("Hello")] } });
    app.meta_delivers("whatsapp", json!([{ "changes": [to("2000"), to("3000")] }])).await;
    app.settle().await;
    assert_eq!(column(&app.staff.conversations().await, "channel"), ["second"]);
    assert!(app.graph.calls(SEND)[0].path.contains("/2000/"));
}

#[tokio::test]
async fn a_customer_stays_one_contact_with_or_without_a_phone_number() {
    let app = TestApp::on_meta("whatsapp", "").await;
    let last_to = || app.graph.calls(SEND).last().map(|call| (call.body["to"].clone(), call.body["recipient"].clone())).unwrap();
    app.whatsapp_gets(&text("By phone alone")).await;
    app.whatsapp_gets(&with(text("By both"), json!({ "from_user_id": "DE.8800123" }))).await;
    assert_eq!(last_to(), (json!(format!("+{PHONE}")), Value::Null));
    app.whatsapp_gets(&with(text("By id alone"), json!({ "from": null, "from_user_id": "DE.8800123" }))).await;
    assert_eq!(last_to(), (Value::Null, json!("DE.8800123")));

    let moved = json!({ "type": "user_changed_user_id", "previous_user_id": "DE.8800123", "user_id": "DE.9900" });
    app.whatsapp_gets(&with(message("system", moved), json!({ "from": null }))).await;
    app.whatsapp_gets(&with(text("By the new id"), json!({ "from_user_id": "DE.9900" }))).await;
    assert_eq!(app.staff.conversations().await.as_array().unwrap().len(), 1);

    app.whatsapp_gets(&with(text("I have this number now"), json!({ "from_user_id": "DE.1" }))).await;
    assert!(!app.model.calls("front").last().unwrap().mentions("By both"));
}

#[tokio::test]
async fn whatever_is_not_text_reaches_the_model_as_words() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script(SEND, [meta::sent("wamid.ours")]);
    let form = json!({ "type": "nfm_reply", "nfm_reply": { "response_json": "{\"size\":\"gro\\u00df\"}" } });
    let card = json!([{ "name": { "formatted_name": "Depot" }, "phones": [{ "phone": "+49 30 1" }] }]);
    for (sent, words) in [
        (message("button", json!({ "text": "Track it" })), "Track it"),
        (message("location", json!({ "name": "Depot", "latitude": 52.5, "longitude": 13.4 })), "[Location: Depot, 52.5, 13.4]"),
        (message("contacts", card), "[Contact: Depot, +49 30 1]"),
        (message("interactive", form), "[Form: {\"size\":\"groß\"}]"),
        (
            with(message("unsupported", Value::Null), json!({ "errors": [{ "code": 131_051 }] })),
            "[A message of a kind that can't be shown]",
        ),
        (with(text("This one"), json!({ "context": { "id": "wamid.ours" } })), "[In reply to: Words of front.]\nThis one"),
        (with(text("Nul \0 here"), json!({ "id": "\0".repeat(9_000) })), "Nul \u{fffd} here"),
    ] {
        app.whatsapp_gets(&sent).await;
        assert_eq!(app.heard(), words);
    }
    let replies = app.meta_texts().len();
    app.whatsapp_gets(&message("reaction", json!({ "emoji": "👍" }))).await;
    app.whatsapp_delivers("field_of_the_future", json!({ "messages": [text("No")] })).await;
    app.settle().await;
    assert_eq!(app.meta_texts().len(), replies);
}

#[tokio::test]
async fn an_edit_is_answered_once_and_a_deleted_message_is_erased() {
    let app = TestApp::on_meta("whatsapp", "").await;
    let first = text("Cancel order 15");
    let edit = message("edit", json!({ "original_message_id": first["id"], "message": text("Cancel order 51") }));
    for each in [&first, &edit, &edit] {
        app.whatsapp_gets(each).await;
    }
    assert_eq!((app.heard().as_str(), app.meta_texts().len()), ("[Corrects an earlier message to:] Cancel order 51", 2));
    app.whatsapp_gets(&message("revoke", json!({ "original_message_id": first["id"] }))).await;
    app.whatsapp_gets(&edit).await;
    assert!(!app.staff.messages().await.to_string().contains("Cancel order"));
}

#[tokio::test]
async fn content_that_follows_its_announcement_gets_the_one_reply() {
    let app = TestApp::on_meta("whatsapp", "").await;
    let real = text("Where is my parcel?");
    let announcement = with(message("unsupported", Value::Null), json!({ "id": real["id"], "errors": [{ "code": 131_060 }] }));
    app.whatsapp_delivers("messages", json!({ "messages": [announcement] })).await;
    app.whatsapp_gets(&real).await;
    assert_eq!((app.heard().as_str(), app.meta_texts().len()), ("Where is my parcel?", 1));
}

#[tokio::test]
async fn a_reply_has_whatsapps_formatting_and_typing_comes_before_it() {
    let (app, gate) = (TestApp::on_meta("whatsapp", "").await, Gate::new());
    app.model.script("front", [say("**Yes**, _soon_: `a*b` at [our page](https://acme.example/a_b_c)").after(&gate)]);
    let question = text("Hello");
    app.whatsapp_delivers("messages", json!({ "messages": [question] })).await;
    assert_eq!(app.graph.called("typing", 1).await[0].body["message_id"], question["id"]);
    gate.cancel();
    app.settle().await;
    assert_eq!(app.meta_texts(), ["*Yes*, _soon_: `a*b` at our page (https://acme.example/a_b_c)"]);
}

#[tokio::test]
async fn past_the_window_one_template_goes_and_the_replies_wait_for_the_customer() {
    let app = TestApp::on_meta("whatsapp", TEMPLATE).await;
    app.whatsapp_gets(&text("Hello")).await;
    app.staff.act("take-over").await;
    app.skip(DAY + 1);
    for words in ["Your refund left.", "Anything else?"] {
        app.staff.write(words, false).await;
        app.settle().await;
    }
    assert_eq!(app.meta_texts(), ["Words of front.", "come_back"]);
    assert_eq!(column(&app.staff.parts().await, "delivery"), ["held"]);

    app.skip(4 * DAY);
    app.whatsapp_gets(&message("button", json!({ "text": "Go on" }))).await;
    let mut later = app.meta_texts().split_off(2);
    later.retain(|text| text != "Words of front.");
    assert_eq!(later, ["Your refund left.", "Anything else?"]);
}

#[tokio::test]
async fn without_a_template_a_late_reply_fails_before_it_is_sent() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.whatsapp_gets(&with(text("Delivered two days late"), json!({ "timestamp": app.now() / 1_000 - 2 * 86_400 }))).await;
    assert!(app.meta_texts().is_empty());
    assert!(app.staff.parts().await[0]["error"].as_str().unwrap().contains("too long ago"));
    assert_eq!(app.staff.status().await, "needs_person");
}

#[tokio::test]
async fn a_reply_from_the_business_app_takes_over_and_standby_leaves_the_team_out() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.whatsapp_delivers("standby", json!({ "messages": [text("For the other app")] })).await;
    assert_eq!(app.staff.status().await, "needs_person");
    let typed = with(text("I'll take this"), json!({ "from": "4930", "to": PHONE }));
    for _ in 0..2 {
        app.whatsapp_delivers("smb_message_echoes", json!({ "message_echoes": [typed] })).await;
    }
    app.whatsapp_gets(&text("Thanks")).await;
    assert_eq!(column(&app.staff.messages().await, "author"), ["contact", "gateway", "person", "contact"]);
    assert_eq!((app.staff.status().await.as_str(), app.model.all_calls().len()), ("with_person", 0));
}
