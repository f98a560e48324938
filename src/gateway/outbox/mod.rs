//! The order of a conversation's sends. One part at a time is its head, and holds back the rest.

mod outcome;
pub(super) mod reports;
mod sender;
pub(super) mod window;

use std::time::Duration;

use channels::Capabilities;

pub(super) use self::outcome::call_person_for_unconfirmed;
use super::Tx;
use super::thread::{Extras, Route};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::{Author, Delivery, Message};
use crate::domain::reply::Reply;
use crate::store::node::Claim;
use crate::store::outbox::{Body, Part};
use crate::store::{self, Result};

/// With the time that it takes to miss a node, a send still goes within 30 s.
const WAIT_FOR_REPORT: Duration = Duration::from_secs(15);
const RETRY_FOR: Duration = Duration::from_hours(24);

pub(super) fn enqueue(
    tx: &mut Tx<'_>,
    conversation: &Conversation,
    route: &Route,
    message: &Message,
    reply: &Reply,
    extras: Extras,
) -> Result<()> {
    let Some(capabilities) = route.channel.adapter.as_ref().map(|adapter| adapter.capabilities()) else { return Ok(()) };
    let mut is_free = !extras.is_held && store::outbox::head(tx.c, conversation.id)?.is_none();
    let (first, delivery) = (
        if extras.template.is_some() { Part::TEMPLATE } else { 0 },
        if extras.is_held { Delivery::Held } else { Delivery::Queued },
    );
    for (number, body) in (first..).zip(bodies(reply, extras, capabilities)) {
        let mut part = Part {
            conversation_id: conversation.id,
            seq: message.seq,
            part: number,
            workspace_id: conversation.workspace,
            channel_id: route.channel.id,
            address: route.address.clone(),
            context: conversation.context.clone(),
            body: serde_json::to_string(&body)?,
            automated: message.author != Author::Person,
            retry_until: tx.now + RETRY_FOR,
            delivery,
            due_at: None,
            node_id: None,
            attempts: 0,
            tried_at: None,
            platform_id: None,
            error: None,
            confirm_by: None,
        };
        if std::mem::take(&mut is_free) {
            claim(tx, &mut part);
        }
        store::outbox::insert(tx.c, &part)?;
    }
    Ok(())
}

fn bodies(reply: &Reply, Extras { files, template, .. }: Extras, capabilities: Capabilities) -> Vec<Body> {
    let texts = channels::parts(reply.text(), capabilities.markup, capabilities.max_length).into_iter();
    let mut texts = texts.filter(|_| !reply.text().is_empty());
    match template {
        Some(_) => vec![Body { template, ..Body::default() }],
        None if capabilities.is_mail => vec![Body { text: texts.next().unwrap_or_default(), files, template }],
        None => {
            let files = files.into_iter().map(|file| Body { files: vec![file], ..Body::default() });
            texts.map(|text| Body { text, ..Body::default() }).chain(files).collect()
        }
    }
}

pub(super) fn retry(tx: &mut Tx<'_>, conversation: &Conversation, seq: i64) -> Result<bool> {
    let mut parts = store::outbox::of_messages(tx.c, conversation, seq, seq)?;
    parts.retain(|part| matches!(part.delivery, Delivery::Failed | Delivery::Unconfirmed));
    for part in &mut parts {
        (part.delivery, part.retry_until, part.error, part.confirm_by) = (Delivery::Queued, tx.now + RETRY_FOR, None, None);
        store::outbox::save(tx.c, part)?;
    }
    advance(tx, conversation.id).map(|()| !parts.is_empty())
}

/// Makes `part` the head, and sends it after the commit if there is room. The caller stores it.
fn claim(tx: &mut Tx<'_>, part: &mut Part) {
    part.due_at.get_or_insert(tx.now);
    if let Some(ticket) = tx.gateway.sends.take(part.workspace_id, Claim::Send { part: part.key(), attempt: part.attempts + 1 }) {
        (part.node_id, part.attempts, part.tried_at) = (Some(tx.gateway.node), part.attempts + 1, Some(tx.now));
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

/// Frees a send whose node is gone. It may have left, so where the platform would say so, it waits for that before it goes again.
pub(super) fn release(tx: &mut Tx<'_>, (conversation, seq, number): (ConversationId, i64, i64), attempt: i64) -> Result<()> {
    let Some(found) = store::outbox::head(tx.c, conversation)? else { return Ok(()) };
    store::conversation::lock(tx.c, found.workspace_id, conversation)?;
    let is_meant = |head: &Part| (head.seq, head.part, head.attempts) == (seq, number, attempt) && head.node_id.is_some();
    let Some(mut head) = store::outbox::head(tx.c, conversation)?.filter(is_meant) else { return Ok(()) };
    let channel = tx.gateway.catalog.channel(head.workspace_id, head.channel_id);
    if channel.is_some_and(|it| it.adapter.as_ref().is_some_and(|adapter| adapter.capabilities().reports_sends)) {
        head.due_at = Some(tx.now + WAIT_FOR_REPORT);
    }
    head.node_id = None;
    store::outbox::save(tx.c, &head)
}

/// A part that is on the wire can't be called back. It stays the head until its sender reports.
pub(super) fn cancel_automated(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    for state in [Delivery::Queued, Delivery::Held] {
        for mut part in
            store::outbox::in_state(tx.c, conversation.id, state, usize::MAX)?.into_iter().filter(|part| part.automated)
        {
            part.delivery = Delivery::Cancelled;
            match part.node_id {
                Some(_) => store::outbox::save(tx.c, &part)?,
                None => retire(tx, &mut part)?,
            }
        }
    }
    advance(tx, conversation.id)
}

fn retire(tx: &mut Tx<'_>, part: &mut Part) -> Result<()> {
    part.due_at = None;
    // The customer never saw this reply, so later turns must not think that they did.
    if part.delivery == Delivery::Cancelled && part.part == 0 {
        store::message::make_private(tx.c, part.conversation_id, part.seq)?;
    }
    store::outbox::save(tx.c, part)
}

/// Makes the first part that waits the head, unless there is one.
fn advance(tx: &mut Tx<'_>, conversation: ConversationId) -> Result<()> {
    match store::outbox::in_state(tx.c, conversation, Delivery::Queued, 1)?.pop() {
        Some(mut next) if store::outbox::head(tx.c, conversation)?.is_none() => {
            claim(tx, &mut next);
            store::outbox::save(tx.c, &next)
        }
        _ => Ok(()),
    }
}
