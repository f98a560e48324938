//! The model, the platforms and the shop: unreliable, and keeping a record.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::customers::{FIRST_ADDRESS, Front, channel_of};
use crate::support::fake::{Call, Fake};
use crate::support::meta::{self, ACCOUNT};
use crate::support::model::failure;
use crate::support::prelude::*;
use crate::support::shop::use_tool;
use crate::support::telegram;

pub const NOTE: &str = "private-note";

#[derive(Default)]
pub struct Record {
    /// By customer.
    pub replies: HashMap<u64, Vec<(Instant, String)>>,
    pub visitors: HashMap<u64, String>,
    pub taken_over: HashSet<u64>,
    /// The questions that a specialist got. One that a crash repeats counts once.
    pub consultations: HashMap<u64, HashSet<String>>,
    /// Each with its idempotency key.
    pub refunds: Vec<(u64, String)>,
    /// What Meta is yet to say of its sends.
    reports: Vec<(&'static str, Value)>,
}

pub struct World {
    pub record: Arc<Mutex<Record>>,
    shop: Fake,
}

/// The customer and the number of each message that a text names, in order.
pub fn mentioned(text: &str) -> Vec<(u64, u64)> {
    let pairs = text.split_whitespace().filter_map(|word| word.strip_prefix("msg:")?.split_once(':'));
    pairs.filter_map(|(customer, number)| customer.parse().ok().zip(number.parse().ok())).collect()
}

impl World {
    pub async fn start(app: &TestApp, seed: u64) -> Self {
        let record = Arc::<Mutex<Record>>::default();
        let shop = Fake::start(|_| String::new(), |_| Answer::new(500, ""));
        let play = |fake: &Fake, part: fn(&Call, &mut Record, &mut fastrand::Rng) -> Answer| {
            let (record, mut random) = (record.clone(), fastrand::Rng::with_seed(seed));
            fake.usually(move |call| part(call, &mut record.lock(), &mut random));
        };
        play(&app.model, model);
        play(&app.telegram, platform);
        play(&app.graph, platform);
        play(&shop, refund);
        let fast = "sends_per_second = 1000";
        let mail = crate::support::mail::hooked_workspace(fast);
        let file = telegram::hooked_workspace(fast)
            .replace("model = \"main/front\"", "model = \"main/front\"\ntools = [\"refund\"]")
            + &["whatsapp", "messenger", "instagram"].map(|kind| meta::channel(kind, fast)).concat()
            + &format!("[channels.email]{}", mail.split_once("[channels.email]").unwrap().1)
            + &format!("[tools.refund]\ndescription = \"Refund\"\nmethod = \"POST\"\nurl = \"{}\"\n", shop.url)
            + "parameters = { type = \"object\", properties = { customer = { type = \"integer\" } } }";
        app.apply(&file, &["--approve"]).await;
        Self { record, shop }
    }

