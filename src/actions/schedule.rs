use std::sync::Arc;
use std::time::Duration;

use super::{Actor, Error, Result, audit, check_text, check_webhook, throttle};
use crate::domain::id::{RunId, ScheduleId};
use crate::domain::problem::Problem;
use crate::domain::receipt::Receipt;
use crate::domain::role::Role;
use crate::domain::room::RoomKey;
use crate::domain::schedule::{Schedule, ScheduleRun};
use crate::gateway::{Gateway, Tx, schedule};
use crate::store::schedule::Scheduled;
use crate::store::{self, Conn};

const MOST_SCHEDULES: usize = 200;

/// Only admins see where results go.
pub async fn list(gateway: &Gateway, actor: &Actor) -> Result<Vec<Scheduled>> {
    let workspace = actor.acting_as(Role::Agent)?;
    let mut all = gateway.store.read(move |c| store::schedule::all(c, workspace)).await?;
    for it in all.iter_mut().filter(|_| !actor.is(Role::Admin)) {
        (it.schedule.email, it.schedule.webhook_url) = (None, None);
    }
    Ok(all)
}

pub async fn find(gateway: &Gateway, actor: &Actor, id: ScheduleId) -> Result<Scheduled> {
    list(gateway, actor).await?.into_iter().find(|it| it.id == id).ok_or_else(unknown)
}

/// Without `id` it makes a new one.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, id: Option<ScheduleId>, schedule: Schedule) -> Result<Scheduled> {
    let (workspace, actor) = (actor.workspace(gateway, Role::Admin)?, actor.clone());
    let schedule = schedule.checked(gateway.clock.now())?;
    check_text(gateway, &schedule.instructions)?;
    check_webhook(gateway, schedule.webhook_url.as_ref())?;
    if !schedule.paused && !workspace.setup.agents.contains_key(&schedule.agent) {
        return Err(Problem::at("agent", format!("there is no agent `{}`", schedule.agent)).into());
    }
    if matches!(schedule.room, Some(RoomKey::Assistant(_) | RoomKey::Ticket(_))) {
        return Err(Problem::at("room", "name a team or an agent").into());
    }
    let venue = |key: &RoomKey| workspace.setup.shared_venues().find(|it| it.key == *key);
    match schedule.room.as_ref().map(venue) {
        Some(None) if !schedule.paused => return Err(Problem::at("room", "there is no such team or agent").into()),
        Some(Some(venue)) if schedule.as_message && venue.member(&schedule.agent).is_none() => {
            return Err(Problem::at("agent", "choose a member of that room").into());
        }
        _ => {}
    }
    if schedule.email.is_some() && !gateway.can_mail_from(&workspace) {
        return Err(
            Problem::at("email", "no mail can be sent; add an email channel, or have the operator set SOTTO_SMTP_URL").into()
        );
    }
    let save = move |tx: &mut Tx<'_>| {
        let old = id.map(|id| store::schedule::lock(tx.c, workspace.id, id)?.ok_or_else(unknown)).transpose()?;
        if old.is_none() && store::schedule::all(tx.c, workspace.id)?.len() >= MOST_SCHEDULES {
            return Err(Error::Conflict(format!("a workspace has {MOST_SCHEDULES} schedules at most")));
        }
        // A run that is due this moment is not lost to an edit of something else.
        let kept = old.filter(|it| (&it.schedule.rhythm, &it.schedule.time_zone) == (&schedule.rhythm, &schedule.time_zone));
        let next_at = kept.and_then(|it| it.next_at).or_else(|| schedule.times_after(tx.now).next()).filter(|_| !schedule.paused);
        audit::record(tx, &actor, "Saved a schedule", schedule.name.clone())?;
        let saved = Scheduled { id: id.unwrap_or_else(ScheduleId::generate), workspace: workspace.id, next_at, schedule };
        Ok(store::schedule::save(tx.c, &saved).map(|()| saved)?)
    };
    gateway.change(save).await
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, id: ScheduleId) -> Result<()> {
    actor.acting_as(Role::Admin)?;
    change(gateway, actor, id, "Deleted a schedule", move |tx, _| Ok(store::schedule::remove(tx.c, id)?)).await
}

/// `extra` is added to its instructions, for this run.
pub async fn run_now(gateway: &Arc<Gateway>, actor: &Actor, id: ScheduleId, extra: &str) -> Result<ScheduleRun> {
    let extra =
        Some(extra.trim()).filter(|it| !it.is_empty()).map(|it| check_text(gateway, it).map(|()| it.to_owned())).transpose()?;
    let name = actor.called.clone();
    change(gateway, actor, id, "Ran a schedule", move |tx, it| {
        throttle(tx, &format!("runs {}", it.workspace), tx.gateway.limits.tests_per_minute, Duration::from_mins(1))?;
        Ok(schedule::queue(tx, &it, tx.now, (Some(name), extra))?)
    })
    .await
}

/// Newest first, each with its receipt while that is kept.
pub async fn runs(
    gateway: &Gateway,
    actor: &Actor,
    id: ScheduleId,
    before: Option<RunId>,
    most: usize,
) -> Result<Vec<(ScheduleRun, Option<Receipt>)>> {
    actor.acting_as(Role::Admin)?;
    let workspace = find(gateway, actor, id).await?.workspace;
    let load = move |c: &mut Conn| {
        let runs = store::schedule::runs(c, workspace, id, before, most)?;
        let with_receipt = |run: ScheduleRun| {
            let conversation = run.conversation.map(|id| store::conversation::find(c, workspace, id)).transpose()?.flatten();
            Ok((run, conversation.map(|it| store::turn::receipts(c, &it, None, 1)).transpose()?.and_then(|mut all| all.pop())))
        };
        runs.into_iter().map(with_receipt).collect()
    };
    Ok(gateway.store.read(load).await?)
}

async fn change<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    id: ScheduleId,
    deed: &'static str,
    work: impl FnOnce(&mut Tx<'_>, Scheduled) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (workspace, actor) = (actor.acting_as(Role::Agent)?, actor.clone());
    let change = move |tx: &mut Tx<'_>| {
        let found = store::schedule::lock(tx.c, workspace, id)?.ok_or_else(unknown)?;
        audit::record(tx, &actor, deed, found.schedule.name.clone())?;
        work(tx, found)
    };
    gateway.change(change).await
}

fn unknown() -> Error {
    Error::NotFound("such schedule".to_owned())
}
