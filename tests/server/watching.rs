//! Test & watch.

use crate::support::console::Page;
use crate::support::model::failure;
use crate::support::prelude::*;

async fn run(app: &TestApp, console: &Console, page: &Page, text: &str) -> Page {
    let started = console.submit(page, ".composer", &[("text", text)]).await;
    app.settle().await;
    console.get(started.url.as_str()).await
}

#[tokio::test]
async fn a_test_shows_each_step_as_it_happens_and_reaches_no_customer() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("front", [consult(&["billing", "shipping"]), say("**Done** <script>")]);
    app.model.script("shipping", [say("It is on its way").after(&gate)]);
    let admin = app.person("admin").await;
    let page = admin.submit(&admin.get("teams/support").await, ".composer", &[("text", "Where is it?")]).await;
    let source = page.attributes("#scene", "data-source").remove(0);
    let kinds = async || admin.get(&source).await.attributes("li", "data-kind");
    eventually("the first note", async || kinds().await == ["message", "question", "question", "note"]).await;
    assert_eq!(
        admin.submit(&page, ".composer", &[("text", "Hello?")]).await.says("still being answered").texts("textarea"),
        ["Hello?"]
    );

    gate.cancel();
    app.settle().await;
    let page = admin.get(page.url.as_str()).await.says("A question for shipping?").says("It is on its way").says("Done <script>");
    assert_eq!(page.attributes("#scene li", "data-agent"), ["front", "billing", "shipping", "billing", "shipping", "front"]);
    let meters = page.texts(".meter");
    assert!(
        meters[0].ends_with("2 of 5") && meters[1].ends_with("of 90 s") && meters[2].ends_with("480 of 60,000"),
        "{meters:?}"
    );
    assert_eq!(app.staff.conversations().await, json!([]));
}

#[tokio::test]
async fn a_follow_up_goes_on_in_the_conversation_and_a_replay_calls_no_model() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"]), say("One"), consult(&["shipping"]), say("Two")]);
    let admin = app.person("admin").await;
    let first = run(&app, &admin, &admin.get("teams/support").await, "First").await;
    let second = run(&app, &admin, &first, "Second").await.says("2 of 5").says("One");
    assert_eq!(app.model.calls("front")[2].said_by("user"), ["First", "Second"]);
    assert_eq!(second.texts("#scene p"), ["Second", "A question for shipping?", "Words of shipping.", "Two"]);

    app.model.script("front", [failure(402, "Balance used up")]);
    app.ask("A customer's").await;
    let (calls, agent) = (app.model.all_calls().len(), app.person("agent").await);
    let recent = agent.get("teams/support").await;
    assert_eq!(recent.texts(".asked"), ["A customer's", "Second", "First"]);
    let links = recent.attributes(".recent a", "href");
    let replay = agent.get(&links[2]).await.says("no model is called").says("1 of 5");
    assert_eq!(replay.texts("#scene p"), ["First", "A question for billing?", "Words of billing.", "One"]);
    assert!(!agent.get(&links[0]).await.has("Balance") && admin.get(&links[0]).await.has("Balance"));
    assert_eq!(app.model.all_calls().len(), calls);

    let customers = app.staff.conversations().await[0]["id"].clone();
    assert_eq!(app.staff.post("/teams/support/tests", json!({ "text": "Hi", "conversation": customers })).await.status, 404);
}

#[tokio::test]
async fn tests_need_an_approved_teammate_and_are_limited_to_ten_a_minute() {
    let app = TestApp::start(&team(&[], "")).await;
    app.apply(&team(&["billing"], ""), &[]).await;
    let (admin, text) = (app.person("admin").await, json!({ "text": "Hi" }));
    let pending = admin.get("teams/support").await.says("Once a teammate is approved");
    assert_eq!(app.staff.post("/teams/support/tests", text.clone()).await.status, 409);
    let page = admin.submit(&pending, ".review form", &[]).await;
    for path in ["/teams/support/tests", "/agents/billing/tests"].iter().cycle().take(10) {
        app.staff.post(path, text.clone()).await.ok();
    }
    assert_eq!(admin.submit(&page, ".composer", &[("text", "Hi")]).await.says("too many tries").status, 429);
    app.skip(60);
    run(&app, &admin, &page, "Hi").await.says("Words of front.");
}

#[tokio::test]
async fn an_agent_is_tried_alone() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    run(&app, &admin, &admin.get("agents/front/chat").await, "Hello").await.says("Words of front.");
    assert_eq!(app.model.calls("front")[0].tools(), ["hand_off"]);
}

#[tokio::test]
async fn watch_it_work_calls_no_model_and_touches_no_data() {
    let app = TestApp::usual().await;
    let page = app.person("agent").await.get("watch-it-work").await;
    assert_eq!(page.attributes("#scene li", "data-kind"), ["message", "question", "question", "note", "note", "reply"]);
    assert_eq!((app.model.all_calls().len(), &app.staff.get("/teams/support/runs").await.ok()["items"]), (0, &json!([])));
}
