//! After an erasure, nothing that a contact wrote is left anywhere.

use crate::support::draft::TEAM;
use crate::support::mail::{CUSTOMER, hooked_workspace, mail};
use crate::support::meta::{self, PHONE};
use crate::support::prelude::*;
use crate::support::rows;
use crate::support::shop::{backend, strings, use_tool};

const THEIRS: [&str; 4] = ["zanzibar", "okonkwo", CUSTOMER, PHONE];

fn is_theirs(text: &str) -> bool {
    THEIRS.iter().any(|word| text.to_lowercase().contains(word))
}

async fn tables_with_their_words(app: &TestApp) -> Vec<String> {
    let database = app.home.database();
    let mut tables = Vec::from_iter(rows::all(&database).await.into_iter().map(|(name, rows)| (name, format!("{rows:?}"))));
    tables.push(("search".to_owned(), rows::query(&database, "SELECT CAST(words AS TEXT) AS text FROM search").await.concat()));
    tables.into_iter().filter(|(_, rows)| is_theirs(rows)).map(|(name, _)| name).collect()
}

/// The database's own files are among them, with their free pages and their log.
fn files_with_their_words(app: &TestApp) -> usize {
    let read = |file| String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
    files(&app.home.path("data")).into_iter().map(read).filter(|text| is_theirs(text)).count()
}

async fn contacts(app: &TestApp) -> Vec<String> {
    column(&app.staff.get("/contacts").await.ok()["items"], "id")
}

#[tokio::test]
async fn an_erased_contacts_words_are_nowhere_and_a_bystanders_stay() {
    let (app, shop) = (TestApp::start(&(hooked_workspace("") + &meta::channel("whatsapp", ""))).await, backend());
    app.tool("refund", json!({ "method": "POST", "url": shop.url, "parameters": strings(&["order"]) })).await;
    app.give("front", &["refund", "memory", "open_ticket"]).await;
    app.article("front", "Help", "## Parking\nBehind the depot.").await;
    app.ask("A bystander's canoe").await;
    app.gets_mail(mail(&[("From", "kim@mail.example"), ("Auto-Submitted", "auto-replied")], "Away")).await;

    app.model.usually(|call| say(if call.mentions("Zanzibar") { "About Zanzibar." } else { "Gladly." }));
    app.whatsapp_gets(&meta::text("Do you fly to Zanzibar?")).await;
    app.meta_hook("whatsapp", "app-secret", format!(r#"{{"from":"{PHONE}","text":"Zanzibar"#)).await.ok();
    app.model.script("front", [consult(&["billing"])]);
    app.gets_mail(mail(&[("From", "Sam Okonkwo <sam@mail.example>"), ("Subject", "Zanzibar")], "My Zanzibar invoice")).await;
    app.gets_mail(mail(&[("From", "MAILER-DAEMON@mail.example")], &format!("No mailbox for <{CUSTOMER}>: Zanzibar"))).await;
    let visitor = app.visitor().await;
    let deeds = [
        use_tool("refund", json!({ "order": "Zanzibar" })),
        use_tool("remember", json!({ "fact": "Lives in Zanzibar" })),
        use_tool("open_ticket", json!({ "title": "Zanzibar is down", "description": "In Zanzibar" })),
    ];
    app.model.script("front", deeds);
    app.converse(&visitor, "Refund Zanzibar").await;
    app.post_in(&app.tickets("").await[0], "@front look into it").await;
    app.staff.write("A note on Zanzibar", true).await;
    let newest = app.staff.conversations().await[0]["id"].take();
    app.staff.post(&format!("{TEAM}/cases/from-conversation"), json!({ "conversation": newest })).await.ok();
    app.replay(json!({ "last": 3 })).await;
    let [kept, by_mail, by_phone, bystander] = <[_; 4]>::try_from(contacts(&app).await).unwrap();
    for other in [by_mail, by_phone] {
        app.staff.post(&format!("/contacts/{kept}/merge"), json!({ "other": other })).await.ok();
    }

    let routed = async || app.staff.get(&format!("{TEAM}/routing")).await.ok()["compared"].as_u64().unwrap();
    assert_eq!((app.staff.listed("q=zanzibar", "id").await.len(), routed().await), (3, 2));
    let before = tables_with_their_words(&app).await;
    for table in "cases contacts conversations facts gaps held identities messages outbox replay_results reviews search steps ticket_words tickets".split(' ') {
        assert!(before.iter().any(|it| it == table), "{table} is not among {before:?}");
    }

    app.staff.call("DELETE", &format!("/contacts/{kept}"), json!({})).await.ok();
    app.settle().await;
    assert_eq!((tables_with_their_words(&app).await, files_with_their_words(&app), routed().await), (vec![], 0, 1));
    assert_eq!((contacts(&app).await, app.staff.listed("q=canoe", "id").await.len()), (vec![bystander], 1));
    assert_eq!(column(&app.staff.held().await, "sender"), ["kim@mail.example"]);
}

#[tokio::test]
async fn retention_takes_a_customers_ticket_once_it_has_ended_and_then_the_contact() {
    let app = TestApp::with_tickets().await;
    let (own, visitor) = (app.ticket(json!({ "status": "done" })).await, app.visitor().await);
    visitor.post("feedback", json!({ "text": "Zanzibar is down", "pointed": "" })).await.ok();
    app.staff.act("resolve").await;
    app.staff.set_inbox(json!({ "retention_days": 30 })).await;
    app.skip(31 * 86_400);
    eventually("the conversation to go", async || app.staff.conversations().await == json!([])).await;
    assert_eq!((app.tickets("").await.len(), contacts(&app).await.len()), (2, 1));

    app.set_ticket("ACME-2", json!({ "status": "done" })).await;
    assert!(app.said_in("ACME-2", 0).await.concat().contains("nobody was called"));
    app.skip(31 * 86_400);
    eventually("the contact to go", async || contacts(&app).await.is_empty()).await;
    assert_eq!((app.tickets("").await, tables_with_their_words(&app).await), (vec![own], vec![]));
}
