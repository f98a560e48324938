//! Releases, drafts and going back.

use crate::support::draft::TEAM;
use crate::support::prelude::*;
use crate::support::shop::use_tool;
use crate::support::smtp::Smtp;

#[tokio::test]
async fn each_edit_of_an_unprotected_team_is_a_release_that_can_be_taken_back_with_its_approvals() {
    let app = TestApp::usual().await;
    app.echo_instructions();
    app.article("billing", "Refunds", "## Refunds\nWithin 30 days.").await;
    app.instruct("front", "You are rude.").await;
    app.article("billing", "Refunds", "## Refunds\nNever.").await;
    app.staff.call("DELETE", &format!("{TEAM}/specialists/shipping"), json!({})).await.ok();
    app.staff.call("DELETE", "/agents/shipping", json!({})).await.ok();
    app.staff.call("PATCH", TEAM, json!({ "limits": { "seconds": 30 } })).await.ok();
    assert_eq!(app.ask("Hello").await, ["You are rude."]);
    let releases = app.releases().await;
    assert_eq!(column(&releases, "number"), ["6", "5", "4", "3", "2", "1"]);
    assert_eq!(
        releases[3]["changes"],
        json!([{ "subject": "front: instructions", "before": "You are front.", "after": "You are rude." }])
    );
    assert_eq!(
        column(&releases, "note")[..3],
        ["Limit on seconds", "Specialists; shipping: hint; shipping: instructions; and 1 more", "billing: knowledge"]
    );

    app.roll_back(2).await;
    assert_eq!(app.ask("Hello").await, ["You are front."]);
    let team = app.staff.get(TEAM).await.ok();
    assert_eq!(
        (column(&team["specialists"], "status"), &team["release"], &team["limits"]["seconds"]),
        (vec!["approved".to_owned(); 2], &json!(7), &json!(90))
    );
    assert_eq!(app.staff.get("/agents/billing").await.ok()["knowledge"][0]["text"], "## Refunds\nWithin 30 days.");
    assert_eq!(column(&app.releases().await, "note")[0], "Rolled back to v2");
    let usage = app.staff.get("/usage").await.ok()["by_release"].take();
    assert_eq!(
        Vec::from_iter(usage.as_object().unwrap().iter().map(|(key, it)| format!("{key}: {}", it["turns"]))),
        ["support v6: 1", "support v7: 1"]
    );
    assert_eq!(app.person("admin").await.get("usage").await.texts("#releases th").last().unwrap(), "front v6");
    assert_eq!(app.staff.post(&format!("{TEAM}/releases/99/roll-back"), json!({})).await.status, 404);
}

#[tokio::test]
async fn customers_keep_production_until_an_owner_releases() {
    let app = TestApp::protected().await;
    let admin = app.staff_as("admin");
    app.instruct("front", "First try.").await;
    let stale = app.draft().await["draft"].take();
    app.instruct("front", "Second try.").await;
    assert_eq!(app.ask("Hello").await, ["You are front."]);
    let test = admin.post(&format!("{TEAM}/tests"), json!({ "text": "Hello" })).await.ok();
    assert_eq!((&test["reply"], &test["receipt"]["of_draft"]), (&json!("Second try."), &json!(true)));

    let proposal = json!({ "draft": app.draft().await["draft"], "note": "Shorter" });
    assert_eq!(admin.post(&format!("{TEAM}/releases"), proposal.clone()).await.status, 403);
    assert_eq!(admin.call("PUT", &format!("{TEAM}/protection"), json!({ "protected": false })).await.status, 403);
    assert_eq!(admin.call("PUT", "/channels/web", json!({ "kind": "web", "responder": "agent:front" })).await.status, 403);
    assert!(
        app.home
            .apply("workspace = \"acme\"\n[teams.support]\ncoordinator = \"front\"\nprotected = false", &[])
            .error()
            .contains("has a draft")
    );
    assert_eq!(admin.call("DELETE", TEAM, json!({})).await.status, 409);
    assert_eq!(app.staff.call("PUT", "/channels/web", json!({ "kind": "web", "responder": "draft:support" })).await.status, 422);
    assert_eq!(app.staff.call("PUT", &format!("{TEAM}/protection"), json!({ "protected": false })).await.status, 409);
    assert_eq!(app.staff.post(&format!("{TEAM}/releases"), json!({ "draft": stale })).await.status, 409);
    admin.post(&format!("{TEAM}/draft/request"), proposal.clone()).await.ok();
    assert_eq!(
        (app.draft().await["request"]["note"].take(), app.ask("Hello").await),
        (json!("Shorter"), vec!["You are front.".to_owned()])
    );

    assert_eq!(app.staff.post(&format!("{TEAM}/releases"), proposal).await.ok()["number"], 2);
    assert_eq!(app.ask("Hello").await, ["Second try."]);
    assert_eq!((app.draft().await["status"].take(), app.releases().await[0]["note"].take()), (json!(404), json!("Shorter")));
    app.roll_back(1).await;
    assert_eq!(app.ask("Hello").await, ["You are front."]);
    assert_eq!(app.draft().await["changes"][0]["after"], "Second try.");
}

