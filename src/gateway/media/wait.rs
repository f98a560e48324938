//! The only wait on the way to a reply: for the rest of an album, and for one try at each attachment.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::time::Instant;

use crate::domain::attachment::MediaKind;
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::limits::MOST_PICTURES;
use crate::domain::message::Message;
use crate::gateway::Gateway;
use crate::store::{self, Result};

const QUIET: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// Another node may be doing the work, and gives this one no signal.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// `messages` are the contact's after `after`. Returns them as they stand by then, with any that have followed.
pub async fn for_media(
    gateway: &Gateway,
    conversation: &Conversation,
    after: i64,
    mut messages: Vec<Message>,
    latest: Option<Instant>,
) -> Result<Vec<Message>> {
    let (clock, id) = (&gateway.clock, conversation.id);
    let end = clock.instant() + LONGEST_WAIT;
    while is_awaited(&messages, clock.now()) && clock.instant() < latest.map_or(end, |latest| latest.min(end)) {
        clock.sleep(LOOK_EVERY).await;
        messages = gateway.store.read(move |c| store::message::from_contact(c, id, after)).await?;
    }
    load_pictures(gateway, conversation, &mut messages).await.map(|()| messages)
}

/// A mail brings all of its files at once.
fn is_awaited(messages: &[Message], now: Timestamp) -> bool {
    let is_fresh = messages.last().is_some_and(|last| now.since(last.created_at) < QUIET);
    messages.iter().any(|Message { attachments, created_at, .. }| {
        let may_go_on = is_fresh && !attachments.0.is_empty() && !attachments.has(MediaKind::Original);
        may_go_on || (attachments.0.iter().any(|it| it.is_pending) && now.since(*created_at) < LONGEST_WAIT)
    })
}

pub async fn load_pictures(gateway: &Gateway, conversation: &Conversation, messages: &mut [Message]) -> Result<()> {
    let attachments = messages.iter_mut().flat_map(|message| &mut message.attachments.0);
    let newest: Vec<_> = attachments.filter(|it| it.has_picture).rev().take(MOST_PICTURES).collect();
    for attachment in newest {
        let jpeg = gateway.files.get(conversation.workspace, &attachment.file.picture()).await?;
        attachment.picture = jpeg.map(|jpeg| format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)).into());
    }
    Ok(())
}
