//! The inbox's lists, and who has a conversation.

use crate::support::meta::{self, SEND, text};
use crate::support::prelude::*;

#[tokio::test]
async fn views_sort_the_urgent_first_and_then_the_longest_wait() {
    let app = TestApp::usual().await;
    let urgent = tool_calls(&[("hand_off", r#"{"reason": "A burning charger", "urgent": true}"#)]);
    app.model.script("front", [hand_off("First"), hand_off("Second"), urgent]);
    for words in ["One", "Two", "Three", "Four", "Five", "Six"] {
        app.ask(words).await;
        app.skip(1);
        match words {
            "Five" => app.staff.act("take-over").await,
            "Six" => app.staff.act("resolve").await,
            _ => {}
        }
    }
    assert_eq!(app.staff.listed("", "reason").await, ["A burning charger", "First", "Second"]);
    let next = app.staff.get("/inbox?limit=2").await.ok()["next"].take();
    assert_eq!(app.staff.listed(&format!("cursor={}", next.as_str().unwrap()), "reason").await, ["Second"]);
    for view in ["automated", "with_person", "resolved"] {
        assert_eq!(app.staff.listed(&format!("view={view}"), "status").await, [view]);
    }
    let page = app.person("agent").await.get("inbox").await;
    assert_eq!(page.texts("#views a"), ["Needs a person 3", "Mine", "With a person 1", "Automated 1", "Snoozed", "Resolved"]);
    assert_eq!(page.texts("#rows .badge"), ["Urgent"]);
}

#[tokio::test]
async fn search_finds_whole_words_in_messages_notes_and_labels_narrow_it() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.ask("My Kühlschrank order #A-1042 isn't cold").await;
    app.staff.write("Called the supplier", true).await;
    app.staff
        .call("PUT", &format!("{}/labels", app.staff.newest().await), json!({ "labels": ["VIP ", "vip", "Repair"] }))
        .await
        .ok();
    app.whatsapp_gets(&text("Where is my order? 配送")).await;
    app.apply(&team(&[], "").replace("\"acme\"", "\"rival\""), &[]).await;
    crate::support::visitor::Visitor::arrive(&format!("{}/chat/rival/web", app.url)).await.says("A rival's order").await;
    for (query, channels) in [
        ("q=ORDER", &["whatsapp", "web"][..]),
        ("q=kuhlschrank a-1042", &["web"]),
        ("q=supplier", &["web"]),
        ("q=配送", &["whatsapp"]),
        ("q=4915100000001", &["whatsapp"]),
        ("q=order&channel=web", &["web"]),
        ("q=order&label=vip", &["web"]),
        ("view=automated&label=Repair", &["web"]),
        ("view=automated&channel=whatsapp", &["whatsapp"]),
        ("q=\" OR * NEAR(' %00", &[]),
        ("q=?", &[]),
    ] {
        assert_eq!(app.staff.listed(query, "channel").await, channels, "{query}");
    }
    assert_eq!(app.staff.listed("q=supplier", "labels").await, [r#"["repair","vip"]"#]);
    app.person("agent").await.get("inbox?q=nothing").await.says("Clear filters");
}

#[tokio::test]
async fn opening_marks_it_read_and_colleagues_see_each_other_type() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    app.converse(&visitor, "Hello").await;
    let (agent, admin, thread) = (app.person("agent").await, app.person("admin").await, app.thread().await);
    agent.send(agent.request("GET", &thread).header("sotto-poll", "hidden")).await;
    assert_eq!(agent.get("inbox?view=automated").await.texts(".unread").len(), 1);
    let tag = agent.send(agent.request("GET", &thread)).await.headers["etag"].clone();
    assert_eq!(app.staff.listed("view=automated", "unread").await, ["false"]);
    assert_eq!(agent.send(agent.request("GET", &thread).header("if-none-match", &tag)).await.status, 304);

    admin.post(&format!("{thread}/typing"), &[]).await;
    assert_eq!(agent.send(agent.request("GET", &thread).header("if-none-match", &tag)).await.status, 200);
    agent.get(&thread).await.says("admin is typing");
    assert!(!admin.get(&thread).await.has("is typing"));
    app.skip(7);
    assert!(!agent.get(&thread).await.has("is typing"));
    app.converse(&visitor, "Again").await;
    assert_eq!(app.staff.listed("view=automated", "unread").await, ["true"]);
}

#[tokio::test]
async fn a_reply_opens_its_receipt_and_a_failed_one_can_be_retried() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.model.script("front", [consult(&["billing"])]);
    app.graph.script(SEND, [meta::error(131_026, None)]);
    app.whatsapp_gets(&text("Hello")).await;
    let agent = app.person("agent").await;
    let page = agent.get(&app.thread().await).await.says("Team-assisted · 1 consultation").says("Not delivered");
    let receipt = page.texts(".receipt").concat();
    for words in ["Consulted billing", "A question for billing?", "Words of billing.", "360 tokens · v1"] {
        assert!(receipt.contains(words), "{receipt}");
    }
    agent.submit(&page, ".delivery", &[("do", "retry")]).await;
    app.settle().await;
    assert_eq!(agent.get(&app.thread().await).await.texts(".delivery"), ["Sent"]);
    assert_eq!(app.meta_texts(), ["Words of front."; 2]);
    agent.submit(&page, ".delivery", &[("do", "retry")]).await.says("No part of this message has failed");
}

#[tokio::test]
async fn assigning_calls_the_colleague_and_a_snooze_ends_by_time_or_by_a_message() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    app.converse(&visitor, "Hello").await;
    let (agent, admin, thread) = (app.person("agent").await, app.person("admin").await, app.thread().await);
    let mine = async |who: &Console| who.get("inbox?view=mine").await.texts("#rows li").len();
    agent.post(&thread, &[("do", "take-over")]).await.says("agent took over");
    assert_eq!((mine(&agent).await, mine(&admin).await), (1, 0));
    let people = app.staff.get("/assignees").await.ok();
    let id = people["items"].as_array().unwrap().iter().find(|it| it["name"] == "admin").unwrap()["id"].as_str().unwrap();
    agent.post(&thread, &[("do", "assign"), ("person", id)]).await;
    assert_eq!((mine(&agent).await, mine(&admin).await), (0, 1));
    assert_eq!(app.staff.listed("", "reason").await, ["agent assigned it to admin."]);
    admin.post(&thread, &[("do", "take-over")]).await;

    admin.post(&thread, &[("do", "snooze"), ("hours", "168")]).await;
    app.skip(6 * 86_400);
    assert_eq!(app.staff.listed("view=snoozed", "status").await, ["with_person"]);
    app.skip(86_400);
    eventually("the snooze's end", async || app.staff.listed("", "reason").await == ["Its snooze has ended."]).await;
    admin.post(&thread, &[("do", "snooze"), ("hours", "1")]).await;
    assert_eq!(app.converse(&visitor, "Any news?").await.len(), 1);
    assert_eq!(app.staff.listed("view=snoozed", "id").await.len(), 0);
    admin.post(&thread, &[("do", "resolve"), ("seen", "2")]).await.says("has just written again");
}

#[tokio::test]
async fn a_pause_stops_every_automated_reply_and_those_who_waited_are_handed_back_in_bulk() {
    let (app, gate) = (TestApp::on_meta("whatsapp", "").await, Gate::new());
    let (agent, early) = (app.person("agent").await, app.visitor().await);
    app.graph.script(SEND, [Answer::new(503, "").header("retry-after", "60")]);
    app.model.script("front", [say("Retried"), say("In flight").after(&gate)]);
    app.whatsapp_gets(&text("Hello")).await;
    early.says("Hello").await;
    app.model.called("front", 2).await;
    agent.post("pause", &[("paused", "true")]).await.says("are paused on every channel");
    gate.cancel();
    let late = app.visitor().await;
    assert_eq!((app.converse(&late, "Hello").await.len(), early.replies().await.len()), (0, 0));
    app.hurry("three to wait", async || app.staff.listed("", "id").await.len() == 3).await;
    assert_eq!(app.meta_texts(), ["Retried"]);

    app.staff.set_inbox(json!({})).await;
    assert_eq!(agent.post("pause", &[("paused", "false")]).await.status, 403);
    assert_eq!(app.staff.get("/inbox/settings").await.ok()["paused"], true);
    app.staff.post("/inbox/resume", json!({})).await.ok();
    agent.post("inbox?channel=web", &[("do", "hand-back"), ("all", "true")]).await.says("Handed back 2 of 2");
    assert_eq!([early.answered(1).await, late.answered(1).await].concat(), ["Words of front."; 2]);
    let ids = app.staff.listed("view=automated", "id").await;
    assert_eq!(app.staff.post("/inbox/resolve", json!({ "ids": ids })).await.ok()["count"], 2);
    assert_eq!(app.staff.listed("view=resolved", "id").await.len(), 2);
}

#[tokio::test]
async fn held_mail_has_a_page() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(crate::support::mail::mail(&[("Auto-Submitted", "auto-replied")], "I am away")).await;
    let agent = app.person("agent").await;
    let page = agent.get("held").await.says("sam@mail.example");
    assert!(agent.get(&page.attributes(".rows a", "href")[0]).await.html.contains("I am away"));
}

