//! The sample shop's order and refund, and the pages for knowledge, tools, memory and schedules, in Chromium.

use crate::support::browser::Tab;
use crate::support::prelude::*;

/// The sample's own file and knowledge, under the tests' workspace name.
async fn sample_shop() -> TestApp {
    let app = TestApp::start("workspace = \"acme\"").await;
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/sample/knowledge/");
    let file = include_str!("../../sample/workspace.toml").replace("workspace = \"shop\"", "workspace = \"acme\"");
    for path in files(folder.as_ref()) {
        app.home.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    app.apply(&file.replace("knowledge/", ""), &["--approve"]).await;
    app
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn the_sample_shop_looks_up_an_order_and_a_refund_waits_for_a_yes() {
    let app = sample_shop().await;
    let (staff, visitor) =
        (Tab::signed_in(&app, "agent", "Colleague", "reviews").await, Tab::open(&format!("{}/chat/acme/web", app.url)).await);
    visitor.shows("textarea", 1).await;
    visitor.eval("all('textarea')[0].focus()").await;
    visitor.enter("Where is my order 1002?").await;
    assert!(visitor.shows(".support .words", 1).await[0].contains("should arrive tomorrow"));
    visitor.enter("Please refund order 1001.").await;
    assert!(visitor.shows(".support .words", 2).await[1].contains("A colleague is checking this"));
    assert_eq!(staff.shows(".arguments dd", 1).await, ["\"1001\""]);
    staff.inspect("reviews").await;
    staff.go("Approve").await;
    assert!(visitor.shows(".support .words", 3).await[2].starts_with("We have refunded €189.00 for order 1001"));
    staff.until("all('#recent .badge')[0]?.textContent === 'Done'").await;
    assert_eq!(*staff.complaints.lock(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn the_pages_for_knowledge_tools_memory_and_schedules_work_and_look_right() {
    let app = sample_shop().await;
    for text in ["Do you rent canoes?", "Can I rent a canoe?", "How long does delivery take?", "How long is delivery?"] {
        app.ask(text).await;
    }
    app.import("scan.pdf", include_bytes!("data/scan.pdf")).await;
    app.staff.post("/memory", json!({ "text": "The warehouse is closed on 6 January." })).await.ok();
    let staff = Tab::signed_in(&app, "owner", "Colleague", &app.thread().await).await;
    staff.inspect("reply").await;
    staff.go("Wrong answer").await;
    staff.inspect("correction").await;
    for path in
        ["knowledge", "agents/front/knowledge", "agents/returns", "gaps", "tools", "tools/refund", "memory", "new-schedule"]
    {
        staff.page.goto(format!("{}/app/acme/{path}", app.url)).await.unwrap();
        staff.inspect(&path.replace('/', "-")).await;
    }
    staff.fill(&[("Name", "Morning check"), ("Agent", "shipping"), ("Task", "Where is order 1003?")]).await;
    staff.go("Save").await;
    staff.click("[popovertarget$=run]").await;
    staff.go("Start").await;
    assert!(staff.shows("#results .words", 1).await[0].ends_with("is being packed."));
    staff.inspect("schedule").await;
    assert_eq!(*staff.complaints.lock(), [""; 0]);
}
