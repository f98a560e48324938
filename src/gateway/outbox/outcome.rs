//! What follows from a send's outcome, whether the platform's answer tells of it or a later report.

use std::time::Duration;

use channels::SendError;

use super::{RETRY_FOR, advance, retire, window};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::message::Delivery;
use crate::domain::text::{clip, storable};
use crate::gateway::Tx;
use crate::gateway::health::PROBE_EVERY;
use crate::store::outbox::Part;
use crate::store::{self, Conn, Result};

/// A send goes out within 30 s of becoming possible.
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);
/// That is after about three minutes. It is even, since a failure that a status reports counts twice.
const CALL_AT_ATTEMPT: i64 = 20;
const CONFIRM_WITHIN: Duration = Duration::from_secs(60);
const ERROR_BYTES: usize = 1_000;

/// The part as it stands under its conversation's lock.
pub(super) fn lock(c: &mut Conn, part: &Part) -> Result<(Conversation, Part)> {
    let conversation = store::conversation::lock(c, part.workspace_id, part.conversation_id)?.ok_or(diesel::NotFound)?;
    Ok((conversation, store::outbox::reload(c, part)?))
}

/// Stores what became of a claimed part. `result` is None if it was not sent at all.
pub(super) fn settle(tx: &mut Tx<'_>, claimed: &Part, result: Option<Result<String, SendError>>) -> Result<()> {
    // It may have been erased meanwhile.
    let Some(mut conversation) = store::conversation::lock(tx.c, claimed.workspace_id, claimed.conversation_id)? else {
        return Ok(());
    };
    let mut part = store::outbox::reload(tx.c, claimed)?;
    // A report may overtake the platform's answer.
    if part.attempts != claimed.attempts || part.due_at.is_none() {
        return Ok(());
    }
    part.node_id = None;
    match result {
        Some(Ok(id)) => arrive(tx, part, Delivery::Sent, id),
        Some(Err(error)) => fail(tx, &mut conversation, part, &error),
        None if part.delivery != Delivery::Queued => retire(tx, &mut part).and_then(|()| advance(tx, conversation.id)),
        None if window::is_closed(tx, &part)? => fail(tx, &mut conversation, part, &SendError::WindowClosed),
        None => store::outbox::save(tx.c, &part),
    }
}

pub(super) fn arrive(tx: &mut Tx<'_>, mut part: Part, delivery: Delivery, platform_id: String) -> Result<()> {
    (part.delivery, part.node_id, part.error, part.confirm_by) = (delivery, None, None, None);
    part.platform_id = Some(storable(clip(&platform_id, ERROR_BYTES).into_owned()));
    retire(tx, &mut part)?;
    advance(tx, part.conversation_id)
}

pub(super) fn fail(tx: &mut Tx<'_>, conversation: &mut Conversation, mut part: Part, error: &SendError) -> Result<()> {
    let (was_cancelled, status) = (part.delivery == Delivery::Cancelled, conversation.status(tx.now));
    let is_silenced = part.automated && status == Status::WithPerson && !matches!(error, SendError::Refused(_));
    (part.node_id, part.confirm_by) = (None, None);
    let reason = Some(storable(clip(&error.to_string(), ERROR_BYTES).into_owned()));
    let is_news = std::mem::replace(&mut part.error, reason) != part.error;
    let (mut calls_person, mut wait) = (false, Duration::ZERO);
    part.delivery = match error {
        SendError::OutcomeUnknown(_) => {
            part.confirm_by = Some(tx.now + CONFIRM_WITHIN);
            Delivery::Unconfirmed
        }
        _ if was_cancelled || is_silenced => {
            // Handed back meanwhile, the team took this reply for sent.
            calls_person = status == Status::Automated;
            Delivery::Cancelled
        }
        SendError::Retry { after, .. } if tx.now < part.retry_until => {
            // Some lasting faults look like passing ones.
            calls_person = after.is_none() && part.attempts == CALL_AT_ATTEMPT;
            wait = after.unwrap_or_else(|| backoff(part.attempts));
            Delivery::Queued
        }
        SendError::CredentialsDead(_) => {
            // The waits differ, so that the probe is not always the same part.
            (calls_person, wait, part.retry_until) = (is_news, PROBE_EVERY.mul_f64(1.0 + fastrand::f64()), tx.now + RETRY_FOR);
            Delivery::Queued
        }
        SendError::WindowClosed if window::ask_to_reopen(tx, &part)? => Delivery::Held,
        _ => {
            calls_person = true;
            Delivery::Failed
        }
    };
    if calls_person {
        conversation.reply_undelivered(tx.now);
        store::conversation::save(tx.c, conversation)?;
    }
    if part.delivery != Delivery::Queued {
        return retire(tx, &mut part).and_then(|()| advance(tx, conversation.id));
    }
    if part.due_at.is_some() || store::outbox::head(tx.c, conversation.id)?.is_none() {
        part.due_at = Some(tx.now + wait);
    }
    store::outbox::save(tx.c, &part)
}

pub fn call_person_for_unconfirmed(tx: &mut Tx<'_>, overdue: &Part) -> Result<()> {
    let (mut conversation, mut part) = lock(tx.c, overdue)?;
    if part.confirm_by.take().is_some() {
        conversation.reply_undelivered(tx.now);
    }
    store::outbox::save(tx.c, &part)?;
    store::conversation::save(tx.c, &conversation)
}

fn backoff(attempts: i64) -> Duration {
    let longest = (Duration::from_millis(500) * (1 << attempts.clamp(0, 8))).min(LONGEST_BACKOFF);
    longest.mul_f64(0.5 + fastrand::f64() / 2.0)
}
