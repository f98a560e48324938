//! A room's members, its board and its schedules.

use crate::support::draft::TEAM;
use crate::support::meta::with;
use crate::support::prelude::*;
use crate::support::room::ROOM;
use crate::support::shop::use_tool;

async fn schedule(app: &TestApp, fields: Value) -> String {
    let usual = json!({ "name": "Report", "agent": "billing", "instructions": "Sum up.", "rhythm": { "every": "hour", "minute": 5 }, "time_zone": "UTC", "room": ROOM });
    format!("/schedules/{}", app.staff.post("/schedules", with(usual, fields)).await.ok()["id"].as_str().unwrap())
}

#[tokio::test]
async fn members_have_titles_avatars_a_reporting_line_and_names_of_their_own() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    let fill = async |fields: &[(&str, &str)]| admin.fill("teams/support/chat", fields).await;
    fill(&[("title shipping", "Dispatcher"), ("avatar shipping", "🚚"), ("above shipping", "billing")]).await.says("Saved");
    fill(&[("above billing", "shipping")]).await.says("must end at the lead");
    fill(&[("avatar billing", "<b>")]).await.says("one emoji");
    let shipping = app.staff.get(&format!("/rooms/{ROOM}")).await.ok()["members"][2].take();
    assert_eq!([&shipping["title"], &shipping["avatar"], &shipping["reports_to"]], ["Dispatcher", "🚚", "billing"]);
    let twin = app
        .staff
        .call("PUT", "/agents/shipping", json!({ "name": "BILLING", "model": "main/shipping", "instructions": "Hi" }))
        .await;
    assert!(twin.status >= 400 && twin.text.contains("two members"), "{twin:?}");
}

#[tokio::test]
async fn only_the_lead_keeps_the_board() {
    let app = TestApp::usual().await;
    let board = |text: &str| use_tool("update_board", json!({ "items": [{ "text": text, "done": true }] }));
    app.model.script("front", [board("Find the parcel")]);
    app.model.script("billing", [board("Mine now")]);
    app.chat(ROOM, "@front @billing go").await;
    assert_eq!(app.person("agent").await.get(&format!("chats/{ROOM}")).await.texts("#board bdi"), ["Find the parcel"]);
    assert!(app.model.calls("billing")[0].mentions("Find the parcel"));
}

#[tokio::test]
async fn an_agent_that_mentions_its_team_in_a_direct_chat_posts_there_too() {
    let app = TestApp::usual().await;
    let title = app.staff.get(&format!("/rooms/{ROOM}")).await.ok()["title"].take();
    app.model
        .script("billing", [say("Only for you."), say(&format!("@{} prices rise. @shipping note it.", title.as_str().unwrap()))]);
    for _ in 0..2 {
        app.chat("agent:billing", "News?").await;
    }
    let posts = app.posts(ROOM).await;
    assert_eq!((posts.len(), &posts[0]["said_in"], app.model.calls("shipping").len()), (1, &json!("agent:billing"), 0));
    for method in ["PUT", "PATCH", "DELETE"] {
        assert!([404, 405].contains(&app.staff.call(method, &format!("/rooms/{ROOM}/messages/1"), json!({})).await.status));
    }
}

#[tokio::test]
async fn a_removed_members_run_is_cancelled_and_the_lead_stays_until_another_leads() {
    let app = TestApp::usual().await;
    app.model.script("billing", [Answer::never()]);
    app.post_in(ROOM, "@billing @shipping report").await;
    app.model.called("billing", 1).await;
    let remove = async |agent: &str| app.staff.call("DELETE", &format!("{TEAM}/specialists/{agent}"), json!({})).await;
    remove("billing").await.ok();
    app.settle().await;
    assert_eq!(app.said_in(ROOM, 0).await, ["billing has left the team.", "Words of shipping."]);
    assert!(remove("front").await.status >= 400 && app.staff.call("DELETE", "/agents/front", json!({})).await.status >= 400);
    app.staff.call("PATCH", TEAM, json!({ "coordinator": "shipping" })).await.ok();
    assert_eq!(app.chat(ROOM, "Who leads?").await, ["Words of shipping."]);
    remove("front").await.ok();
}

