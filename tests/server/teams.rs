//! Building and approving a team in the console.

use crate::support::prelude::*;

const TEAM: &str = "teams/support";

/// Those that a customer's turn may ask.
async fn offered(app: &TestApp) -> Value {
    app.ask("Hello").await;
    let call = app.model.calls("front").pop().unwrap();
    let consult = call.body["tools"].as_array().unwrap().iter().find(|tool| tool["function"]["name"] == "consult");
    consult.map_or(json!([]), |tool| tool["function"]["parameters"]["properties"]["specialist"]["enum"].clone())
}

#[tokio::test]
async fn a_closed_gate_hides_or_locks_teams_and_the_coordinator_answers_alone() {
    let app = TestApp::usual().await;
    let (admin, set) =
        (app.person("admin").await, |flags: &[&str]| app.home.run(&[&["workspace", "set", "acme"], flags].concat()));
    set(&["--early-access=off"]).ok();
    assert_eq!(
        (admin.get("teams").await.status, admin.get(TEAM).await.status, app.staff.get("/teams").await.status),
        (404, 404, 404)
    );
    assert!(!admin.get("/app/acme").await.html.contains("/teams"));
    assert_eq!(offered(&app).await, json!([]));

    set(&["--early-access=on", "--teams=off", "--upgrade-url=https://host.example/plans"]).ok();
    assert_eq!(
        admin.get(TEAM).await.says("Teams is not in your plan").attributes(".empty a", "href"),
        ["https://host.example/plans"]
    );
    assert_eq!(admin.post("new-team", &[("coordinator", "billing")]).await.status, 403);
    assert_eq!(app.staff.post("/teams/support/tests", json!({ "text": "Hi" })).await.status, 403);
    assert_eq!(offered(&app).await, json!([]));
    assert!(set(&["--upgrade-url=javascript:x"]).error().contains("https://"));

    set(&["--teams=on"]).ok();
    admin.get("teams").await.says("Live on: web");
    assert_eq!(offered(&app).await, json!(["billing", "shipping"]));
}

#[tokio::test]
async fn with_fewer_than_two_agents_the_page_says_what_to_do() {
    let app = TestApp::start("workspace = \"acme\"\n[agents.front]").await;
    let admin = app.person("admin").await;
    admin.get("teams").await.says("Create your first team").says("New agent");
    app.person("agent").await.get("teams").await.says("Ask an admin");
    admin.fill("new-agent", &[("name", "Billing")]).await;
    assert!(!admin.get("teams").await.says("New team").has("Create your first team"));
    admin.fill("ready-team", &[]).await.says("Approve 3 connections");
    assert_eq!(
        column(&app.staff.get("/agents").await.ok()["items"], "key"),
        ["billing", "billing-2", "front", "front-2", "returns", "shipping"]
    );
}

#[tokio::test]
async fn only_eligible_agents_lead_or_join_and_eight_at_most() {
    let spare: String = (1..=9).map(|number| format!("[agents.a{number}]\n")).collect();
    let app = TestApp::start(&format!("{}{spare}[agents.caller]\nvoice_only = true", team(&[], ""))).await;
    let admin = app.person("admin").await;
    let form = admin.get("new-team").await.says("Choose the coordinator");
    assert_eq!(form.texts("option"), (1..=9).map(|number| format!("a{number}")).collect::<Vec<_>>());
    for (agent, why) in [("front", "would lead both"), ("caller", "voice-only")] {
        assert_eq!(admin.submit(&form, "main form", &[("coordinator", agent)]).await.says(why).status, 422);
    }
    let add = async |agent: &str, alias: &str| {
        admin.fill("teams/support/teammate", &[("agent", agent), ("alias", alias), ("hint", "When <b>")]).await
    };
    let page = add("a1", "Money").await.says("When <b>");
    assert_eq!(page.texts(".chart .job"), ["Leads & replies", "Answers when asked"]);
    let taken = add("a2", "money").await;
    assert!(taken.texts("#field-alias-about .error")[0].contains("is taken") && taken.texts("textarea") == ["When <b>"]);
    for number in 2..=8 {
        add(&format!("a{number}"), "").await;
    }
    assert!(!admin.get(TEAM).await.says("Approve 8 connections").has("Add teammate"));
    add("a9", "").await.says("at most 8 specialists");
}

