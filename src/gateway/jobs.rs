//! The one worker for durable work other than turns and sends.

use std::sync::Arc;
use std::time::Duration;

use super::slots::Ticket;
use super::{Gateway, Tx, embedding, erasure, follow_up, import, intake, mail, media, replay, review, room, schedule, webhook};
use crate::domain::clock::Timestamp;
use crate::domain::id::{JobId, WorkspaceId};
use crate::domain::job::Task;
use crate::store::job::Job;
use crate::store::node::Claim;
use crate::store::{self, Result};

const JOBS_AT_ONCE: usize = 32;
/// With the waits between them, they span about a day.
const MOST_ATTEMPTS: i64 = 32;
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_hours(1);

pub enum Finish {
    Done,
    TryAgain,
    /// No sooner than this.
    TryAfter(Duration),
}

/// It starts as soon as the transaction of its cause commits, if there is room.
pub(super) fn enqueue(tx: &mut Tx<'_>, workspace_id: WorkspaceId, task: &Task) -> Result<()> {
    enqueue_at(tx, workspace_id, task, tx.now)
}

pub(super) fn enqueue_at(tx: &mut Tx<'_>, workspace_id: WorkspaceId, task: &Task, due_at: Timestamp) -> Result<()> {
    let task = serde_json::to_string(task)?;
    let mut job = Job { id: JobId::generate(), workspace_id, task, due_at, node_id: None, attempts: 0 };
    if due_at <= tx.now {
        claim(tx, &mut job);
    }
    store::job::insert(tx.c, &job)
}

pub(super) async fn start_due(gateway: &Arc<Gateway>) -> Result<()> {
    let now = gateway.clock.now();
    let mut waiting = gateway.store.read(move |c| store::job::waiting_workspaces(c, now)).await?;
    gateway.jobs.update_backlog(|workspace| waiting.contains(workspace));
    fastrand::shuffle(&mut waiting);
    for workspace in waiting {
        let claim_due = move |tx: &mut Tx<'_>| {
            for mut job in store::job::lock_due(tx.c, workspace, tx.now, JOBS_AT_ONCE)? {
                if claim(tx, &mut job) {
                    store::job::save_claim(tx.c, &job)?;
                }
            }
            Ok::<_, store::Error>(())
        };
        gateway.change(claim_due).await?;
    }
    Ok(())
}

fn claim(tx: &mut Tx<'_>, job: &mut Job) -> bool {
    let Some(ticket) = tx.gateway.jobs.take(job.workspace_id, Claim::Job { id: job.id, attempt: job.attempts + 1 }) else {
        return false;
    };
    (job.node_id, job.attempts) = (Some(tx.gateway.node), job.attempts + 1);
    let job = job.clone();
    tx.after_commit(move |gateway| drop(gateway.spawn(run(gateway.clone(), job, ticket))));
    true
}

/// A job whose end is not stored becomes a stray, and runs again.
async fn run(gateway: Arc<Gateway>, job: Job, _ticket: Ticket) {
    let finish = if job.attempts > MOST_ATTEMPTS {
        Some(Ok(Finish::Done))
    } else {
        gateway.stopping.run_until_cancelled(work(&gateway, &job)).await
    };
    let Some(finish) = finish else { return };
    let finish = finish.inspect_err(|error| tracing::warn!(job = %job.id, %error, "a job failed"));
    let wait = (FIRST_WAIT * (1 << (job.attempts - 1).clamp(0, 10))).min(LONGEST_WAIT);
    let wait = if let Ok(Finish::TryAfter(least)) = finish { least.clamp(wait, LONGEST_WAIT) } else { wait };
    let again_at = (!matches!(finish, Ok(Finish::Done))).then(|| gateway.clock.now() + wait);
    if let Err(error) = gateway.store.write(move |c| store::job::end(c, &job, again_at)).await {
        tracing::warn!(%error, "the end of a job could not be stored");
    }
}

async fn work(gateway: &Arc<Gateway>, job: &Job) -> Result<Finish> {
    match serde_json::from_str(&job.task)? {
        Task::Media(task) => media::prepare(gateway, job.workspace_id, task).await,
        Task::Mail(sealed) => mail::send(gateway, &sealed).await,
        Task::Hook { conversation, is_reminder } => webhook::send(gateway, job.id, conversation, is_reminder).await,
        Task::FollowUp(conversation, seq) => follow_up::send(gateway, job.workspace_id, conversation, seq).await,
        Task::Letter(sealed) => mail::send_letter(gateway, job.workspace_id, job.id, &sealed).await,
        Task::Import(id) => import::run(gateway, job.workspace_id, id).await,
        Task::Name(id) => intake::name::look_up(gateway, id).await,
        Task::Embed => embedding::run(gateway, job.workspace_id).await,
        Task::RunReview(id) => review::run_as_job(gateway, job.workspace_id, id).await,
        Task::ExpireReview(id) => review::expire(gateway, job.workspace_id, id).await,
        Task::RunSchedule(id) => schedule::run(gateway, job.workspace_id, id).await,
        Task::PostRun(id) => schedule::post(gateway, job.workspace_id, job.id, id).await,
        Task::Replay(id) => replay::run(gateway, job.workspace_id, id, |_| {}).await.map(|()| Finish::Done),
        Task::Unindex(erased) => erasure::scrub(gateway, erased).await.map(|()| Finish::Done),
        Task::Speak(id, runner) => room::run(gateway, job.workspace_id, id, runner).await,
        Task::TicketDone(id) => {
            let workspace = job.workspace_id;
            gateway.change(move |tx| super::ticket::customer::prompt_follow_up(tx, workspace, id)).await.map(|()| Finish::Done)
        }
        Task::Resume { room, work } => {
            let workspace = job.workspace_id;
            gateway.change(move |tx| room::resume(tx, workspace, room, work)).await.map(|()| Finish::Done)
        }
        Task::Slack(task) => match gateway.catalog.get(job.workspace_id) {
            Some(workspace) => gateway.slack.work(gateway, workspace, task).await,
            None => Ok(Finish::TryAgain),
        },
        Task::Erase(keys) => {
            for key in &keys {
                gateway.files.erase(job.workspace_id, key).await?;
            }
            Ok(Finish::Done)
        }
    }
}
