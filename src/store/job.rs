use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::jobs::{self as table, dsl::*};
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::id::{JobId, NodeId, WorkspaceId};

#[derive(Debug, Clone, Queryable, Insertable)]
#[diesel(table_name = table, treat_none_as_default_value = false)]
pub struct Job {
    pub id: JobId,
    pub workspace_id: WorkspaceId,
    /// A `Task` in JSON.
    pub task: String,
    pub due_at: Timestamp,
    pub node_id: Option<NodeId>,
    pub attempts: i64,
}

pub fn insert(c: &mut Conn, job: &Job) -> Result<()> {
    q!(c, insert_into(jobs).values(job).execute(c))?;
    Ok(())
}

pub fn save_claim(c: &mut Conn, job: &Job) -> Result<()> {
    q!(c, update(jobs.find(job.id)).set((node_id.eq(job.node_id), attempts.eq(job.attempts))).execute(c))?;
    Ok(())
}

pub fn waiting_workspaces(c: &mut Conn, now: Timestamp) -> Result<Vec<WorkspaceId>> {
    Ok(q!(c, jobs.filter(due_at.le(now)).filter(node_id.is_null()).select(workspace_id).distinct().load(c))?)
}

/// Locks those that have been due longest, passing over any that another node is taking.
pub fn lock_due(c: &mut Conn, workspace: WorkspaceId, now: Timestamp, most: usize) -> Result<Vec<Job>> {
    let query = jobs.filter(workspace_id.eq(workspace)).filter(due_at.le(now)).filter(node_id.is_null());
    Ok(q!(c, query.order(due_at).limit(big(most)), claimed.load(c))?)
}

/// Deletes it, or leaves it for `again_at`. Does nothing once it has changed hands.
pub fn end(c: &mut Conn, job: &Job, again_at: Option<Timestamp>) -> Result<()> {
    let held = jobs.find(job.id).filter(attempts.eq(job.attempts));
    match again_at {
        Some(time) => q!(c, update(held).set((node_id.eq(None::<NodeId>), due_at.eq(time))).execute(c))?,
        None => q!(c, delete(held).execute(c))?,
    };
    Ok(())
}
