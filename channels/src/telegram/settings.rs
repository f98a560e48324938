use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{BadSetting, Kind, Secret};

pub(crate) const KIND: Kind =
    Kind { name: "telegram", secrets: &["token", "webhook_secret"], addresses: &["api_base"], never_sent: &[], parse };

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(super) token: Secret,
    #[serde(default)]
    pub(super) mode: Mode,
    pub(super) webhook_secret: Option<Secret>,
    #[serde(default, deserialize_with = "crate::base_url")]
    pub(super) api_base: Option<Url>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mode {
    #[default]
    Polling,
    Webhook,
}

impl Settings {
    /// The public half of the token.
    pub(crate) fn bot_id(&self) -> &str {
        self.token.expose().split(':').next().unwrap_or_default()
    }
}

fn parse(settings: Value) -> Result<crate::Settings, BadSetting> {
    let settings: Settings = crate::read(settings)?;
    let is_token = |(id, key): (&str, &str)| id.parse::<u64>().is_ok() && is_plain(key);
    if !settings.token.expose().split_once(':').is_some_and(is_token) {
        return Err(BadSetting::new("token", "this is not a bot token; copy it whole from BotFather, as in \"123456:ABC-def\""));
    }
    match &settings.webhook_secret {
        None if settings.mode == Mode::Webhook => {
            Err(BadSetting::new("mode", "a webhook needs a secret; add `webhook_secret`, or use mode = \"polling\""))
        }
        Some(secret) if !is_plain(secret.expose()) => {
            Err(BadSetting::new("webhook_secret", "Telegram refuses this secret; use 1 to 256 letters, digits, `_` and `-`"))
        }
        _ => Ok(crate::Settings::Telegram(settings)),
    }
}

fn is_plain(text: &str) -> bool {
    (1..=256).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
