//! Who speaks next in a room.

use fastrand::Rng;

use crate::support::meta::png;
use crate::support::model::{TRANSCRIPTIONS, failure};
use crate::support::prelude::*;
use crate::support::room::{LIMIT_REACHED, ROOM};
use crate::support::shop::use_tool;

const FRONT: &str = "Words of front.";
const BILLING: &str = "Words of billing.";
const SHIPPING: &str = "Words of shipping.";

#[tokio::test]
async fn those_addressed_answer_in_order_and_otherwise_the_lead() {
    let app = TestApp::start(&team(&["billing", "shipping"], "").replace("name = \"billing\"", "name = \"Billing Desk\"")).await;
    for (text, answers) in [
        ("Good morning", &[FRONT][..]),
        ("@shipping and @BILLING desk, any news?", &[SHIPPING, BILLING]),
        ("@Billing Desk work with @shipping", &[BILLING]),
        ("@Billing Desk check 7.5 at shop.example with @shipping", &[BILLING]),
        ("@shipping find it. @front tell them, @shipping", &[SHIPPING, FRONT]),
        ("Write to help@shipping.example and @shippingco", &[FRONT]),
    ] {
        assert_eq!(app.chat(ROOM, text).await, answers, "{text}");
    }
    assert!(app.model.calls("billing")[0].mentions(SHIPPING) && !app.model.calls("front")[0].tools().contains(&"consult"));
    assert_eq!(app.chat("agent:shipping", "@front hello").await, [SHIPPING]);
    assert_eq!(app.staff.conversations().await, json!([]));
    let page = app.person("agent").await.get(&format!("chats/{ROOM}")).await;
    assert_eq!(page.texts("strong.mention")[..2], ["@shipping", "@BILLING desk"]);
}

#[tokio::test]
async fn a_thread_keeps_its_own_context() {
    let app = TestApp::usual().await;
    let first = app.post_in(ROOM, "About the blue parcel").await;
    app.settle().await;
    app.chat(ROOM, "About the red invoice").await;
    let reply = async |thread: &Value| {
        app.staff.post("/teams/support/room/messages", json!({ "text": "@billing and?", "thread": thread })).await
    };
    reply(&first).await.ok();
    app.settle().await;
    let call = app.model.calls("billing").remove(0);
    assert!(call.mentions("blue parcel") && !call.mentions("red invoice"));
    let posts = app.posts(ROOM).await;
    assert_eq!((&posts[0]["replies"], &posts[5]["thread"], reply(&json!(99)).await.status), (&json!(2), &first, 404));
}

#[tokio::test]
async fn a_hand_off_carries_the_request_its_files_and_its_voice_note() {
    let app = TestApp::usual().await;
    app.model.script("front", [say("This is @front, asking @billing to please check this.")]);
    app.model.script(TRANSCRIPTIONS, [Answer::json(200, json!({ "text": "It came broken" }))]);
    let voice = reqwest::multipart::Part::bytes(&b"OggS sound"[..]).file_name("note.ogg").mime_str("audio/ogg").unwrap();
    let form = file_form(&[("text", "Look")], "box.png", "image/png", png(40, 30)).part("file", voice);
    app.staff.upload(&format!("/rooms/{ROOM}/files"), form).await.ok();
    let call = app.model.called("billing", 1).await.remove(0);
    assert!(call.mentions("please check this") && call.mentions("It came broken") && !call.pictures().is_empty(), "{call:?}");
    assert_eq!(app.staff.get(&format!("/rooms/{ROOM}/messages/1/attachments/0")).await.bytes, png(40, 30));
}

#[tokio::test]
async fn the_hand_off_limit_counts_from_a_persons_last_message() {
    let app = TestApp::usual().await;
    app.model.usually(|call| say(if call.topic == "billing" { "@shipping yours" } else { "@billing yours" }));
    for _ in 0..2 {
        let said = app.chat(ROOM, "Go").await;
        assert_eq!((said.len(), said[4].as_str()), (5, LIMIT_REACHED));
    }
    app.set_chat(json!({ "handoffs": 0 })).await;
    assert_eq!(app.chat(ROOM, "Go").await, ["@billing yours", &LIMIT_REACHED.replace('3', "0")]);
    app.model.script("front", [say("@front once more")]);
    assert_eq!(app.chat(ROOM, "Go").await, ["@front once more"]);
}

#[tokio::test]
async fn no_pattern_of_mentions_runs_for_ever() {
    const NAMES: [&str; 4] = ["front", "billing", "shipping", "legal"];
    fn chatter(rng: &mut Rng) -> String {
        let joins = [" ", ", ", " and ", ". ", "\n", " work with ", "? "];
        let mention =
            |_| format!("@{}{}", rng.choice([&NAMES[..], &["support", "FRONT"]].concat()).unwrap(), rng.choice(joins).unwrap());
        String::from_iter((0..5).map(mention))
    }
    let app = TestApp::start(&team(&NAMES[1..], "")).await;
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let (limit, writes, mut model_rng) = (rng.usize(..6), rng.usize(1..3), rng.fork());
        app.set_chat(json!({ "handoffs": limit })).await;
        app.model.usually(move |_| say(&chatter(&mut model_rng)));
        for _ in 0..writes {
            app.post_in(ROOM, &chatter(&mut rng)).await;
        }
        app.settle().await;
        let calls = app.model.take_calls().len();
        assert!((1..=writes * (NAMES.len() + limit)).contains(&calls), "seed {seed}: {calls} calls");
        assert_eq!(app.activities().await, ["null"; 4], "seed {seed}");
    }
}

