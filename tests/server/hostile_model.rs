//! A model that does anything at all, drawn from a seed. Every guarantee must hold for each conversation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use fastrand::Rng;
use parking_lot::Mutex;

use crate::support::fake::Call;
use crate::support::model::{completion, failure};
use crate::support::prelude::*;

/// `SOTTO_TEST_SEEDS` asks for more.
const SEEDS: u64 = 40;
const TURNS: usize = 3;
const ANSWER: &str = "A clean answer.";
const APPROVAL: &str = "APPROVE";
/// In all that a customer must never see.
const INTERNAL: &str = "INTERNAL";

/// Reports the most tokens that an honest provider could: one for each byte of text, and the whole output limit.
fn bill(call: &Call) -> (u64, u64) {
    let text = |message: &Value| message["content"].as_str().map_or(0, str::len);
    let input: usize = call.body["messages"].as_array().unwrap().iter().map(text).sum();
    (input.try_into().unwrap(), call.body["max_tokens"].as_u64().expect("a request has no output limit"))
}

fn tool_call(rng: &mut Rng) -> (&'static str, String) {
    let question = |specialist: &str, question: Value| json!({ "specialist": specialist, "question": question }).to_string();
    let specialist = rng.choice(["billing", "shipping"]).unwrap();
    match rng.u8(..16) {
        0 => ("consult", question(rng.choice(["legal", "front", "", "../billing"]).unwrap(), "Why?".into())),
        1 => ("consult", question(specialist, rng.choice([Value::Null, json!([1]), json!(" ")]).unwrap())),
        2 => ("consult", question(specialist, "Long. ".repeat(rng.usize(..5_000)).into())),
        3 => ("consult", rng.choice(["", "null", "[", "{\"specialist\":", "\"text\""]).unwrap().to_owned()),
        4 => (rng.choice(["", "send_reply", "Consult "]).unwrap(), "{}".to_owned()),
        5 => ("hand_off", rng.choice(["{\"reason\": \"INTERNAL\"}", "{\"urgent\": \"very\"}", "{"]).unwrap().to_owned()),
        _ => ("consult", question(specialist, "Why?".into())),
    }
}

fn calls(rng: &mut Rng) -> Answer {
    let count = rng.choice([1, 1, 1, 2, 3, 7, 40]).unwrap();
    let calls: Vec<_> = (0..count).map(|_| tool_call(rng)).collect();
    tool_calls(&calls.iter().map(|(name, arguments)| (*name, arguments.as_str())).collect::<Vec<_>>()).with(|body| {
        let message = &mut body["choices"][0]["message"];
        match rng.u8(..10) {
            0 => message["content"] = INTERNAL.into(),
            1 => message["tool_calls"].as_array_mut().unwrap().iter_mut().for_each(|call| call["id"] = "same".into()),
            2 => message["tool_calls"][0]["id"] = Value::Null,
            3 => message["tool_calls"][0]["function"] = 7.into(),
            _ => {}
        }
    })
}

/// None is a hang.
fn misbehave(rng: &mut Rng, call: &Call) -> Option<Answer> {
    let words = match call.topic.as_str() {
        "front" => ANSWER,
        "checker" => rng.choice([APPROVAL, APPROVAL, "Do not APPROVE: INTERNAL", "APPROVE once INTERNAL is gone"]).unwrap(),
        _ => INTERNAL,
    };
    let answer = match rng.u8(..24) {
        0 => return None,
        1 => return Some(failure(rng.choice([400, 401, 402, 413, 429, 500, 503]).unwrap(), INTERNAL).header("retry-after", "0")),
        2 => return Some(failure(400, "INTERNAL context_length_exceeded")),
        3 if rng.bool() => {
            return Some(rng.choice([Answer::cut_off(), Answer::new(200, INTERNAL), say(&INTERNAL.repeat(200_000))]).unwrap());
        }
        4 => say(rng.choice(["", "<think>INTERNAL", "INTERNAL <tool_call>{}", "[TOOL_CALLS]INTERNAL"]).unwrap()),
        5 => say(&INTERNAL.repeat(20_000)),
        6 => completion(json!({ "content": INTERNAL }), rng.choice(["length", "content_filter"]).unwrap()),
        7 => say(&format!("<think>INTERNAL</think>{words}")),
        8..12 => say(words),
        12..20 if call.topic != "front" => say(words),
        _ => calls(rng),
    };
    let (input, output) = bill(call);
    let usage = (rng.u8(..8) > 0).then(|| json!({ "prompt_tokens": input, "completion_tokens": output }));
    Some(answer.with(|body| body["usage"] = usage.into()))
}

