//! Agents, providers and channels, in the console and through the API.

use crate::support::meta;
use crate::support::model::failure;
use crate::support::prelude::*;

#[tokio::test]
async fn an_agent_is_created_taught_and_deleted() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    assert_eq!(admin.get("agents").await.texts(".rows .badge"), ["In a team", "Leads a team", "In a team"]);
    let created = admin.fill("new-agent", &[("name", "Billing"), ("provider", ""), ("instructions", "\r\nBe\r\nbrief\0")]).await;
    assert_eq!(
        (created.url.path(), created.texts("textarea")),
        ("/app/acme/agents/billing-2", vec!["\nBe\nbrief\u{fffd}".to_owned()])
    );
    let taught = admin.fill("agents/billing-2/article", &[("name", "Fees & more"), ("text", "## Is delivery free?\nNo.")]).await;
    let article = taught.attributes(".rows a.title", "href").remove(0);
    admin.fill(&article, &[("text", "## Is delivery free?\nYes, always.")]).await;
    let answer = app.staff.post("/agents/billing-2/tests", json!({ "text": "Is delivery free?" })).await.ok();
    assert_eq!(answer["reply"], "Yes, always.");
    admin.submit(&admin.get(&article).await, "[action*=remove]", &[]).await.says("Nothing yet");

    admin.fill("agents/billing-2", &[("voice_only", "true")]).await.says("Saved");
    assert_eq!(admin.fill("agents/front", &[("voice_only", "true")]).await.says("can't be voice-only").status, 422);
    admin.post("agents/billing/delete", &[]).await.says("is in a team");
    admin.post("agents/billing-2/delete", &[]).await.says("The agent is deleted");
    assert_eq!(app.staff.get("/agents/billing-2").await.status, 404);
}

#[tokio::test]
async fn a_provider_is_tested_as_it_is_added_and_its_models_can_be_picked() {
    let app = TestApp::usual().await;
    let (admin, base) = (app.person("admin").await, format!("{}/v1", app.model.url));
    let listed = Answer::json(200, json!({ "data": [{ "id": "small" }, { "id": "large" }] }));
    app.model.script("", [failure(401, "Bad key typed-key"), listed.clone(), listed]);
    let failed =
        admin.fill("new-provider", &[("name", "Local"), ("kind", "openai"), ("base_url", &base), ("api_key", "typed-key")]).await;
    assert!(failed.has("its test failed") && !failed.html.contains("typed-key"));
    admin.fill("providers/local", &[("base_url", ""), ("api_key", "typed-key")]).await.says("Give the server's address");
    admin.fill("providers/local", &[]).await.says("is reachable, and lists 2 models");
    assert_eq!(admin.get("providers/local/models").await.html, r#"["large","small"]"#);
    admin.fill("providers/local", &[("base_url", "https://elsewhere.example")]).await.says("is not sent to a new host");

    admin.fill("agents/front", &[("provider", "local"), ("model", "large")]).await;
    app.ask("Hello").await;
    assert_eq!(app.model.calls("large")[0].headers["authorization"], "Bearer typed-key");
    admin.post("providers/local/remove", &[]).await.says("Front uses this provider");
}

#[tokio::test]
async fn the_responder_list_offers_teams_that_have_an_approved_specialist() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    admin.fill("new-team", &[("coordinator", "billing")]).await;
    admin.fill("teams/billing/teammate", &[("hint", "Parcels")]).await;
    let form = admin.get("new-channel/web").await;
    assert_eq!(form.texts("[label='Teams (can ask a specialist for help)'] option"), ["Team: front (2 specialists)"]);
    admin.submit(&form, "main form", &[("name", "Shop")]).await.says("/chat/acme/shop/widget.js");
    admin.get("teams/support").await.says("Live on: shop, web");

    app.apply(&team(&[], ""), &[]).await;
    admin.fill("channels/web", &[("disclosure", "A bot")]).await;
    assert_eq!(app.staff.get("/channels/web").await.ok()["responder"], "team:support");
}

