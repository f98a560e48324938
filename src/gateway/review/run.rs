//! Runs an approved call. It is marked as running before it leaves, so that a crash can't make it run twice.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::{conclude, lock};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ReviewId, WorkspaceId};
use crate::domain::review::{Matter, Review, ReviewState};
use crate::gateway::jobs::Finish;
use crate::gateway::{Gateway, Tx, calls};
use crate::store::{self, Error, Result};
use crate::tools::{Answer, Prepared};

const CUT_OFF: &str = "The gateway stopped while the call was under way.";
const CHANGED: &str = "The tool was changed or removed after this was requested.";

/// A drain waits for the call, although it cuts the job short.
pub(in crate::gateway) async fn run_as_job(gateway: &Arc<Gateway>, workspace: WorkspaceId, id: ReviewId) -> Result<Finish> {
    let running = gateway.spawn(run(gateway.clone(), workspace, id, None));
    running.await.map_err(|error| Error::Unavailable(error.to_string()))?.map(|()| Finish::Done)
}

/// A turn that still listens passes the outcome on itself.
pub(in crate::gateway) async fn run(
    gateway: Arc<Gateway>,
    workspace: WorkspaceId,
    id: ReviewId,
    turn: Option<oneshot::Sender<Review>>,
) -> Result<()> {
    let Some(review) = gateway.change(move |tx| begin(tx, workspace, id)).await? else { return Ok(()) };
    let was_unknown = review.was_unknown;
    let (state, result) = match call(&gateway, workspace, review).await {
        Answer::Done(text) => (ReviewState::Done, text),
        Answer::Failed(why) if !was_unknown => (ReviewState::Failed, why),
        Answer::Failed(why) | Answer::Unknown(why) => (ReviewState::Unknown, why),
    };
    let end = move |tx: &mut Tx<'_>| {
        let found = lock(tx, workspace, id)?.filter(|(_, it)| matches!(it.state, ReviewState::Running | ReviewState::Unknown));
        let Some((conversation, review)) = found else { return Ok(()) };
        let (review, turn) = (Review { state, result, ..review }, turn.filter(|turn| !turn.is_closed()));
        match turn {
            _ if state == ReviewState::Unknown => leave_in_doubt(tx, conversation, &review)?,
            Some(_) => store::review::save(tx.c, workspace, &review)?,
            None => return conclude(tx, conversation, review),
        }
        tx.after_commit(|_| {
            if let Some(turn) = turn {
                drop(turn.send(review));
            }
        });
        Ok(())
    };
    gateway.change(end).await
}

fn begin(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ReviewId) -> Result<Option<Review>> {
    let Some((conversation, review)) = lock(tx, workspace, id)? else { return Ok(None) };
    match review.state {
        ReviewState::Approved => {
            store::review::save(tx.c, workspace, &Review { state: ReviewState::Running, ..review.clone() }).map(|()| Some(review))
        }
        ReviewState::Running => {
            leave_in_doubt(tx, conversation, &Review { state: ReviewState::Unknown, result: CUT_OFF.to_owned(), ..review })
                .map(|()| None)
        }
        _ => Ok(None),
    }
}

async fn call(gateway: &Gateway, workspace: WorkspaceId, review: Review) -> Answer {
    let prepared = gateway.catalog.get(workspace).and_then(|workspace| {
        let (key, tool) = workspace.setup.toolbox.tools.get_key_value(review.matter.tool()?)?;
        Some(Prepared::new(key, tool, &workspace.setup.toolbox, &gateway.net))
    });
    match (prepared, review.matter) {
        (Some(tool), Matter::Call { target, arguments, .. }) if tool.target == target => {
            tool.call(arguments, Some(review.id)).await
        }
        _ => Answer::Failed(CHANGED.to_owned()),
    }
}

fn leave_in_doubt(tx: &mut Tx<'_>, mut conversation: Conversation, review: &Review) -> Result<()> {
    store::review::save(tx.c, conversation.workspace, &Review { was_unknown: true, ..review.clone() })?;
    conversation.call_for_doubt(tx.now);
    // A task is in nobody's inbox.
    if conversation.is_test {
        calls::mail_review(tx, &conversation)?;
    }
    conversation.care.is_checking = conversation.turn_open;
    store::conversation::save(tx.c, &conversation)
}
