//! A room in Slack, against a stand-in.

use crate::support::prelude::*;
use crate::support::room::ROOM;
use crate::support::shop::use_tool;
use crate::support::slack::{CHANNEL, POST, Slack, WHISPER, event, ok};

async fn linked() -> (TestApp, Slack) {
    let app = TestApp::usual().await;
    let slack = Slack::connect(&app, false).await;
    (app, slack)
}

/// The first button of the last message that has any.
async fn press(app: &TestApp, slack: &Slack, user: &str) {
    let card = slack.api.calls(POST).into_iter().rfind(|call| call.body["blocks"].is_array()).unwrap().body;
    let container = json!({ "channel_id": CHANNEL, "message_ts": "1.1" });
    let payload = json!({ "type": "block_actions", "user": { "id": user }, "container": container, "actions": [card["blocks"][1]["elements"][0]] });
    app.slack_submits(&[("payload", &payload.to_string())]).await;
}

#[tokio::test]
async fn a_mentioned_agent_answers_once_in_a_thread_under_its_own_name() {
    let (app, slack) = linked().await;
    app.model.script("billing", [say("**Paid** <!channel> & all")]);
    // Slack retries, and sends a mention as a message too.
    for kind in ["app_mention", "app_mention", "message"] {
        app.slack_sends(event("1.1", "<@UBOT> Billing: is 7 &lt; 8?", json!({ "type": kind }))).await;
    }
    let posts = slack.got(POST);
    assert_eq!(column(&posts, "text"), ["*Paid* &lt;!channel&gt; &amp; all"]);
    assert_eq!(
        [&posts[0]["thread_ts"], &posts[0]["username"], &posts[0]["icon_emoji"]],
        ["1.1", "billing · Accounts", ":truck:"]
    );
    assert_eq!(column(&slack.got("reactions.add"), "name"), ["eyes", "white_check_mark"]);
    assert!(app.model.calls("billing")[0].mentions("is 7 < 8?") && app.posts(ROOM).await.len() == 2);

    app.slack_sends(event("1.2", "It was the blue one", json!({ "type": "message", "thread_ts": "1.1" }))).await;
    app.slack_sends(event("1.3", "Lunch?", json!({ "type": "message" }))).await;
    app.slack_sends(event("1.4", "<@UBOT> an echo", json!({ "bot_id": "B1" }))).await;
    assert_eq!(app.model.all_calls().len(), 1);
    app.slack_sends(event("1.5", "<@UBOT> and now?", json!({ "thread_ts": "1.1" }))).await;
    assert!(app.model.calls("front")[0].mentions("blue one") && !app.model.calls("front")[0].mentions("Lunch"));
    assert_eq!(slack.got(POST)[1]["thread_ts"], "1.1");
}

#[tokio::test]
async fn only_what_slack_has_signed_lately_is_taken() {
    let (app, _slack) = linked().await;
    let body = json!({ "type": "url_verification", "challenge": "abc" }).to_string();
    assert_eq!(app.slack_posts(&body, &body, 0).await.ok()["challenge"], "abc");
    assert_eq!([app.slack_posts(&body, "{}", 0).await.status, app.slack_posts(&body, &body, 400).await.status], [403; 2]);
}

#[tokio::test]
async fn direct_messages_work_for_linked_people_alone() {
    let (app, slack) = linked().await;
    for (ts, user) in [("1.1", "nobody"), ("1.2", "guestagent"), ("1.3", "agent")] {
        app.slack_sends(event(
            ts,
            "shipping: news?",
            json!({ "type": "message", "channel_type": "im", "channel": "D1", "user": user }),
        ))
        .await;
    }
    assert_eq!(column(&slack.got(WHISPER), "user"), ["nobody", "guestagent"]);
    assert_eq!((column(&slack.got(POST), "channel"), app.said_in("agent:shipping", 0).await.len()), (vec!["D1".to_owned()], 1));
}

#[tokio::test]
async fn the_team_command_picks_members() {
    let (app, slack) = linked().await;
    let command =
        |channel| [("command", "/team"), ("channel_id", channel), ("user_id", "agent"), ("trigger_id", "t1"), ("text", "")];
    assert!(app.slack_submits(&command("C0OTHER")).await["text"].as_str().unwrap().starts_with("No team"));
    app.slack_submits(&command(CHANNEL)).await;
    let mut view = slack.got("views.open")[0]["view"].take();
    let options = view["blocks"][0]["element"]["options"].take();
    view["state"] = json!({ "values": { "members": { "picked": { "selected_options": [options[2], options[1]] } }, "message": { "typed": { "value": "News?" } } } });
    app.slack_submits(&[("payload", &json!({ "type": "view_submission", "user": { "id": "agent" }, "view": view }).to_string())])
        .await;
    assert_eq!(column(&slack.got(POST), "text"), ["@shipping @billing News?", "Words of shipping.", "Words of billing."]);
}

#[tokio::test]
async fn only_a_linked_person_signs_off_or_takes_over_and_only_once() {
    let (app, shop) = TestApp::with_shop().await;
    let slack = Slack::connect(&app, false).await;
    app.model.script("billing", [use_tool("refund", json!({ "order": "7" }))]);
    app.model
        .script("front", [use_tool("refund", json!({ "order": "8" })), say("I have asked."), say("Done."), hand_off("Angry")]);
    app.slack_sends(event("1.1", "<@UBOT> billing: refund 7", json!({}))).await;
    assert_eq!(column(&slack.got("reactions.add"), "name"), ["eyes"]);
    for (user, refunds) in [("nobody", 0), ("guestagent", 0), ("agent", 1), ("agent", 1)] {
        press(&app, &slack, user).await;
        assert_eq!(shop.all_calls().len(), refunds, "{user}");
    }
    assert!(slack.api.calls("chat.update")[1].mentions("Approved by agent") && slack.api.calls("reactions.add").len() == 2);
    app.ask("Refund 8").await;
    press(&app, &slack, "agent").await;
    assert_eq!(shop.all_calls().len(), 2);
    app.ask("A person, now").await;
    app.hurry("the card", async || slack.api.calls(POST).last().unwrap().mentions("needs a person: Angry")).await;
    press(&app, &slack, "agent").await;
    assert!(
        slack.api.calls("chat.update").last().unwrap().mentions("agent took over") && app.staff.status().await != "needs_person"
    );
}

