use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{BadSetting, Kind, Secret, meta};

pub(crate) const MESSENGER: Kind =
    Kind { name: "messenger", secrets: meta::SECRETS, addresses: &["api_base"], never_sent: &[], parse: messenger };
pub(crate) const INSTAGRAM: Kind = Kind { name: "instagram", parse: instagram, ..MESSENGER };

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Variant {
    #[serde(skip)]
    Messenger,
    #[default]
    #[serde(rename = "instagram")]
    InstagramLogin,
    #[serde(rename = "facebook")]
    FacebookLogin,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub(super) variant: Variant,
    /// The id that webhooks carry.
    pub(crate) account: String,
    pub(super) access_token: Secret,
    pub(super) app_secret: Secret,
    pub(super) verify_token: Secret,
    /// Whether Meta has approved the app for the Human Agent tag.
    pub(super) human_agent: bool,
    pub(super) api_base: Option<Url>,
}

impl Settings {
    pub(crate) fn platform(&self) -> &'static str {
        if self.variant == Variant::Messenger { "Messenger" } else { "Instagram" }
    }
}

/// Reads the keys that both kinds have, with those that only one has.
macro_rules! read {
    ($value:expr, [$account:ident $(, $login:ident)?], $variant:expr) => {{
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            #[serde(deserialize_with = "meta::id")]
            $account: String,
            $(#[serde(default)] $login: Variant,)?
            access_token: Secret,
            app_secret: Secret,
            verify_token: Secret,
            #[serde(default)]
            human_agent: bool,
            #[serde(default, deserialize_with = "crate::base_url")]
            api_base: Option<Url>,
        }
        let Keys { $account: account, $($login,)? access_token, app_secret, verify_token, human_agent, api_base } = crate::read($value)?;
        meta::check_token(&access_token)?;
        Ok(crate::Settings::Messenger(Settings { variant: $variant, account, access_token, app_secret, verify_token, human_agent, api_base }))
    }};
}

fn messenger(settings: Value) -> Result<crate::Settings, BadSetting> {
    read!(settings, [page_id], Variant::Messenger)
}

fn instagram(settings: Value) -> Result<crate::Settings, BadSetting> {
    read!(settings, [account_id, login], login)
}
