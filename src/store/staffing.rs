//! The people in teams, and who has the console open.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{presence, team_people as places};
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{PersonId, WorkspaceId};

/// Everyone in the workspace, by id and name.
pub fn staff(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<(PersonId, String)>> {
    Ok(super::person::members(c, workspace)?.into_iter().map(|(it, _)| (it.id, it.name)).collect())
}

/// Each with their role description.
pub fn of_team(c: &mut Conn, workspace: WorkspaceId, team: &str) -> Result<Vec<(PersonId, String)>> {
    let query = places::table.filter(places::workspace_id.eq(workspace)).filter(places::team.eq(team));
    Ok(q!(c, query.order(places::person_id).select((places::person_id, places::role)).load(c))?)
}

/// Without a role description they leave.
pub fn place(c: &mut Conn, workspace: WorkspaceId, team: &str, person: PersonId, role: Option<&str>) -> Result<()> {
    q!(c, delete(places::table.find((workspace, team, person))).execute(c))?;
    if let Some(role) = role {
        let row =
            (places::workspace_id.eq(workspace), places::team.eq(team), places::person_id.eq(person), places::role.eq(role));
        q!(c, insert_into(places::table).values(row).on_conflict_do_nothing().execute(c))?;
    }
    Ok(())
}

pub fn forget_team(c: &mut Conn, workspace: WorkspaceId, team: &str) -> Result<()> {
    q!(c, delete(places::table.filter(places::workspace_id.eq(workspace)).filter(places::team.eq(team))).execute(c))?;
    Ok(())
}

pub fn forget_person(c: &mut Conn, workspace: WorkspaceId, person: PersonId) -> Result<()> {
    q!(c, delete(places::table.filter(places::workspace_id.eq(workspace)).filter(places::person_id.eq(person))).execute(c))?;
    q!(c, delete(presence::table.find((workspace, person))).execute(c))?;
    Ok(())
}

pub fn seen_since(c: &mut Conn, workspace: WorkspaceId, time: Timestamp) -> Result<Vec<PersonId>> {
    let query = presence::table.filter(presence::workspace_id.eq(workspace)).filter(presence::seen_at.gt(time));
    Ok(q!(c, query.select(presence::person_id).load(c))?)
}

pub fn see(c: &mut Conn, workspace: WorkspaceId, person: PersonId, now: Timestamp) -> Result<()> {
    let row = (presence::workspace_id.eq(workspace), presence::person_id.eq(person), presence::seen_at.eq(now));
    let upsert = insert_into(presence::table).values(row).on_conflict(presence::table.primary_key()).do_update();
    q!(c, upsert.set(presence::seen_at.eq(now)).execute(c))?;
    Ok(())
}
