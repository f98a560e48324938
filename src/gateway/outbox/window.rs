//! Meta takes replies only for a while after a contact has written.

use std::time::Duration;

use channels::Window;

use super::reports::recent;
use super::{RETRY_FOR, advance};
use crate::domain::clock::Timestamp;
use crate::domain::message::Delivery;
use crate::gateway::Tx;
use crate::gateway::channel::Channel;
use crate::store::contact::Identity;
use crate::store::outbox::{Body, Part};
use crate::store::{self, Conn, Result};

#[derive(PartialEq, Eq)]
pub(super) enum Standing {
    Open,
    /// Only people may write.
    Late,
    Closed,
}

/// Where the contact has never written through the gateway, the platform decides.
pub(super) fn standing(c: &mut Conn, window: Window, part: &Part, now: Timestamp) -> Result<Standing> {
    let identity = store::conversation::find(c, part.workspace_id, part.conversation_id)?.and_then(|it| it.identity);
    let wrote_at = identity.map(|id| store::contact::get(c, part.workspace_id, id)).transpose()?.and_then(|it| it.wrote_at);
    let silence = wrote_at.map_or(Duration::ZERO, |time| now.since(time));
    Ok(if silence < window.for_team || part.part == Part::TEMPLATE {
        Standing::Open
    } else if silence < window.for_people && !part.automated {
        Standing::Late
    } else {
        Standing::Closed
    })
}

pub(super) fn is_closed(tx: &mut Tx<'_>, part: &Part) -> Result<bool> {
    let Some(window) = window_of(tx, part) else { return Ok(false) };
    Ok(standing(tx.c, window, part, tx.now)? == Standing::Closed)
}

/// Queues the template, once for all that waits. Returns whether `part` has something to wait for.
pub(super) fn ask_to_reopen(tx: &mut Tx<'_>, part: &Part) -> Result<bool> {
    if part.part == Part::TEMPLATE || !window_of(tx, part).is_some_and(|window| window.reopens) {
        return Ok(false);
    }
    let others_wait = !store::outbox::in_state(tx.c, part.conversation_id, Delivery::Held, 1)?.is_empty();
    match store::outbox::last_template(tx.c, part.conversation_id)? {
        Some(last) if last.seq >= part.seq => Ok(others_wait),
        Some(last) if others_wait && !matches!(last.delivery, Delivery::Failed | Delivery::Cancelled) => Ok(true),
        _ => {
            let fresh = Part {
                delivery: Delivery::Queued,
                due_at: None,
                attempts: 0,
                tried_at: None,
                platform_id: None,
                error: None,
                ..part.clone()
            };
            store::outbox::insert(tx.c, &Part { part: Part::TEMPLATE, body: serde_json::to_string(&Body::default())?, ..fresh })
                .map(|()| true)
        }
    }
}

/// The contact has written at `time`, by the platform's clock. What waited for that goes out.
pub fn open(tx: &mut Tx<'_>, channel: &Channel, identity: &mut Identity, time: Option<i64>) -> Result<()> {
    let Some(window) = channel.window() else { return Ok(()) };
    let time = time.map_or(tx.now, Timestamp::from_millis).min(tx.now);
    if identity.wrote_at >= Some(time) {
        return Ok(());
    }
    let was_closed = identity.wrote_at.is_none_or(|last| tx.now.since(last) >= window.for_team);
    store::contact::set_wrote_at(tx.c, identity, time)?;
    if !(window.reopens || was_closed) || tx.now.since(time) >= window.for_team {
        return Ok(());
    }
    for conversation in recent(tx.c, channel, identity)?.into_iter().rev() {
        store::conversation::lock(tx.c, conversation.workspace, conversation.id)?;
        for part in store::outbox::in_state(tx.c, conversation.id, Delivery::Held, usize::MAX)? {
            store::outbox::save(
                tx.c,
                &Part { delivery: Delivery::Queued, retry_until: tx.now + RETRY_FOR, error: None, ..part },
            )?;
        }
        advance(tx, conversation.id)?;
    }
    Ok(())
}

fn window_of(tx: &Tx<'_>, part: &Part) -> Option<Window> {
    tx.gateway.catalog.channel(part.workspace_id, part.channel_id)?.window()
}
