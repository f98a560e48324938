//! Outgoing webhooks, signed as Standard Webhooks specifies.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;

use super::Gateway;
use super::catalog::Workspace;
use super::jobs::Finish;
use crate::domain::id::{ConversationId, JobId};
use crate::domain::vault::digest;
use crate::store::{self, Result};

const TIMEOUT: Duration = Duration::from_secs(15);

/// Each address has its own, so a new address retires the old secret.
fn key(gateway: &Gateway, workspace: &Workspace, url: &str) -> Vec<u8> {
    digest(gateway.signer.sign(&format!("webhook {} {url}", workspace.id)))
}

/// That of the inbox's webhook.
pub fn secret(gateway: &Gateway, workspace: &Workspace) -> Option<String> {
    Some(secret_for(gateway, workspace, workspace.setup.inbox.webhook_url.as_ref()?))
}

pub fn secret_for(gateway: &Gateway, workspace: &Workspace, url: &str) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(key(gateway, workspace, url)))
}

/// A call that a person has answered meanwhile is not sent.
pub(super) async fn send(gateway: &Gateway, job: JobId, id: ConversationId, is_reminder: bool) -> Result<Finish> {
    let Some(conversation) = gateway.store.read(move |c| store::conversation::get(c, id)).await? else { return Ok(Finish::Done) };
    let Some(workspace) = gateway.catalog.get(conversation.workspace) else { return Ok(Finish::TryAgain) };
    let (Some(call), Some(url)) = (conversation.care.call, &workspace.setup.inbox.webhook_url) else { return Ok(Finish::Done) };
    let data = json!({
        "workspace": workspace.slug,
        "conversation": id,
        "channel": conversation.channel.and_then(|id| workspace.channel(id)).map(|channel| &channel.key),
        "reason": call.reason,
        "urgent": call.urgent,
        "url": gateway.link_to(&format!("app/{}/inbox/{id}", workspace.slug)),
    });
    let kind = if is_reminder { "conversation.still_waiting" } else { "conversation.needs_person" };
    Ok(post(gateway, &workspace, url, job, &json!({ "type": kind, "timestamp": call.since, "data": data })).await)
}

pub(super) async fn post(gateway: &Gateway, workspace: &Workspace, url: &str, job: JobId, event: &serde_json::Value) -> Finish {
    let (body, now, key) = (event.to_string(), gateway.clock.now().millis() / 1_000, key(gateway, workspace, url));
    let post = async {
        let tag = Hmac::<sha2::Sha256>::new_from_slice(&key)?.chain_update(format!("{job}.{now}.{body}")).finalize().into_bytes();
        let request =
            gateway.net.guarded_client(&url.parse()?)?.post(url).timeout(TIMEOUT).header("content-type", "application/json");
        let request = request.header("webhook-id", job.to_string()).header("webhook-timestamp", now);
        let request = request.header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(tag))).body(body);
        // The address may hold a secret of the receiver's.
        let status = request.send().await.map_err(reqwest::Error::without_url)?.status();
        anyhow::ensure!(status.is_success(), "it answered {status}");
        Ok(())
    };
    let posted = post.await.inspect_err(|error| tracing::warn!(workspace = workspace.slug, %error, "a webhook was not taken"));
    if posted.is_ok() { Finish::Done } else { Finish::TryAgain }
}
