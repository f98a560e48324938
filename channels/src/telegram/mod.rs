//! Telegram, on teloxide's types and requests. Its own listeners are not used: they acknowledge an
//! update before it is stored.

mod errors;
mod inbound;
mod outbound;
mod polling;
mod settings;

use std::num::NonZeroU32;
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
use crate::{Adapter, Batch, Capabilities, Event, Hook, Length, Network, RichText, Secret, SendError, Unverified};

/// Telegram remembers the last list that anyone sent, so it goes with every request that takes one.
const WANTED: [AllowedUpdate; 2] = [AllowedUpdate::Message, AllowedUpdate::EditedMessage];
const SENDS_PER_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();

pub(crate) struct Telegram {
    /// Or the reason why `api_base` may not be called.
    bot: Result<Bot, String>,
    bot_id: String,
    /// Set in webhook mode.
    webhook_secret: Option<Secret>,
}

impl Telegram {
    pub(crate) fn new(settings: &Settings, network: &dyn Network) -> Self {
        let api = settings.api_base.clone().map_or_else(|| Url::parse(teloxide::net::TELEGRAM_API_URL), Ok);
        let bot = api
            .map_err(|error| error.to_string())
            .and_then(|api| Ok(Bot::with_client(settings.token.expose(), network.teloxide_client(&api)?).set_api_url(api)));
        let webhook_secret = settings.webhook_secret.clone().filter(|_| settings.mode == Mode::Webhook);
        Self { bot, bot_id: settings.bot_id().to_owned(), webhook_secret }
    }

    fn bot(&self) -> Result<&Bot, SendError> {
        self.bot.as_ref().map_err(|reason| SendError::CredentialsDead(reason.clone()))
    }
}

#[async_trait]
impl Adapter for Telegram {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_length: Length::Utf16(4096),
            sends_per_second: SENDS_PER_SECOND,
            typing_every: Duration::from_secs(4),
            polls: self.webhook_secret.is_none(),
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

    fn receive(&self, hook: &Hook<'_>) -> Result<Vec<Event>, Unverified> {
        let offered = (hook.header)("x-telegram-bot-api-secret-token").ok_or(Unverified)?;
        self.webhook_secret.as_ref().filter(|secret| secret.matches(offered)).ok_or(Unverified)?;
        Ok(inbound::from_body(&self.bot_id, hook.body).into_iter().collect())
    }

    async fn poll(&self, cursor: Option<&str>) -> Result<Batch, SendError> {
        polling::next_batch(self.bot()?, &self.bot_id, cursor).await
    }

    async fn send(&self, to: &str, part: &RichText) -> Result<String, SendError> {
        let sent = outbound::send(self.bot()?, chat(to)?, part).await.map_err(classify)?;
        Ok(sent.id.to_string())
    }

    async fn show_typing(&self, to: &str) {
        if let (Ok(bot), Ok(chat)) = (self.bot(), chat(to)) {
            let _ = bot.send_chat_action(chat, ChatAction::Typing).send().await;
        }
    }
}

fn chat(address: &str) -> Result<ChatId, SendError> {
    address.parse().map(ChatId).map_err(|error| SendError::Refused(format!("not a Telegram chat: {error}")))
}
