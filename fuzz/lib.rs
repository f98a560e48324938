//! Hands bytes to an adapter as a webhook that is properly signed.

use std::sync::Arc;
use std::time::Duration;

use channels::{Adapter, Hook, Host, Kind, Peer, SendError};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use url::Url;

pub fn adapter(kind: &str, settings: Value) -> Arc<dyn Adapter> {
    (Kind::named(kind).unwrap().parse)(settings).unwrap().adapter(Arc::new(Offline)).unwrap()
}

/// `id` is the key under which the account has the id 1000.
pub fn meta(kind: &str, id: &str) -> Arc<dyn Adapter> {
    adapter(kind, json!({ id: "1000", "access_token": "token", "app_secret": "secret", "verify_token": "verify" }))
}

pub fn deliver(adapter: &dyn Adapter, body: &[u8]) {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(b"secret").unwrap().chain_update(body);
    let signature = format!("sha256={}", hex::encode(mac.finalize().into_bytes()));
    let header = |name: &str| match name.to_lowercase().as_str() {
        "x-hub-signature-256" => Some(signature.as_bytes()),
        "authorization" => Some(&b"Bearer secret"[..]),
        "x-telegram-bot-api-secret-token" => Some(&b"secret"[..]),
        _ => None,
    };
    adapter.receive(&Hook { header: &header, body }).expect("the signature is right");
}

/// Parsing needs no network.
struct Offline;

#[async_trait::async_trait]
impl Host for Offline {
    fn client(&self, _: &Url) -> Result<reqwest::Client, String> {
        Err(String::new())
    }

    fn teloxide_client(&self, _: &Url) -> Result<reqwest012::Client, String> {
        Err(String::new())
    }

    async fn resolve(&self, _: &str, _: u16) -> Result<Peer, SendError> {
        unreachable!()
    }

    fn tls(&self) -> Arc<rustls::ClientConfig> {
        unreachable!()
    }

    fn now(&self) -> i64 {
        1_800_000_000_000
    }

    async fn sleep(&self, _: Duration) {}

    async fn recall(&self, _: &str) -> Result<Option<String>, SendError> {
        unreachable!()
    }

    async fn remember(&self, _: &str, _: &str) -> Result<(), SendError> {
        unreachable!()
    }

    fn most_attachment_bytes(&self) -> usize {
        1 << 20
    }

    fn most_mail_bytes(&self) -> usize {
        1 << 20
    }
}