#[tokio::test]
async fn a_message_waits_its_turn_unless_it_steers_the_working_agent() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("billing", [say("In euros.").after(&gate), say("@front in dollars.")]);
    app.post_in(ROOM, "@billing sum it up").await;
    app.model.called("billing", 1).await;
    app.post_in(ROOM, "@shipping any news?").await;
    app.post_in(ROOM, "@billing use dollars").await;
    app.staff.post(&format!("/rooms/{ROOM}/messages"), json!({ "text": "@billing elsewhere", "thread": 2 })).await.ok();
    assert_eq!(app.activities().await, ["null", "working", "waiting its turn"]);
    gate.cancel();
    app.settle().await;
    assert_eq!(app.said_in(ROOM, 0).await, ["@front in dollars.", SHIPPING, BILLING, FRONT]);
    assert!(app.model.calls("front")[0].mentions("use dollars"));
    assert!(["sum it up", "use dollars"].iter().all(|words| app.model.calls("billing")[1].mentions(words)));
}

#[tokio::test]
async fn stopping_ends_a_run_and_the_next_one_goes_on() {
    let app = TestApp::usual().await;
    app.model.script("billing", [Answer::never()]);
    app.post_in(ROOM, "@billing @shipping report").await;
    app.model.called("billing", 1).await;
    let stop = async || app.staff.post(&format!("/rooms/{ROOM}/stop"), json!({})).await;
    stop().await.ok();
    app.settle().await;
    let said = app.said_in(ROOM, 0).await;
    assert!(said.len() == 2 && said[0].ends_with("stopped billing.") && said[1] == SHIPPING, "{said:?}");
    assert_eq!(stop().await.status, 409);
}

#[tokio::test]
async fn a_sign_off_is_announced_and_its_agent_reports_the_outcome() {
    let (app, shop) = TestApp::with_shop().await;
    app.model
        .script("billing", [use_tool("refund", json!({ "order": "7" })), say("I have asked."), say("Done. @shipping fetch it.")]);
    assert_eq!(app.chat(ROOM, "@billing refund 7").await, ["I have asked.", "billing waits for a person to sign off refund."]);
    let (notice, console) = (app.posts(ROOM).await.remove(2), app.person("agent").await);
    assert_eq!((&notice["review"], shop.all_calls().len()), (&app.reviews().await[0]["id"], 0));
    assert_eq!(app.activities().await[1], "waiting for a person");
    let work = format!("/work/{}", notice["work"].as_str().unwrap());
    assert_eq!(app.staff.get(&work).await.ok()["reviews"][0]["id"], notice["review"]);
    console.get(work.trim_start_matches('/')).await.says("refund");
    app.decide(json!({ "verdict": "approve" })).await;
    assert_eq!(
        (app.said_in(ROOM, 3).await, shop.all_calls().len()),
        (vec!["Done. @shipping fetch it.".to_owned(), SHIPPING.to_owned()], 1)
    );
}

#[tokio::test]
async fn notices_say_who_is_pending_switched_off_or_has_failed() {
    let app = TestApp::usual().await;
    app.apply(
        &team(&["billing", "shipping", "legal"], "").replace("name = \"shipping\"", "name = \"shipping\"\nactive = false"),
        &[],
    )
    .await;
    app.model.script("front", [say("@legal yours. @shipping yours.")]);
    assert_eq!(app.chat(ROOM, "Go").await[1..], ["legal is not approved yet.", "shipping is switched off."]);
    app.model.script("billing", [failure(400, "no")]);
    let said = app.chat(ROOM, "@billing @front go").await;
    assert!(said.len() == 2 && said[0].starts_with("billing could not answer.") && said[1] == FRONT, "{said:?}");
    assert!(app.model.calls("legal").is_empty());
}

#[tokio::test]
async fn a_run_that_a_crash_cut_off_is_finished_once() {
    let mut app = TestApp::usual().await;
    let process = app.as_process(&[]).await;
    app.model.script("billing", [Answer::never()]);
    app.post_in(ROOM, "@billing @shipping report").await;
    app.model.called("billing", 1).await;
    drop(process);
    app.restart().await;
    app.hurry("both answers", async || app.said_in(ROOM, 0).await.len() >= 2).await;
    app.settle().await;
    assert_eq!(app.said_in(ROOM, 0).await, [BILLING, SHIPPING]);
}

#[tokio::test]
async fn the_room_hears_of_a_sign_off_whose_agent_was_switched_off_meanwhile() {
    let (app, _shop) = TestApp::with_shop().await;
    app.model.script("billing", [use_tool("refund", json!({ "order": "7" }))]);
    app.chat(ROOM, "@billing refund 7").await;
    let off = json!({ "name": "billing", "model": "main/billing", "instructions": "", "tools": ["refund"], "active": false });
    app.staff.call("PUT", "/agents/billing", off).await.ok();
    app.decide(json!({ "verdict": "approve" })).await;
    assert!(app.said_in(ROOM, 4).await[0].starts_with("Its request for refund"));
}
