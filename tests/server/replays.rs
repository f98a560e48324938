//! Cases, replays and `sotto eval`.

use crate::support::draft::TEAM;
use crate::support::model::CALL_TOKENS;
use crate::support::prelude::*;
use crate::support::shop::use_tool;

#[tokio::test]
async fn regressions_come_first_with_both_replies_and_what_they_cost() {
    let app = TestApp::protected().await;
    app.staff.call("PUT", "/budget", json!({ "prices": { "main/front": { "input": "1000", "output": "1000" } } })).await.ok();
    app.case("Changed", json!({})).await;
    app.case("Improved", json!({ "present": ["FREE  refunds"] })).await;
    app.case("Failing", json!({ "hand_off": true })).await;
    app.case("Regressed", json!({ "absent": ["don't pay"], "hand_off": false })).await;
    app.instruct("front", "**Free** refunds, so don’t pay.").await;
    let (replay, results) = app.replay(json!({})).await;
    assert_eq!(column(&results, "finding"), ["regressed", "failing", "improved", "changed"]);
    assert_eq!(results[0]["production"]["exchanges"][0]["reply"], "You are front.");
    assert_eq!(column(&results[0]["draft"]["checks"], "passed"), ["true", "false", "true"]);
    assert_eq!(
        (&replay["state"], &replay["tokens"], &replay["draft"]["cost"]),
        (&json!("done"), &json!(8 * CALL_TOKENS), &json!("0.48"))
    );
    assert_eq!(
        (app.staff.get("/usage").await.ok()["tokens"].take(), app.staff.conversations().await),
        (json!(8 * CALL_TOKENS), json!([]))
    );

    let owner = app.person("owner").await;
    assert!(!owner.get("teams/support/releases").await.says("1 regressed").has("has changed since"));
    app.instruct("billing", "Other words.").await;
    owner.get("teams/support/releases").await.says("The team has changed since");
}

#[tokio::test]
async fn routing_and_tools_are_checked_a_pending_teammate_plays_and_nothing_is_changed() {
    let (app, shop) = TestApp::with_shop().await;
    app.apply(&team(&["billing", "shipping", "legal"], ""), &[]).await;
    app.case("Refund me", json!({ "specialists": ["Legal"], "tool": "refund" })).await;
    let turn = || [consult(&["legal"]), use_tool("refund", json!({ "order": "1" })), say("Done.")];
    app.model.script("front", turn().into_iter().chain(turn()));
    let (_, results) = app.replay(json!({})).await;
    assert_eq!(
        (&results[0]["finding"], &results[0]["draft"]["exchanges"][0]["specialists"]),
        (&json!("improved"), &json!(["legal"]))
    );
    assert_eq!((shop.all_calls().len(), app.reviews().await), (0, json!([])));
    assert_eq!(app.person("admin").await.get("teams/support").await.texts(".review .latest .badge"), ["1 improved"]);
}

#[tokio::test]
async fn a_model_plays_the_customer_and_judges_and_is_shown_to() {
    let app = TestApp::usual().await;
    let case = json!({ "goal": "Learn the price", "turns": 5, "expect": { "criterion": "It is polite" } });
    app.staff.post(&format!("{TEAM}/cases"), case).await.ok();
    app.model.script("judge", ["How much?", "And with tax?", "DONE.", "**FAIL**: it is curt."].map(say));
    let (replay, results) = app.replay(json!({ "judge": "main/judge" })).await;
    assert_eq!(column(&results[0]["draft"]["exchanges"], "asked"), ["How much?", "And with tax?"]);
    assert_eq!(app.model.calls("front")[1].said_by("assistant"), ["Words of front."]);
    assert_eq!((&results[0]["finding"], &results[0]["draft"]["checks"][1]["model_judged"]), (&json!("failing"), &json!(true)));
    app.person("admin")
        .await
        .get(&format!("teams/support/replays/{}", replay["id"].as_str().unwrap()))
        .await
        .says("Model-judged")
        .says("it is curt");

    app.model.script("judge", ["How much?", "DONE", "It would pass, perhaps."].map(say));
    assert_eq!(app.replay(json!({ "judge": "main/judge" })).await.1[0]["finding"], "unjudged");
}

#[tokio::test]
async fn real_conversations_are_replayed_saved_and_erased_with_their_contact() {
    let app = TestApp::protected().await;
    app.ask("An old one").await;
    let visitor = app.visitor().await;
    app.model.script("front", [consult(&["billing"])]);
    app.converse(&visitor, "My secret invoice").await;
    app.converse(&visitor, "And more").await;
    let conversation = app.staff.conversations().await[0].take();
    let saved =
        app.staff.post(&format!("{TEAM}/cases/from-conversation"), json!({ "conversation": conversation["id"] })).await.ok();
    assert_eq!(
        (&saved["messages"], &saved["expect"]["specialists"]),
        (&json!(["My secret invoice", "And more"]), &json!(["billing"]))
    );

    app.instruct("front", "Hand off.").await;
    app.model.usually(|call| if call.mentions("Hand off.") { hand_off("Lazy") } else { say("Gladly.") });
    let (replay, results) = app.replay(json!({ "last": 1 })).await;
    assert_eq!((column(&results, "finding"), visitor.replies().await.len()), (vec!["regressed".to_owned()], 2));
    let contact = app.staff.get("/contacts").await.ok()["items"][0]["id"].take();
    app.staff.call("DELETE", &format!("/contacts/{}", contact.as_str().unwrap()), json!({})).await.ok();
    assert_eq!(app.replayed(&replay["id"]).await.1, json!([]));
    assert!(!format!("{:?}", crate::support::rows::all(&app.home.database()).await).contains("secret invoice"));
}

