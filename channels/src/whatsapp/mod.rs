//! WhatsApp's Cloud API.

mod check;
mod content;
mod errors;
mod inbound;
mod settings;
mod templates;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::multipart::Form;
use serde_json::{Value, json};
use url::Url;

pub(crate) use self::settings::KIND;
pub use self::settings::Settings;
use crate::json::Fields;
use crate::meta::graph::{self, Graph};
use crate::meta::{WINDOW, hook};
use crate::{
    Adapter, Capabilities, Download, Event, File, Finding, Header, Hook, Host, Length, Markup, Offer, Outbound, RichText,
    SendError, Template, Unverified, Window, http,
};

const SENDS_PER_SECOND: NonZeroU32 = NonZeroU32::new(80).unwrap();
const PICTURE_BYTES: usize = 5_000_000;
const MEDIA_DOMAINS: [&str; 4] = [".fbsbx.com", ".facebook.com", ".fbcdn.net", ".whatsapp.net"];

pub(crate) struct WhatsApp {
    settings: Settings,
    graph: Graph,
}

impl WhatsApp {
    pub(crate) fn new(settings: Settings, host: Arc<dyn Host>) -> Self {
        Self { graph: Graph::new(host, settings.api_base.as_ref(), graph::FACEBOOK, errors::classify), settings }
    }

    async fn number(&self) -> Result<Value, SendError> {
        self.graph.get(&self.settings.access_token, &self.settings.phone_number_id).await
    }

    async fn post_message(&self, body: &Value) -> Result<Value, SendError> {
        self.graph.post(&self.settings.access_token, &format!("{}/messages", self.settings.phone_number_id), body).await
    }

    async fn deliver(&self, outbound: &Outbound<'_>, kind: &str, content: Value) -> Result<String, SendError> {
        // Without the plus, Meta puts the business's own country code in front.
        let is_phone = outbound.to.bytes().all(|byte| byte.is_ascii_digit());
        let (key, to) = if is_phone { ("to", format!("+{}", outbound.to)) } else { ("recipient", outbound.to.to_owned()) };
        let body = json!({
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            key: to,
            "type": kind,
            kind: content,
            "biz_opaque_callback_data": format!("{}/{}", outbound.reference, outbound.attempt),
        });
        graph::message_id(self.post_message(&body).await?.list("messages").first().and_then(|message| message.text("id")))
    }

    async fn deliver_file(&self, outbound: &Outbound<'_>, file: &File) -> Result<String, SendError> {
        let form = Form::new().text("messaging_product", "whatsapp").text("type", file.mime.clone()).part("file", file.upload()?);
        let path = format!("{}/media", self.settings.phone_number_id);
        // No customer sees an upload, so one that got no answer can be made again.
        let uploaded = self.graph.upload(&self.settings.access_token, &path, form).await.map_err(|error| match error {
            SendError::OutcomeUnknown(reason) => SendError::retry(reason),
            other => other,
        })?;
        if file.is_picture(PICTURE_BYTES) {
            self.deliver(outbound, "image", json!({ "id": uploaded.word("id") })).await
        } else {
            self.deliver(outbound, "document", json!({ "id": uploaded.word("id"), "filename": file.name })).await
        }
    }

    fn may_see_token(&self, url: &Url) -> bool {
        let is_meta =
            url.scheme() == "https" && url.domain().is_some_and(|host| MEDIA_DOMAINS.iter().any(|end| host.ends_with(end)));
        is_meta || self.settings.api_base.as_ref().is_some_and(|base| base.origin() == url.origin())
    }
}

#[async_trait]
impl Adapter for WhatsApp {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_length: Length::Utf16(4096),
            markup: Markup::WhatsApp,
            sends_per_second: SENDS_PER_SECOND,
            typing_every: Some(Duration::from_secs(20)),
            window: Some(Window { for_team: WINDOW, for_people: WINDOW, reopens: self.settings.template.is_some() }),
            polls: false,
            shares_hook: true,
            reports_sends: true,
            is_mail: false,
            hides_names: false,
        }
    }

    /// Meta never drops this subscription, so all that is left is to notice a dead token early.
    async fn subscribe(&self, _: Option<&Url>) -> Result<(), SendError> {
        self.number().await.map(drop)
    }

    async fn check(&self, hook: Option<&Url>) -> Vec<Finding> {
        self.findings(hook).await
    }

    fn handshake(&self, query: &str) -> Result<String, Unverified> {
        hook::handshake(query, &self.settings.verify_token)
    }

    fn admit(&self, header: Header<'_>) -> Result<(), Unverified> {
        hook::signature(header).map(drop)
    }

    fn receive(&self, request: &Hook<'_>) -> Result<Vec<Event>, Unverified> {
        hook::receive(request, &self.settings.app_secret, |entry| inbound::events(entry, &self.settings.phone_number_id))
    }

    async fn send(&self, outbound: &Outbound<'_>, part: &RichText) -> Result<String, SendError> {
        match outbound.files.first() {
            Some(file) => self.deliver_file(outbound, file).await,
            None => self.deliver(outbound, "text", json!({ "body": part.plain(), "preview_url": false })).await,
        }
    }

    async fn templates(&self) -> Result<Vec<Offer>, SendError> {
        self.approved_templates().await
    }

    async fn reopen(&self, outbound: &Outbound<'_>, template: Option<&Template>) -> Result<String, SendError> {
        let own = self.settings.template.clone().map(|it| Template { name: it.name, language: it.language, values: Vec::new() });
        self.deliver(outbound, "template", templates::content(template.or(own.as_ref()).ok_or(SendError::WindowClosed)?)).await
    }

    /// It marks the customer's last message, which `context` names, as read too.
    async fn show_typing(&self, _: &str, context: Option<&str>) {
        let Some(id) = context else { return };
        let body = json!({ "messaging_product": "whatsapp", "status": "read", "message_id": id, "typing_indicator": { "type": "text" } });
        let _ = self.post_message(&body).await;
    }

    async fn download(&self, source: &str) -> Result<Download, SendError> {
        let token = &self.settings.access_token;
        let file = self.graph.get(token, &utf8_percent_encode(source, NON_ALPHANUMERIC).to_string()).await?;
        http::download(self.graph.host.as_ref(), file.word("url"), |url| self.may_see_token(url).then(|| token.clone())).await
    }
}