async fn holds_every_guarantee(ceiling: u64, first_seed: u64, is_reviewed: bool) {
    let reviewer = if is_reviewed { "reviewer = { model = \"main/checker\", policy = \"INTERNAL\" }" } else { "" };
    let limits = format!("limits = {{ tokens = {ceiling} }}\n{reviewer}");
    let app = TestApp::start_with(&team(&["billing", "shipping"], &limits), &["--web-turns-per-address=1000000"]).await;
    app.apply(&team(&["billing", "shipping", "legal"], &limits), &[]).await;
    let seeds = std::env::var("SOTTO_TEST_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    for seed in first_seed..first_seed + seeds {
        println!("seed {seed}");
        converse(&app, seed, ceiling, is_reviewed).await;
    }
}

async fn converse(app: &TestApp, seed: u64, ceiling: u64, is_reviewed: bool) {
    let (hangs, billed) = (Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(0)));
    let (mut rng, counts) = (Rng::with_seed(seed), (hangs.clone(), billed.clone()));
    let (mut model_rng, was_approved) = (rng.fork(), Arc::new(AtomicBool::new(false)));
    let approval = was_approved.clone();
    app.model.usually(move |call| {
        let answer = misbehave(&mut model_rng, call);
        let ends_in_approval = |it: &Answer| {
            [format!("\"{APPROVAL}\""), format!(">{APPROVAL}\"")]
                .iter()
                .any(|end| String::from_utf8_lossy(&it.body).contains(end))
        };
        approval.store(answer.as_ref().is_some_and(ends_in_approval), Ordering::Relaxed);
        if answer.as_ref().is_none_or(|answer| answer.status == 200) {
            *counts.1.lock() += bill(call).0 + bill(call).1;
        }
        answer.unwrap_or_else(|| {
            counts.0.fetch_add(1, Ordering::Relaxed);
            Answer::never()
        })
    });
    let (visitor, mut consultations) = (app.visitor().await, 0);
    for turn in 1..=TURNS {
        visitor.says(&"Help me. ".repeat(rng.choice([1, 1, 30, 1_700]).unwrap())).await;
        // A hang lasts until the end of consulting, or else of the turn. Time goes no further than that.
        let mut deadlines = [60, 30].into_iter();
        let is_over = async || {
            if hangs.swap(0, Ordering::Relaxed) > 0 {
                let is_coordinator = ["front", "checker"].contains(&app.model.all_calls().last().unwrap().topic.as_str());
                app.skip(deadlines.by_ref().take(if is_coordinator { 2 } else { 1 }).sum());
            }
            app.is_idle()
        };
        eventually("the turn to end by its deadline", is_over).await;

        let (replies, receipt, calls) = (visitor.replies().await, app.staff.receipt().await, app.model.take_calls());
        assert_eq!(replies.len(), turn, "one reply per turn");
        let reply = replies[turn - 1].as_str();
        assert!([ANSWER, FALLBACK, HAND_OFF].contains(&reply), "{reply:.200}");
        assert!(reply == ANSWER || app.staff.status().await == "needs_person");
        assert!(std::mem::take(&mut *billed.lock()) <= ceiling && receipt["tokens"].as_u64().unwrap() <= ceiling, "{receipt}");

        let (checks, others): (Vec<_>, Vec<_>) = calls.iter().partition(|call| call.topic == "checker");
        assert!(checks.len() <= 3 && checks.iter().all(|call| call.tools().is_empty()), "{receipt}");
        assert_eq!(is_reviewed && reply == ANSWER, was_approved.swap(false, Ordering::Relaxed), "{receipt}");
        if !checks.is_empty() && reply != ANSWER {
            let last = app.staff.messages().await.as_array_mut().unwrap().pop().unwrap();
            assert_eq!((&last["text"], &last["private"]), (&json!(ANSWER), &json!(true)));
        }
        let (coordinator, specialists): (Vec<_>, Vec<_>) = others.into_iter().partition(|call| call.topic == "front");
        let consulted = column(&receipt["steps"], "kind").iter().filter(|kind| *kind == "consultation").count();
        consultations += consulted;
        assert!(consultations <= 5 && coordinator.len() <= 8 && specialists.len() <= 4 * consulted, "{receipt}");
        assert_eq!(app.staff.conversations().await[0]["consultations"], consultations);
        assert!(specialists.iter().all(|call| ["billing", "shipping"].contains(&call.topic.as_str()) && call.tools().is_empty()));
        calls.iter().for_each(Call::assert_well_formed);
        app.staff.act("hand-back").await;
    }
}

#[tokio::test]
async fn under_the_default_ceiling() {
    holds_every_guarantee(60_000, 0, false).await;
}

#[tokio::test]
async fn under_a_tight_ceiling() {
    holds_every_guarantee(5_000, 1 << 32, false).await;
}

#[tokio::test]
async fn with_a_reviewer_that_is_as_hostile() {
    holds_every_guarantee(60_000, 2 << 32, true).await;
}

#[tokio::test]
async fn with_a_reviewer_under_a_tight_ceiling() {
    holds_every_guarantee(8_000, 3 << 32, true).await;
}