#[tokio::test]
async fn a_channel_is_set_up_checked_and_shows_its_health() {
    let app = TestApp::start_with(&team(&["billing"], ""), &["--public-url=https://help.acme.example"]).await;
    let admin = app.person("admin").await;
    let fields = [
        ("phone_number_id", meta::ACCOUNT),
        ("api_base", &app.graph.url),
        ("access_token", "graph-token"),
        ("app_secret", "app-secret"),
    ];
    assert_eq!(admin.fill("new-channel/whatsapp", &fields[..3]).await.texts("#field-app_secret-about .error"), ["Fill this in."]);
    let page = admin.fill("new-channel/whatsapp", &fields).await;
    let [hook, verify] = page.attributes("[data-copy]", "data-copy").try_into().unwrap();
    assert!(hook == "https://help.acme.example/hooks/acme/whatsapp" && !page.html.contains("graph-token"));
    admin.fill("channels/whatsapp", &[("template.name", "again"), ("template.language", "de")]).await.says("Saved");
    assert_eq!(
        admin.get(&format!("/hooks/acme/whatsapp?hub.mode=subscribe&hub.challenge=7&hub.verify_token={verify}")).await.html,
        "7"
    );
    admin.submit(&page, "[action$=check]", &[]).await.says("The token opens Acme");

    app.graph.script(meta::SEND, [meta::error(190, None)]);
    app.whatsapp_gets(&meta::text("Hello")).await;
    assert!(app.meta_texts()[0].contains("I'm an AI assistant"));
    admin.get("channels/whatsapp").await.says("Unhealthy").says("Can't send");
    admin.post("channels/whatsapp/remove", &[]).await.says("switch it off instead");
    admin.fill("channels/whatsapp", &[("active", "")]).await.says("Switched off");
    assert_eq!(app.meta_hook("whatsapp", "app-secret", "{}".to_owned()).await.status, 404);
    admin.post("channels/web/remove", &[]).await.says("The channel is removed");
}

#[tokio::test]
async fn a_mailbox_takes_a_password_as_it_is_and_keeps_it_from_other_servers() {
    let app = TestApp::usual().await;
    let (admin, server) = (app.person("admin").await, format!("smtp://{}", app.smtp.address));
    let login = [("smtp_url", server.as_str()), ("user", "help+a@acme.example"), ("password", "p@ss/%41 #?")];
    admin
        .fill("new-channel/email", &[&login[..], &[("address", "help@acme.example"), ("webhook_secret", "hook")]].concat())
        .await;
    assert!(!admin.fill("channels/email", &[]).await.says("Saved").html.contains("%41"));
    admin.post("channels/email/check", &[]).await;
    assert_eq!(app.smtp.logins(), ["\0help+a@acme.example\0p@ss/%41 #?"]);
    admin.fill("channels/email", &[("smtp_url", "elsewhere.example")]).await.says("type it again");
}

#[tokio::test]
async fn saving_a_channels_form_as_it_is_changes_nothing() {
    let kinds = meta::channel("whatsapp", "template = { name = \"a\", language = \"de\" }\nsends_per_second = 3")
        + &meta::channel("instagram", "login = \"facebook\"\nhuman_agent = true");
    let app =
        TestApp::start(&(crate::support::mail::hooked_workspace("form_senders = [\"a@b.example\", \"c@d.example\"]") + &kinds))
            .await;
    let (admin, before) = (app.person("admin").await, app.home.export());
    for path in
        ["channels/web", "channels/email", "channels/whatsapp", "channels/instagram", "agents/front", "teams/support/settings"]
    {
        admin.fill(path, &[]).await.says("Saved");
    }
    assert_eq!(
        (app.home.export(), column(&app.staff.get("/audit?limit=1").await.ok()["items"], "action")),
        (before, vec!["Joined".to_owned()])
    );
}