#[tokio::test]
async fn posts_keep_their_order_through_rate_limits_and_outages_and_none_is_repeated() {
    let (app, slack) = linked().await;
    slack.api.script(
        POST,
        [Answer::new(429, "").header("retry-after", "7"), Answer::new(503, ""), ok(json!({ "ts": "1.1" })), Answer::cut_off()],
    );
    app.post_in(ROOM, "@billing @shipping news?").await;
    app.hurry("the posts", async || slack.api.calls(POST).len() >= 5).await;
    app.settle().await;
    assert_eq!(column(&slack.got(POST), "text")[2..], ["@billing @shipping news?", "Words of billing.", "Words of shipping."]);
}

#[tokio::test]
async fn nothing_reaches_a_shared_channel_or_that_of_a_disbanded_team() {
    let (app, slack) = linked().await;
    slack.api.script("conversations.info", vec![ok(json!({ "channel": { "is_ext_shared": true } })); 2]);
    app.chat(ROOM, "Our margins").await;
    app.staff.call("DELETE", "/channels/web", json!({})).await.ok();
    app.staff.call("DELETE", "/teams/support", json!({})).await.ok();
    app.slack_sends(event("1.1", "<@UBOT> hello?", json!({}))).await;
    assert_eq!((slack.got(POST), app.model.all_calls().len()), (json!([]), 1));
}

#[tokio::test]
async fn the_socket_is_renewed_and_reopened_and_what_it_missed_is_answered_once() {
    let app = TestApp::usual().await;
    let (slack, said) = (Slack::connect(&app, true).await, |ts: &str| event(ts, "<@UBOT> hello", json!({ "type": "message" })));
    let mut old = slack.socket(&app).await;
    old.deliver("e1", said("1.1")).await;
    old.send(json!({ "type": "disconnect", "reason": "warning" })).await;
    let mut new = slack.socket(&app).await;
    old.deliver("e2", said("1.2")).await;
    new.deliver("e3", said("1.2")).await;
    slack.api.called(POST, 2).await;
    let newest = ok(json!({ "messages": [said("1.2")["event"]], "response_metadata": { "next_cursor": "more" } }));
    slack.api.script("conversations.history", [Answer::new(503, ""), newest, ok(json!({ "messages": [said("1.15")["event"]] }))]);
    slack.api.script("apps.connections.open", [Answer::new(503, "")]);
    drop((old, new));
    let _last = slack.socket(&app).await;
    app.hurry("what was missed", async || slack.api.calls(POST).len() == 3).await;
    app.settle().await;
    assert_eq!(column(&slack.got(POST), "thread_ts"), ["1.1", "1.2", "1.15"]);
}

#[tokio::test]
async fn the_manifest_is_printed_and_each_missing_scope_is_named() {
    let (app, _slack) = linked().await;
    let manifest: Value = serde_json::from_str(&app.home.run(&["slack-manifest"]).ok()).unwrap();
    let page = app.person("owner").await.get("slack?check").await.says("installed in Acme");
    for scope in manifest["oauth_config"]["scopes"]["bot"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()) {
        assert_eq!(page.has(&format!("The scope {scope} is missing")), !["chat:write", "commands"].contains(&scope), "{scope}");
    }
    assert!(
        !page.html.contains("xoxb-1")
            && app.staff_as("admin").call("PUT", "/slack", json!({ "bot_token": "xoxb-2" })).await.status == 403
    );
}

#[tokio::test]
async fn an_answer_outlasts_a_dead_token_and_a_refused_one_is_marked_and_not_ticked_off() {
    let (app, slack) = linked().await;
    slack.api.script(POST, ["invalid_auth", "not_in_channel"].map(|error| ok(json!({ "ok": false, "error": error }))));
    app.slack_sends(event("1.1", "<@UBOT> hello", json!({}))).await;
    app.hurry("the mark", async || app.posts(ROOM).await[1]["slack_fault"].to_string().contains("invite it")).await;
    app.settle().await;
    assert_eq!(column(&slack.got("reactions.add"), "name"), ["eyes"]);
}

#[tokio::test]
async fn a_mention_outlasts_a_dead_token_and_keeps_its_words_as_typed() {
    let (app, slack) = linked().await;
    slack.api.script("users.info", [ok(json!({ "ok": false, "error": "invalid_auth" }))]);
    app.slack_sends(event("1.1", "<@UBOT> is <http://acme.example|acme.example> down, <!subteam^S1|@ops>?", json!({}))).await;
    app.hurry("the answer", async || !slack.api.calls(POST).is_empty()).await;
    assert_eq!(app.posts(ROOM).await[0]["text"], "is acme.example down, @ops?");
}

#[tokio::test]
async fn a_command_that_cannot_be_posted_tells_its_writer() {
    let (app, slack) = linked().await;
    slack.api.script(POST, [ok(json!({ "ok": false, "error": "not_in_channel" }))]);
    app.slack_submits(&[("command", "/team"), ("channel_id", CHANNEL), ("user_id", "agent"), ("text", "News?")]).await;
    assert_eq!(column(&slack.got(POST), "channel"), [CHANNEL, "agent"]);
}
