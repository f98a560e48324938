//! The widget and the sample's page, in Chromium.

use crate::support::browser::Tab;
use crate::support::fake::Fake;
use crate::support::prelude::*;

/// Another origin, with a strict policy and the widget's one script tag.
pub fn shop_in(app: &TestApp, language: &str) -> Fake {
    let page = format!(
        "<!doctype html><html lang={language}><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <title>Shop</title><link rel=icon href='data:,'><main><h1>Shop</h1>\
         <p><a id=offer href=/elsewhere>Blue kettle, <b>39 €</b><span hidden>HIDDEN</span></a></main>\
         <script src='{}/chat/acme/web/widget.js' async></script>",
        app.url
    );
    let policy = format!(
        "default-src 'none'; img-src data:; script-src {0}; connect-src {0}; require-trusted-types-for 'script'",
        app.url
    );
    let answer = Answer::new(200, page).header("content-type", "text/html").header("content-security-policy", &policy);
    Fake::start(|_| String::new(), move |_| answer.clone())
}

fn shop(app: &TestApp) -> Fake {
    shop_in(app, "en")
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
    assert_eq!(tab.shows(".message .words", 2).await[0], "<b>Hello</b>");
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

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_visitor_points_pastes_and_drops_and_loses_nothing_while_the_gateway_is_away() {
    let listen = format!("--listen=127.0.0.1:{}", crate::support::free_port());
    let mut app = TestApp::start_with(&team(&[], ""), &[&listen]).await;
    let shop = shop(&app);
    let tab = Tab::open(&format!("{}/kettles?session=SECRET", shop.url)).await;
    tab.click(".launcher").await;
    tab.click(".point").await;
    tab.click("#offer").await;
    let carry = "const carry = (name) => { const it = new DataTransfer(); it.items.add(new File(['words'], name)); return it; };";
    let paste = "all('textarea')[0].dispatchEvent(new ClipboardEvent('paste', { clipboardData: carry('pasted.txt') }));";
    let drop = "all('section')[0].dispatchEvent(new DragEvent('drop', { dataTransfer: carry('dropped.txt') }));";
    tab.eval(&[carry, paste, drop].concat()).await;
    tab.enter("Is it in stock?").await;
    tab.shows(".message.support", 1).await;
    let first = app.staff.messages().await[0].take();
    assert_eq!(first["text"], format!("[Pointed at “Blue kettle, 39 €” on {}/kettles]\nIs it in stock?", shop.url));
    assert_eq!(column(&first["attachments"], "name"), ["pasted.txt", "dropped.txt"]);
    assert_eq!(*tab.complaints.lock(), [""; 0]);

    app.stop().await;
    tab.enter("Still there?").await;
    tab.until("all('.notice')[0].textContent === 'Reconnecting…'").await;
    app.restart().await;
    tab.shows(".message.support", 2).await;
    tab.click(".close").await;
    app.staff.write("A person here.", false).await;
    tab.shows(".launcher.unread", 1).await;
    assert_eq!(
        tab.texts(".words").await,
        ["Is it in stock?", "Words of front.", "Still there?", "Words of front.", "A person here."]
    );
    tab.page.reload().await.unwrap();
    tab.click(".launcher.unread").await;
    assert_eq!(tab.texts(".unread").await.len(), 0);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn the_owner_dresses_the_widget_in_a_live_preview_and_it_speaks_the_pages_language() {
    let app = TestApp::usual().await;
    let console = Tab::signed_in(&app, "admin", "Admin", "channels/web").await;
    console.shows(".greeting", 1).await;
    console.fill(&[("Greeting", "أهلاً"), ("Colour", "#ffd400"), ("Suggested questions", "أين طلبي؟\nكيف أرجع المنتج؟")]).await;
    console.eval("document.dispatchEvent(new Event('input'))").await;
    assert_eq!((console.texts(".greeting").await.concat().as_str(), console.texts(".questions button").await.len()), ("أهلاً", 2));
    console.inspect("widget-settings").await;
    console.go("Save").await;

    let shop = shop_in(&app, "ar-EG");
    let tab = Tab::open(&shop.url).await;
    tab.click(".launcher").await;
    tab.click(".questions button").await;
    assert_eq!(tab.shows(".message small", 1).await, ["مساعد ذكاء اصطناعي"]);
    let look =
        "(({ direction, backgroundColor, color }) => [direction, backgroundColor, color])(getComputedStyle(all('.customer')[0]))";
    assert_eq!(tab.eval(look).await, json!(["rtl", "rgb(255, 212, 0)", "rgb(0, 0, 0)"]));
    tab.inspect("widget-arabic").await;

    tab.page.goto(format!("{}/chat/acme/web", app.url)).await.unwrap();
    tab.click(".questions button").await;
    tab.shows(".message.support", 1).await;
    tab.inspect("hosted-chat").await;
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}
