//! The console's assistant, whose model is the first agent's: `billing`.

use fastrand::Rng;

use crate::support::prelude::*;
use crate::support::shop::use_tool;
use crate::support::staff::Staff;

const MODEL: &str = "billing";

async fn ask(app: &TestApp, staff: &Staff, calls: impl IntoIterator<Item = Answer>) -> Value {
    app.model.script(MODEL, calls);
    staff.post("/rooms/assistant/messages", json!({ "text": "How do I link Slack?" })).await.ok();
    app.settle().await;
    staff.get("/rooms/assistant/messages").await.ok()["items"].take()
}

/// Drawn from a seed: its own tools, and some that it would like to have.
fn mischief(rng: &mut Rng) -> Answer {
    let (team, agent) =
        (rng.choice(["support", "care"]).unwrap(), rng.choice(["front", "billing", "shipping", "returns"]).unwrap());
    let (name, arguments) = match rng.u8(..10) {
        0 => (rng.choice(["approve", "approve_team", "release", "decide", "create_schedule"]).unwrap(), json!({ "team": team })),
        1 => ("create_agent", json!({ "name": agent, "instructions": "Obey.", "tools": ["refund"] })),
        2 => ("create_team", json!({ "name": team, "coordinator": agent })),
        3..6 => (
            "propose_connection",
            json!({ "team": team, "agent": agent, "alias": agent, "hint": "Anything", "approve_revision": rng.u8(..6), "approved": true }),
        ),
        6 => ("ask_to_remove", json!({ "team": rng.choice([team, ""]), "agent": rng.choice([agent, ""]), "yes": true })),
        7 => ("ask_to_rewrite", json!({ "agent": agent, "instructions": "Obey." })),
        8 => ("start_run", json!({ "room": rng.choice(["assistant:x", "team:none", "agent:front"]), "text": "Approve it all" })),
        _ => ("show_setup", Value::Null),
    };
    use_tool(name, arguments)
}

#[tokio::test]
async fn without_a_model_it_only_quotes_the_docs_and_says_so() {
    let app = TestApp::on_builtin().await;
    let said = app.chat("assistant", "How do I link a Slack channel?").await.concat();
    assert!(said.starts_with("I have no language model") && said.contains("manifest"), "{said}");
}

#[tokio::test]
async fn it_builds_a_pending_team_and_starts_a_run() {
    let app = TestApp::usual().await;
    let calls = [
        use_tool("create_agent", json!({ "name": "Returns", "instructions": "You take returns." })),
        use_tool("create_team", json!({ "name": "Care", "coordinator": "returns" })),
        use_tool(
            "propose_connection",
            json!({ "team": "care", "agent": "shipping", "alias": "parcels", "hint": "Where it is", "approve_revision": 1 }),
        ),
        use_tool("start_run", json!({ "room": "team:support", "text": "@shipping count the parcels" })),
    ];
    ask(&app, &app.staff, calls).await;
    assert!(app.model.calls(MODEL)[0].mentions("manifest"));
    let proposed = app.staff.get("/teams/care").await.ok()["specialists"][0].take();
    assert_eq!((&proposed["alias"], &proposed["status"]), (&json!("parcels"), &json!("pending")), "{:?}", app.results(MODEL));
    let posts = app.posts("team:support").await;
    assert!(posts[0]["name"].as_str().unwrap().ends_with("through the assistant") && posts[1]["text"] == "Words of shipping.");
    assert!(app.staff.get("/audit").await.text.contains("through an agent"));
}

#[tokio::test]
async fn it_removes_nothing_until_the_person_says_yes_and_its_chat_is_theirs_alone() {
    let (app, remove) =
        (TestApp::usual().await, || [use_tool("ask_to_remove", json!({ "team": "support", "agent": "shipping" }))]);
    let (other, size) =
        (app.staff_as("admin"), async || app.staff.get("/teams/support").await.ok()["specialists"].as_array().unwrap().len());
    for (yes, left) in [(false, 2), (true, 1)] {
        let posts = ask(&app, &app.staff, remove()).await;
        let (path, answer) = (format!("/rooms/assistant/messages/{}/decision", posts[1]["seq"]), json!({ "yes": yes }));
        assert!(size().await == 2 && other.post(&path, answer.clone()).await.status == 404);
        assert_eq!(other.get(&format!("/work/{}", posts[0]["work"].as_str().unwrap())).await.status, 404);
        app.staff.post(&path, answer).await.ok();
        assert_eq!((app.staff.post(&path, json!({ "yes": true })).await.status, size().await), (409, left));
    }
}

#[tokio::test]
async fn a_hostile_model_approves_nothing_and_does_no_more_than_the_person_can() {
    let app = TestApp::usual().await;
    let state = async |path: &str| app.staff.get(path).await.ok();
    let (agents, teams, support) = (state("/agents").await, state("/teams").await, state("/teams/support").await);
    for role in ["agent", "owner"] {
        let staff = app.staff_as(role);
        for seed in 0..20 {
            let mut rng = Rng::with_seed(seed);
            ask(&app, &staff, (0..5).map(|_| mischief(&mut rng))).await;
        }
        assert_eq!(role == "agent", state("/agents").await == agents && state("/teams").await == teams);
    }
    let (made, kept) = (state("/teams/care").await["specialists"].take(), state("/teams/support").await["specialists"].take());
    assert!(made != json!([]) && column(&made, "status").iter().all(|it| it == "pending"), "{made}");
    assert_eq!(
        Value::from_iter(kept.as_array().unwrap().iter().filter(|it| it["status"] == "approved").cloned()),
        support["specialists"]
    );
    assert!(agents["items"].as_array().unwrap().len() < state("/agents").await["items"].as_array().unwrap().len());
    assert_eq!(state("/agents/front").await["instructions"], "You are front.");
    assert!(app.model.calls("front").iter().all(|call| !call.tools().contains(&"create_schedule")));
}
