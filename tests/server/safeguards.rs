//! What guards customers stays until someone says otherwise.

use crate::support::http::{CLIENT, send};
use crate::support::prelude::*;
use crate::support::shop::strings;

async fn is_internal(app: &TestApp) -> Value {
    app.staff.get("/agents/front").await.ok()["knowledge"][0]["internal"].take()
}

#[tokio::test]
async fn a_source_stays_internal_through_an_apply_and_a_roll_back() {
    let app = TestApp::on_builtin().await;
    app.home.write("margins.md", "## What is the margin on tents?\n62 percent.");
    let file = team(&[], "").replace("model = \"main/front\"", "knowledge = [\"margins.md\"]");
    app.apply(&file, &[]).await;
    assert_eq!(app.ask("What is the margin on tents?").await, ["62 percent."]);
    app.staff.call("PATCH", "/agents/front/knowledge", json!({ "name": "margins.md", "internal": true })).await.ok();
    app.apply(&file, &[]).await;
    assert_eq!(is_internal(&app).await, true);
    app.roll_back(2).await;
    assert_eq!(is_internal(&app).await, true);
    assert_ne!(app.ask("What is the margin on tents?").await, ["62 percent."]);
    app.apply(&file.replace("[\"margins.md\"]", "[{ file = \"margins.md\", internal = false }]"), &[]).await;
    assert_eq!(is_internal(&app).await, false);
}

#[tokio::test]
async fn a_file_that_leaves_a_switch_or_the_origins_out_keeps_them() {
    let file = team(&["billing"], "");
    let app = TestApp::start(&format!("{file}allowed_origins = [\"https://shop.example\"]\n")).await;
    let stranger = async || {
        let request = CLIENT.post(format!("{}/chat/acme/web/visitors", app.url)).header("origin", "https://other.example");
        send(request.json(&json!({}))).await.status
    };
    app.apply(&file, &[]).await;
    assert_eq!(stranger().await, 403);
    app.apply(&format!("{file}allowed_origins = [\"*\"]\n"), &[]).await;
    assert_eq!(stranger().await, 201);

    app.apply(&(file.replace("name = \"billing\"", "active = false") + "active = false"), &[]).await;
    let report = app.apply(&file, &[]).await;
    assert!(report.contains("`agents.billing` is switched off") && report.contains("`channels.web` is"), "{report}");
    assert_eq!(stranger().await, 404);
    assert!(app.home.apply(file.replace("\"acme\"", "\"Acme\""), &[]).error().contains("did you mean `acme`"));
}

#[tokio::test]
async fn a_tool_is_bound_or_signed_off_unless_it_is_marked_as_public() {
    let app = TestApp::usual().await;
    let put = async |more: Value| {
        let usual =
            json!({ "description": "An order", "url": "https://shop.example/{order}", "parameters": strings(&["order"]) });
        app.staff.call("PUT", "/tools/order", crate::support::meta::with(usual, more)).await
    };
    assert!(put(json!({})).await.text.contains("any customer could use this"));
    assert_eq!(put(json!({ "method": "POST", "sign_off": false })).await.status, 422);
    for safe in [json!({ "bind": { "customer": "email" } }), json!({ "method": "POST" }), json!({ "public": true })] {
        put(safe).await.ok();
    }
}

#[tokio::test]
async fn a_request_that_names_one_limit_lifts_no_other() {
    let app = TestApp::start(&team(&[], "limits = { consultations = 1, tokens = 9000 }")).await;
    app.staff.call("PATCH", "/teams/support", json!({ "limits": { "seconds": 30 } })).await.ok();
    assert_eq!(
        app.staff.get("/teams/support").await.ok()["limits"],
        json!({ "consultations": 1, "seconds": 30, "tokens": 9000 })
    );
    app.staff.set_inbox(json!({ "retention_days": 30 })).await;
    app.staff.set_inbox(json!({ "ratings": true })).await;
    assert_eq!(app.staff.get("/inbox/settings").await.ok()["retention_days"], 30);

    let budget = async |fields| app.staff.call("PUT", "/budget", fields).await;
    budget(json!({ "cap_tokens": 5000 })).await.ok();
    assert!(budget(json!({ "cap_money": "10" })).await.text.contains("needs a price for `main/front`"));
    let priced = budget(json!({ "cap_money": "10", "prices": { "main/front": { "input": "0", "output": "0" } } })).await.ok();
    assert_eq!(priced["cap_tokens"], 5000);
    assert!(app.home.apply(team(&["billing"], ""), &[]).error().contains("needs a price for `main/billing`"));
}

#[tokio::test]
async fn a_shorter_retention_is_asked_about_first() {
    let app = TestApp::usual().await;
    let (admin, days) =
        (app.person("admin").await, async || app.staff.get("/inbox/settings").await.ok()["retention_days"].take());
    let asked = admin.fill("inbox-settings", &[("retention_days", "3")]).await.says("more than 3 days ago");
    assert_eq!(days().await, Value::Null);
    let asked = admin.submit(&asked, "main form.stack", &[("retention_days", "30")]).await.says("more than 30 days ago");
    admin.submit(&asked, "main form.stack", &[]).await.says("Saved");
    assert_eq!(days().await, 30);
}

