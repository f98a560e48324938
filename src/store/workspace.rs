use diesel::prelude::*;
use diesel::{insert_into, update};

use super::schema::{installation, workspaces};
use super::{Conn, Result};
use crate::domain::id::WorkspaceId;

#[derive(Debug, Clone, Queryable, Insertable)]
#[diesel(table_name = workspaces)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub slug: String,
    pub name: String,
    pub revision: i64,
    pub sample_revision: Option<i64>,
}

impl Workspace {
    pub fn is_unedited_sample(&self) -> bool {
        self.sample_revision == Some(self.revision)
    }
}

/// Starts a change to a set-up. Other changes wait for this transaction, so revisions commit in order.
pub fn next_revision(c: &mut Conn) -> Result<i64> {
    let next = installation::revision.eq(installation::revision + 1);
    Ok(q!(c, update(installation::table).set(next).returning(installation::revision).get_result(c))?)
}

pub fn changed_since(c: &mut Conn, revision: i64) -> Result<Vec<Workspace>> {
    Ok(q!(c, workspaces::table.filter(workspaces::revision.gt(revision)).order(workspaces::slug).load(c))?)
}

pub fn all(c: &mut Conn) -> Result<Vec<Workspace>> {
    changed_since(c, 0)
}

pub fn find(c: &mut Conn, slug: &str) -> Result<Option<Workspace>> {
    Ok(q!(c, workspaces::table.filter(workspaces::slug.eq(slug)).get_result(c)).optional()?)
}

/// The slug is never set again: PostgreSQL would then lock out every row that refers to the workspace.
pub fn save(c: &mut Conn, workspace: &Workspace) -> Result<()> {
    let revisions = (workspaces::revision.eq(workspace.revision), workspaces::sample_revision.eq(workspace.sample_revision));
    let changes = (workspaces::name.eq(&workspace.name), revisions);
    q!(c, insert_into(workspaces::table).values(workspace).on_conflict(workspaces::id).do_update().set(changes).execute(c))?;
    Ok(())
}

pub fn get(c: &mut Conn, id: WorkspaceId) -> Result<Workspace> {
    Ok(q!(c, workspaces::table.find(id).get_result(c))?)
}

/// Puts the making of something that must exist only once in a row.
pub fn lock(c: &mut Conn, id: WorkspaceId) -> Result<()> {
    q!(c, workspaces::table.find(id).select(workspaces::id), locked.get_result::<WorkspaceId>(c))?;
    Ok(())
}
