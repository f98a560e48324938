//! Scheduled tasks.

use crate::support::meta::with;
use crate::support::prelude::*;
use crate::support::shop::{backend, use_tool};

fn daily() -> Value {
    json!({ "name": "Report", "agent": "front", "instructions": "Sum up.", "rhythm": { "every": "day", "at": "02:30" }, "time_zone": "Europe/Berlin" })
}

async fn create(app: &TestApp, fields: Value) -> String {
    format!("/schedules/{}", app.staff.post("/schedules", with(daily(), fields)).await.ok()["id"].as_str().unwrap())
}

async fn runs(app: &TestApp, schedule: &str) -> Value {
    app.staff.get(&format!("{schedule}/runs")).await.ok()["items"].take()
}

fn skip_to(app: &TestApp, time: jiff::Timestamp) {
    app.skip(((time.as_millisecond() - app.now()) / 1_000 + 1).try_into().unwrap());
}

async fn next_runs(app: &TestApp) -> Vec<jiff::Timestamp> {
    let times = app.staff.get("/schedules").await.ok()["items"][0]["next_runs"].take();
    times.as_array().unwrap().iter().map(|time| time.as_str().unwrap().parse().unwrap()).collect()
}

#[tokio::test]
async fn a_coordinators_task_runs_its_team_and_the_result_is_kept_mailed_and_posted() {
    let (app, hook) = (TestApp::on_mail("").await, backend());
    let schedule = create(&app, json!({ "email": "boss@acme.example", "webhook_url": format!("{}/report", hook.url) })).await;
    app.model.script("front", [consult(&["billing"; 6]), say("All is well.")]);
    app.staff.post(&format!("{schedule}/runs"), json!({})).await.ok();
    let posted = hook.called("/report", 1).await.remove(0);
    assert!(posted.body["data"]["run"]["result"] == "All is well." && posted.headers["webhook-signature"].starts_with("v1,"));
    assert_eq!(app.smtp.got(1).await[0].body_text(0).unwrap().trim(), "All is well.");
    assert_eq!(
        (app.model.calls("billing").len(), &runs(&app, &schedule).await[0]["receipt"]["limit"]),
        (5, &json!("consultations"))
    );
    assert_eq!(app.staff.conversations().await, json!([]));
}

#[tokio::test]
async fn it_fires_once_a_day_across_both_changes_of_the_clocks() {
    let app = TestApp::usual().await;
    let schedule = create(&app, json!({ "paused": true })).await;
    let zone = jiff::tz::TimeZone::get("Europe/Berlin").unwrap();
    let later = jiff::Timestamp::from_millisecond(app.now() + 5 * 86_400_000).unwrap();
    for change in zone.following(later).take(2).map(|change| change.timestamp()) {
        let hours = |count| change + jiff::SignedDuration::from_hours(count);
        skip_to(&app, hours(-12));
        let before = runs(&app, &schedule).await.as_array().unwrap().len();
        app.staff.call("PUT", &schedule, daily()).await.ok();
        let times = next_runs(&app).await;
        assert!(times[0] <= change && times[1] > hours(20), "{times:?}");
        for time in [times[0], hours(1), hours(2)] {
            skip_to(&app, time);
            eventually("the run", async || next_runs(&app).await[0] == times[1]).await;
            app.settle().await;
        }
        assert_eq!(runs(&app, &schedule).await.as_array().unwrap().len(), before + 1);
        app.staff.call("PUT", &schedule, with(daily(), json!({ "paused": true }))).await.ok();
    }
}

#[tokio::test]
async fn after_downtime_only_the_latest_missed_run_fires_and_a_restart_repeats_nothing() {
    let mut app = TestApp::usual().await;
    let schedule = create(&app, json!({ "rhythm": { "every": "hour", "minute": 15 } })).await;
    let times = next_runs(&app).await;
    app.stop().await;
    skip_to(&app, times[3] + jiff::SignedDuration::from_mins(5));
    app.restart().await;
    app.model.called("front", 1).await;
    app.restart().await;
    app.hurry("the result", async || !runs(&app, &schedule).await[0]["result"].is_null()).await;
    assert_eq!(
        Vec::from_iter(column(&runs(&app, &schedule).await, "due_at").iter().map(|it| it.parse::<jiff::Timestamp>().unwrap())),
        [times[3]]
    );
    assert_eq!((app.model.all_calls().len(), next_runs(&app).await[0]), (1, times[4]));
}