#[tokio::test]
async fn a_file_edits_the_draft_and_a_discard_puts_everything_back() {
    let app = TestApp::protected().await;
    app.article("billing", "Refunds", "## Refunds\nWithin 30 days.").await;
    app.release().await;
    let (file, knowledge) = (app.home.export(), app.staff.get("/agents/billing").await.ok());
    let report = app
        .apply(&team(&["billing", "legal"], "fallback_reply = \"Oops\"").replace("You are billing.", "No."), &["--approve"])
        .await;
    assert!(report.contains("is protected"), "{report}");
    app.staff.call("DELETE", "/agents/billing/knowledge?name=Refunds", json!({})).await.ok();
    app.model.script("front", [consult(&["shipping", "legal"])]);
    app.ask("Hello").await;
    assert_eq!((app.model.calls("shipping").len(), app.model.calls("legal").len()), (1, 0));

    app.staff.call("DELETE", &format!("{TEAM}/draft"), json!({})).await.ok();
    app.staff.call("DELETE", "/agents/legal", json!({})).await.ok();
    assert_eq!((app.home.export(), app.staff.get("/agents/billing").await.ok()), (file, knowledge));
    assert_eq!((app.draft().await["status"].take(), app.releases().await[0]["number"].take()), (json!(404), json!(2)));
}

#[tokio::test]
async fn a_pending_hint_leaves_production_whole_and_holds_up_the_release() {
    let app = TestApp::protected().await;
    app.staff.call("PUT", &format!("{TEAM}/specialists/billing"), json!({ "alias": "billing", "hint": "Money" })).await.ok();
    app.model.script("front", [consult(&["billing"])]);
    app.ask("Hello").await;
    assert!(app.model.calls("front")[0].mentions("All about billing") && app.model.calls("billing").len() == 1);
    assert!(
        app.staff
            .post(&format!("{TEAM}/releases"), json!({ "draft": app.draft().await["draft"] }))
            .await
            .text
            .contains("is pending")
    );
    app.staff.post(&format!("{TEAM}/approve"), json!({ "revision": app.staff.get(TEAM).await.ok()["revision"] })).await.ok();
    assert_eq!(column(&app.draft().await["changes"], "subject"), ["billing: hint"]);
}

