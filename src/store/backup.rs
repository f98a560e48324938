//! How the daily backup stands, and what a restored database must not go on with.

use diesel::prelude::*;
use diesel::{delete, update};

use super::schema::{backups, conversations, jobs, messages, outbox};
use super::{Conn, Result};
use crate::domain::attachment::{Attachments, FileKey};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Status;
use crate::domain::id::{ConversationId, JobId, PersonId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::message::Delivery;

#[derive(Queryable, AsChangeset)]
#[diesel(table_name = backups, treat_none_as_null = true)]
pub struct Standing {
    pub id: i64,
    pub due_at: Option<Timestamp>,
    pub made_at: Option<Timestamp>,
    pub trouble: Option<String>,
    pub keeper: Option<PersonId>,
}

pub fn standing(c: &mut Conn) -> Result<Standing> {
    Ok(q!(c, backups::table.get_result(c))?)
}

pub fn change<T>(c: &mut Conn, edit: impl FnOnce(&mut Standing) -> T) -> Result<T> {
    let mut standing = q!(c, backups::table.find(1_i64), locked.get_result(c))?;
    let value = edit(&mut standing);
    q!(c, update(backups::table).set(&standing).execute(c))?;
    Ok(value)
}

/// A few of the newest attachments that were stored, each with its workspace.
pub fn some_files(c: &mut Conn) -> Result<Vec<(WorkspaceId, FileKey)>> {
    const MESSAGES: i64 = 20;
    let query = messages::table.filter(messages::attachments.ne("")).order(messages::created_at.desc()).limit(MESSAGES);
    let mut files = Vec::new();
    for (workspace, column) in
        q!(c, query.select((messages::workspace_id, messages::attachments)).load::<(WorkspaceId, String)>(c))?
    {
        files.extend(Attachments::try_from(column)?.0.into_iter().filter(|it| it.bytes.is_some()).map(|it| (workspace, it.file)));
    }
    Ok(files)
}

/// Those in which an answer is owed, or a reply has not left.
pub fn unfinished(c: &mut Conn) -> Result<Vec<(WorkspaceId, ConversationId)>> {
    let is_unanswered =
        conversations::last_contact_seq.gt(conversations::covered_seq).and(conversations::status.ne(Status::Resolved));
    let due =
        conversations::table.filter(conversations::due_at.is_not_null().or(is_unanswered.and(conversations::is_test.eq(false))));
    let due = due.select((conversations::workspace_id, conversations::id));
    let unsent = outbox::table.filter(outbox::delivery.eq_any([Delivery::Queued, Delivery::Held]));
    let mut all: Vec<_> = q!(c, due.load(c))?;
    all.extend(q!(c, unsent.select((outbox::workspace_id, outbox::conversation_id)).load::<(WorkspaceId, ConversationId)>(c))?);
    all.sort();
    all.dedup();
    Ok(all)
}

/// Deletes the jobs that `is_meant` picks, and returns them.
pub fn take_jobs(c: &mut Conn, is_meant: impl Fn(&Task) -> bool) -> Result<Vec<(WorkspaceId, Task)>> {
    let mut taken = Vec::new();
    for (id, workspace, task) in
        q!(c, jobs::table.select((jobs::id, jobs::workspace_id, jobs::task)).load::<(JobId, WorkspaceId, String)>(c))?
    {
        let task = serde_json::from_str(&task)?;
        if is_meant(&task) {
            q!(c, delete(jobs::table.find(id)).execute(c))?;
            taken.push((workspace, task));
        }
    }
    Ok(taken)
}
