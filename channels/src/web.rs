//! Web chat's settings. The gateway serves the chat itself.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{BadSetting, Kind, Secret};

pub(crate) const KIND: Kind = Kind { name: "web", secrets: &["identity_secret"], addresses: &[], never_sent: &[], parse };

const LEAST_SECRET_BYTES: usize = 32;
const MOST_QUESTIONS: usize = 6;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The sites that may embed the widget. Without a list, any may.
    allowed_origins: Option<Vec<String>>,
    /// With it, the host site signs who its user is.
    pub identity_secret: Option<Secret>,
    pub title: Option<String>,
    pub colour: Option<String>,
    pub greeting: Option<String>,
    #[serde(default)]
    pub questions: Vec<String>,
    /// The widget has a form that opens a ticket.
    #[serde(default)]
    pub feedback: bool,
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
    let is_colour = |it: &str| it.strip_prefix('#').is_some_and(|digits| hex::decode(digits).is_ok_and(|bytes| bytes.len() == 3));
    if !settings.colour.as_deref().is_none_or(is_colour) {
        return Err(BadSetting::new("colour", "write the colour as #0b6b75"));
    }
    // Each signed-in user holds a signature, against which a short secret could be guessed.
    if settings.identity_secret.as_ref().is_some_and(|secret| secret.expose().len() < LEAST_SECRET_BYTES) {
        return Err(BadSetting::new("identity_secret", &format!("use {LEAST_SECRET_BYTES} random characters or more")));
    }
    if settings.questions.len() > MOST_QUESTIONS {
        return Err(BadSetting::new("questions", &format!("suggest {MOST_QUESTIONS} questions at most")));
    }
    Ok(crate::Settings::Web(settings))
}
