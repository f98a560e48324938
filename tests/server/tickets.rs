//! Opening, numbering and finding tickets, and what they mean for a customer.

use crate::support::prelude::*;
use crate::support::shop::use_tool;
use crate::support::staff::Staff;

#[tokio::test]
async fn every_number_that_a_ticket_has_carried_opens_it() {
    let app = TestApp::with_tickets().await;
    assert_eq!([app.ticket(json!({})).await, app.ticket(json!({ "team": "claims" })).await], ["ACME-1", "CLAIMS-1"]);
    assert_eq!(app.ticket(json!({ "parent": "claims-1" })).await, "CLAIMS-2");
    assert_eq!(column(&app.shown("CLAIMS-1").await["sub_tickets"], "key"), ["CLAIMS-2"]);
    assert_eq!(app.set_ticket("ACME-1", json!({ "team": "claims" })).await["key"], "CLAIMS-3");
    let name = async |team: &str, identifier: &str| {
        app.staff.call("PATCH", &format!("/teams/{team}"), json!({ "tickets": { "identifier": identifier } })).await
    };
    name("claims", "LAW2").await.ok();
    assert_eq!(name("support", "ACME").await.ok()["tickets"]["instructions"], "Money goes to billing.");
    for key in ["ACME-1", "CLAIMS-3", "law2-3"] {
        assert_eq!(app.shown(key).await["key"], "LAW2-3");
    }
    for refused in ["LAW2", "CLAIMS", "2LAW", "law", "ABCDEFGHIJK", "A-B"] {
        assert_eq!(name("support", refused).await.status, 422, "{refused}");
    }
    assert_eq!(
        (app.ticket(json!({ "team": "support" })).await.as_str(), app.staff.get("/tickets/ACME-9").await.status),
        ("ACME-2", 404)
    );
    assert!(app.said_in("ACME-1", 0).await[1].contains("moved it from ACME-1 to CLAIMS-3"));
    assert!(app.person("agent").await.get("tickets/ACME-1").await.url.path().ends_with("LAW2-3"));
}

#[tokio::test]
async fn numbers_are_unique_and_gapless_when_two_nodes_open_at_once() {
    let app = TestApp::with_tickets().await;
    // SQLite admits one node, which then opens them all.
    let other = if app.home.database_url.is_empty() { None } else { Some(app.second_node().await) };
    let url = other.as_ref().map_or(app.staff.url.clone(), |it| format!("http://{}/api/v1/acme", it.address));
    let nodes = [app.staff.clone(), Staff { url, ..app.staff.clone() }];
    let open = |count: usize| {
        nodes[count % 2].post("/tickets", json!({ "title": "One", "assignee": count.is_multiple_of(5).then_some("agent:none") }))
    };
    let answers = futures_util::future::join_all((0..100).map(open)).await;
    let number = |it: &crate::support::http::Response| it.json["key"].as_str()?.strip_prefix("ACME-")?.parse::<usize>().ok();
    let mut numbers = Vec::from_iter(answers.iter().filter_map(number));
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(1..=80));
}

#[tokio::test]
async fn the_list_the_board_and_the_command_line_filter_and_search() {
    let app = TestApp::with_tickets().await;
    app.ticket(json!({ "title": "Café invoice", "description": "Charged twice", "status": "done" })).await;
    app.ticket(json!({ "title": "<b>Invoice</b> lost", "assignee": "agent:billing" })).await;
    let run = |arguments: &[&str]| app.home.run(&[&["ticket"], arguments, &["--workspace=acme"]].concat()).ok();
    assert_eq!(run(&["open", "A parcel", "--team=claims"]), "CLAIMS-1\tbacklog\tClaims\tA parcel\n");
    run(&["set", "ACME-2", "--title=<b>Invoice</b> found"]);
    run(&["comment", "ACME-2", "In the spam folder"]);
    assert!(
        run(&["show", "acme-2"]).contains("The operator: In the spam folder") && run(&["list", "invoice"]).lines().count() == 2
    );
    for (query, keys) in [
        ("limit=2", &["CLAIMS-1", "ACME-2"][..]),
        ("q=invoice", &["ACME-2", "ACME-1"]),
        ("q=TWICE+cafe", &["ACME-1"]),
        ("q=lost", &[]),
        ("q=invoice&status=backlog", &["ACME-2"]),
        ("q=acme-1", &["ACME-1"]),
        ("team=claims", &["CLAIMS-1"]),
        ("assignee=agent:billing", &["ACME-2"]),
    ] {
        assert_eq!(app.tickets(query).await, keys, "{query}");
    }
    let next = app.staff.get("/tickets?limit=2").await.ok()["next"].take();
    assert_eq!(app.tickets(&format!("cursor={}", next.as_str().unwrap())).await, ["ACME-1"]);
    let console = app.person("agent").await;
    assert_eq!(console.get("tickets?view=board&q=invoice").await.texts("[aria-label=Backlog] bdi"), ["<b>Invoice</b> found"]);
    console.fill("new-ticket?parent=CLAIMS-1", &[("title", " ")]).await.says("Use 1 to 200 characters");
    console.fill("new-ticket?parent=CLAIMS-1", &[("title", "Call them")]).await.says("agent opened CLAIMS-2");
    console.fill("tickets/CLAIMS-2/edit", &[("description", "By Friday")]).await.says("edited the description");
    assert!(app.model.all_calls().is_empty());
}