#[tokio::test]
async fn a_restore_brings_back_no_access_and_nobody_who_was_erased_unless_it_is_told_to() {
    let mut app = TestApp::usual().await;
    let (revoked, agent) = (app.staff_as("agent"), app.person("agent").await);
    app.ask("Keep me").await;
    app.ask("Forget me").await;
    let name = app.home.run(&["backup"]).ok().split(' ').nth(1).unwrap().to_owned();
    for list in ["tokens", "people", "contacts"] {
        let newest = app.staff.get(&format!("/{list}")).await.ok()["items"][0]["id"].take();
        app.staff.call("DELETE", &format!("/{list}/{}", newest.as_str().unwrap()), json!({})).await.ok();
    }
    drop(agent);
    for (flags, status, people, contacts) in [(&[][..], 401, 0, 1), (&["--with-removed"], 200, 1, 2)] {
        app.stop().await;
        app.home.run(&[&["restore", &name, "--yes"], flags].concat()).ok();
        app.restart().await;
        let token = crate::support::staff::Staff { token: revoked.token.clone(), ..app.staff.clone() };
        assert_eq!(
            (token.get("/teams").await.status, count(&app, "/people").await, count(&app, "/contacts").await),
            (status, people, contacts)
        );
    }
}

#[tokio::test]
async fn a_command_makes_no_installation_in_a_mistyped_folder() {
    let home = Home::new().await;
    for command in [
        &["token", "create", "--workspace=acme", "--role=agent"][..],
        &["export", "--workspace=acme"],
        &["ticket", "list", "--workspace=acme"],
        &["key", "recovery"],
    ] {
        assert!(home.run(command).error().contains("the database is empty"), "{command:?}");
    }
}

#[tokio::test]
async fn nobody_else_reads_or_writes_in_a_persons_chat_with_the_assistant() {
    let app = TestApp::usual().await;
    app.chat("assistant", "A private question").await;
    let (work, other) = (app.posts("assistant").await[1]["work"].take(), app.staff_as("admin"));
    assert_eq!(other.get(&format!("/conversations/{}/messages/2/passages", work.as_str().unwrap())).await.status, 404);
    let rhythm = json!({ "every": "day", "at": "09:00" });
    let schedule = json!({ "name": "A", "agent": "front", "instructions": "Hi", "rhythm": rhythm, "time_zone": "UTC", "paused": true, "room": "assistant:them" });
    assert!(other.post("/schedules", schedule).await.text.contains("name a team or an agent"));
}

async fn count(app: &TestApp, list: &str) -> usize {
    column(&app.staff.get(list).await.ok()["items"], "id").len()
}

async fn restore(app: &mut TestApp, name: &str) -> String {
    app.stop().await;
    let report = app.home.run(&["restore", name, "--yes"]).ok();
    app.restart().await;
    report
}

#[tokio::test]
async fn a_restore_names_a_workspace_without_an_owner_and_undoing_it_loses_nobody() {
    let mut app = TestApp::usual().await;
    app.person("owner").await;
    let first = app.staff.get("/people").await.ok()["items"][0]["id"].take();
    let name = app.home.run(&["backup"]).ok().split(' ').nth(1).unwrap().to_owned();
    let invited = app.staff.post("/invitations", json!({ "email": "next@acme.example", "role": "owner" })).await.ok();
    let link = format!("/link/{}", invited["link"].as_str().unwrap().rsplit('/').next().unwrap());
    app.stranger().fill(&link, &[("name", "Next"), ("password", crate::support::console::PASSWORD)]).await;
    app.staff.call("DELETE", &format!("/people/{}", first.as_str().unwrap()), json!({})).await.ok();

    let report = restore(&mut app, &name).await;
    assert!(report.contains("`acme` has no owner left") && count(&app, "/people").await == 0, "{report}");
    let kept = report.split("The present is kept as ").nth(1).unwrap().split(".\n").next().unwrap();
    assert!(restore(&mut app, kept).await.contains("Check them"));
    assert_eq!(column(&app.staff.get("/people").await.ok()["items"], "name"), ["Next"]);
}

#[tokio::test]
async fn a_restore_brings_back_nobody_who_was_merged_into_an_erased_contact() {
    let mut app = TestApp::usual().await;
    for text in ["One", "Two", "Three", "Four"] {
        app.ask(text).await;
    }
    let name = app.home.run(&["backup"]).ok().split(' ').nth(1).unwrap().to_owned();
    let contacts = app.staff.get("/contacts").await.ok()["items"].take();
    let ids = column(&contacts, "id");
    for (kept, other) in [(1, 0), (2, 1)] {
        app.staff.post(&format!("/contacts/{}/merge", ids[kept]), json!({ "other": ids[other] })).await.ok();
    }
    app.staff.call("DELETE", &format!("/contacts/{}", ids[2]), json!({})).await.ok();
    restore(&mut app, &name).await;
    assert_eq!(column(&app.staff.get("/contacts").await.ok()["items"], "id"), ids[3..]);
}

#[tokio::test]
async fn under_a_cap_in_money_a_model_gets_its_price_before_an_agent_gets_the_model() {
    let app = TestApp::start("workspace = \"acme\"").await;
    let owner = app.person("owner").await;
    owner
        .fill("budget", &[("cap_money", "10"), ("another", "main/new"), ("input another", "1"), ("output another", "2")])
        .await
        .says("Saved");
    assert_eq!(app.staff.get("/budget").await.ok()["prices"]["main/new"]["output"], "2.00");
}

#[tokio::test]
async fn a_webhook_that_could_never_be_called_is_refused() {
    let app = TestApp::start_with(&team(&[], ""), &["--allow-networks="]).await;
    let answer = app.staff.call("PUT", "/inbox/settings", json!({ "webhook_url": "http://hooks.example/calls" })).await;
    assert!(answer.status == 422 && answer.text.contains("use https://"), "{answer:?}");
}
