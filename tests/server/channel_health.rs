use crate::support::meta::{self, SEND, text, with};
use crate::support::prelude::*;

#[tokio::test]
async fn dead_credentials_hold_the_outbox_for_days_until_they_are_mended() {
    let app = TestApp::on_meta("messenger", "").await;
    app.graph.usually(
        |call| if call.headers["authorization"] == "Bearer new-token" { meta::sent("m") } else { meta::error(190, None) },
    );
    for customer in ["1", "2", "3"] {
        app.page_delivers("messenger", json!({ "sender": { "id": customer }, "message": { "mid": customer, "text": "Hello" } }))
            .await;
        app.settle().await;
    }
    assert_eq!(app.meta_texts().len(), 1, "the others wait without asking Meta");
    assert_eq!(column(&app.staff.conversations().await, "status"), ["needs_person"; 3]);
    assert!(app.troubles("messenger").await.to_string().contains("sending"));

    // Reactions keep Meta's window open for these two days.
    for customer in ["1", "2", "3"].repeat(4) {
        app.skip(4 * 60 * 60);
        app.page_delivers("messenger", json!({ "sender": { "id": customer }, "reaction": {} })).await;
    }
    app.settle().await;
    app.graph.take_calls();
    app.apply(&meta::workspace("messenger", "").replace("graph-token", "new-token"), &[]).await;
    let mended = || app.graph.calls(SEND).iter().filter(|call| call.headers["authorization"] == "Bearer new-token").count();
    eventually("the held replies", async || mended() == 3).await;
    eventually("its health", async || app.troubles("messenger").await == json!([])).await;
    assert_eq!(app.model.all_calls().len(), 3);
}

#[tokio::test]
async fn a_channel_recovers_by_itself_once_the_platform_lifts_a_block() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script(SEND, [meta::error(131_042, None)]);
    app.whatsapp_gets(&text("Hello")).await;
    app.whatsapp_gets(&with(text("Hello"), json!({ "from": "4915100000002" }))).await;
    assert_eq!(column(&app.troubles("whatsapp").await, "reason"), ["No (Meta's error 131042)"]);
    app.hurry("both replies", async || app.meta_texts().len() == 3).await;
    app.settle().await;
    assert_eq!(app.troubles("whatsapp").await, json!([]));
}

#[tokio::test]
async fn a_subscription_that_meta_may_have_dropped_is_made_again_each_hour() {
    let app = TestApp::on_meta("messenger", "").await;
    app.graph.called("subscribe", 1).await;
    let is_renewed = async || {
        app.skip(3_600);
        app.graph.calls("subscribe").len() > 1
    };
    eventually("the renewal", is_renewed).await;
    assert!(app.graph.calls("subscribe")[1].path.contains("message_echoes"));
}

#[tokio::test]
async fn a_stored_secret_does_not_follow_a_mail_server_to_a_new_host() {
    let home = Home::new().await;
    let file = |keys: &str| crate::support::mail::workspace(keys).replace("$MODEL", "https://models.example");
    let oauth = "oauth_token_url = \"https://login.example/token\"\noauth_client_id = \"app\"";
    let servers = "smtp_url = \"smtps://mail.example\"\nimap_url = \"imaps://mail.example\"";
    home.apply(file(&format!("{servers}\n{oauth}\noauth_client_secret = \"very-secret\"")), &[]).ok();
    let exported = home.export();
    assert!(!exported.contains("very-secret") && !exported.contains("imaps:"));
    home.apply(exported, &[]).ok();
    assert!(
        home.apply(file(&format!("imap_url = \"imaps://other.example\"\n{oauth}")), &[])
            .error()
            .contains("not sent to a new host")
    );
}
