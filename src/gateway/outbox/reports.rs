//! What platforms report about sent parts: in any order, more than once, and even before their own answer.

use std::sync::Arc;

use channels::{Progress, SendError, Settings, Status};

use super::outcome::{arrive, fail, lock};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::health::Side;
use crate::domain::message::Delivery;
use crate::domain::usage::Counts;
use crate::gateway::channel::Channel;
use crate::gateway::{Tx, health};
use crate::store::contact::Identity;
use crate::store::outbox::{Body, Part};
use crate::store::{self, Conn, Result};

const RECENT_CONVERSATIONS: usize = 3;
const RECENT_PARTS: usize = 100;

pub fn status(tx: &mut Tx<'_>, channel: &Arc<Channel>, status: Status) -> Result<()> {
    let Status { platform_id, reference, attempt, outcome } = status;
    let Some(found) = store::outbox::named(tx.c, channel.id, reference.as_deref(), &platform_id)? else { return Ok(()) };
    let (mut conversation, mut part) = lock(tx.c, &found)?;
    let is_current = attempt.is_none_or(|attempt| attempt == part.attempts);
    let is_open = part.node_id.is_some() || matches!(part.delivery, Delivery::Sent | Delivery::Unconfirmed);
    match outcome {
        Ok(progress) if Delivery::from(progress) > part.delivery && (is_current || progress != Progress::Sent) => {
            let is_billed = matches!(channel.settings, Settings::WhatsApp(_)) && progress != Progress::Sent;
            if is_billed && part.delivery < Delivery::Delivered {
                store::usage::tally(
                    tx.c,
                    channel.workspace,
                    &channel.key,
                    tx.now,
                    Counts { whatsapp_messages: 1, ..Counts::default() },
                )?;
            }
            arrive(tx, part, progress.into(), platform_id)
        }
        Err(error) if is_current && is_open => {
            if let SendError::CredentialsDead(reason) = &error {
                let (channel, reason) = (channel.clone(), reason.clone());
                tx.after_commit(move |gateway| health::report(gateway, &channel, Side::Sending, Some(reason)));
            }
            // That makes stale all that is still said about this attempt.
            (part.attempts, part.platform_id) = (part.attempts + 1, None);
            fail(tx, &mut conversation, part, &error)
        }
        _ => Ok(()),
    }
}

pub fn watermark(tx: &mut Tx<'_>, channel: &Channel, identity: &Identity, until: i64, progress: Progress) -> Result<()> {
    for conversation in recent(tx.c, channel, identity)? {
        store::conversation::lock(tx.c, conversation.workspace, conversation.id)?;
        store::outbox::advance_all(tx.c, conversation.id, Timestamp::from_millis(until), progress.into())?;
    }
    Ok(())
}

/// Returns whether the gateway sent it. Instagram's echo has no reference, and may come before its id is known.
pub fn echo(
    tx: &mut Tx<'_>,
    channel: &Channel,
    identity: &Identity,
    reference: Option<&str>,
    id: &str,
    text: &str,
) -> Result<bool> {
    let found = match store::outbox::named(tx.c, channel.id, reference, id)? {
        Some(part) => Some(part),
        None => with_text(tx.c, channel, identity, id, text)?,
    };
    let Some(found) = found else { return Ok(false) };
    let (_, part) = lock(tx.c, &found)?;
    if part.delivery < Delivery::Sent {
        arrive(tx, part, Delivery::Sent, id.to_owned())?;
    }
    Ok(true)
}

/// Of several, one that is not confirmed yet.
fn with_text(c: &mut Conn, channel: &Channel, identity: &Identity, id: &str, text: &str) -> Result<Option<Part>> {
    let mut parts = Vec::new();
    for conversation in recent(c, channel, identity)? {
        parts.extend(store::outbox::tried(c, conversation.id, RECENT_PARTS)?);
    }
    let says_it = |part: &Part| {
        let body = serde_json::from_str::<Body>(&part.body);
        body.is_ok_and(|body| body.text.plain().split_whitespace().eq(text.split_whitespace()))
    };
    let may_have_left =
        |part: &Part| part.node_id.is_some() || !matches!(part.delivery, Delivery::Failed | Delivery::Held | Delivery::Cancelled);
    // A person may type the same words, so only a send whose id is not known can be meant. The id may have been stored just now.
    let has_unknown_id = |part: &Part| part.platform_id.as_ref().is_none_or(|known| known == id) || part.attempts > 1;
    Ok(parts
        .into_iter()
        .filter(may_have_left)
        .filter(has_unknown_id)
        .filter(says_it)
        .min_by_key(|part| (part.platform_id.as_deref() != Some(id), part.platform_id.is_some())))
}

/// Newest first.
pub(super) fn recent(c: &mut Conn, channel: &Channel, identity: &Identity) -> Result<Vec<Conversation>> {
    store::conversation::of_identity(c, channel.workspace, identity.id, (1, i64::MAX), RECENT_CONVERSATIONS)
}
