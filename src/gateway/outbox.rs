//! The order of a conversation's sends. One part at a time is its head, and holds back the rest.

use std::time::Duration;

use channels::{RichText, SendError, split};

use super::thread::Route;
use super::{Tx, sender};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::{Author, Delivery, Message};
use crate::domain::reply::Reply;
use crate::domain::text::storable;
use crate::store::node::Claim;
use crate::store::outbox::Part;
use crate::store::{self, Result};

const RETRY_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// A send goes out within 30 s of becoming possible.
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);
const CONFIRM_WITHIN: Duration = Duration::from_secs(60);

pub(super) fn enqueue(
    tx: &mut Tx<'_>,
    conversation: &Conversation,
    route: &Route,
    message: &Message,
    reply: &Reply,
) -> Result<()> {
    let Some(adapter) = &route.channel.adapter else { return Ok(()) };
    let is_free = store::outbox::head(tx.c, conversation.id)?.is_none();
    for (number, body) in (0..).zip(split(&RichText::from_markdown(reply.text()), adapter.capabilities().max_length)) {
        let mut part = Part {
            conversation_id: conversation.id,
            seq: message.seq,
            part: number,
            workspace_id: conversation.workspace,
            channel_id: route.channel.id,
            address: route.address.clone(),
            body: serde_json::to_string(&body)?,
            automated: message.author == Author::Agent,
            created_at: tx.now,
            delivery: Delivery::Queued,
            due_at: None,
            node_id: None,
            attempts: 0,
            platform_id: None,
            error: None,
            confirm_by: None,
        };
        if is_free && number == 0 {
            claim(tx, &mut part);
        }
        store::outbox::insert(tx.c, &part)?;
    }
    Ok(())
}

/// Makes `part` the head, and sends it after the commit if there is room. The caller stores it.
fn claim(tx: &mut Tx<'_>, part: &mut Part) {
    part.due_at.get_or_insert(tx.now);
    if let Some(ticket) = tx.gateway.sends.take(part.workspace_id, Claim::Send { part: part.key(), attempt: part.attempts + 1 }) {
        (part.node_id, part.attempts) = (Some(tx.gateway.node), part.attempts + 1);
        let part = part.clone();
        tx.after_commit(move |gateway| drop(gateway.spawn(sender::send(gateway.clone(), part, ticket))));
    }
}

/// Takes up a head that is due again, or that was left unclaimed.
pub(super) fn claim_due(tx: &mut Tx<'_>, workspace: WorkspaceId, conversation: ConversationId) -> Result<()> {
    store::conversation::lock(tx.c, workspace, conversation)?;
    let head = store::outbox::head(tx.c, conversation)?;
    let Some(mut head) = head.filter(|head| head.node_id.is_none() && head.due_at <= Some(tx.now)) else { return Ok(()) };
    claim(tx, &mut head);
    store::outbox::save(tx.c, &head)
}

/// Stores what became of a claimed part. `result` is None if it was not sent at all.
pub(super) fn settle(tx: &mut Tx<'_>, claimed: &Part, result: Option<Result<String, SendError>>) -> Result<()> {
    let Some(mut conversation) = store::conversation::lock(tx.c, claimed.workspace_id, claimed.conversation_id)? else {
        return Ok(());
    };
    let mut part = store::outbox::reload(tx.c, claimed)?;
    if part.attempts != claimed.attempts || part.due_at.is_none() {
        return Ok(());
    }
    part.node_id = None;
    part.error = result.as_ref().and_then(|result| result.as_ref().err()).map(|error| storable(error.to_string()));
    let may_retry = tx.now.since(part.created_at) < RETRY_FOR;
    let mut calls_person = matches!(result, Some(Err(SendError::CredentialsDead(_))));
    match result {
        Some(Ok(id)) => (part.delivery, part.platform_id) = (Delivery::Sent, Some(id)),
        Some(Err(SendError::OutcomeUnknown(_))) => {
            (part.delivery, part.confirm_by) = (Delivery::Unconfirmed, Some(tx.now + CONFIRM_WITHIN))
        }
        None => {}
        // Handed back meanwhile, the team took this reply for sent.
        Some(Err(_)) if part.delivery == Delivery::Cancelled => calls_person = conversation.status(tx.now) == Status::Automated,
        Some(Err(SendError::Retry { after, .. })) if may_retry => {
            part.due_at = Some(tx.now + after.unwrap_or_else(|| backoff(part.attempts)))
        }
        Some(Err(SendError::CredentialsDead(_))) if may_retry => part.due_at = Some(tx.now + LONGEST_BACKOFF),
        Some(Err(_)) => (part.delivery, calls_person) = (Delivery::Failed, true),
    }
    if calls_person {
        conversation.reply_undelivered();
        store::conversation::save(tx.c, &conversation)?;
    }
    if part.delivery == Delivery::Queued {
        return store::outbox::save(tx.c, &part);
    }
    retire(tx, &conversation, &mut part)?;
    advance(tx, &conversation, part.seq)
}

/// A part that is on the wire can't be called back. It stays the head until its sender reports.
pub(super) fn cancel_automated(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    let Some(head) = store::outbox::head(tx.c, conversation.id)? else { return Ok(()) };
    for mut part in store::outbox::queued(tx.c, conversation.id, head.seq, usize::MAX)?.into_iter().filter(|part| part.automated)
    {
        part.delivery = Delivery::Cancelled;
        match part.node_id {
            Some(_) => store::outbox::save(tx.c, &part)?,
            None => retire(tx, conversation, &mut part)?,
        }
    }
    if store::outbox::head(tx.c, conversation.id)?.is_none() { advance(tx, conversation, head.seq) } else { Ok(()) }
}

pub(super) fn call_person_for_unconfirmed(tx: &mut Tx<'_>, overdue: &Part) -> Result<()> {
    let Some(mut conversation) = store::conversation::lock(tx.c, overdue.workspace_id, overdue.conversation_id)? else {
        return Ok(());
    };
    let mut part = store::outbox::reload(tx.c, overdue)?;
    if part.confirm_by.take().is_some() {
        conversation.reply_undelivered();
    }
    store::outbox::save(tx.c, &part)?;
    store::conversation::save(tx.c, &conversation)
}

fn retire(tx: &mut Tx<'_>, conversation: &Conversation, part: &mut Part) -> Result<()> {
    part.due_at = None;
    // The customer never saw this reply, so later turns must not think that they did.
    if part.delivery == Delivery::Cancelled && part.part == 0 {
        store::message::make_private(tx.c, conversation, part.seq)?;
    }
    store::outbox::save(tx.c, part)
}

fn advance(tx: &mut Tx<'_>, conversation: &Conversation, from_seq: i64) -> Result<()> {
    let Some(mut next) = store::outbox::queued(tx.c, conversation.id, from_seq, 1)?.pop() else { return Ok(()) };
    claim(tx, &mut next);
    store::outbox::save(tx.c, &next)
}

fn backoff(attempts: i64) -> Duration {
    let longest = (Duration::from_millis(500) * (1 << attempts.clamp(0, 8))).min(LONGEST_BACKOFF);
    longest.mul_f64(0.5 + fastrand::f64() / 2.0)
}
