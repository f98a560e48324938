use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{BadSetting, Kind, Secret, meta};

pub(crate) const KIND: Kind = Kind { name: "whatsapp", secrets: meta::SECRETS, addresses: &["api_base"], never_sent: &[], parse };

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "meta::id")]
    pub(crate) phone_number_id: String,
    /// Empty if it is not given.
    #[serde(default, deserialize_with = "meta::id")]
    pub(super) business_account_id: String,
    pub(super) access_token: Secret,
    pub(super) app_secret: Secret,
    pub(super) verify_token: Secret,
    pub(super) template: Option<Template>,
    #[serde(default, deserialize_with = "crate::base_url")]
    pub(super) api_base: Option<Url>,
}

/// An approved template without variables, which asks the customer to write again.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `name` and `language`")]
pub(super) struct Template {
    pub name: String,
    pub language: String,
}

fn parse(settings: Value) -> Result<crate::Settings, BadSetting> {
    let settings: Settings = crate::read(settings)?;
    meta::check_token(&settings.access_token).map(|()| crate::Settings::WhatsApp(settings))
}
