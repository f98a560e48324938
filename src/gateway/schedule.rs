//! Scheduled tasks. A run is queued in the transaction that moves its schedule on, so it fires once.

use std::sync::Arc;

use serde_json::json;

use super::jobs::{self, Finish};
use super::room::{self, Posting};
use super::turn::{self, Claimed};
use super::{Gateway, Tx, mail, webhook};
use crate::domain::care::Purpose;
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::id::{JobId, RunId, ScheduleId, WorkspaceId};
use crate::domain::job::{Letter, Task};
use crate::domain::message::{Author, Message};
use crate::domain::plan::Responder;
use crate::domain::room::floor::MOST_QUEUED;
use crate::domain::schedule::{Schedule, ScheduleRun};
use crate::store::schedule::Scheduled;
use crate::store::{self, Result};

pub(super) async fn fire_due(gateway: Arc<Gateway>) -> Result<()> {
    let now = gateway.clock.now();
    for (workspace, id) in gateway.store.read(move |c| store::schedule::due(c, now)).await? {
        gateway.change(move |tx| fire(tx, workspace, id)).await?;
    }
    Ok(())
}

/// Of the times that were missed, only the latest runs.
fn fire(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ScheduleId) -> Result<()> {
    let Some(mut it) = store::schedule::lock(tx.c, workspace, id)? else { return Ok(()) };
    let Some(due_at) = it.next_at.filter(|time| *time <= tx.now) else { return Ok(()) };
    it.next_at = it.schedule.times_after(tx.now).next();
    store::schedule::save(tx.c, &it)?;
    queue(tx, &it, it.schedule.latest(tx.now).map_or(due_at, |latest| latest.max(due_at)), (None, None)).map(drop)
}

pub fn queue(
    tx: &mut Tx<'_>,
    it: &Scheduled,
    due_at: Timestamp,
    (started_by, extra): (Option<String>, Option<String>),
) -> Result<ScheduleRun> {
    let run = ScheduleRun {
        id: RunId::generate(),
        schedule: it.id,
        due_at,
        started_by,
        extra,
        conversation: None,
        result: None,
        failed: false,
    };
    store::schedule::save_run(tx.c, it.workspace, &run)?;
    jobs::enqueue(tx, it.workspace, &Task::RunSchedule(run.id)).map(|()| run)
}

/// A turn that was cut off resumes from its steps, and one that has ended is not run again.
pub(super) async fn run(gateway: &Arc<Gateway>, workspace: WorkspaceId, id: RunId) -> Result<Finish> {
    while let Some(claimed) = gateway.change(move |tx| advance(tx, workspace, id)).await? {
        if !matches!(turn::run_detached(gateway, claimed).await, Ok(Ok(_))) {
            return Ok(Finish::TryAgain);
        }
    }
    Ok(Finish::Done)
}

fn lock(tx: &mut Tx<'_>, workspace: WorkspaceId, id: RunId) -> Result<Option<(Schedule, ScheduleRun)>> {
    let Some(run) = store::schedule::run(tx.c, id)? else { return Ok(None) };
    let scheduled = store::schedule::lock(tx.c, workspace, run.schedule)?;
    Ok(scheduled.map(|it| it.schedule).zip(store::schedule::run(tx.c, id)?))
}