#[tokio::test]
async fn switches_and_safeguards_act_at_once_and_production_keeps_what_it_needs() {
    let (app, shop) = TestApp::with_shop().await;
    let refund = |sign_off: bool, path: &str| json!({ "description": "Refund", "method": "POST", "url": format!("{}/{path}", shop.url), "sign_off": sign_off });
    app.tool("refund", refund(false, "refunds")).await;
    app.staff.call("PUT", &format!("{TEAM}/protection"), json!({ "protected": true })).await.ok();
    app.tool("refund", refund(true, "refunds")).await;
    app.staff
        .call(
            "PUT",
            "/agents/shipping",
            json!({ "name": "shipping", "model": "main/shipping", "instructions": "", "active": false }),
        )
        .await
        .ok();
    app.model.script("front", [consult(&["shipping"]), use_tool("refund", json!({}))]);
    app.ask("Hello").await;
    assert_eq!(
        (app.model.calls("shipping").len(), shop.all_calls().len(), column(&app.reviews().await, "tool").len()),
        (0, 0, 1)
    );

    app.staff.call("DELETE", &format!("{TEAM}/specialists/shipping"), json!({})).await.ok();
    for (method, path) in [("DELETE", "/agents/shipping"), ("DELETE", "/tools/refund"), ("PUT", "/tools/refund")] {
        let refused = app.staff.call(method, path, refund(true, "elsewhere")).await;
        assert!(refused.text.contains("its live release needs"), "{refused:?}");
    }
    app.staff_as("admin").call("DELETE", &format!("{TEAM}/draft"), json!({})).await.ok();
    app.roll_back(app.releases().await.as_array().unwrap().len() - 1).await;
    app.model.script("front", [use_tool("refund", json!({}))]);
    app.ask("Hello").await;
    assert_eq!((shop.all_calls().len(), column(&app.reviews().await, "tool").len()), (0, 2));
}

#[tokio::test]
async fn owners_hear_of_a_request_and_everyone_of_a_release() {
    let smtp = Smtp::start();
    let flags =
        [&format!("--smtp-url=smtp://{}", smtp.address), "--mail-from=sotto@acme.example", "--public-url=https://sotto.example"];
    let app = TestApp::start_with(&team(&["billing"], "protected = true"), &flags).await;
    let (owner, admin, agent) = (app.person("owner").await, app.person("admin").await, app.person("agent").await);
    let recipients = async || {
        app.settle().await;
        let mut all = Vec::from_iter(
            smtp.take_mails()
                .iter()
                .map(|it| format!("{}: {}", it.to().unwrap().first().unwrap().address().unwrap(), it.subject().unwrap())),
        );
        all.sort();
        all
    };
    recipients().await;
    admin.fill("agents/front", &[("instructions", "Be <b>brief</b>.")]).await.says("has edits that its customers don't get yet");
    admin.fill("teams/support/releases", &[("note", "Shorter")]).await.says("The owners are asked");
    assert_eq!(recipients().await, ["owner@acme.example: admin asks you to release front"]);
    let page = owner.get("teams/support/releases").await.says("admin asked for a release");
    assert!(page.texts("#draft ins").concat().contains("<b>brief</b>."));
    owner.submit(&page, "#draft form.stack", &[]).await.says("The draft is live");
    assert_eq!(recipients().await, ["admin", "agent", "owner"].map(|who| format!("{who}@acme.example: front v2 is live")));
    agent.get("/app/acme").await.says("front v2 is live: Shorter");
    assert!(!agent.get("teams/support/releases").await.says("Shorter").has("brief"));
}

#[tokio::test]
async fn going_back_changes_another_team_only_when_told_to_and_passes_a_tools_new_path() {
    let (app, shop) = TestApp::with_shop().await;
    let before = usize::try_from(app.staff.get(TEAM).await.ok()["release"].as_u64().unwrap()).unwrap();
    app.tool("refund", json!({ "method": "POST", "url": format!("{}/v2", shop.url) })).await;
    app.staff.call("PUT", &format!("{TEAM}/protection"), json!({ "protected": true })).await.ok();
    app.roll_back(before).await;
    assert!(app.home.export().contains("/refunds"));

    app.staff.post("/teams", json!({ "coordinator": "billing", "name": "Sales" })).await.ok();
    app.instruct("billing", "New words.").await;
    assert!(app.staff.call("DELETE", &format!("{TEAM}/draft"), json!({})).await.text.contains("changes Sales too"));
    app.person("admin").await.get("teams/support/releases").await.says("that it shares with Sales");
    app.staff.call("DELETE", &format!("{TEAM}/draft?others=true"), json!({})).await.ok();
    assert!(!app.home.export().contains("New words."));
}
