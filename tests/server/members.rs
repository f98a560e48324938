//! Roles, tokens, workspaces and the audit log.

use crate::support::console::PASSWORD;
use crate::support::prelude::*;
use crate::support::staff::Staff;

async fn path_of(app: &TestApp, role: &str) -> String {
    let people = app.staff.get("/people").await.ok();
    let person = people["items"].as_array().unwrap().iter().find(|it| it["name"] == role).unwrap();
    format!("people/{}", person["id"].as_str().unwrap())
}

#[tokio::test]
async fn nobody_gives_or_takes_a_higher_role_and_the_last_owner_stays() {
    let app = TestApp::usual().await;
    let (owner, admin) = (app.person("owner").await, app.person("admin").await);
    let (of_owner, of_admin) = (path_of(&app, "owner").await, path_of(&app, "admin").await);
    for path in [format!("{of_admin}/role"), format!("{of_owner}/remove"), "people".to_owned(), "tokens".to_owned()] {
        assert_eq!(
            admin.post(&path, &[("role", "owner"), ("email", "new@acme.example"), ("name", "New")]).await.status,
            403,
            "{path}"
        );
    }
    for action in ["remove", "role"] {
        owner.post(&format!("{of_owner}/{action}"), &[("role", "admin")]).await.says("A workspace needs an owner");
    }
    owner.post(&format!("{of_admin}/role"), &[("role", "owner")]).await.says("The role is changed");
    let paths = [format!("/{of_owner}"), format!("/{of_admin}")];
    let (one, other) =
        tokio::join!(app.staff.call("DELETE", &paths[0], json!({})), app.staff.call("DELETE", &paths[1], json!({})));
    assert_eq!(one.status + other.status, 204 + 409);
    assert_eq!(owner.get("teams").await.status + admin.get("teams").await.status, 200 + 404);
}

#[tokio::test]
async fn a_persons_tokens_and_invitations_end_with_their_rights() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    let created = admin.fill("tokens", &[("name", "Script"), ("role", "admin")]).await;
    let script = Staff { token: created.texts(".copy code").remove(0), ..app.staff.clone() };
    assert!(!admin.get("tokens").await.html.contains(&script.token));
    let child = script.post("/tokens", json!({ "name": "Child", "role": "agent" })).await.ok();
    let child = Staff { token: child["token"].as_str().unwrap().to_owned(), ..app.staff.clone() };
    let link = admin.fill("people", &[("email", "new@acme.example")]).await.texts(".copy code").remove(0);
    let statuses =
        async || [script.get("/teams").await.status, child.get("/teams").await.status, app.stranger().get(&link).await.status];
    assert_eq!(statuses().await, [200; 3]);
    app.staff.call("PATCH", &format!("/{}", path_of(&app, "admin").await), json!({ "role": "agent" })).await.ok();
    assert_eq!(statuses().await, [401, 401, 404]);
}

#[tokio::test]
async fn a_token_is_revoked_and_an_invitation_withdrawn() {
    let app = TestApp::usual().await;
    let (owner, link) = (app.person("owner").await, app.invite("new@acme.example", "agent").await);
    owner.submit(&owner.get("people").await, "[action$=withdraw]", &[]).await.says("withdrawn");
    owner.submit(&owner.get("tokens").await, "[action$=revoke]", &[]).await.says("revoked");
    assert_eq!((app.stranger().get(&link).await.status, app.staff.get("/teams").await.status), (404, 401));
}

#[tokio::test]
async fn one_account_joins_several_workspaces_and_an_invitation_opens_no_account() {
    let app = TestApp::usual().await;
    let (owner, agent) = (app.person("owner").await, app.person("agent").await);
    app.home.run(&["workspace", "set", "acme", "--teams=off"]).ok();
    assert_eq!(owner.post("new-workspace", &[("workspace", "Acme")]).await.url.path(), "/app/acme-2");
    owner.get("/app/acme-2/teams").await.says("Teams is not in your plan");
    owner.fill("/app/acme-2/settings", &[("name", "Outlet")]).await;

    let link = owner
        .fill("/app/acme-2/people", &[("email", "agent@acme.example"), ("role", "admin")])
        .await
        .texts(".copy code")
        .remove(0);
    assert_eq!(owner.post(&link, &[("name", "Thief"), ("password", PASSWORD)]).await.says("has an account").status, 409);
    let joined = agent.fill(&link, &[]).await;
    assert_eq!(
        (joined.url.path(), joined.texts(".floating a span")),
        ("/app/acme-2", vec!["Acme".to_owned(), "Outlet".to_owned()])
    );
    assert_eq!((agent.get("/app/acme-2/people").await.status, agent.get("people").await.status), (200, 403));
}

#[tokio::test]
async fn the_audit_log_says_who_changed_or_approved_what_and_holds_no_secret() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    let pending = admin.fill("teams/support/teammate?agent=billing", &[("hint", "Refunds")]).await;
    admin.submit(&pending, ".review form", &[]).await;
    app.staff.call("PUT", "/providers/main", json!({ "kind": "openai", "api_key": "fresh-secret" })).await.ok();
    app.apply("workspace = \"acme\"", &[]).await;
    let log = app.staff.get("/audit?limit=3").await.ok();
    let line = |it: &Value| ["actor", "action", "detail"].map(|key| it[key].as_str().unwrap()).join(" | ");
    assert_eq!(
        log["items"].as_array().unwrap().iter().map(line).collect::<Vec<_>>(),
        [
            "The token “Command line” | Changed a provider | main: api_key, base_url",
            "admin (admin@acme.example) | Approved a connection | billing in support, as “billing”: Refunds",
            "admin (admin@acme.example) | Edited a connection | billing in support, as “billing”: Refunds",
        ]
    );
    assert!(!admin.get("audit").await.says("The operator").html.contains("fresh-secret"));
}

#[tokio::test]
async fn a_person_is_invited_into_a_team_and_keeps_its_lead_through_a_change_of_role() {
    let app = TestApp::with_tickets().await;
    let link = app.home.run(&["person", "invite", "tom@acme.example", "--workspace=acme", "--role=admin", "--team=claims"]).ok();
    let tom = app.stranger();
    tom.fill(
        &format!("/link/{}", link.trim().rsplit('/').next().unwrap()),
        &[("name", "Tom"), ("password", "a long enough password")],
    )
    .await;
    let place = async |team: &str, fields: &[(&str, &str)]| {
        tom.submit(&tom.get(&format!("teams/{team}/work")).await, "#place", fields).await
    };
    let members = async || column(&app.staff.get("/teams/claims/members").await.ok()["items"], "name");
    assert_eq!(members().await, ["legal", "Tom"]);
    place("claims", &[("leads", "true")]).await.says("Saved");
    place("claims", &[("role", "Appeals")]).await.says("Appeals");
    assert_eq!(members().await, ["Tom", "legal"]);
    place("support", &[("leads", "true")]).await.says("The team is live on web");

    tom.fill("teams/claims/work", &[("identifier", "LAW"), ("default", "true")]).await.says("This is the default team");
    let key = app.ticket(json!({})).await;
    tom.submit(&tom.get(&format!("tickets/{key}/edit")).await, "form.sheet", &[]).await;
    assert_eq!((key.as_str(), app.tickets("").await.len()), ("LAW-1", 0));
}
