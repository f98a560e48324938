//! `getUpdates`, with each update left as it came, so that it is read just as a webhook's is.

use serde::{Deserialize, Serialize};
use teloxide::Bot;
use teloxide::payloads::GetUpdates;
use teloxide::requests::{JsonRequest, Payload, Request};
use teloxide::types::UpdateId;

use super::errors::classify;
use super::{WANTED, inbound};
use crate::{Batch, SendError};

/// Well under the client's own time limit.
const POLL_SECONDS: u32 = 25;

#[derive(Serialize)]
#[serde(transparent)]
struct GetRawUpdates(GetUpdates);

impl Payload for GetRawUpdates {
    type Output = Vec<serde_json::Value>;

    const NAME: &'static str = GetUpdates::NAME;
}

pub(super) async fn next_batch(bot: &Bot, bot_id: &str, cursor: Option<&str>) -> Result<Batch, SendError> {
    let offset = cursor.and_then(|cursor| cursor.parse().ok());
    let request = GetUpdates { offset, limit: None, timeout: Some(POLL_SECONDS), allowed_updates: Some(WANTED.to_vec()) };
    let updates = JsonRequest::new(bot.clone(), GetRawUpdates(request)).send().await.map_err(classify)?;
    // No cursor after an empty batch: following a quiet week the next id is random, and may be lower.
    let last = updates.iter().rev().find_map(|update| UpdateId::deserialize(update.get("update_id")?).ok());
    let events = updates.iter().filter_map(|update| inbound::from_body(bot_id, update.to_string().as_bytes())).collect();
    Ok(Batch { events, cursor: last.map(|id| id.as_offset().to_string()) })
}
