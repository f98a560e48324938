//! A ticket's leader and its team.

use fastrand::Rng;

use crate::support::model::failure;
use crate::support::prelude::*;
use crate::support::room::LIMIT_REACHED;
use crate::support::shop::use_tool;

async fn decisions(app: &TestApp, key: &str) -> Vec<String> {
    column(&app.posts(key).await.into_iter().filter(|it| !it["decision"].is_null()).collect(), "decision")
}

async fn person(app: &TestApp, role: &str) -> String {
    app.person(role).await;
    app.staff.get("/people").await.ok()["items"].as_array().unwrap().iter().find(|it| it["name"] == role).unwrap()["id"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[tokio::test]
async fn the_leader_alone_runs_delegates_and_wakes_on_the_answer_and_on_a_comment() {
    let app = TestApp::with_tickets().await;
    let key = app.ticket(json!({ "description": "Charged twice" })).await;
    assert_eq!(app.chat(&key, "Later").await, [""; 0]);
    let (finish, decide) =
        (use_tool("set_status", json!({ "status": "in_progress" })), use_tool("record_decision", json!({ "decision": "acted" })));
    app.model.script(
        "front",
        [say("@billing look at it."), finish, decide, say("Under way."), say("Nothing to add."), failure(400, "no")],
    );
    app.model.script("billing", [use_tool("record_decision", json!({ "decision": "failed" })), say("Refunded.")]);
    app.set_ticket(&key, json!({ "status": "todo" })).await;
    let calls = app.model.calls("front");
    assert!(
        calls.iter().all(|call| ["Charged twice", "Money goes to billing.", "Refunds"].iter().all(|words| call.mentions(words)))
    );
    assert!(calls[1].mentions("Refunded.") && app.model.calls("billing")[0].tools().is_empty());
    assert_eq!(app.speakers(), ["front", "billing", "billing", "front", "front", "front"]);
    for text in ["Any news?", "And now?"] {
        app.chat(&key, text).await;
    }
    assert_eq!(decisions(&app, &key).await, ["acted", "acted", "chose_not_to", "failed"]);
    assert_eq!(app.shown(&key).await["status"], "in_progress");
    assert_eq!(
        app.staff.post(&format!("/rooms/{key}/messages"), json!({ "text": "Mine", "decision": "acted" })).await.status,
        422
    );
}

#[tokio::test]
async fn mentioning_a_team_starts_its_leader_and_changes_nothing_else() {
    let app = TestApp::with_tickets().await;
    let key = app.ticket(json!({ "assignee": "nobody" })).await;
    let before = app.shown(&key).await;
    app.model.script("legal", [say("@billing yours.")]);
    assert_eq!(app.chat(&key, "@Claims is this ours?").await[1], "billing is not an approved teammate of legal.");
    assert_eq!((app.speakers(), app.shown(&key).await), (vec!["legal".to_owned()], before));
    app.set_ticket(&key, json!({ "assignee": "agent:shipping", "status": "todo" })).await;
    assert_eq!(app.speakers(), ["shipping"]);
}

#[tokio::test]
async fn a_leader_has_one_run_in_flight_and_cancelling_stops_it() {
    let (app, gate) = (TestApp::with_tickets().await, Gate::new());
    let key = app.ticket(json!({})).await;
    app.model.script("billing", [say("Done. @front").after(&gate)]);
    for text in ["@billing look", "@front one", "@front two"] {
        app.post_in(&key, text).await;
    }
    gate.cancel();
    app.settle().await;
    assert!(["one", "two", "Done."].iter().all(|words| app.model.calls("front")[0].mentions(words)));
    assert_eq!(app.speakers(), ["billing", "front"]);
    app.model.script("front", [Answer::never()]);
    app.post_in(&key, "@front three").await;
    app.model.called("front", 1).await;
    app.set_ticket(&key, json!({ "status": "cancelled" })).await;
    assert_eq!(decisions(&app, &key).await.len(), 1);
}

#[tokio::test]
async fn no_leader_and_members_go_on_for_ever() {
    let app = TestApp::with_tickets().await;
    app.model.usually(|call| say(if call.topic == "front" { "@billing again" } else { "Done" }));
    let key = app.ticket(json!({ "status": "todo" })).await;
    assert_eq!((app.speakers().len(), app.said_in(&key, 0).await.pop().unwrap()), (7, LIMIT_REACHED.to_owned()));
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        app.model.usually(move |_| match rng.u8(..5) {
            0 => use_tool("set_status", json!({ "status": rng.choice(["backlog", "todo", "in_progress"]) })),
            _ => say(&String::from_iter(
                (0..3).map(|_| rng.choice(["@front ", "@billing ", "@shipping ", "@Claims ", "and "]).unwrap()),
            )),
        });
        let key = app.ticket(json!({ "status": "todo" })).await;
        let runs = app.posts(&key).await.iter().filter(|it| !it["work"].is_null()).count();
        assert!((1..=7).contains(&runs), "seed {seed}: {runs} runs");
    }
}

#[tokio::test]
async fn a_team_holds_people_and_one_that_a_person_leads_starts_nothing() {
    let app = TestApp::with_tickets().await;
    let (id, members) = (person(&app, "agent").await, async |team: &str| {
        app.staff.get(&format!("/teams/{team}/members")).await.ok()["items"].take()
    });
    let invited =
        app.staff.post("/invitations", json!({ "email": "new@acme.example", "role": "agent", "team": "claims" })).await.ok();
    let (newcomer, link) = (app.stranger(), format!("/link/{}", invited["link"].as_str().unwrap().rsplit('/').next().unwrap()));
    newcomer.fill(&link, &[("name", "Newcomer"), ("password", crate::support::console::PASSWORD)]).await;
    newcomer.get("calls").await;
    assert_eq!(column(&members("support").await, "name"), ["front", "billing", "shipping", "agent"]);
    let lead = async |team: &str| {
        app.staff.call("PUT", &format!("/teams/{team}/people/{id}"), json!({ "role": "Decides", "leads": true })).await
    };
    assert!(lead("support").await.text.contains("is live on web"));
    lead("claims").await.ok();
    let claims = members("claims").await;
    assert_eq!(
        [column(&claims, "name"), column(&claims, "presence")],
        [["agent", "legal", "Newcomer"], ["away", "idle", "online"]]
    );
    let key = app.ticket(json!({ "team": "claims", "status": "todo" })).await;
    for room in [&key, "team:claims"] {
        app.chat(room, "@Claims anyone?").await;
    }
    assert!(app.speakers().is_empty());
    assert_eq!(app.staff.call("PUT", "/channels/web", json!({ "kind": "web", "responder": "team:claims" })).await.status, 422);
    assert_eq!(app.staff.call("DELETE", &format!("/people/{id}"), json!({})).await.status, 409);
    newcomer.get("teams/claims/work").await.says("Decides").says("A broken button");
}

#[tokio::test]
async fn a_person_is_mailed_when_given_a_ticket_or_mentioned() {
    let mut app = TestApp::usual().await;
    let id = person(&app, "agent").await;
    let smtp = format!("smtp://{}", app.smtp.address);
    let _process = app
        .as_process(&[
            ("SOTTO_SMTP_URL", &smtp),
            ("SOTTO_MAIL_FROM", "sotto@acme.example"),
            ("SOTTO_PUBLIC_URL", "https://help.acme.example"),
        ])
        .await;
    app.staff.post("/tickets", json!({ "title": "Secret", "assignee": id })).await.ok();
    app.smtp.got(1).await;
    app.post_in("SUPPORT-1", "@agent see this").await;
    let mails = app.smtp.got(2).await;
    assert_eq!(
        Vec::from_iter(mails.iter().map(|it| it.subject().unwrap())),
        ["A ticket is yours: SUPPORT-1", "You are mentioned: SUPPORT-1"]
    );
}

#[tokio::test]
async fn an_archived_team_keeps_its_history_and_takes_nothing_new() {
    let app = TestApp::with_tickets().await;
    let (own, lent) = (app.ticket(json!({ "team": "claims" })).await, app.ticket(json!({ "assignee": "team:claims" })).await);
    app.chat("team:claims", "Goodbye").await;
    let ended = app.ticket(json!({ "team": "claims", "status": "done" })).await;
    let admin = app.person("admin").await;
    assert_eq!(app.staff.call("PUT", "/teams/support/archive", json!({ "archived": true })).await.status, 409);
    let page = admin.get("teams/claims/archive").await.says("without an assignee: 2").says(&lent);
    admin.post(page.url.path(), &[("archived", "true")]).await.says("The team is archived");
    assert_eq!(app.tickets("assignee=nobody").await, [lent.clone(), own]);
    assert_eq!(column(&app.staff.get("/teams").await.ok()["items"], "key"), ["support"]);
    assert!(!admin.get("new-ticket").await.html.contains("Claims") && app.chat(&lent, "@Claims hello").await.is_empty());
    for (method, path, body) in [
        ("POST", "/tickets", json!({ "title": "New", "team": "claims" })),
        ("PATCH", "/tickets/ACME-1", json!({ "team": "claims" })),
        ("PATCH", "/tickets/ACME-1", json!({ "assignee": "team:claims" })),
        ("PATCH", "/teams/claims", json!({ "name": "Other" })),
        ("POST", "/rooms/team:claims/messages", json!({ "text": "Hello" })),
        ("DELETE", "/teams/claims", json!({})),
    ] {
        assert!([409, 422].contains(&app.staff.call(method, path, body).await.status), "{method} {path}");
    }
    app.apply(&app.home.export(), &[]).await;
    assert_eq!(app.set_ticket(&ended, json!({ "status": "todo" })).await["assignee"], "nobody");
    admin.get("chats/team:claims").await.says("Goodbye");
    admin.post("teams/claims/archive", &[]).await.says("The team is restored");
    assert_eq!(app.chat("team:claims", "Back").await, ["Words of legal."]);
}

#[tokio::test]
async fn a_member_who_leads_another_team_answers_its_leader_and_a_move_ends_the_former_teams_work() {
    let app = TestApp::with_tickets().await;
    let revision = app.staff.get("/teams/support").await.ok()["revision"].take();
    let connection = json!({ "alias": "legal", "hint": "The law", "approve_revision": revision });
    app.staff.call("PUT", "/teams/support/specialists/legal", connection).await.ok();
    app.model.script(
        "front",
        [say("@legal check"), use_tool("set_status", json!({ "status": "in_progress" })), say("On it."), Answer::never()],
    );
    let key = app.ticket(json!({ "status": "todo" })).await;
    assert_eq!(app.speakers(), ["front", "legal", "front", "front"]);
    assert_eq!(decisions(&app, &key).await, ["acted"; 2]);
    app.post_in(&key, "Any news?").await;
    app.model.called("front", 1).await;
    app.set_ticket(&key, json!({ "team": "claims" })).await;
    assert_eq!(app.speakers(), ["front", "legal"]);
}
