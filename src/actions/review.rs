//! Deciding what waits in the review queue.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Actor, Error, Result, audit, check_text};
use crate::domain::column::named_enum;
use crate::domain::id::ReviewId;
use crate::domain::message::Message;
use crate::domain::review::{Review, ReviewState};
use crate::domain::role::Role;
use crate::domain::text::{clip, storable};
use crate::gateway::{Gateway, Tx, review};
use crate::store::directory::Profile;
use crate::store::{self, Conn};
use crate::tools::MOST_RESULT_BYTES;

const MESSAGES: usize = 6;
const OTHERS: usize = 10;

named_enum! {
    pub enum Verdict {
        /// Runs the call. Where its outcome is unknown, it runs again with the same idempotency key.
        Approve,
        Decline,
        /// For a question.
        Answer,
        /// These two settle an unknown outcome.
        Happened,
        DidNotHappen,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub verdict: Verdict,
    /// The answer, or the reason for a no. The team may pass it on to the customer.
    #[serde(default)]
    pub text: String,
    /// The state that the decision was made on. Without it, only one that is `waiting` is approved.
    pub state: Option<ReviewState>,
}

/// What a person needs in order to decide.
pub struct Context {
    pub contact: Option<Profile>,
    pub verified_email: Option<String>,
    /// The last ones, oldest first.
    pub messages: Vec<Message>,
    /// The contact's other reviews.
    pub others: Vec<Review>,
}

/// Newest first.
pub async fn page(gateway: &Gateway, actor: &Actor, open: bool, before: Option<ReviewId>, most: usize) -> Result<Vec<Review>> {
    let workspace = actor.acting_as(Role::Agent)?;
    Ok(gateway.store.read(move |c| store::review::page(c, workspace, open, before, most)).await?)
}

pub async fn context(gateway: &Gateway, actor: &Actor, review: &Review) -> Result<Context> {
    let (workspace, id, own) = (actor.acting_as(Role::Agent)?, review.conversation, review.id);
    let load = move |c: &mut Conn| {
        let Some(conversation) = store::conversation::find(c, workspace, id)? else { return Ok(None) };
        Ok(Some(Context {
            contact: store::directory::of_identity(c, conversation.identity)?.map(|(_, profile)| profile),
            messages: store::message::public(c, &conversation, 0, MESSAGES)?,
            others: store::review::related(c, &conversation)?.into_iter().filter(|other| other.id != own).take(OTHERS).collect(),
            verified_email: conversation.care.verified_email,
        }))
    };
    gateway.store.read(load).await?.ok_or_else(unknown)
}

pub async fn decide(gateway: &Arc<Gateway>, actor: &Actor, id: ReviewId, decision: Decision) -> Result<()> {
    let (workspace, actor, Decision { verdict, text, state: seen }) = (actor.acting_as(Role::Agent)?, actor.clone(), decision);
    if verdict == Verdict::Answer {
        check_text(gateway, &text)?;
    }
    let decide = move |tx: &mut Tx<'_>| {
        let (conversation, review) = review::lock(tx, workspace, id)?.ok_or_else(unknown)?;
        // A second yes, from a colleague or a repeated request, must not run a call again whose outcome is unknown.
        let is_current =
            seen.map_or(verdict != Verdict::Approve || review.state == ReviewState::Waiting, |seen| seen == review.state);
        let state = match (review.state, verdict, review.matter.tool().is_some()) {
            _ if !review.is_open() || !is_current => return Err(Error::Conflict(format!("this {} already", review.standing()))),
            (ReviewState::Waiting, ..) if tx.now >= review.expires_at() => {
                return Err(Error::Conflict("this has expired".to_owned()));
            }
            (_, Verdict::Approve, true) => ReviewState::Approved,
            (ReviewState::Waiting, Verdict::Decline, _) => ReviewState::Declined,
            (_, Verdict::Answer, false) => ReviewState::Answered,
            (ReviewState::Unknown, Verdict::Happened, _) => ReviewState::Done,
            (ReviewState::Unknown, Verdict::DidNotHappen, _) => ReviewState::Failed,
            _ => return Err(Error::Invalid(format!("`{verdict}` does not fit this review"))),
        };
        audit::record(
            tx,
            &actor,
            "Decided a review",
            format!("{id} ({}): {verdict}", review.matter.tool().unwrap_or("a question")),
        )?;
        let result = storable(clip(text.trim(), MOST_RESULT_BYTES).into_owned());
        let review = Review { state, result, decided_by: Some(actor.called.clone()), ..review };
        Ok(if state == ReviewState::Approved {
            review::approve(tx, workspace, review)
        } else {
            review::conclude(tx, conversation, review)
        }?)
    };
    gateway.change(decide).await
}

fn unknown() -> Error {
    Error::NotFound("such review".to_owned())
}
