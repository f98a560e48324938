//! Calling a person: business hours, mail and the webhook.

use base64::prelude::*;
use hmac::{Hmac, KeyInit, Mac};

use crate::support::fake::Fake;
use crate::support::prelude::*;
use crate::support::smtp::Smtp;

#[tokio::test]
async fn outside_business_hours_the_customer_gets_the_next_opening_and_the_team_goes_on() {
    let app = TestApp::usual().await;
    // To 20:00 in Tokyo, which is 11:00 UTC.
    app.skip(u64::try_from((11 * 3_600 - app.now() / 1_000).rem_euclid(86_400)).unwrap());
    let mut fields = sotto::domain::hours::WEEKDAYS.map(|day| (day, "9:00-17:00")).to_vec();
    let admin = app.person("admin").await;
    admin.fill("inbox-settings", &[("Monday", "nine to five")]).await.says("Write the hours as");
    fields.push(("time_zone", "Asia/Tokyo"));
    admin.fill("inbox-settings", &fields).await.says("Saved");

    app.model.script("front", [hand_off("Wants a refund"), say("Three days."), hand_off("Still wants it")]);
    let visitor = app.visitor().await;
    let told = app.converse(&visitor, "Refund me").await.remove(0);
    let tomorrow = jiff::Timestamp::from_millisecond(app.now() + 86_400_000).unwrap().strftime("%F");
    assert!(told.starts_with(HAND_OFF) && told.contains(&format!("{tomorrow} 09:00 (Asia/Tokyo)")), "{told}");
    app.converse(&visitor, "How long is shipping?").await;
    assert_eq!(app.converse(&visitor, "And my refund?").await, [&told, "Three days."]);
    assert_eq!(app.staff.listed("", "reason").await, ["Still wants it"]);
}

#[tokio::test]
async fn staff_hear_by_mail_and_signed_webhook_and_again_until_someone_comes() {
    let (smtp, hook) = (Smtp::start(), Fake::start(|_| String::new(), |_| Answer::new(200, "")));
    let flags = [
        &format!("--smtp-url=smtp://{}", smtp.address),
        "--mail-from=sotto@acme.example",
        "--public-url=http://help.acme.example",
    ];
    let app = TestApp::start_with(&team(&[], ""), &flags).await;
    let agent = app.person("agent").await;
    smtp.got(1).await;
    app.staff.set_inbox(json!({ "webhook_url": hook.url })).await;
    hook.script("", [Answer::new(500, "")]);
    app.model.script("front", [hand_off("Wants a refund")]);
    app.ask("Refund me").await;

    let mail = smtp.got(2).await.remove(1);
    assert_eq!(mail.subject(), Some("A customer of Acme needs a person"));
    assert!(mail.body_text(0).unwrap().contains(&format!("http://help.acme.example/app/acme/{}", app.thread().await)));
    assert!(agent.get("calls").await.html.contains("Wants a refund"));
    app.hurry("a second try", async || hook.calls("").len() == 2).await;
    let [first, call] = &hook.calls("")[..] else { panic!("not two calls") };
    let secret = app.staff.get("/inbox/webhook-secret").await.ok()["secret"].take();
    let key = BASE64_STANDARD.decode(secret.as_str().unwrap().strip_prefix("whsec_").unwrap()).unwrap();
    let signed = format!("{}.{}.{}", first.headers["webhook-id"], call.headers["webhook-timestamp"], call.body);
    let tag = Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(signed).finalize().into_bytes();
    assert_eq!(call.headers["webhook-signature"], format!("v1,{}", BASE64_STANDARD.encode(tag)));
    assert_eq!(call.body["data"]["reason"], "Wants a refund");

    app.skip(15 * 60);
    assert_eq!(hook.called("", 3).await[2].body["type"], "conversation.still_waiting");
    assert_eq!(smtp.got(3).await[2].subject(), Some("A customer of Acme is still waiting"));
    app.staff.write("Here I am", false).await;
    app.skip(15 * 60);
    app.visitor().await.asks_for_a_person().await;
    assert_eq!(hook.called("", 4).await[3].body["data"]["reason"], "The customer asked for a person.");
}

#[tokio::test]
async fn the_button_for_a_person_asks_no_model_and_tells_the_customer_once() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    let mut events = visitor.events(None).await;
    visitor.asks_for_a_person().await;
    visitor.asks_for_a_person().await;
    assert_eq!(events.next("state").await, json!({ "person": true, "waiting": true, "email": false }));
    assert_eq!(app.converse(&visitor, "Hello?").await, [HAND_OFF]);
    assert!(app.model.all_calls().is_empty());
    app.staff.act("hand-back").await;
    assert_eq!(events.next("state").await["person"], false);
}

#[tokio::test]
async fn a_customer_who_waits_for_whoever_took_over_goes_back_into_the_queue() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    app.converse(&visitor, "Hello").await;
    app.staff.act("take-over").await;
    for _ in 0..2 {
        app.skip(15 * 60);
        eventually("the call", async || app.staff.listed("", "status").await == ["with_person"]).await;
        app.staff.write("Sorry", false).await;
        app.converse(&visitor, "And now?").await;
        assert_eq!(app.staff.listed("", "id").await.len(), 0);
    }
}

#[tokio::test]
async fn a_call_that_turns_urgent_rings_at_once_and_outlasts_handing_back_the_whole_list() {
    let (app, hook) = (TestApp::usual().await, Fake::start(|_| String::new(), |_| Answer::new(200, "")));
    app.staff.set_inbox(json!({ "webhook_url": hook.url })).await;
    app.model.script("front", [Answer::new(400, ""), tool_calls(&[("hand_off", r#"{"reason": "Stolen", "urgent": true}"#)])]);
    let visitor = app.visitor().await;
    app.converse(&visitor, "My card").await;
    hook.called("", 1).await;
    app.converse(&visitor, "My card is stolen").await;
    assert_eq!(hook.called("", 2).await[1].body["data"]["urgent"], true);
    app.ask("Thanks for the card").await;
    app.staff.act("resolve").await;
    app.person("agent").await.post("inbox?q=card", &[("do", "hand-back"), ("all", "true")]).await.says("Handed back 0 of 2");
}

#[tokio::test]
async fn on_a_closed_day_the_button_leaves_the_question_before_it_to_the_team() {
    let app = TestApp::usual().await;
    let days = [0, 86_400_000].map(|ms| jiff::Timestamp::from_millisecond(app.now() + ms).unwrap().strftime("%F").to_string());
    app.staff.set_inbox(json!({ "hours": { "closed_on": days } })).await;
    app.model.script("front", [Answer::never()]);
    let visitor = app.visitor().await;
    visitor.says("Do you ship abroad?").await;
    app.model.called("front", 1).await;
    visitor.asks_for_a_person().await;
    assert_eq!(visitor.answered(2).await[1], "Words of front.");
}