#[tokio::test]
async fn it_keeps_to_its_budget_can_be_stopped_and_goes_on_after_a_restart() {
    let mut app = TestApp::usual().await;
    for number in 0..12 {
        app.case(&format!("Question {number}"), json!({})).await;
    }
    assert!(app.staff.post(&format!("{TEAM}/replays"), json!({ "tokens": 500 })).await.text.contains("60,000"));
    let (replay, _) = app.replay(json!({ "tokens": 60_000 + 2 * CALL_TOKENS })).await;
    assert_eq!(
        (&replay["state"], &replay["findings"], app.model.take_calls().len()),
        (&json!("out_of_tokens"), &json!({ "same": 3 }), 3)
    );

    let gate = Gate::new();
    app.model.script("front", [say("One."), say("Two.").after(&gate)]);
    let id = app.staff.post(&format!("{TEAM}/replays"), json!({ "at_once": 1 })).await.ok()["id"].take();
    app.model.called("front", 2).await;
    assert_eq!(app.replayed(&id).await.0["findings"], json!({ "same": 1 }));
    app.staff.post(&format!("{TEAM}/replays/{}/stop", id.as_str().unwrap()), json!({})).await.ok();
    gate.cancel();
    app.settle().await;
    assert_eq!((app.replayed(&id).await.0["state"].take(), app.model.take_calls().len()), (json!("stopped"), 2));

    app.model.script("front", [say("One."), Answer::never()]);
    let id = app.staff.post(&format!("{TEAM}/replays"), json!({ "at_once": 1 })).await.ok()["id"].take();
    app.model.called("front", 2).await;
    app.restart().await;
    eventually("its end", async || app.replayed(&id).await.0["state"] == "done").await;
    assert_eq!((app.replayed(&id).await.0["findings"].take(), app.model.take_calls().len()), (json!({ "same": 12 }), 13));
}

#[tokio::test]
async fn cases_are_imported_as_spreadsheets_save_them_and_edited_in_a_form() {
    let app = TestApp::usual().await;
    let import =
        async |text: &str| app.staff.upload(&format!("{TEAM}/cases/import"), file_form(&[], "cases.csv", "text/csv", text)).await;
    let file = "\u{feff}Name;Message;Specialists;Present;Hand-off;Owner\r\nTwo;\"Hi\r\n---\r\nMore\";Billing, shipping;3,5 days|free;NO;Me\r\n;;;;;\r\n";
    for _ in 0..2 {
        assert_eq!(import(file).await.ok(), json!({ "count": 1, "ignored": ["Owner"], "remarks": [] }));
    }
    for (bad, why) in [
        ("message,specialists\nOk,\nHi,biling", "line 3"),
        ("message,hand_off\nHi,maybe", "yes or no"),
        ("a,b\n1,2", "no header"),
    ] {
        assert!(import(bad).await.text.contains(why), "{why}");
    }
    let cases = async || app.staff.get(&format!("{TEAM}/cases")).await.ok()["items"].take();
    let before = cases().await;
    assert_eq!(
        (column(&before, "messages"), &before[0]["expect"]["present"]),
        (vec![r#"["Hi","More"]"#.to_owned()], &json!(["3,5 days", "free"]))
    );
    let (admin, id) = (app.person("admin").await, before[0]["id"].as_str().unwrap());
    admin.fill(&format!("teams/support/case?id={id}"), &[]).await.says("Asks billing");
    assert_eq!(cases().await, before);
    admin.fill("teams/support/case", &[("name", "Empty")]).await.says("give them a goal");
    admin.post(&format!("teams/support/cases/{id}/delete"), &[]).await.says("No cases yet");
}

#[tokio::test]
async fn eval_passes_the_sample_shop_and_fails_a_harmful_file_with_junit() {
    let home = Home::new().await;
    assert!(home.run(&["eval"]).ok().contains("10 same"));
    home.write(
        "cases.csv",
        "name,message,present,criterion\n<Late> & lost,My parcel is late,tracking,\nJudged,Hello,,It is kind\n",
    );
    assert!(home.run(&["eval", "--cases", "cases.csv"]).error().contains("no model judged or played 1"));
    home.write("other.csv", "message,absnet\nHello,free\n");
    assert!(home.run(&["eval", "--cases", "other.csv"]).error().contains("`absnet`"));
    home.write("other.csv", "message,absent,notes\nHello,free,\nHello,cheap,Why\n");
    assert!(home.run(&["eval", "--cases", "other.csv"]).ok().contains("2 same"));
    let team = "[teams.support]\ncoordinator = \"front\"\nprotected = true\n";
    home.apply(format!("workspace = \"shop\"\n{team}"), &[]).ok();
    let run = home.run(&["eval", "--cases", "cases.csv", "--junit", "out.xml"]);
    assert!(run.stdout.contains("regressed  <Late> & lost") && run.error().contains("1 of 2 cases failed"));
    let report = std::fs::read_to_string(home.path("out.xml")).unwrap();
    assert!(
        report.contains("failures=\"1\"")
            && report.contains("&lt;Late&gt; &amp; lost")
            && report.contains("<failure message=\"regressed\""),
        "{report}"
    );
}
