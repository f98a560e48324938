//! Telegram, on teloxide's types and requests. Its own listeners are not used: they acknowledge an
//! update before it is stored.

mod errors;
mod files;
mod inbound;
mod outbound;
mod polling;
mod settings;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use teloxide::Bot;
use teloxide::requests::{Request, Requester};
use teloxide::types::{AllowedUpdate, ChatAction, ChatId};
use url::Url;

use self::errors::classify;
pub(crate) use self::settings::KIND;
use self::settings::Mode;
pub use self::settings::Settings;
use crate::{
    Adapter, Batch, Capabilities, Download, Event, Finding, Header, Hook, Host, Length, Markup, Outbound, RichText, Secret,
    SendError, Unverified,
};

/// Telegram remembers the last list that anyone sent, so it goes with every request that takes one.
const WANTED: [AllowedUpdate; 2] = [AllowedUpdate::Message, AllowedUpdate::EditedMessage];
const SENDS_PER_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();

pub(crate) struct Telegram {
    /// Or the reason why `api_base` may not be called.
    bot: Result<Bot, String>,
    bot_id: String,
    /// Set in webhook mode.
    webhook_secret: Option<Secret>,
    most_attachment_bytes: usize,
}

impl Telegram {
    pub(crate) fn new(settings: &Settings, host: Arc<dyn Host>) -> Self {
        let api = settings.api_base.clone().map_or_else(|| Url::parse(teloxide::net::TELEGRAM_API_URL), Ok);
        let bot = api
            .map_err(|error| error.to_string())
            .and_then(|api| Ok(Bot::with_client(settings.token.expose(), host.teloxide_client(&api)?).set_api_url(api)));
        let webhook_secret = settings.webhook_secret.clone().filter(|_| settings.mode == Mode::Webhook);
        Self { bot, bot_id: settings.bot_id().to_owned(), webhook_secret, most_attachment_bytes: host.most_attachment_bytes() }
    }

    fn bot(&self) -> Result<&Bot, SendError> {
        self.bot.as_ref().map_err(|reason| SendError::CredentialsDead(reason.clone()))
    }

    async fn check_webhook(&self, hook: Option<&Url>) -> Vec<Finding> {
        let mut findings = vec![match hook {
            Some(url) => {
                let mend = "Telegram needs an https:// address on port 443, 80, 88 or 8443.";
                Finding::of(&self.subscribe(hook).await, |()| format!("The webhook is set to {url}."), mend)
            }
            None => Finding::no_public_url(),
        }];
        let info = async { self.bot()?.get_webhook_info().send().await.map_err(classify) }.await;
        findings.extend(info.ok().and_then(|info| match (info.url, info.last_error_message) {
            (None, _) if hook.is_none() => Some(Finding::Fault("Telegram has no webhook for this bot.".to_owned())),
            (_, Some(error)) if info.pending_update_count > 0 => {
                Some(Finding::Fault(format!("{} messages wait at Telegram, which reports: {error}", info.pending_update_count)))
            }
            _ => None,
        }));
        findings
    }
}

#[async_trait]
impl Adapter for Telegram {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_length: Length::Utf16(4096),
            sends_per_second: SENDS_PER_SECOND,
            markup: Markup::Rich,
            typing_every: Some(Duration::from_secs(4)),
            window: None,
            polls: self.webhook_secret.is_none(),
            shares_hook: false,
            reports_sends: false,
            is_mail: false,
            hides_names: false,
        }
    }

    async fn subscribe(&self, hook: Option<&Url>) -> Result<(), SendError> {
        let done = match (&self.webhook_secret, hook) {
            (None, _) => self.bot()?.delete_webhook().send().await,
            (Some(_), None) => return Ok(()),
            (Some(secret), Some(hook)) => {
                let mut request = self.bot()?.set_webhook(hook.clone());
                request.secret_token = Some(secret.expose().to_owned());
                request.allowed_updates = Some(WANTED.to_vec());
                request.send().await
            }
        };
        done.map(drop).map_err(classify)
    }

    async fn check(&self, hook: Option<&Url>) -> Vec<Finding> {
        let me = async { self.bot()?.get_me().send().await.map_err(classify) }.await;
        let good =
            |me: &teloxide::types::Me| format!("The token belongs to @{}.", me.user.username.as_deref().unwrap_or_default());
        let mut findings = vec![Finding::of(&me, good, "Copy `token` again from BotFather.")];
        match (me, &self.webhook_secret) {
            (Err(_), _) => {}
            (Ok(_), None) => findings.push(Finding::Good("The gateway polls, and needs no webhook.".to_owned())),
            (Ok(_), Some(_)) => findings.extend(self.check_webhook(hook).await),
        }
        findings
    }

    fn admit(&self, header: Header<'_>) -> Result<(), Unverified> {
        let offered = header("x-telegram-bot-api-secret-token").ok_or(Unverified)?;
        self.webhook_secret.as_ref().filter(|secret| secret.matches(offered)).map(drop).ok_or(Unverified)
    }

    fn receive(&self, hook: &Hook<'_>) -> Result<Vec<Event>, Unverified> {
        self.admit(hook.header)?;
        Ok(inbound::from_body(&self.bot_id, hook.body).into_iter().collect())
    }

    async fn poll(&self, cursor: Option<&str>) -> Result<Batch, SendError> {
        polling::next_batch(self.bot()?, &self.bot_id, cursor).await
    }

    async fn send(&self, outbound: &Outbound<'_>, part: &RichText) -> Result<String, SendError> {
        let sent = match outbound.files.first() {
            Some(file) => outbound::send_file(self.bot()?, chat(outbound.to)?, file).await,
            None => outbound::send(self.bot()?, chat(outbound.to)?, part).await,
        };
        Ok(sent.map_err(classify)?.id.to_string())
    }

    async fn show_typing(&self, to: &str, _: Option<&str>) {
        if let (Ok(bot), Ok(chat)) = (self.bot(), chat(to)) {
            let _ = bot.send_chat_action(chat, ChatAction::Typing).send().await;
        }
    }

    async fn download(&self, source: &str) -> Result<Download, SendError> {
        files::download(self.bot()?, source, self.most_attachment_bytes).await
    }
}

fn chat(address: &str) -> Result<ChatId, SendError> {
    address.parse().map(ChatId).map_err(|error| SendError::Refused(format!("not a Telegram chat: {error}")))
}