    /// Never ends.
    pub async fn keep_reporting(&self, app: &TestApp, front: &Front) {
        let collect = async {
            loop {
                tokio::time::sleep(Duration::from_millis(100)).await;
                self.collect_mail(app);
                [&app.model, &app.telegram, &app.graph, &self.shop].into_iter().for_each(|fake| drop(fake.take_calls()));
            }
        };
        let report = async || loop {
            let next = self.record.lock().reports.pop();
            match next {
                Some((channel, event)) => front.meta(channel, event).await,
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        };
        tokio::join!(collect, join_all((0..200).map(|_| report())));
    }

    pub fn collect_mail(&self, app: &TestApp) {
        for mail in app.smtp.take_mails() {
            let to = mail.to().unwrap().first().unwrap().address().unwrap().split('@').next().unwrap();
            self.record.lock().got(to, &mail.body_text(0).unwrap());
        }
    }
}

impl Record {
    fn got(&mut self, address: &str, text: &str) -> u64 {
        let customer = address.parse::<u64>().unwrap() - FIRST_ADDRESS;
        self.replies.entry(customer).or_default().push((Instant::now(), text.to_owned()));
        customer
    }
}

/// The coordinator consults for as long as it may, and then names every message that it has seen.
fn model(call: &Call, record: &mut Record, random: &mut fastrand::Rng) -> Answer {
    let (heard, serial) = (call.said_by("user").join(" "), random.u64(..));
    let seen = mentioned(&heard);
    let answer = match seen.first() {
        _ if random.u8(..50) == 0 => failure(random.choice([429, 500, 503]).unwrap(), "Not now"),
        Some((customer, _)) if call.topic != "front" => {
            record
                .consultations
                .entry(*customer)
                .or_default()
                .extend(heard.split_whitespace().filter(|it| it.starts_with("ask:")).map(str::to_owned));
            say(NOTE)
        }
        Some((customer, _))
            if heard.contains("refund") && call.tools().contains(&"refund") && !call.mentions(r#"customer\":"#) =>
        {
            use_tool("refund", json!({ "customer": customer }))
        }
        Some((customer, _)) if call.tools().contains(&"consult") && call.said_by("tool").is_empty() => {
            let ask = |which| {
                json!({ "specialist": "billing", "question": format!("msg:{customer}:0 ask:{serial}{which}") }).to_string()
            };
            tool_calls(&[("consult", &ask('a')), ("consult", &ask('b'))])
        }
        _ => {
            let mut named = BTreeSet::new();
            let names = seen.iter().filter(|it| named.insert(**it)).map(|(customer, number)| format!(" msg:{customer}:{number}"));
            say(&format!("reply:{serial}{}", names.collect::<String>()))
        }
    };
    answer.late(random.u64(..100))
}

fn platform(call: &Call, record: &mut Record, random: &mut fastrand::Rng) -> Answer {
    let (body, id, is_telegram) = (&call.body, format!("sent-{}", random.u64(..)), call.path.starts_with("/bot"));
    if ![telegram::SEND, meta::SEND].contains(&call.topic.as_str()) {
        return if is_telegram { telegram::usual(call) } else { Answer::json(200, json!({ "id": ACCOUNT, "success": true })) };
    }
    if random.u8(..50) == 0 {
        return if is_telegram {
            telegram::refusal(429, "Slow down").with(|it| it["parameters"] = json!({ "retry_after": 1 }))
        } else {
            meta::error(2, None)
        };
    }
    let first = |values: [&Value; 3]| {
        values
            .iter()
            .find(|it| it.is_string() || it.is_number())
            .map(|it| it.as_str().map_or(it.to_string(), str::to_owned))
            .unwrap()
    };
    let (to, text) = (
        first([&body["chat_id"], &body["to"], &body["recipient"]["id"]]),
        first([&body["text"], &body["text"]["body"], &body["message"]["text"]]),
    );
    let (to, delay) = (to.trim_start_matches('+'), if random.u8(..50) == 0 { random.u64(..5_000) } else { 0 });
    let channel = channel_of(record.got(to, &text));
    let echo = json!({ "mid": id, "is_echo": true, "text": text, "metadata": body["message"]["metadata"] });
    let status =
        json!({ "id": id, "status": "sent", "recipient_id": to, "biz_opaque_callback_data": body["biz_opaque_callback_data"] });
    record.reports.push(match channel {
        "telegram" => return telegram::sent().late(delay),
        "whatsapp" => (channel, json!({ "statuses": [status] })),
        _ => (channel, json!({ "sender": { "id": ACCOUNT }, "recipient": { "id": to }, "message": meta::with(echo, json!({})) })),
    });
    meta::sent(&id).late(delay)
}

/// Now and then it fails after it has paid.
fn refund(call: &Call, record: &mut Record, random: &mut fastrand::Rng) -> Answer {
    record.refunds.push((call.body["customer"].as_u64().unwrap(), call.headers["idempotency-key"].clone()));
    Answer::new(if random.u8(..10) == 0 { 500 } else { 200 }, "Paid").late(random.u64(..1_000))
}
