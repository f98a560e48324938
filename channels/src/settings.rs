use std::sync::Arc;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use url::Url;

use crate::{Adapter, Host, email, messenger, telegram, web, whatsapp};

/// A kind of channel, as a workspace names it.
pub struct Kind {
    pub name: &'static str,
    /// The settings that are stored encrypted and never exported.
    pub secrets: &'static [&'static str],
    /// The settings that say where those secrets are sent.
    pub addresses: &'static [&'static str],
    /// The secrets that only check what comes in, and so may stay when an address changes.
    pub never_sent: &'static [&'static str],
    pub parse: fn(Value) -> Result<Settings, BadSetting>,
}

pub const KINDS: &[Kind] = &[web::KIND, telegram::KIND, whatsapp::KIND, messenger::MESSENGER, messenger::INSTAGRAM, email::KIND];

impl Kind {
    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.name == name)
    }
}

pub enum Settings {
    Web(web::Settings),
    Telegram(telegram::Settings),
    WhatsApp(whatsapp::Settings),
    /// Instagram too.
    Messenger(messenger::Settings),
    Email(Box<email::Settings>),
}

impl Settings {
    /// Web chat has no adapter: its visitors read their messages from the gateway itself.
    pub fn adapter(&self, host: Arc<dyn Host>) -> Option<Arc<dyn Adapter>> {
        Some(match self {
            Self::Web(_) => return None,
            Self::Telegram(settings) => Arc::new(telegram::Telegram::new(settings, host)),
            Self::WhatsApp(settings) => Arc::new(whatsapp::WhatsApp::new(settings.clone(), host)),
            Self::Messenger(settings) => Arc::new(messenger::Messenger::new(settings.clone(), host)),
            Self::Email(settings) => Arc::new(email::Email::new(settings.as_ref().clone(), host)),
        })
    }

    /// The platform account, which only one channel can serve.
    pub fn account(&self) -> Option<String> {
        match self {
            Self::Web(_) => None,
            Self::Telegram(settings) => Some(format!("Telegram bot {}", settings.bot_id())),
            Self::WhatsApp(settings) => Some(format!("WhatsApp number {}", settings.phone_number_id)),
            Self::Messenger(settings) => Some(format!("{} account {}", settings.platform(), settings.account)),
            Self::Email(settings) => Some(format!("The address {}", settings.rules.address)),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct BadSetting {
    /// Empty where a key is missing.
    pub key: String,
    pub problem: String,
}

impl BadSetting {
    pub(crate) fn new(key: &str, problem: &str) -> Self {
        Self { key: key.to_owned(), problem: problem.to_owned() }
    }
}

/// Reads typed settings, and names the key at fault.
pub fn read<T: DeserializeOwned>(settings: Value) -> Result<T, BadSetting> {
    serde_path_to_error::deserialize(settings).map_err(|error| {
        let key = error.path().iter().next().map(ToString::to_string).unwrap_or_default();
        BadSetting { key, problem: error.inner().to_string() }
    })
}

/// Reads an address that paths are added to. It may hold no credential, since it is exported.
pub fn base_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Url>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let url = Url::parse(text.trim().trim_end_matches('/')).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Error::custom("this is not a web address; start it with https:// or http://"))?;
    if url.password().is_some() || !url.username().is_empty() {
        return Err(Error::custom("the address holds a user name or password; take them out"));
    }
    if url.query_pairs().any(|(name, _)| ["key", "token", "secret"].iter().any(|word| name.to_lowercase().contains(word))) {
        return Err(Error::custom("the address holds a key; take it out"));
    }
    Ok(Some(url))
}
