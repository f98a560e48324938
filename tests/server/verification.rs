//! Arguments that are bound to who the customer has proved to be.

use crate::support::fake::Fake;
use crate::support::mail::{CUSTOMER, mail};
use crate::support::meta;
use crate::support::prelude::*;
use crate::support::shop::{backend, strings, use_tool};
use crate::support::visitor::Visitor;

async fn bind(app: &TestApp, handle: &str) -> Fake {
    let shop = backend();
    app.tool(
        "orders",
        json!({ "url": format!("{}/orders", shop.url), "parameters": strings(&["customer"]), "bind": { "customer": handle } }),
    )
    .await;
    app.give("front", &["orders"]).await;
    shop
}

fn tries_another_customer(app: &TestApp) {
    app.model.script("front", [use_tool("orders", json!({ "customer": "victim" }))]);
}

fn is_offered(app: &TestApp) -> bool {
    app.model.calls("front").last().unwrap().tools().contains(&"orders")
}

async fn code_for(app: &TestApp, visitor: &Visitor) -> String {
    app.model.script("front", [use_tool("send_code", json!({ "email": "Kim@Mail.example" }))]);
    app.converse(visitor, "I am kim@mail.example").await;
    app.smtp.mails().pop().unwrap().body_text(0).unwrap().chars().filter(char::is_ascii_digit).collect()
}

#[tokio::test]
async fn a_whatsapp_number_is_verified_and_a_visitor_is_not() {
    let app = TestApp::on_meta("whatsapp", "").await;
    let shop = bind(&app, "phone").await;
    tries_another_customer(&app);
    app.ask("My number is +4915100000001").await;
    assert!(!is_offered(&app) && shop.all_calls().is_empty());
    tries_another_customer(&app);
    app.whatsapp_gets(&meta::text("My orders?")).await;
    assert_eq!(shop.all_calls()[0].path, format!("/orders?customer=%2B{}", meta::PHONE));
    assert_eq!(app.model.calls("front").pop().unwrap().body["tools"][2]["function"]["parameters"]["properties"], json!({}));
}

#[tokio::test]
async fn a_mails_sender_is_verified_only_where_the_provider_vouches() {
    let app = TestApp::on_mail("authserv_id = \"mx.example\"").await;
    let shop = bind(&app, "email").await;
    for headers in [&[][..], &[("Authentication-Results", "mx.example; dmarc=pass header.from=mail.example")]] {
        tries_another_customer(&app);
        app.gets_mail(mail(headers, "My orders?")).await;
        assert_eq!(shop.all_calls().len(), headers.len());
    }
    assert_eq!(shop.all_calls()[0].path, format!("/orders?customer={}", CUSTOMER.replace('@', "%40")));
}

#[tokio::test]
async fn a_one_time_code_verifies_an_address_for_its_own_conversation() {
    let app = TestApp::on_mail("").await;
    let (shop, visitor) = (bind(&app, "email").await, app.visitor().await);
    let code = code_for(&app, &visitor).await;
    assert!(
        code.len() == 6
            && !is_offered(&app)
            && app.model.all_calls().iter().all(|call| !call.said_by("tool").concat().contains(&code))
    );
    app.ask(&code).await;
    assert!(!is_offered(&app));
    tries_another_customer(&app);
    app.converse(&visitor, &format!("It is {} {}.", code.split_at(3).0, code.split_at(3).1)).await;
    assert_eq!(shop.all_calls()[0].path, "/orders?customer=kim%40mail.example");
}

#[tokio::test]
async fn a_code_expires_and_cannot_be_guessed_or_sent_without_end() {
    let app = TestApp::on_mail("").await;
    let (_shop, visitor) = (bind(&app, "email").await, app.visitor().await);
    let code: u32 = code_for(&app, &visitor).await.parse().unwrap();
    let guesses = (1..=5).map(|step| format!("{:06}, ", (code + step) % 1_000_000));
    app.converse(&visitor, &guesses.collect::<String>()).await;
    app.converse(&visitor, &format!("{code:06}")).await;
    assert!(!is_offered(&app));
    let code = code_for(&app, &visitor).await;
    app.skip(15 * 60);
    app.converse(&visitor, &code).await;
    assert!(!is_offered(&app));
    for _ in 0..5 {
        code_for(&app, &app.visitor().await).await;
    }
    assert_eq!((app.smtp.mails().len(), app.results("front")), (5, vec!["No code can be sent now.".to_owned()]));
}