/// Returns the turn that is still to run, or else keeps and sends the result.
fn advance(tx: &mut Tx<'_>, id: WorkspaceId, run: RunId) -> Result<Option<Claimed>> {
    let Some((schedule, mut run)) = lock(tx, id, run)?.filter(|(_, run)| run.result.is_none()) else { return Ok(None) };
    let task = run.extra.iter().fold(schedule.instructions.clone(), |task, extra| format!("{task}\n\n{extra}"));
    if schedule.as_message {
        let result = speak(tx, id, &schedule, &run, task)?;
        return finish(tx, id, &schedule, run, result).map(|()| None);
    }
    let earlier = run.conversation.map(|conversation| store::conversation::lock(tx.c, id, conversation)).transpose()?.flatten();
    if let Some(ended) = earlier.as_ref().filter(|conversation| !conversation.turn_open) {
        let result = turn::last_answer(tx.c, ended)?;
        return finish(tx, id, &schedule, run, result).map(|()| None);
    }
    let is_new = earlier.is_none();
    let mut conversation = earlier.unwrap_or_else(|| Conversation::open(id, None, 1, tx.now));
    let workspace = tx.workspace(&conversation)?;
    let team = workspace.setup.teams.iter().find(|(_, team)| team.coordinator == schedule.agent);
    let responder = team.map_or_else(|| Responder::Agent(schedule.agent.clone()), |(key, _)| Responder::Team(key.clone()));
    let Some(plan) = workspace.live_plan(&responder) else {
        return finish(tx, id, &schedule, run, Err("Its agent is switched off, or gone.".to_owned())).map(|()| None);
    };
    if is_new {
        (conversation.care.purpose, run.conversation) = (Purpose::Task, Some(conversation.id));
        store::conversation::insert(tx.c, &conversation)?;
        let message = Message::new(conversation.contact_wrote(tx.now), Author::Contact, task, tx.now);
        store::message::insert(tx.c, &conversation, &message, None)?;
        store::schedule::save_run(tx.c, id, &run)?;
    }
    let mut claimed = turn::begin(tx, workspace, &mut conversation, None, (&responder, plan))?;
    claimed.case.local_time = Some(schedule.local(tx.now));
    store::conversation::save(tx.c, &conversation).map(|()| Some(claimed))
}

/// Posts in the schedule's room: a run message, which starts its members, or else a result, which starts nobody.
fn speak(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    schedule: &Schedule,
    run: &ScheduleRun,
    text: String,
) -> Result<Result<String, String>> {
    let known = tx.gateway.catalog.get(workspace);
    let venue = known.map(|it| room::venue(tx.c, &it, schedule.room.as_ref())).transpose()?.flatten();
    let Some(venue) = venue else { return Ok(Err("Its room is gone.".to_owned())) };
    let mut room = room::open(tx, workspace, &venue)?;
    if schedule.as_message && room.floor.queue.len() >= MOST_QUEUED {
        return Ok(Err("Too many messages wait in its room.".to_owned()));
    }
    let starter = run.started_by.as_ref().map(|name| format!(", started by {name}")).unwrap_or_default();
    let posting = Posting::new(Author::Person, &format!("The schedule “{}”{starter}", schedule.name), text, None);
    if schedule.as_message {
        room::ask(tx, &mut room, &venue, posting, None, Some(&schedule.agent))?;
    } else {
        room::post(tx, &mut room, posting)?;
    }
    room::save(tx, room).map(|()| Ok(format!("Posted in {}.", venue.title)))
}

fn finish(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    schedule: &Schedule,
    run: ScheduleRun,
    result: Result<String, String>,
) -> Result<()> {
    let (failed, text) = (result.is_err(), result.unwrap_or_else(|why| format!("The task was not done. {why}")));
    let run = ScheduleRun { result: Some(text.clone()), failed, ..run };
    store::schedule::save_run(tx.c, workspace, &run)?;
    if !schedule.as_message && schedule.room.is_some() {
        drop(speak(tx, workspace, schedule, &run, text.clone())?);
    }
    if let Some(to) = schedule.email.clone() {
        let subject = format!("{}: {}", schedule.name, schedule.local(run.due_at));
        mail::enqueue_from_workspace(tx, workspace, &Letter { to, subject, text })?;
    }
    if schedule.webhook_url.is_some() { jobs::enqueue(tx, workspace, &Task::PostRun(run.id)) } else { Ok(()) }
}

pub(super) async fn post(gateway: &Arc<Gateway>, id: WorkspaceId, job: JobId, run: RunId) -> Result<Finish> {
    let Some(workspace) = gateway.catalog.get(id) else { return Ok(Finish::TryAgain) };
    let Some((Schedule { webhook_url: Some(url), name, .. }, run)) = gateway.change(move |tx| lock(tx, id, run)).await? else {
        return Ok(Finish::Done);
    };
    let data = json!({ "workspace": workspace.slug, "name": name, "run": run });
    Ok(webhook::post(gateway, &workspace, &url, job, &json!({ "type": "schedule.ran", "timestamp": run.due_at, "data": data }))
        .await)
}
