//! A backup's unfinished work may have been finished after it was taken. So people get it, and nobody is answered twice.

use std::sync::Arc;

use super::{Gateway, Tx, review, thread};
use crate::domain::conversation::Conversation;
use crate::domain::job::Task;
use crate::domain::message::Delivery;
use crate::domain::replay::ReplayState;
use crate::domain::review::{Review, ReviewState};
use crate::domain::schedule::ScheduleRun;
use crate::domain::slack::SlackTask;
use crate::store::{self, Result};

const REASON: &str = "A backup was restored, and this may have been dealt with since it was taken.";

impl Gateway {
    /// Does nothing unless the database has just been restored.
    pub async fn settle_restore(self: &Arc<Self>) -> Result<()> {
        self.change(|tx| if store::installation::take_unsettled(tx.c)? { settle(tx) } else { Ok(()) }).await
    }
}

fn settle(tx: &mut Tx<'_>) -> Result<()> {
    for (workspace, id) in store::backup::unfinished(tx.c)? {
        let Some(conversation) = store::conversation::lock(tx.c, workspace, id)? else { continue };
        for state in [Delivery::Queued, Delivery::Held] {
            for mut part in store::outbox::in_state(tx.c, id, state, usize::MAX)? {
                (part.delivery, part.due_at, part.node_id, part.error) =
                    (Delivery::Unconfirmed, None, None, Some(REASON.to_owned()));
                store::outbox::save(tx.c, &part)?;
            }
        }
        leave_to_people(tx, conversation)?;
    }
    for (workspace, task) in store::backup::take_jobs(tx.c, |task| !task.may_repeat())? {
        match task {
            Task::RunReview(id) | Task::ExpireReview(id) => {
                let Some((conversation, review)) = review::lock(tx, workspace, id)?.filter(|(_, it)| !it.is_settled()) else {
                    continue;
                };
                let state = if review.matter.tool().is_some() { ReviewState::Unknown } else { ReviewState::Expired };
                store::review::save(tx.c, workspace, &Review { state, result: REASON.to_owned(), was_unknown: true, ..review })?;
                leave_to_people(tx, conversation)?;
            }
            Task::RunSchedule(id) => {
                let Some(run) = store::schedule::run(tx.c, id)?.filter(|run| run.result.is_none()) else { continue };
                store::schedule::save_run(
                    tx.c,
                    workspace,
                    &ScheduleRun { result: Some(REASON.to_owned()), failed: true, ..run },
                )?;
            }
            Task::Replay(id) => super::replay::end(tx.c, workspace, id, ReplayState::Stopped)?,
            Task::Speak(room, _) | Task::Resume { room, .. } | Task::Slack(SlackTask::Mirror(room)) => {
                super::room::settle_restored(tx, workspace, room, REASON)?
            }
            _ => {}
        }
    }
    for (workspace, id) in store::schedule::due(tx.c, tx.now)? {
        let Some(mut missed) = store::schedule::lock(tx.c, workspace, id)? else { continue };
        missed.next_at = missed.schedule.times_after(tx.now).next();
        store::schedule::save(tx.c, &missed)?;
    }
    Ok(())
}

fn leave_to_people(tx: &mut Tx<'_>, mut conversation: Conversation) -> Result<()> {
    thread::cancel_turn(tx, &conversation)?;
    thread::notice(tx, &mut conversation, REASON)?;
    (conversation.covered_seq, conversation.care.told) = (conversation.last_contact_seq, conversation.care.news);
    conversation.call_person(REASON, tx.now);
    conversation.leave_to_people(REASON, tx.now);
    store::conversation::save(tx.c, &conversation)
}
