//! Web chat's settings. The gateway serves the chat itself.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{BadSetting, Kind, Secret};

pub(crate) const KIND: Kind = Kind { name: "web", secrets: &["identity_secret"], addresses: &[], parse };

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The sites that may embed the widget. Without a list, any may.
    allowed_origins: Option<Vec<String>>,
    pub identity_secret: Option<Secret>,
}

impl Settings {
    pub fn allows(&self, origin: &str) -> bool {
        self.allowed_origins.as_ref().is_none_or(|allowed| allowed.iter().any(|each| each == origin))
    }
}

fn parse(settings: Value) -> Result<crate::Settings, BadSetting> {
    let mut settings: Settings = crate::read(settings)?;
    for written in settings.allowed_origins.iter_mut().flatten() {
        let url = Url::parse(written).ok().filter(|url| url.origin().is_tuple() && !written.contains('*'));
        let problem = || format!("`{written}` is not an origin; write each site in full, as in \"https://shop.example\"");
        *written = url.ok_or_else(|| BadSetting::new("allowed_origins", &problem()))?.origin().ascii_serialization();
    }
    Ok(crate::Settings::Web(settings))
}
