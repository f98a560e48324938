use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use url::Url;

use crate::SendError;

/// What the gateway lends to one channel's adapter: its guarded way out, its clock and a little memory.
#[async_trait]
pub trait Host: Send + Sync {
    /// A client that may call `url`, or the reason why none may. It follows no redirect.
    fn client(&self, url: &Url) -> Result<reqwest::Client, String>;

    fn teloxide_client(&self, url: &Url) -> Result<reqwest012::Client, String>;

    async fn resolve(&self, name: &str, port: u16) -> Result<Peer, SendError>;

    fn tls(&self) -> Arc<rustls::ClientConfig>;

    /// In milliseconds since 1970.
    fn now(&self) -> i64;

    async fn sleep(&self, duration: Duration);

    async fn recall(&self, key: &str) -> Result<Option<String>, SendError>;

    /// It is stored encrypted, and outlives restarts and edits of the channel.
    async fn remember(&self, key: &str, value: &str) -> Result<(), SendError>;

    fn most_attachment_bytes(&self) -> usize;

    fn most_mail_bytes(&self) -> usize;
}

/// The addresses of one server that may be dialled.
pub struct Peer {
    pub addresses: Vec<SocketAddr>,
    /// Whether it is reached over the internet, where a password needs TLS.
    pub is_public: bool,
}

impl dyn Host {
    /// The result of `work`, or nothing if it takes longer.
    pub(crate) async fn within<T>(&self, time: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            result = work => Some(result),
            () = self.sleep(time) => None,
        }
    }
}
