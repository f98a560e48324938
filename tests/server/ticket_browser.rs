//! From a customer's bug report to the follow-up, in Chromium.

use crate::support::browser::Tab;
use crate::support::fake::Fake;
use crate::support::prelude::*;

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn a_bug_report_is_routed_answered_and_followed_up() {
    let app = TestApp::with_tickets().await;
    let page = format!(
        "<!doctype html><html lang=en><title>Shop</title><link rel=icon href=data:,><main><h1>Basket</h1><button id=pay style='padding:12px'>Pay now</button></main><script src={}/chat/acme/web/widget.js></script>",
        app.url
    );
    let shop = Fake::start(|_| String::new(), move |_| Answer::new(200, page.clone()).header("content-type", "text/html"));
    let customer = Tab::open(&format!("{}/basket?session=secret", shop.url)).await;
    for control in [".launcher", ".report", ".feedback .point", "#pay"] {
        customer.click(control).await;
    }
    customer.until("all('.feedback bdi')[0].textContent === 'Pay now'").await;
    customer.eval("all('.feedback textarea')[0].value = 'Paying charges me twice'").await;
    customer.inspect("feedback").await;
    customer.eval("all('.feedback')[0].requestSubmit()").await;
    customer.shows(".thanks", 1).await;

    app.model.script("front", [say("@billing please look into the double charge."), say("Billing has mended it.")]);
    app.model.script("billing", [say("The second charge is refunded.")]);
    let tab = Tab::signed_in(&app, "admin", "Colleague", "tickets").await;
    tab.inspect("tickets").await;
    tab.go("Paying charges me twice").await;
    assert_eq!(tab.texts("#pointed .words").await, [format!("Pay now\n{}/basket", shop.url)]);
    let set = async |status: &str| {
        tab.eval(&format!("all('#status')[0].value = '{status}'; all('#set-status')[0].requestSubmit()")).await
    };
    set("todo").await;
    assert_eq!(tab.shows(".post .words", 3).await[1], "The second charge is refunded.");
    assert_eq!(tab.texts(".post .badge").await, ["Acted", "Chose not to act"]);
    tab.eval("all('#text')[0].focus()").await;
    tab.enter("Thank you").await;
    tab.shows(".post .words", 5).await;
    tab.inspect("ticket").await;
    set("done").await;
    eventually("the call", async || app.staff.status().await == "needs_person").await;
    tab.go("The customer's conversation").await;
    tab.inspect("ticket-follow-up").await;
    tab.eval("all('#text')[0].focus()").await;
    tab.enter("That is mended now.").await;
    tab.click("#send").await;
    assert_eq!(customer.shows(".support .words", 1).await, ["That is mended now."]);

    app.ticket(json!({ "title": "Call the customer back about their claim", "status": "in_progress" })).await;
    for path in ["tickets?view=board", "new-ticket", "teams/support/work", "teams/support/archive"] {
        tab.page.goto(format!("{}/app/acme/{path}", app.url)).await.unwrap();
        tab.inspect(&path.replace(['/', '?', '='], "-")).await;
    }
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}
