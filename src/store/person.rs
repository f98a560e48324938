//! People, and the workspaces that they belong to.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{memberships, people};
use super::{Conn, Result};
use crate::domain::id::{PersonId, WorkspaceId};
use crate::domain::role::Role;

#[derive(Clone, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = people, treat_none_as_null = true)]
pub struct Person {
    pub id: PersonId,
    pub email: String,
    pub name: String,
    /// Its hash.
    pub password: Option<String>,
    /// Who they are to the single sign-on.
    pub subject: Option<String>,
}

pub fn any(c: &mut Conn) -> Result<bool> {
    Ok(q!(c, people::table.select(people::id).first::<PersonId>(c)).optional()?.is_some())
}

pub fn lock(c: &mut Conn, id: PersonId) -> Result<Person> {
    Ok(q!(c, people::table.find(id), locked.get_result(c))?)
}

pub fn with_email(c: &mut Conn, email: &str) -> Result<Option<Person>> {
    Ok(q!(c, people::table.filter(people::email.eq(email)).get_result(c)).optional()?)
}

pub fn with_subject(c: &mut Conn, subject: &str) -> Result<Option<Person>> {
    Ok(q!(c, people::table.filter(people::subject.eq(subject)).get_result(c)).optional()?)
}

pub fn save(c: &mut Conn, person: &Person) -> Result<()> {
    q!(c, insert_into(people::table).values(person).on_conflict(people::id).do_update().set(person).execute(c))?;
    Ok(())
}

/// The oldest workspace first.
pub fn roles(c: &mut Conn, person: PersonId) -> Result<Vec<(WorkspaceId, Role)>> {
    let query = memberships::table.filter(memberships::person_id.eq(person)).order(memberships::workspace_id);
    Ok(q!(c, query.select((memberships::workspace_id, memberships::role)).load(c))?)
}

pub fn members(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<(Person, Role)>> {
    let query = memberships::table.inner_join(people::table).filter(memberships::workspace_id.eq(workspace));
    Ok(q!(c, query.order(people::id).select((people::all_columns, memberships::role)).load(c))?)
}

/// Without a role, they leave the workspace.
pub fn set_role(c: &mut Conn, workspace: WorkspaceId, person: PersonId, role: Option<Role>) -> Result<()> {
    q!(c, delete(memberships::table.find((person, workspace))).execute(c))?;
    if let Some(role) = role {
        let row = (memberships::person_id.eq(person), memberships::workspace_id.eq(workspace), memberships::role.eq(role));
        q!(c, insert_into(memberships::table).values(row).execute(c))?;
    }
    Ok(())
}
