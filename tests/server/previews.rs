//! A colleague with no account chats with the draft.

use crate::support::draft::TEAM;
use crate::support::prelude::*;
use crate::support::shop::{strings, use_tool};

async fn link(app: &TestApp) -> (String, Value) {
    let mut made = app.staff.post(&format!("{TEAM}/previews"), json!({ "name": "Sales", "days": 2 })).await.ok();
    (made["link"].as_str().unwrap().to_owned(), made["id"].take())
}

#[tokio::test]
async fn a_guest_gets_the_drafts_replies_and_no_notes_and_leaves_feedback() {
    let app = TestApp::protected().await;
    app.instruct("front", "From the draft.").await;
    let (guest, (path, _)) = (app.stranger(), link(&app).await);
    app.model.script("front", [consult(&["billing"])]);
    let chat = guest.post(&path, &[("text", "<b>Hello</b>")]).await.url;
    app.settle().await;
    let page = guest.get(chat.as_str()).await;
    assert_eq!(page.texts(".bubble"), ["<b>Hello</b>", "From the draft."]);
    assert!(!page.html.contains("billing"));
    guest.submit(&page, "#feedback-2 form", &[("remark", "Too cold")]).await.says("You said: not good");
    let said = app.staff.get(&format!("{TEAM}/feedback")).await.ok()["items"][0].take();
    assert_eq!(["author", "text", "reply"].map(|key| said[key].as_str().unwrap()), ["Sales", "Too cold", "From the draft."]);
    app.person("admin").await.get("teams/support/previews").await.says("Too cold");
    assert_eq!(
        (app.staff.conversations().await, app.staff.get("/usage").await.ok()["by_channel"][""]["turns"].take()),
        (json!([]), json!(1))
    );

    let (other, staffs) = (link(&app).await.0, app.staff.post(&format!("{TEAM}/tests"), json!({ "text": "Hi" })).await.ok());
    for url in [format!("{other}?{}", chat.query().unwrap()), format!("{path}?chat={}", staffs["conversation"].as_str().unwrap())]
    {
        assert_eq!((guest.get(&url).await.status, guest.post(&url, &[("text", "More")]).await.status), (404, 404));
    }
}

#[tokio::test]
async fn a_link_expires_is_revoked_and_counts_as_a_test() {
    let app = TestApp::usual().await;
    let (guest, (expiring, _), (revoked, id)) = (app.stranger(), link(&app).await, link(&app).await);
    for _ in 0..10 {
        assert_eq!(guest.post(&expiring, &[("text", "Hello")]).await.status, 200);
    }
    assert_eq!(guest.post(&revoked, &[("text", "Kept words")]).await.says("Kept words").status, 429);
    assert_eq!(app.staff.post(&format!("{TEAM}/tests"), json!({ "text": "Hi" })).await.status, 429);
    app.staff.call("DELETE", &format!("{TEAM}/previews/{}", id.as_str().unwrap()), json!({})).await.ok();
    assert_eq!((guest.get(&revoked).await.status, guest.get(&expiring).await.status), (404, 200));
    app.settle().await;
    app.skip(2 * 24 * 3_600);
    assert_eq!(guest.get(&expiring).await.status, 404);
}

#[tokio::test]
async fn a_guest_can_pass_for_no_customer_and_change_nothing() {
    let (app, shop) = TestApp::with_shop().await;
    app.tool(
        "order",
        json!({ "url": format!("{}/orders", shop.url), "parameters": strings(&["email"]), "bind": { "email": "email" } }),
    )
    .await;
    app.model.script(
        "front",
        [
            use_tool("send_code", json!({ "email": "other@customer.example" })),
            use_tool("refund", json!({ "order": "1" })),
            say("Done."),
            use_tool("order", json!({})),
        ],
    );
    let (guest, mut url) = (app.stranger(), link(&app).await.0);
    for _ in 0..2 {
        url = guest.post(&url, &[("text", "Hello")]).await.url.into();
        app.settle().await;
    }
    assert_eq!(
        (shop.all_calls().len(), app.reviews().await, app.results("front")),
        (0, json!([]), vec!["There is no tool `order`.".to_owned()])
    );
}