#[tokio::test]
async fn a_filtered_search_finds_what_hundreds_of_newer_matches_bury() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.ask("A refund").await;
    app.staff.call("PUT", &format!("{}/labels", app.staff.newest().await), json!({ "labels": ["vip"] })).await.ok();
    app.staff.listed("q=refund", "id").await;
    app.whatsapp_delivers("messages", json!({ "messages": Vec::from_iter((0..510).map(|_| text("refund"))) })).await;
    eventually("the index", async || app.staff.listed("q=refund", "channel").await == ["whatsapp"]).await;
    for query in ["q=refund&channel=web", "q=refund&label=vip"] {
        assert_eq!(app.staff.listed(query, "channel").await, ["web"]);
    }
}

#[tokio::test]
async fn a_long_list_and_its_search_come_page_by_page_each_row_with_its_own_message() {
    let app = TestApp::usual().await;
    let agent = app.person("agent").await;
    agent.post("pause", &[("paused", "true")]).await;
    for number in 0..70 {
        let visitor = app.visitor().await;
        visitor.says(&format!("Refund {number}")).await;
        visitor.says(&format!("Refund again, Nguyễn ŉ {number}")).await;
    }
    let expected = Vec::from_iter((0..70).map(|number| format!("Refund again, Nguyễn ŉ {number}")));
    app.staff.write("A note", true).await;
    let ids = app.staff.listed("limit=100", "id").await;
    for (number, label) in ["late", "broken", "vip", "late"].into_iter().enumerate() {
        app.staff.call("PUT", &format!("/conversations/{}/labels", ids[number]), json!({ "labels": [label] })).await.ok();
    }
    let page = agent.get("inbox").await;
    assert_eq!(page.texts("#views strong"), ["70"]);
    assert_eq!(page.texts("#by-label option"), ["Any label", "broken", "late", "vip"]);

    app.staff.post("/inbox/resolve", json!({ "ids": ids })).await.ok();
    assert_eq!(app.staff.listed("view=resolved&limit=100", "id").await.len(), 70);
    for query in ["view=resolved", "q=refund", "q=nguye\u{302}\u{303}n ŉ"] {
        let first = agent.get(&format!("inbox?{query}")).await;
        let second = agent.get(&first.attributes(".pages a", "href")[0]).await;
        let mut shown = [first, second].map(|page| page.texts("#rows .muted[dir]")).concat();
        shown.sort_by_key(|text| text.rsplit(' ').next().unwrap().parse::<u8>().unwrap());
        assert_eq!(shown, expected, "{query}");
    }
}
