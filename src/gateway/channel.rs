//! A channel as it runs: its adapter, its pace and its health.

use std::sync::Arc;

use channels::{Adapter, Contact, Settings, Window};
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::Mutex;

use super::Gateway;
use super::health::Health;
use super::host::Host;
use crate::domain::id::{ChannelId, WorkspaceId};
use crate::domain::problem::Problem;
use crate::domain::setup;
use crate::domain::verified::Verified;
use crate::store::contact::Identity;
use crate::store::workspace::Workspace;
use crate::store::{self, Conn};

pub struct Channel {
    pub id: ChannelId,
    pub workspace: WorkspaceId,
    pub key: String,
    /// Its webhook's path, without the first slash.
    pub hook_path: String,
    pub setup: setup::Channel,
    pub settings: Settings,
    /// None for web chat, whose visitors read from the gateway itself.
    pub adapter: Option<Arc<dyn Adapter>>,
    pub(super) health: Health,
    /// The lock serves waiting sends in order, and lets only one of them watch the time.
    pace: Option<Mutex<DefaultDirectRateLimiter>>,
}

impl Channel {
    pub(super) fn new(workspace: &Workspace, key: &str, setup: &setup::Channel, gateway: &Gateway) -> Result<Self, Problem> {
        let settings = setup.parse()?;
        let adapter = settings.adapter(Arc::new(Host::new(gateway, setup.id)));
        let rate = adapter.as_ref().map(|adapter| setup.sends_per_second.unwrap_or(adapter.capabilities().sends_per_second));
        Ok(Self {
            id: setup.id,
            workspace: workspace.id,
            key: key.to_owned(),
            hook_path: format!("hooks/{}/{key}", workspace.slug),
            setup: setup.clone(),
            pace: rate.map(|rate| Mutex::new(RateLimiter::direct(Quota::per_second(rate)))),
            health: Health::default(),
            settings,
            adapter,
        })
    }

    pub fn is_mail(&self) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| adapter.capabilities().is_mail)
    }

    /// The identity of `contact` here, locked. A new one joins the contact who has that mail address or number.
    pub fn identity(&self, c: &mut Conn, contact: &Contact) -> store::Result<Identity> {
        let Verified { email, phone, .. } = self.vouches(contact.alias.as_ref().unwrap_or(&contact.address));
        store::contact::lock_or_create(c, self.workspace, self.id, contact, email.or(phone).as_deref())
    }

    /// What a verified message from `address` proves.
    pub fn vouches(&self, address: &str) -> Verified {
        let mut verified = Verified::default();
        match &self.settings {
            Settings::Email(_) => verified.email = Some(address.to_owned()),
            Settings::WhatsApp(_) if address.bytes().all(|byte| byte.is_ascii_digit()) => {
                verified.phone = Some(format!("+{address}"))
            }
            Settings::Web(_) => verified.user_id = address.strip_prefix("user:").map(str::to_owned),
            _ => {}
        }
        verified
    }

    pub fn window(&self) -> Option<Window> {
        self.adapter.as_ref()?.capabilities().window
    }

    /// Waits until one more send is allowed. Each of several nodes takes its share of the rate.
    pub(super) async fn pace(&self, nodes: usize) {
        let Some(pace) = &self.pace else { return };
        let limiter = pace.lock().await;
        for _ in 0..nodes {
            while let Err(refusal) = limiter.check() {
                tokio::time::sleep(refusal.wait_time_from(limiter.clock().now())).await;
            }
        }
    }
}
