use lettre::message::Mailbox;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::read::Rules;
use super::server::Server;
use crate::{BadSetting, Kind, Secret};

pub(crate) const KIND: Kind = Kind {
    name: "email",
    secrets: &["smtp_url", "imap_url", "webhook_secret", "oauth_client_secret", "oauth_refresh_token"],
    addresses: &["smtp_url", "imap_url", "oauth_token_url"],
    never_sent: &["webhook_secret"],
    parse,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    address: String,
    smtp_url: Secret,
    imap_url: Option<Secret>,
    webhook_secret: Option<Secret>,
    #[serde(default, deserialize_with = "crate::base_url")]
    oauth_token_url: Option<Url>,
    oauth_client_id: Option<String>,
    oauth_client_secret: Option<Secret>,
    oauth_refresh_token: Option<Secret>,
    oauth_scope: Option<String>,
    authserv_id: Option<String>,
    #[serde(default)]
    form_senders: Vec<String>,
    #[serde(default)]
    forwarded_by: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub rules: Rules,
    pub(super) from: Mailbox,
    pub(super) smtp: Server,
    pub(super) imap: Option<Server>,
    pub(super) webhook_secret: Option<Secret>,
    pub(super) oauth: Option<OAuth>,
}

#[derive(Debug, Clone)]
pub(super) struct OAuth {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    /// Without one, the app signs in as itself.
    pub refresh_token: Option<Secret>,
    pub scope: Option<String>,
}

fn parse(settings: Value) -> Result<crate::Settings, BadSetting> {
    let keys: Keys = crate::read(settings)?;
    let from: Mailbox = keys.address.trim().parse().ok().ok_or_else(|| {
        BadSetting::new(
            "address",
            "this is not a mail address; write it as \"help@shop.example\" or \"Shop <help@shop.example>\"",
        )
    })?;
    let server = |key, url, scheme, ports| Server::parse(url, scheme, ports).map_err(|problem| BadSetting::new(key, &problem));
    let smtp = server("smtp_url", &keys.smtp_url, "smtp", [465, 587, 25])?;
    let imap = keys.imap_url.as_ref().map(|url| server("imap_url", url, "imap", [993, 143, 143])).transpose()?;
    let oauth = oauth(&keys)?;
    match &imap {
        None if keys.webhook_secret.is_none() => {
            return Err(BadSetting::new("", "no mail could come in; add `imap_url` or `webhook_secret`"));
        }
        Some(imap) if imap.password.is_none() && oauth.is_none() => {
            return Err(BadSetting::new("imap_url", "it has no password; add one, or the `oauth_` keys"));
        }
        _ => {}
    }
    let lowered = |addresses: Vec<String>| {
        addresses.iter().map(|each| each.trim().to_lowercase()).filter(|each| !each.is_empty()).collect()
    };
    let rules = Rules {
        address: from.email.to_string().to_lowercase(),
        authserv_id: keys.authserv_id.or_else(|| known_authserv_id(imap.as_ref()?).map(str::to_owned)),
        form_senders: lowered(keys.form_senders),
        forwarded_by: lowered(keys.forwarded_by),
    };
    Ok(crate::Settings::Email(Box::new(Settings { rules, from, smtp, imap, webhook_secret: keys.webhook_secret, oauth })))
}

fn oauth(keys: &Keys) -> Result<Option<OAuth>, BadSetting> {
    let (client_secret, refresh_token) = (keys.oauth_client_secret.clone(), keys.oauth_refresh_token.clone());
    match (keys.oauth_token_url.clone(), keys.oauth_client_id.clone(), client_secret.is_some() || refresh_token.is_some()) {
        (None, None, false) => Ok(None),
        (Some(token_url), Some(client_id), true) => {
            Ok(Some(OAuth { token_url, client_id, client_secret, refresh_token, scope: keys.oauth_scope.clone() }))
        }
        _ => Err(BadSetting::new(
            "",
            "OAuth2 needs `oauth_token_url`, `oauth_client_id`, and `oauth_client_secret` or `oauth_refresh_token`",
        )),
    }
}

/// Microsoft puts no name on its results.
fn known_authserv_id(imap: &Server) -> Option<&'static str> {
    match imap.name.as_str() {
        "imap.gmail.com" => Some("mx.google.com"),
        "outlook.office365.com" => Some(""),
        _ => None,
    }
}
