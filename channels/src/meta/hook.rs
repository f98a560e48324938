use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;
use url::{Url, form_urlencoded};

use crate::json::{self, Fields};
use crate::{Event, Finding, Header, Hook, Secret, Unverified};

pub(crate) fn handshake(query: &str, verify_token: &Secret) -> Result<String, Unverified> {
    let field = |name: &str| form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value);
    let is_ours = field("hub.verify_token").is_some_and(|offered| verify_token.matches(offered.as_bytes()));
    field("hub.challenge").filter(|_| is_ours).map(String::from).ok_or(Unverified)
}

pub(crate) fn signature(header: Header<'_>) -> Result<Vec<u8>, Unverified> {
    header("x-hub-signature-256").and_then(|value| hex::decode(value.strip_prefix(b"sha256=")?).ok()).ok_or(Unverified)
}

/// The events of each of a signed body's entries.
pub(crate) fn receive(
    hook: &Hook<'_>,
    app_secret: &Secret,
    read: impl Fn(&Value) -> Vec<Event>,
) -> Result<Vec<Event>, Unverified> {
    let signature = signature(hook.header)?;
    let mac = Hmac::<Sha256>::new_from_slice(app_secret.expose().as_bytes()).ok();
    mac.and_then(|mac| mac.chain_update(hook.body).verify_slice(&signature).ok()).ok_or(Unverified)?;
    Ok(match json::parse(hook.body).filter(|body| body.at("entry").is_array()) {
        Some(body) => body.list("entry").iter().flat_map(read).collect(),
        None => vec![Event::unreadable(hook.body)],
    })
}

/// What no token of ours can set.
pub(crate) fn dashboard_step(hook: Option<&Url>, fields: &str) -> Finding {
    match hook {
        None => Finding::no_public_url(),
        Some(hook) if hook.scheme() != "https" => {
            Finding::Fault(format!("Meta calls only https:// addresses, and this one is {hook}. Use --domain, or a proxy."))
        }
        Some(hook) => Finding::Advice(format!(
            "The app's dashboard must have the callback URL {hook}, your `verify_token`, and a subscription to {fields}."
        )),
    }
}