#[tokio::test]
async fn an_agent_opens_one_and_finishing_it_calls_a_person_and_tells_the_customer_nothing() {
    let app = TestApp::with_tickets().await;
    app.give("front", &["open_ticket"]).await;
    let open = || use_tool("open_ticket", json!({ "title": "Call back", "description": "About order 7" }));
    app.model.script("front", [open(), open()]);
    let visitor = app.visitor().await;
    let replies = app.converse(&visitor, "Please call me").await;
    assert_eq!(
        (app.tickets("").await, app.results("front")),
        (vec!["ACME-1".to_owned()], vec!["The ticket ACME-1 is open.".to_owned(); 2])
    );
    assert!(app.staff.newest().await.ends_with(app.shown("ACME-1").await["conversation"].as_str().unwrap()));
    app.staff.act("resolve").await;
    app.chat("ACME-1", "A difficult customer").await;
    app.set_ticket("ACME-1", json!({ "status": "done" })).await;
    assert_eq!((app.staff.status().await.as_str(), visitor.replies().await), ("needs_person", replies));
    app.person("agent").await.get(&app.thread().await).await.says("ACME-1 is done. Let the customer know.");
    app.model.script("front", [open()]);
    app.staff.post("/teams/support/tests", json!({ "text": "Please call me" })).await.ok();
    assert_eq!(app.tickets("").await.len(), 1);
}

#[tokio::test]
async fn a_visitors_report_is_bounded_and_is_erased_with_them() {
    let app = TestApp::with_tickets().await;
    let visitor = app.visitor().await;
    for (text, status) in
        [("", 422), ("Zanzibar 1", 202), ("Zanzibar 1", 202), ("2", 202), ("3", 202), ("4", 202), ("5", 202), ("6", 409)]
    {
        assert_eq!(
            visitor.post("feedback", json!({ "text": text, "pointed": "Pay in Zanzibar" })).await.status,
            status,
            "{text}"
        );
    }
    assert_eq!((app.tickets("").await.len(), app.model.all_calls().len()), (5, 0));
    app.ticket(json!({ "parent": "ACME-1", "title": "Zanzibar too", "status": "todo" })).await;
    let work = format!("/work/{}", app.posts("ACME-6").await[1]["work"].as_str().unwrap());
    let contact = app.staff.get("/contacts").await.ok()["items"][0]["id"].take();
    assert!(app.staff.get(&format!("/contacts/{}/export", contact.as_str().unwrap())).await.text.contains("Pay in Zanzibar"));
    app.staff.call("DELETE", &format!("/contacts/{}", contact.as_str().unwrap()), json!({})).await.ok();
    assert_eq!((app.tickets("").await.len(), app.staff.get(&work).await.status), (0, 404));
    let holds_it =
        |path: &std::path::PathBuf| String::from_utf8_lossy(&std::fs::read(path).unwrap()).to_lowercase().contains("zanzibar");
    assert!(!files(&app.home.path("data")).iter().any(holds_it));
    assert_eq!(TestApp::usual().await.visitor().await.post("feedback", json!({ "text": "Hi" })).await.status, 404);
}

#[tokio::test]
async fn a_run_that_a_backup_caught_is_settled_by_the_restore_and_goes_with_its_ticket() {
    let mut app = TestApp::with_tickets().await;
    let key = app.ticket(json!({})).await;
    app.model.script("front", [Answer::never()]);
    app.post_in(&key, "@front call Zanzibar").await;
    app.model.called("front", 1).await;
    app.home.run(&["backup"]).ok();
    app.staff.post(&format!("/rooms/{key}/stop"), json!({})).await.ok();
    app.stop().await;
    app.home.run(&["restore", "--yes"]).ok();
    app.restart().await;
    app.staff.call("DELETE", &format!("/tickets/{key}"), json!({})).await.ok();
    assert_eq!(crate::support::rows::query(&app.home.database(), "SELECT text FROM messages").await, [""; 0]);
}