#[tokio::test]
async fn disbanding_pauses_schedules_and_leaves_the_room_to_read() {
    let app = TestApp::usual().await;
    let path = schedule(&app, json!({})).await;
    app.chat(ROOM, "Goodbye").await;
    app.staff.call("DELETE", "/channels/web", json!({})).await.ok();
    app.staff.call("DELETE", TEAM, json!({})).await.ok();
    assert_eq!(app.staff.get("/schedules").await.ok()["items"][0]["next_runs"], json!([]), "{path}");
    let closed = app.staff.get("/rooms").await.ok()["items"].as_array_mut().unwrap().pop().unwrap();
    let room = closed["room"].as_str().unwrap();
    assert_eq!(app.said_in(room, 0).await, ["Words of front.", "The team was disbanded."]);
    assert_eq!(app.staff.post(&format!("/rooms/{room}/messages"), json!({ "text": "Hello?" })).await.status, 409);
    assert!(app.person("agent").await.get(&format!("chats/{room}")).await.says("Goodbye").texts("#writer").is_empty());
}

#[tokio::test]
async fn a_schedule_posts_a_run_message_or_a_result_and_anyone_can_run_it() {
    let app = TestApp::usual().await;
    let path = schedule(&app, json!({ "as_message": true })).await;
    let page =
        app.person("agent").await.post(&format!("{}/run", path.trim_start_matches('/')), &[("extra", "Only Spain.")]).await;
    app.settle().await;
    let posts = app.posts(ROOM).await;
    assert!(page.url.path().ends_with(ROOM) && posts[0]["name"].as_str().unwrap().ends_with("agent"), "{posts:?}");
    assert!(
        posts[1]["text"] == "Words of billing."
            && ["Sum up.", "Only Spain."].iter().all(|it| app.model.calls("billing")[0].mentions(it))
    );
    assert_eq!(app.model.calls("billing")[0].tools(), ["hand_off"; 0]);

    app.staff.call("DELETE", &path, json!({})).await.ok();
    schedule(&app, json!({})).await;
    app.model.script("billing", [say("All paid. @shipping")]);
    app.skip(3_600);
    eventually("the result", async || app.posts(ROOM).await.len() == 3).await;
    app.settle().await;
    assert_eq!((&app.posts(ROOM).await[2]["text"], app.model.calls("shipping").len()), (&json!("All paid. @shipping"), 0));
}

#[tokio::test]
async fn staff_create_list_and_cancel_schedules_by_asking_within_their_role() {
    let app = TestApp::usual().await;
    let create = || use_tool("create_schedule", json!({ "name": "Morning", "instructions": "Sum up.", "cron": "0 9 * * *" }));
    let all = async || app.staff.get("/schedules").await.ok()["items"].take();
    app.model.script("front", [create(), say("@billing you try.")]);
    app.model.script("billing", [create()]);
    app.staff_as("agent").post(&format!("/rooms/{ROOM}/messages"), json!({ "text": "Every day" })).await.ok();
    app.settle().await;
    assert!(app.results("front")[0].contains("role admin") && all().await == json!([]));

    app.model.script("front", [create(), use_tool("list_schedules", json!({}))]);
    assert!(app.chat(ROOM, "Every day").await[0].starts_with("The schedule “Morning” is set"));
    let id = all().await[0]["id"].take();
    assert!(app.results("front")[1].contains(id.as_str().unwrap()));
    app.model.script("front", [use_tool("cancel_schedule", json!({ "id": id }))]);
    assert_eq!(app.chat(ROOM, "No more").await[0], "The schedule “Morning” is stopped.");
    assert_eq!(all().await[0]["next_runs"], json!([]));
    app.model.script("front", [create(), create()]);
    app.chat(ROOM, "A new one").await;
    assert_eq!(column(&all().await, "name"), ["Morning"; 2]);
}
