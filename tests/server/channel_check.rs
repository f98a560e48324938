use crate::support::home::Output;
use crate::support::prelude::*;
use crate::support::{mail, meta, telegram};

fn check(app: &TestApp, arguments: &[&str]) -> Output {
    app.home.run(&[&["channel", "check", "--allow-networks=127.0.0.1"], arguments].concat())
}

#[tokio::test]
async fn a_check_registers_webhooks_where_platforms_allow_it() {
    let whatsapp = meta::channel("whatsapp", "business_account_id = \"5\"");
    let app = TestApp::start(&(telegram::hooked_workspace("") + &whatsapp + &meta::channel("messenger", ""))).await;
    let bot = json!({ "id": 42, "is_bot": true, "first_name": "Acme", "username": "acme_bot", "can_join_groups": false,
        "can_read_all_group_messages": false, "supports_inline_queries": false, "has_main_web_app": false });
    app.telegram.script("getme", [telegram::result(bot)]);
    let report = check(&app, &["--domain=help.acme.example"]).ok();
    assert!(
        report.contains("The token belongs to @acme_bot.") && report.contains("https://help.acme.example/hooks/acme/messenger"),
        "{report}"
    );
    assert_eq!(app.telegram.calls("setwebhook").len(), 1);
    let subscriptions = app.graph.calls("subscribe");
    assert!(subscriptions[0].path.contains("me/subscribed_apps?subscribed_fields=messages"));
    assert_eq!(subscriptions.last().unwrap().body["override_callback_uri"], "https://help.acme.example/hooks/acme/whatsapp");
}

#[tokio::test]
async fn a_check_says_what_is_wrong_and_shows_no_secret() {
    let app =
        TestApp::start(&(mail::hooked_workspace("") + &meta::channel("instagram", "") + &meta::channel("messenger", ""))).await;
    app.smtp.script("AUTH", "535 5.7.8 Bad credentials");
    let quoting = Answer::json(400, json!({ "error": { "code": 190, "message": "Malformed token graph-token" } }));
    app.graph.script("me", [quoting, Answer::json(200, json!({ "id": "2000" }))]);
    let Output { success, stdout, stderr } = check(&app, &[]);
    assert!(!success && stderr.contains("email, instagram, messenger"), "{stderr}");
    for words in ["Bad credentials. Check the user", "Malformed token [token]", "belongs to the id 2000, and `page_id` is 1000"] {
        assert!(stdout.contains(words), "{stdout}");
    }
    assert!(check(&app, &["nothing"]).error().contains("there is no channel `nothing`"));
    assert!(app.home.run(&["channel", "check", "email"]).stdout.contains("is a private address"));

    let findings = app.staff.post("/channels/email/check", json!({})).await.ok();
    assert_eq!(findings["items"][0]["level"], "good");
}

#[tokio::test]
async fn a_check_finds_a_wrong_app_secret_and_is_not_fooled_by_another_apps_subscription() {
    let app = TestApp::on_meta("whatsapp", "business_account_id = \"5\"").await;
    let wrong = json!({ "error": { "code": 100, "message": "Invalid appsecret_proof provided in the API argument" } });
    app.graph.usually(move |call| match call.path.contains("appsecret_proof=") {
        true => Answer::json(400, wrong.clone()),
        false => Answer::json(200, json!({ "data": [{ "id": "999" }] })),
    });
    assert!(check(&app, &["whatsapp"]).stdout.contains("FAULT  `app_secret` is not that of the token's app"));
    assert_eq!(app.graph.calls("subscribe").len(), 1);
}

#[tokio::test]
async fn a_check_does_not_take_an_account_away_from_another_workspace() {
    let app = TestApp::on_meta("whatsapp", "business_account_id = \"5\"").await;
    let taken = json!({ "data": [{ "override_callback_uri": "https://help.acme.example/hooks/other/whatsapp" }] });
    app.graph.usually(move |_| Answer::json(200, taken.clone()));
    assert!(check(&app, &["whatsapp", "--domain=help.acme.example"]).stdout.contains("keep all of its numbers in one workspace"));
    assert!(app.graph.calls("subscribe").is_empty());
}