#[tokio::test]
async fn two_nodes_fire_a_run_once() {
    let app = TestApp::usual().await;
    let schedule = create(&app, json!({ "rhythm": { "every": "cron", "cron": "0 * * * *" } })).await;
    // SQLite admits one node, which then fires alone.
    let _other = if app.home.database_url.is_empty() { None } else { Some(app.second_node().await) };
    for (count, time) in (1..).zip(next_runs(&app).await) {
        skip_to(&app, time);
        app.model.called("front", count).await;
        eventually("the result", async || !runs(&app, &schedule).await[0]["result"].is_null()).await;
    }
    assert_eq!((runs(&app, &schedule).await.as_array().unwrap().len(), app.model.all_calls().len()), (5, 5));
}

#[tokio::test]
async fn a_task_cannot_skip_sign_off_or_write_memory_and_a_failure_is_its_result() {
    let (app, shop) = TestApp::with_shop().await;
    app.give("billing", &["refund", "memory"]).await;
    let schedule = create(&app, json!({ "agent": "billing" })).await;
    app.model.script("billing", [use_tool("refund", json!({ "order": "7" })), hand_off("Stuck")]);
    app.staff.post(&format!("{schedule}/runs"), json!({})).await.ok();
    app.settle().await;
    let run = runs(&app, &schedule).await[0].take();
    assert!(run["failed"] == true && run["result"] == "The task was not done. Stuck", "{run}");
    assert!(app.model.calls("billing")[0].tools() == ["hand_off", "refund"] && shop.all_calls().is_empty());
    app.decide(json!({ "verdict": "approve" })).await;
    assert_eq!((shop.all_calls().len(), app.model.all_calls().len()), (1, 2));
}

#[tokio::test]
async fn the_console_previews_saves_and_runs_one_and_names_what_is_wrong() {
    let app = TestApp::usual().await;
    let admin = app.person("admin").await;
    let weekly = [
        ("name", "Report"),
        ("instructions", "Sum up."),
        ("every", "week"),
        ("on", "Sunday"),
        ("at", "18:30"),
        ("time_zone", "Asia/Tokyo"),
    ];
    let fill = async |more: &[(&str, &str)]| admin.fill("new-schedule", &[&weekly[..], more].concat()).await;
    let times = fill(&[("preview", "1")]).await.texts(".facts p");
    assert!(times.len() == 5 && times.iter().all(|time| time.starts_with("Sun") && time.ends_with("18:30 JST")), "{times:?}");
    fill(&[("time_zone", "Mars")]).await.says("no such zone");
    fill(&[("every", "cron"), ("cron", "0 9 30 2 *")]).await.says("names no time");
    fill(&[("email", "boss@acme.example")]).await.says("No mail can be sent");
    let page = fill(&[]).await.says("Saved");
    admin.submit(&page, "form[action$=run]", &[]).await;
    app.settle().await;
    admin.get(page.url.path()).await.says("Words of billing.");
    admin.submit(&page, "form[action$=delete]", &[]).await.says("No schedules");
}

#[tokio::test]
async fn deleting_its_agent_pauses_a_schedule() {
    let app = TestApp::usual().await;
    app.instruct("extra", "Report.").await;
    let schedule = json!({ "name": "A", "agent": "extra", "instructions": "Hi", "rhythm": { "every": "day", "at": "09:00" }, "time_zone": "UTC" });
    app.staff.post("/schedules", schedule).await.ok();
    app.staff.call("DELETE", "/agents/extra", json!({})).await.ok();
    assert_eq!(column(&app.staff.get("/schedules").await.ok()["items"], "next_at"), ["null"]);
}
