//! Messenger and Instagram, which speak one protocol.

mod content;
mod errors;
mod inbound;
mod outbound;
mod settings;
mod token;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use url::Url;

pub use self::settings::Settings;
use self::settings::Variant;
pub(crate) use self::settings::{INSTAGRAM, MESSENGER};
use crate::json::Fields;
use crate::meta::graph::{self, Graph};
use crate::meta::{WINDOW, hook};
use crate::{
    Adapter, Capabilities, Download, Event, Finding, Header, Hook, Host, Length, Markup, Outbound, RichText, SendError,
    Unverified, Window, http,
};

const INSTAGRAM_API: &str = "https://graph.instagram.com";
const INSTAGRAM_FIELDS: &str = "messages,messaging_postbacks,message_edit,message_reactions,messaging_seen";
/// A Page is stopped above this.
const SENDS_PER_SECOND: NonZeroU32 = NonZeroU32::new(40).unwrap();
const HUMAN_AGENT_WINDOW: Duration = WINDOW.saturating_mul(7);

pub(crate) struct Messenger {
    settings: Settings,
    graph: Graph,
}

impl Messenger {
    pub(crate) fn new(settings: Settings, host: Arc<dyn Host>) -> Self {
        let usual = if settings.variant == Variant::InstagramLogin { INSTAGRAM_API } else { graph::FACEBOOK };
        Self { graph: Graph::new(host, settings.api_base.as_ref(), usual, errors::classify), settings }
    }

    fn fields(&self) -> &'static str {
        match self.settings.variant {
            Variant::Messenger => {
                "messages,messaging_postbacks,message_echoes,message_edits,message_reactions,message_deliveries,message_reads,standby,\
                 messaging_referrals,messaging_policy_enforcement"
            }
            Variant::InstagramLogin => INSTAGRAM_FIELDS,
            // These are the Page's. Instagram's own are set in the dashboard.
            Variant::FacebookLogin => "messages,messaging_postbacks",
        }
    }

    async fn get(&self, path: &str) -> Result<Value, SendError> {
        self.graph.get(&self.token().await?, path).await
    }

    async fn post(&self, path: &str, body: &Value) -> Result<Value, SendError> {
        self.graph.post(&self.token().await?, path, body).await
    }

    async fn register(&self) -> Result<(), SendError> {
        let answer = self.post(&format!("me/subscribed_apps?subscribed_fields={}", self.fields()), &json!({})).await?;
        let is_refused = answer.at("success") == false || answer.at("success") == "false";
        if is_refused { Err(SendError::Refused("Meta did not subscribe the app".to_owned())) } else { Ok(()) }
    }

    /// Webhooks for any other id are skipped, so a wrong one makes a channel silent.
    async fn owner(&self) -> Result<String, SendError> {
        let (fields, id, key) = match self.settings.variant {
            Variant::Messenger => ("id,name", "id", "page_id"),
            Variant::InstagramLogin => ("user_id,username", "user_id", "account_id"),
            Variant::FacebookLogin => ("name,instagram_business_account", "instagram_business_account/id", "account_id"),
        };
        let me = self.get(&format!("me?fields={fields}")).await?;
        if self.settings.variant == Variant::FacebookLogin && me.text(id).is_none() {
            return Err(SendError::Refused("The token's Page is linked to no Instagram account".to_owned()));
        }
        match me.text(id).filter(|id| *id != self.settings.account) {
            Some(id) => {
                Err(SendError::Refused(format!("The token belongs to the id {id}, and `{key}` is {}", self.settings.account)))
            }
            None => Ok(me.text("name").or(me.text("username")).unwrap_or_default()),
        }
    }
}

#[async_trait]
impl Adapter for Messenger {
    fn capabilities(&self) -> Capabilities {
        let for_people = if self.settings.human_agent { HUMAN_AGENT_WINDOW } else { WINDOW };
        Capabilities {
            max_length: if self.settings.variant == Variant::Messenger { Length::Utf16(1999) } else { Length::Bytes(1000) },
            markup: Markup::Plain,
            sends_per_second: SENDS_PER_SECOND,
            typing_every: Some(Duration::from_secs(15)),
            window: Some(Window { for_team: WINDOW, for_people, reopens: false }),
            polls: false,
            shares_hook: true,
            reports_sends: true,
            is_mail: false,
            hides_names: true,
        }
    }

    /// Meta drops the subscription of a webhook that has failed for an hour. Its list would not say which app is ours.
    async fn subscribe(&self, _: Option<&Url>) -> Result<(), SendError> {
        self.renew_token().await?;
        self.register().await
    }

    async fn check(&self, url: Option<&Url>) -> Vec<Finding> {
        let owner = self.owner().await;
        let mend = "Generate `access_token` again in the app's dashboard, for the right account.";
        let mut findings = vec![Finding::of(&owner, |name| format!("The token belongs to {name}."), mend)];
        if owner.is_ok() {
            let mend = "The token needs the permission to manage the account's metadata or messages.";
            findings.push(Finding::of(&self.register().await, |()| "The app is subscribed to the account.".to_owned(), mend));
            if let Ok(token) = self.token().await {
                findings.extend(self.graph.check_secret(&token, "me", &self.settings.app_secret).await);
            }
            let fields = if self.settings.variant == Variant::Messenger { self.fields() } else { INSTAGRAM_FIELDS };
            findings.push(hook::dashboard_step(url, &fields.replace(',', ", ")));
        }
        findings
    }

    fn handshake(&self, query: &str) -> Result<String, Unverified> {
        hook::handshake(query, &self.settings.verify_token)
    }

    fn admit(&self, header: Header<'_>) -> Result<(), Unverified> {
        hook::signature(header).map(drop)
    }

    fn receive(&self, request: &Hook<'_>) -> Result<Vec<Event>, Unverified> {
        hook::receive(request, &self.settings.app_secret, |entry| inbound::events(entry, &self.settings.account))
    }

    async fn send(&self, outbound: &Outbound<'_>, part: &RichText) -> Result<String, SendError> {
        graph::message_id(self.deliver(outbound, part).await?.text("message_id"))
    }

    async fn show_typing(&self, to: &str, _: Option<&str>) {
        let _ = self.post("me/messages", &json!({ "recipient": { "id": to }, "sender_action": "typing_on" })).await;
    }

    /// Meta gives a Page's customers' names only to an app that it has reviewed for that.
    async fn name_of(&self, address: &str) -> Option<String> {
        let fields = if self.settings.variant == Variant::Messenger { "first_name,last_name" } else { "name,username" };
        let id = address.parse::<u64>().ok()?;
        let profile = self.get(&format!("{id}?fields={fields}")).await.ok()?;
        let whole = Vec::from_iter(["first_name", "last_name", "name"].into_iter().filter_map(|key| profile.text(key))).join(" ");
        Some(whole).filter(|name| !name.is_empty()).or(profile.text("username"))
    }

    async fn download(&self, source: &str) -> Result<Download, SendError> {
        http::download(self.graph.host.as_ref(), source, |_| None).await
    }
}
