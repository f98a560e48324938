//! A new customer's message on each channel, to its acknowledgement and to `builtin`'s reply.

use std::time::{Duration, Instant};

use anyhow::Context;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Client;
use serde_json::{Value, from_value, json};
use sotto::actions::provider::Slot;
use sotto::actions::{self, Actor};
use sotto::cli::serve::Server;
use tokio::sync::mpsc;

use crate::{REQUESTS, percentile, platforms, report};

const QUESTION: &str = "I was charged twice";
const SECRET: &str = "secret";
const PATIENCE: Duration = Duration::from_secs(10);

pub async fn time(server: &Server, actor: &Actor) -> anyhow::Result<()> {
    let ((sender, mut sent), client) = (mpsc::unbounded_channel(), Client::builder().no_proxy().timeout(PATIENCE).build()?);
    let (api, smtp) = (format!("http://{}", platforms::http(sender.clone())?), format!("smtp://{}", platforms::smtp(sender)?));
    let meta = |id: &str| json!({ id: "1", "access_token": "a", "app_secret": SECRET, "verify_token": "a", "api_base": api });
    for (kind, mut entry) in [
        ("telegram", json!({ "token": "1:a", "mode": "webhook", "webhook_secret": SECRET, "api_base": api })),
        ("whatsapp", meta("phone_number_id")),
        ("messenger", meta("page_id")),
        ("instagram", meta("account_id")),
        ("email", json!({ "address": "help@shop.example", "smtp_url": smtp, "webhook_secret": SECRET })),
    ] {
        let usual = [("kind", kind.into()), ("responder", "team:support".into()), ("sends_per_second", 100_000.into())];
        entry.as_object_mut().context("it is no table")?.extend(usual.map(|(key, value)| (key.to_owned(), value)));
        actions::channel::save(&server.gateway, actor, Slot::Key(kind.to_owned()), from_value(entry)?).await?;
        let mut times = Vec::new();
        for customer in 0..REQUESTS {
            let body = delivery(kind, 15_550_100_000 + customer);
            let signature =
                hex::encode(Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes())?.chain_update(&body).finalize().into_bytes());
            let request = client.post(format!("http://{}/hooks/shop/{kind}", server.address)).bearer_auth(SECRET).body(body);
            let request = request
                .header("x-telegram-bot-api-secret-token", SECRET)
                .header("x-hub-signature-256", format!("sha256={signature}"));
            let start = Instant::now();
            request.send().await?.error_for_status()?;
            let acknowledged = start.elapsed();
            tokio::time::timeout(PATIENCE, sent.recv()).await.with_context(|| format!("no reply on {kind}"))?;
            times.push((acknowledged, start.elapsed()));
        }
        report_both(kind, times);
    }
    web_chat(&client, &format!("http://{}/chat/shop/web", server.address)).await
}

async fn web_chat(client: &Client, url: &str) -> anyhow::Result<()> {
    let (mut times, mut loads) = (Vec::new(), Vec::new());
    for _ in 0..REQUESTS {
        let start = Instant::now();
        client.get(format!("{url}/widget.js")).send().await?.error_for_status()?.bytes().await?;
        let visitor: Value = client.post(format!("{url}/visitors")).send().await?.json().await?;
        let token = visitor.get("token").and_then(Value::as_str).context("no token")?;
        let mut events = client.get(format!("{url}/events")).bearer_auth(token).header("last-event-id", "0-0").send().await?;
        loads.push(start.elapsed());
        let (start, message) = (Instant::now(), json!({ "id": "1", "text": QUESTION }));
        client.post(format!("{url}/messages")).bearer_auth(token).json(&message).send().await?.error_for_status()?;
        let acknowledged = start.elapsed();
        while !String::from_utf8_lossy(&events.chunk().await?.context("the stream has ended")?).contains("\"support\"") {}
        times.push((acknowledged, start.elapsed()));
    }
    report(percentile(loads), "web: the widget's script, a new visitor and their stream");
    report_both("web", times);
    Ok(())
}

fn report_both(kind: &str, times: Vec<(Duration, Duration)>) {
    let (acknowledged, replied) = times.into_iter().unzip();
    report(percentile(acknowledged), &format!("{kind}: acknowledged"));
    report(percentile(replied), &format!("{kind}: replied"));
}

fn delivery(kind: &str, customer: usize) -> String {
    let id = customer.to_string();
    let entry = match kind {
        "email" => {
            return format!(
                "From: {id}@mail.example\r\nTo: help@shop.example\r\nMessage-ID: <{id}@mail.example>\r\n\r\n{QUESTION}"
            );
        }
        "telegram" => {
            let message = json!({ "message_id": 1, "date": 1, "chat": { "id": customer, "type": "private" }, "text": QUESTION });
            return json!({ "update_id": 1, "message": message }).to_string();
        }
        "whatsapp" => {
            let message = json!({ "id": id, "from": id, "type": "text", "text": { "body": QUESTION } });
            json!({ "changes": [{ "field": "messages", "value": { "metadata": { "phone_number_id": "1" }, "messages": [message] } }] })
        }
        _ => {
            json!({ "id": "1", "messaging": [{ "sender": { "id": id }, "recipient": { "id": "1" }, "message": { "mid": id, "text": QUESTION } }] })
        }
    };
    json!({ "entry": [entry] }).to_string()
}
