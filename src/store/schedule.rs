//! Schedules, and their runs.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{schedule_runs as runs, schedules};
use super::{Conn, Result, big, from_json};
use crate::domain::clock::Timestamp;
use crate::domain::id::{RunId, ScheduleId, WorkspaceId};
use crate::domain::schedule::{Schedule, ScheduleRun};

#[derive(Debug, Clone, serde::Serialize, schemars::JsonSchema)]
pub struct Scheduled {
    pub id: ScheduleId,
    #[serde(skip)]
    pub workspace: WorkspaceId,
    /// None while it is paused.
    pub next_at: Option<Timestamp>,
    #[serde(flatten)]
    pub schedule: Schedule,
}

fn read(rows: Vec<(ScheduleId, WorkspaceId, Option<Timestamp>, String)>) -> Result<Vec<Scheduled>> {
    let read = |(id, workspace, next_at, body): (_, _, _, String)| {
        Ok(Scheduled { id, workspace, next_at, schedule: serde_json::from_str(&body)? })
    };
    rows.into_iter().map(read).collect()
}

pub fn save(c: &mut Conn, it: &Scheduled) -> Result<()> {
    let body = serde_json::to_string(&it.schedule)?;
    let state = (schedules::next_at.eq(it.next_at), schedules::body.eq(&body));
    let row = (schedules::id.eq(it.id), schedules::workspace_id.eq(it.workspace), state);
    q!(c, insert_into(schedules::table).values(row).on_conflict(schedules::id).do_update().set(state).execute(c))?;
    Ok(())
}

pub fn all(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<Scheduled>> {
    read(q!(c, schedules::table.filter(schedules::workspace_id.eq(workspace)).order(schedules::id).load(c))?)
}

pub fn lock(c: &mut Conn, workspace: WorkspaceId, id: ScheduleId) -> Result<Option<Scheduled>> {
    Ok(read(q!(c, schedules::table.find(id).filter(schedules::workspace_id.eq(workspace)), locked.load(c))?)?.pop())
}

pub fn due(c: &mut Conn, now: Timestamp) -> Result<Vec<(WorkspaceId, ScheduleId)>> {
    Ok(q!(c, schedules::table.filter(schedules::next_at.le(now)).select((schedules::workspace_id, schedules::id)).load(c))?)
}

/// With its runs.
pub fn remove(c: &mut Conn, id: ScheduleId) -> Result<()> {
    q!(c, delete(runs::table.filter(runs::schedule_id.eq(id))).execute(c))?;
    q!(c, delete(schedules::table.find(id)).execute(c))?;
    Ok(())
}

pub fn save_run(c: &mut Conn, workspace: WorkspaceId, run: &ScheduleRun) -> Result<()> {
    let body = serde_json::to_string(run)?;
    let row = (runs::id.eq(run.id), runs::workspace_id.eq(workspace), runs::schedule_id.eq(run.schedule), runs::body.eq(&body));
    q!(c, insert_into(runs::table).values(row).on_conflict(runs::id).do_update().set(runs::body.eq(&body)).execute(c))?;
    Ok(())
}

pub fn run(c: &mut Conn, id: RunId) -> Result<Option<ScheduleRun>> {
    Ok(from_json(q!(c, runs::table.find(id).select(runs::body).load(c))?)?.pop())
}

/// Newest first.
pub fn runs(
    c: &mut Conn,
    workspace: WorkspaceId,
    of: ScheduleId,
    before: Option<RunId>,
    most: usize,
) -> Result<Vec<ScheduleRun>> {
    let query = runs::table.filter(runs::schedule_id.eq(of)).filter(runs::workspace_id.eq(workspace));
    let query = query.filter(runs::id.lt(before.unwrap_or(RunId::LAST))).order(runs::id.desc()).limit(big(most));
    from_json(q!(c, query.select(runs::body).load(c))?)
}