#[tokio::test]
async fn an_edit_is_pending_until_the_revision_on_screen_is_approved() {
    let app = TestApp::start(&team(&["billing", "shipping", "returns"], "")).await;
    let (admin, edit) = (app.person("admin").await, "teams/support/teammate?agent=billing");
    assert!(!admin.fill(edit, &[]).await.has("Review team plan"));
    admin.get(edit).await.says("This team is live on web").says("Save and approve");
    admin.fill(edit, &[("hint", "Refunds")]).await;
    let seen =
        admin.post("teams/support/teammates/returns/remove", &[]).await.says("Review team plan").says("Approve 1 connection");
    assert_eq!(
        [seen.texts("del"), seen.texts("ins"), seen.texts(".changes .badge")].concat(),
        ["All about billing", "Refunds", "Edited", "Removed"]
    );
    assert!(seen.has("At most 5 consultations") && seen.has("90 seconds and 60,000 tokens"));
    assert_eq!(offered(&app).await, json!(["shipping"]));

    admin.fill("agents/billing", &[("instructions", "Slipped in meanwhile")]).await;
    let again = admin.submit(&seen, ".review form", &[]).await.says("nothing was approved");
    assert!(!admin.submit(&again, ".review form", &[]).await.has("Review team plan"));
    assert_eq!(offered(&app).await, json!(["billing", "shipping"]));
}

#[tokio::test]
async fn save_and_approve_approves_that_connection_alone() {
    let app = TestApp::usual().await;
    let (admin, edit) = (app.person("admin").await, "teams/support/teammate?agent=billing");
    let revision = async || admin.get(edit).await.attributes("[name=approve_revision]", "value").remove(0);
    let stale = revision().await;
    admin.fill("teams/support/teammate?agent=shipping", &[("alias", "parcels")]).await;
    assert_eq!(admin.fill(edit, &[("alias", "money"), ("approve_revision", &stale)]).await.status, 409);
    admin.fill(edit, &[("alias", "money"), ("approve_revision", &revision().await)]).await.says("Approve 1 connection");
    assert_eq!(offered(&app).await, json!(["money"]));
}

#[tokio::test]
async fn a_team_is_renamed_limited_and_disbanded_and_its_agents_stay() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    for (typed, shown) in [("Care & <co>", "Care & <co>"), (" ", "front")] {
        assert_eq!(admin.submit(&admin.get(TEAM).await, "#rename", &[("name", typed)]).await.texts("h1"), [shown]);
    }
    assert_eq!(admin.fill("teams/support/settings", &[("seconds", "91")]).await.texts("#field-seconds-about .error").len(), 1);
    admin.fill("teams/support/settings", &[("seconds", "30")]).await.says("of 30 s");
    admin.submit(&admin.get("teams/support/settings").await, "[action$=disband]", &[]).await.says("No team yet");
    assert_eq!(column(&app.staff.get("/agents").await.ok()["items"], "key"), ["billing", "front", "shipping"]);
    assert_eq!(column(&app.staff.get("/channels").await.ok()["items"], "responder"), ["agent:front"]);
    assert_eq!(offered(&app).await, json!([]));
    assert_eq!(app.staff.post("/teams/support/tests", json!({ "text": "Hi" })).await.status, 404);
}

#[tokio::test]
async fn a_member_that_is_off_is_flagged_and_people_answer_for_a_coordinator() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    admin.fill("agents/billing", &[("active", "")]).await;
    admin.get(TEAM).await.says("billing is switched off, so it is not asked");
    assert_eq!(offered(&app).await, json!(["shipping"]));
    admin.fill("agents/front", &[("active", "")]).await;
    admin.get(TEAM).await.says("people answer this team's channels").says("People answer on: web");
    assert_eq!((app.ask("Hello").await.len(), app.staff.status().await.as_str()), (0, "needs_person"));
}

#[tokio::test]
async fn the_role_agent_sees_teams_and_no_control() {
    let app = TestApp::usual().await;
    app.apply(&team(&["billing", "shipping", "returns"], ""), &[]).await;
    let agent = app.person("agent").await;
    agent.get(TEAM).await.says("Leads & replies").says("Review team plan");
    for path in ["teams", TEAM, "agents", "channels", "/app/acme"] {
        let page = agent.get(path).await;
        assert_eq!(page.texts("main :is(form, button)"), [""; 0], "{path}");
        for link in page.attributes("a[href^='/']", "href") {
            assert_eq!(agent.get(&link).await.status, 200, "{path} leads to {link}");
        }
    }
}
