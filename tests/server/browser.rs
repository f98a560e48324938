//! The widget and the sample's page, in Chromium.

use crate::support::browser::Tab;
use crate::support::fake::Fake;
use crate::support::prelude::*;

/// Another origin, with the widget's one script tag.
fn shop(app: &TestApp) -> Fake {
    let page =
        format!("<!doctype html><meta charset=utf-8><h1>Shop</h1><script src=\"{}/chat/acme/web/widget.js\"></script>", app.url);
    Fake::start(|_| String::new(), move |_| Answer::new(200, page.as_str()).header("content-type", "text/html"))
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_samples_page_shows_one_reply_from_two_specialists() {
    let home = Home::new().await;
    let process = home.serve(&[], true);
    let tab = Tab::open(process.sample_page.as_ref().unwrap()).await;
    tab.shows("textarea", 1).await;
    tab.eval("all('textarea')[0].focus()").await;
    tab.enter("I was charged twice and my parcel is late").await;
    let consulted = tab.shows(".consultation", 2).await.join("\n");
    assert!(consulted.contains("Billing") && consulted.contains("Shipping"), "{consulted}");
    assert_eq!(tab.shows(".message.support", 1).await.len(), 1);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_widget_chats_from_another_site_keeps_text_as_text_and_outlasts_a_reload() {
    let app = TestApp::usual().await;
    app.model.script(
        "front",
        [say("<img src=x onerror=alert(1)> **Done**, see [this](javascript:alert(1)) or [that](https://acme.example/a).")],
    );
    let shop = shop(&app);
    let tab = Tab::open(&shop.url).await;
    tab.click(".launcher").await;
    tab.enter("<b>Hello</b>").await;
    assert!(tab.shows(".message.support", 1).await[0].starts_with("<img src=x onerror=alert(1)> Done"));
    assert_eq!(
        tab.eval("all('.message img, .message b, .message a').map((each) => each.href)").await,
        json!(["https://acme.example/a"])
    );

    tab.page.reload().await.unwrap();
    assert_eq!(tab.shows(".message", 2).await[0], "<b>Hello</b>");
    app.staff.write("A person here.", false).await;
    assert_eq!(tab.shows(".message", 3).await[2], "A person here.");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_widget_says_why_a_message_was_refused_and_keeps_it() {
    let app = TestApp::start_with(&team(&[], ""), &["--message-characters=5"]).await;
    let shop = shop(&app);
    let tab = Tab::open(&shop.url).await;
    tab.click(".launcher").await;
    tab.enter("Far too long").await;
    eventually("the notice", async || tab.texts(".notice").await[0].contains("too long")).await;
    assert_eq!(tab.eval("all('textarea')[0].value").await, "Far too long");
}
