//! What Slack delivers, by either way. It is stored as a job before Slack is told that it has arrived.

use std::sync::Arc;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::{Link, Result, buttons, command, events, field};
use crate::domain::clock::Timestamp;
use crate::domain::slack::{SlackApp, SlackTask};
use crate::gateway::Gateway;
use crate::gateway::catalog::Workspace;
use crate::store;

const MOST_AGE_SECONDS: u64 = 300;

/// Whether Slack has signed this request, and lately.
pub fn is_signed(app: &SlackApp, timestamp: &str, signature: &str, body: &[u8], now: Timestamp) -> bool {
    let is_fresh = timestamp.parse::<i64>().is_ok_and(|time| time.abs_diff(now.millis() / 1_000) <= MOST_AGE_SECONDS);
    let mac =
        app.signing_secret.as_ref().and_then(|secret| Hmac::<sha2::Sha256>::new_from_slice(secret.expose().as_bytes()).ok());
    let tag = signature.strip_prefix("v0=").and_then(|tag| hex::decode(tag).ok());
    is_fresh
        && mac
            .zip(tag)
            .is_some_and(|(mac, tag)| mac.chain_update(format!("v0:{timestamp}:")).chain_update(body).verify_slice(&tag).is_ok())
}

/// An event is JSON, a command a form, and a click a form with JSON in it.
pub fn read(body: &[u8], is_form: bool) -> Option<Value> {
    if !is_form {
        return serde_json::from_slice(body).ok();
    }
    let form = Value::from_iter(url::form_urlencoded::parse(body).map(|(key, value)| (key.into_owned(), value.into_owned())));
    if form.get("payload").is_some() { serde_json::from_str(field(&form, "/payload")).ok() } else { Some(form) }
}

/// Returns what to answer at once, if anything.
pub async fn accept(gateway: &Arc<Gateway>, workspace: &Workspace, mut payload: Value) -> store::Result<Option<Value>> {
    let is_linked = |pointer| workspace.setup.linked_to(field(&payload, pointer)).is_some();
    let is_wanted = match field(&payload, "/type") {
        "url_verification" => return Ok(Some(json!({ "challenge": field(&payload, "/challenge") }))),
        "event_callback" => events::is_said(&payload) && (is_linked("/event/channel") || events::is_direct(&payload)),
        "block_actions" | "view_submission" => true,
        _ if field(&payload, "/command").is_empty() => false,
        _ if is_linked("/channel_id") => true,
        _ => {
            return Ok(Some(
                json!({ "text": "No team is linked to this channel. An admin does that in the team's chat settings in Sotto." }),
            ));
        }
    };
    // Each of these lets its holder post.
    payload
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|key, _| !["token", "response_url", "response_urls"].contains(&key.as_str())));
    if is_wanted {
        gateway.tell_slack(workspace.id, SlackTask::Inbound(payload)).await?;
    }
    Ok(None)
}

pub(super) async fn handle(link: &Link<'_>, payload: &Value) -> Result<()> {
    match field(payload, "/type") {
        "event_callback" => events::message(link, payload).await,
        "block_actions" => buttons::click(link, payload).await,
        "view_submission" => command::submit(link, payload).await,
        _ => command::run(link, payload).await,
    }
}
