//! The review queue: a request waits for a person, and its outcome makes the conversation due.

mod run;

use std::sync::Arc;
use std::time::Duration;

pub(super) use self::run::{run, run_as_job};
use super::jobs::{self, Finish};
use super::thread::{self, Route};
use super::{Gateway, Tx, calls, claim};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ReviewId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::review::{Matter, Review, ReviewState};
use crate::domain::slack::SlackTask;
use crate::domain::text::clip;
use crate::store::{self, Result};

pub(super) const MOST_PER_CONVERSATION: usize = 20;
/// By then a call that its turn began has ended, unless its node died.
const SECOND_LOOK: Duration = Duration::from_mins(2);
const NOTICE_BYTES: usize = 300;

/// With `is_approved` it needs nobody, and the caller runs it.
pub(super) fn open(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    agent: String,
    matter: Matter,
    is_approved: bool,
) -> Result<Review> {
    let review = Review {
        id: ReviewId::generate(),
        conversation: conversation.id,
        turn: conversation.turn,
        state: if is_approved { ReviewState::Approved } else { ReviewState::Waiting },
        result: String::new(),
        decided_by: None,
        created_at: tx.now,
        news: 0,
        was_unknown: false,
        agent,
        matter,
    };
    store::review::save(tx.c, conversation.workspace, &review)?;
    conversation.care.has_reviews = true;
    if is_approved {
        jobs::enqueue_at(tx, conversation.workspace, &Task::RunReview(review.id), tx.now + SECOND_LOOK)?;
    } else {
        conversation.care.is_checking = true;
        jobs::enqueue_at(tx, conversation.workspace, &Task::ExpireReview(review.id), review.expires_at())?;
        calls::mail_review(tx, conversation)?;
        calls::tell_slack(tx, conversation, SlackTask::Review(review.id))?;
    }
    Ok(review)
}

/// With its conversation, whose lock guards it.
pub fn lock(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ReviewId) -> Result<Option<(Conversation, Review)>> {
    let Some(review) = store::review::find(tx.c, workspace, id)? else { return Ok(None) };
    let Some(conversation) = store::conversation::lock(tx.c, workspace, review.conversation)? else { return Ok(None) };
    Ok(store::review::find(tx.c, workspace, id)?.map(|review| (conversation, review)))
}

/// It runs once, as a job.
pub fn approve(tx: &mut Tx<'_>, workspace: WorkspaceId, review: Review) -> Result<()> {
    store::review::save(tx.c, workspace, &Review { state: ReviewState::Approved, result: String::new(), ..review })?;
    jobs::enqueue(tx, workspace, &Task::RunReview(review.id))
}

/// Stores the outcome, and has it passed on where the customer writes now.
pub fn conclude(tx: &mut Tx<'_>, mut conversation: Conversation, mut review: Review) -> Result<()> {
    let (workspace, mut is_heard) = (conversation.workspace, false);
    if review.was_unknown {
        let all = store::review::of_conversation(tx.c, conversation.id)?;
        if all.iter().all(|other| other.id == review.id || other.state != ReviewState::Unknown) {
            conversation.doubt_settled();
            store::conversation::save(tx.c, &conversation)?;
        }
    }
    if let Some(identity) = conversation.identity {
        is_heard = !store::contact::get(tx.c, workspace, identity)?.blocked;
        conversation = store::conversation::lock_latest(tx.c, workspace, identity, conversation.thread)?.unwrap_or(conversation);
    }
    let by = review.decided_by.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    thread::notice(
        tx,
        &mut conversation,
        &format!("Review: {} {}{by}.", clip(&review.matter.summary(), NOTICE_BYTES), review.standing()),
    )?;
    if is_heard || conversation.care.room.is_some() {
        super::room::follow_review(tx, &conversation)?;
        (review.conversation, review.news, conversation.care.has_reviews) =
            (conversation.id, conversation.news_came(tx.now), true);
    }
    store::review::save(tx.c, workspace, &review)?;
    if let Some(route) = Route::of(tx, &conversation)? {
        claim::if_waiting(tx, &mut conversation, route)?;
    }
    store::conversation::save(tx.c, &conversation)
}

pub(super) async fn expire(gateway: &Arc<Gateway>, workspace: WorkspaceId, id: ReviewId) -> Result<Finish> {
    let expire = move |tx: &mut Tx<'_>| match lock(tx, workspace, id)? {
        Some((conversation, review)) if review.state == ReviewState::Waiting => {
            conclude(tx, conversation, Review { state: ReviewState::Expired, ..review })
        }
        _ => Ok(()),
    };
    gateway.change(expire).await.map(|()| Finish::Done)
}