#[tokio::test]
async fn the_api_takes_a_workspace_from_nothing_to_a_live_team() {
    let app = TestApp::start("workspace = \"acme\"").await;
    let call = async |method, path: &str, body| app.staff.call(method, path, body).await;
    call("PUT", "/providers/main", json!({ "kind": "openai", "base_url": format!("{}/v1", app.model.url) })).await.ok();
    for key in ["front", "billing"] {
        call("PUT", &format!("/agents/{key}"), json!({ "name": key, "model": format!("main/{key}"), "instructions": "" }))
            .await
            .ok();
    }
    call("POST", "/agents/billing/knowledge", json!({ "name": "Fees", "text": "A question for billing costs nothing." }))
        .await
        .ok();
    assert_eq!(call("POST", "/teams", json!({ "coordinator": "front", "name": "Care" })).await.status, 201);
    let team = call("PUT", "/teams/care/specialists/billing", json!({ "alias": "billing", "hint": "Money" })).await.ok();
    assert_eq!(call("POST", "/teams/care/approve", json!({ "revision": 0 })).await.status, 409);
    call("POST", "/teams/care/approve", json!({ "revision": team["revision"] })).await.ok();
    call("PUT", "/channels/web", json!({ "kind": "web", "responder": "team:care" })).await.ok();
    app.model.script("front", [consult(&["billing"])]);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    assert!(app.model.calls("billing")[0].mentions("costs nothing"));

    for (path, body, words) in [
        (
            "/providers/main",
            json!({ "kind": "openai", "api_key": { "env": "HOME" } }),
            "only `sotto apply` reads the environment",
        ),
        ("/agents/front", json!({ "name": "A\0", "model": "builtin", "instructions": "" }), "name: this holds"),
        ("/agents/a b", json!({ "name": "A", "model": "builtin", "instructions": "" }), "can't be a name"),
    ] {
        let refused = call("PUT", path, body).await;
        assert!(refused.status == 422 && refused.text.contains(words), "{refused:?}");
    }
}

#[tokio::test]
async fn the_checklist_follows_real_data_from_a_ready_written_team_to_a_reply() {
    let app = TestApp::start("workspace = \"acme\"").await;
    let admin = app.person("admin").await;
    let next = async || admin.get("/app/acme").await.texts(".next strong").concat();
    assert_eq!(next().await, "Build a team");
    let team = admin.fill("ready-team", &[]).await.says("Approve 3 connections");
    assert_eq!(next().await, "Approve its plan");
    let team = admin.submit(&team, ".review form", &[]).await;
    assert_eq!(next().await, "Test it");
    let question = team.texts("[data-suggest]").remove(0);
    let test = admin.submit(&team, ".composer", &[("text", &question)]).await;
    app.settle().await;
    admin.get(test.url.as_str()).await.says("Private note from Billing");
    assert_eq!(next().await, "Go live");
    admin.fill("new-channel/web", &[]).await;
    assert_eq!(next().await, "Get a first reply");
    app.ask(&question).await;
    assert_eq!(next().await, "");
}

#[tokio::test]
async fn a_team_that_only_falls_back_is_not_done_and_has_no_reply_time() {
    let app = TestApp::usual().await;
    app.model.usually(|_| failure(404, "No such route"));
    app.ask("Hello").await;
    assert_eq!(app.person("admin").await.get("/app/acme").await.texts(".next strong"), ["Test it"]);
    let usage = app.staff.get("/usage").await.ok();
    assert_eq!([&usage["turns"], &usage["fallbacks"], &usage["average_duration_ms"]], [1, 1, 0]);
}

#[tokio::test]
async fn a_refused_form_asks_for_its_secret_again_in_plain_words() {
    let app = TestApp::usual().await;
    let refused = app.person("admin").await.fill("providers/main", &[("api_key", "typed-key"), ("max_concurrent", "0")]).await;
    assert_eq!(refused.says("Use 1 or more.").attributes("#field-api_key[required]", "placeholder"), ["Type it again."]);
}

#[tokio::test]
async fn a_failed_check_shows_until_one_passes() {
    let app = TestApp::on_meta("messenger", "").await;
    app.graph.called("subscribe", 1).await;
    app.settle().await;
    app.graph.script("me", [meta::error(190, None)]);
    let admin = app.person("admin").await;
    for is_healthy in [false, true] {
        admin.post("channels/messenger/check", &[]).await;
        assert_eq!(admin.get("channels/messenger").await.has("The last check failed"), !is_healthy);
    }
}

#[tokio::test]
async fn a_name_in_any_script_gives_a_readable_key_and_alias() {
    let app = TestApp::start(&team(&[], "")).await;
    let admin = app.person("admin").await;
    assert_eq!(admin.fill("new-agent", &[("name", "Доставка")]).await.url.path(), "/app/acme/agents/dostavka");
    assert_eq!(admin.fill("teams/support/teammate", &[("hint", "Parcels")]).await.texts(".chart code"), ["доставка"]);
}
