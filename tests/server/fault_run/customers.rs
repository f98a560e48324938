//! Each writes on one channel, which delivers again until a node acknowledges.

use std::time::Duration;

use reqwest::{Client, RequestBuilder};

use super::world::World;
use crate::support::mail::mail;
use crate::support::meta::{self, ACCOUNT};
use crate::support::prelude::*;
use crate::support::telegram;

pub const MESSAGES_EACH: u64 = 8;
pub const CHANNELS: [&str; 6] = ["telegram", "whatsapp", "messenger", "instagram", "email", "web"];
/// Added to a customer's number, for their address.
pub const FIRST_ADDRESS: u64 = 4_915_100_000_000;

/// The nodes, as a load balancer offers them.
pub struct Front {
    urls: Vec<String>,
    token: String,
    client: Client,
}

pub fn channel_of(customer: u64) -> &'static str {
    CHANNELS[usize::try_from(customer).unwrap() % CHANNELS.len()]
}

impl Front {
    pub fn new(urls: Vec<String>, token: String) -> Self {
        Self { urls, token, client: Client::builder().no_proxy().timeout(Duration::from_secs(5)).build().unwrap() }
    }

    /// Tries one node after another, until one does not fail. One that wakes from a freeze may answer 408.
    pub async fn insist(&self, request: impl Fn(&Client, &str) -> RequestBuilder) -> (u16, Value) {
        for url in self.urls.iter().cycle().skip(fastrand::usize(..self.urls.len())).take(3_000) {
            if let Ok(response) = request(&self.client, url).send().await
                && let status @ (..=407 | 409..500) = response.status().as_u16()
                && let Ok(body) = response.bytes().await
            {
                return (status, serde_json::from_slice(&body).unwrap_or_default());
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("no node answers");
    }

    /// A GET where there is no body. It outwaits a freeze, or a take-over could land after its hand-back.
    pub async fn api(&self, path: &str, body: Option<Value>) -> (u16, Value) {
        let request = |client: &Client, url: &str| {
            let url = format!("{url}/api/v1/acme{path}");
            body.as_ref()
                .map_or_else(|| client.get(&url), |body| client.post(&url).json(body))
                .bearer_auth(&self.token)
                .timeout(Duration::from_mins(1))
        };
        let (status, answer) = self.insist(request).await;
        assert!(status < 300 || status == 409, "{path}: {status} {answer}");
        (status, answer)
    }

    /// With every platform's proof at once.
    pub async fn hook(&self, channel: &str, body: String) {
        let request = |client: &Client, url: &str| {
            let request = client.post(format!("{url}/hooks/acme/{channel}")).body(body.clone()).bearer_auth("hook-secret");
            request
                .header("x-telegram-bot-api-secret-token", "hook-secret")
                .header("x-hub-signature-256", meta::signature("app-secret", &body))
        };
        assert!(self.insist(request).await.0 < 300, "{body}");
    }

    pub async fn meta(&self, channel: &str, event: Value) {
        let entry = if channel == "whatsapp" {
            json!({ "changes": [meta::change("messages", event)] })
        } else {
            json!({ "id": ACCOUNT, "messaging": [event] })
        };
        self.hook(channel, json!({ "entry": [entry] }).to_string()).await;
    }
}

pub async fn converse(front: &Front, world: &World, customer: u64, seed: u64) {
    let (mut random, channel, address) =
        (fastrand::Rng::with_seed(seed << 32 | customer), channel_of(customer), FIRST_ADDRESS + customer);
    let mut token = String::new();
    if channel == "web" {
        let (_, visitor) =
            front.insist(|client, url| client.post(format!("{url}/chat/acme/web/visitors")).json(&json!({}))).await;
        visitor["token"].as_str().unwrap().clone_into(&mut token);
        world.record.lock().visitors.insert(customer, token.clone());
    }
    for number in 0..MESSAGES_EACH {
        let (id, wish) =
            (customer * MESSAGES_EACH + number + 1, if customer.is_multiple_of(25) && number == 2 { "refund" } else { "about" });
        let text = format!("{wish} msg:{customer}:{number}");
        let deliver = async || match channel {
            "telegram" => {
                let fields = json!({ "text": text, "chat": { "id": address, "type": "private" } });
                front.hook(channel, telegram::update(id.try_into().unwrap(), fields).to_string()).await;
            }
            "whatsapp" => {
                let message = meta::with(meta::text(&text), json!({ "id": format!("wamid.{id}"), "from": address.to_string() }));
                front.meta(channel, json!({ "messages": [message] })).await;
            }
            "email" => {
                let (from, own, first) = (
                    format!("{address}@mail.example"),
                    format!("<{id}@mail.example>"),
                    format!("<{}@mail.example>", id - number),
                );
                let (subject, follows) = if number == 0 { ("Order", "") } else { ("Re: Order", first.as_str()) };
                front
                    .hook(
                        channel,
                        mail(&[("From", &from), ("Message-ID", &own), ("In-Reply-To", follows), ("Subject", subject)], &text),
                    )
                    .await;
            }
            "web" => {
                let body = json!({ "id": id.to_string(), "text": text });
                let (status, _) = front
                    .insist(|client, url| client.post(format!("{url}/chat/acme/web/messages")).bearer_auth(&token).json(&body))
                    .await;
                assert!(status < 300);
            }
            _ => {
                let message = json!({ "mid": format!("m{id}"), "text": text });
                front
                    .meta(
                        channel,
                        json!({ "sender": { "id": address.to_string() }, "recipient": { "id": ACCOUNT }, "message": message }),
                    )
                    .await;
            }
        };
        deliver().await;
        if random.u8(..20) == 0 {
            deliver().await;
        }
        tokio::time::sleep(Duration::from_millis(random.u64(..1_500))).await;
    }
}
