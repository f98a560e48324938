//! What a channel's adapter is lent.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use channels::{Peer, SendError};
use url::Url;

use super::Gateway;
use crate::domain::clock::Clock;
use crate::domain::id::ChannelId;
use crate::domain::traffic::TrafficLimits;
use crate::domain::vault::Vault;
use crate::net::Net;
use crate::store::{self, Store};

/// It holds the gateway's parts and not the gateway, which holds the adapter.
pub(super) struct Host {
    channel: ChannelId,
    store: Store,
    vault: Vault,
    net: Net,
    clock: Clock,
    limits: TrafficLimits,
}

impl Host {
    pub fn new(gateway: &Gateway, channel: ChannelId) -> Self {
        let Gateway { store, vault, net, clock, limits, .. } = gateway;
        Self { channel, store: store.clone(), vault: vault.clone(), net: net.clone(), clock: clock.clone(), limits: *limits }
    }
}

#[async_trait]
impl channels::Host for Host {
    fn client(&self, url: &Url) -> Result<reqwest::Client, String> {
        self.net.guarded_client(url).map_err(|blocked| blocked.to_string())
    }

    fn teloxide_client(&self, url: &Url) -> Result<reqwest012::Client, String> {
        self.net.teloxide_client(url).map_err(|blocked| blocked.to_string())
    }

    async fn resolve(&self, name: &str, port: u16) -> Result<Peer, SendError> {
        self.net.resolve(name, port).await
    }

    fn tls(&self) -> Arc<rustls::ClientConfig> {
        self.net.tls.clone()
    }

    fn now(&self) -> i64 {
        self.clock.now().millis()
    }

    async fn sleep(&self, duration: Duration) {
        self.clock.sleep(duration).await;
    }

    async fn recall(&self, key: &str) -> Result<Option<String>, SendError> {
        let (channel, key) = (self.channel, key.to_owned());
        let sealed = self.store.read(move |c| store::channel::recall(c, channel, &key)).await.map_err(SendError::retry)?;
        let value = sealed.map(|sealed| self.vault.open(&sealed)).transpose().map_err(SendError::retry)?;
        value.map(String::from_utf8).transpose().map_err(SendError::retry)
    }

    async fn remember(&self, key: &str, value: &str) -> Result<(), SendError> {
        let (channel, key, sealed) = (self.channel, key.to_owned(), self.vault.seal(value.as_bytes()).map_err(SendError::retry)?);
        self.store.write(move |c| store::channel::remember(c, channel, &key, &sealed)).await.map_err(SendError::retry)
    }

    fn most_attachment_bytes(&self) -> usize {
        self.limits.attachment_bytes
    }

    fn most_mail_bytes(&self) -> usize {
        self.limits.mail_bytes
    }
}
