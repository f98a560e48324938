//! Which ticket a number means, for good.

use crate::domain::ticket::Ticket;
use diesel::insert_into;
use diesel::prelude::*;

use crate::domain::id::WorkspaceId;
use crate::store::schema::{team_identifiers as identifiers, ticket_counters as counters, ticket_numbers as numbers};
use crate::store::{Conn, Result};

/// The counter stays locked until the transaction ends, so no number is skipped or given twice.
pub fn issue(c: &mut Conn, it: &Ticket) -> Result<i64> {
    let first = (counters::workspace_id.eq(it.workspace), counters::team.eq(&it.team), counters::issued.eq(1));
    let count = insert_into(counters::table).values(first).on_conflict(counters::table.primary_key()).do_update();
    let number = q!(c, count.set(counters::issued.eq(counters::issued + 1)).returning(counters::issued).get_result(c))?;
    let place = (numbers::workspace_id.eq(it.workspace), numbers::team.eq(&it.team), numbers::number.eq(number));
    q!(c, insert_into(numbers::table).values((place, numbers::ticket_id.eq(it.id))).execute(c))?;
    Ok(number)
}

/// By any key that it has had.
pub fn find(c: &mut Conn, workspace: WorkspaceId, key: &str) -> Result<Option<Ticket>> {
    let Some((identifier, number)) = crate::domain::ticket::read_key(key) else { return Ok(None) };
    let team = identifiers::table.find((workspace, identifier)).select(identifiers::team);
    let Some(team) = q!(c, team.get_result::<String>(c)).optional()? else { return Ok(None) };
    let id = q!(c, numbers::table.find((workspace, team, number)).select(numbers::ticket_id).get_result(c)).optional()?;
    id.map_or(Ok(None), |id| super::find(c, workspace, id))
}

/// The identifiers that stand in some ticket's key, each with its team.
pub fn identifiers_in_use(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<(String, String)>> {
    let counting: Vec<String> =
        q!(c, counters::table.filter(counters::workspace_id.eq(workspace)).select(counters::team).load(c))?;
    let query = identifiers::table.filter(identifiers::workspace_id.eq(workspace)).filter(identifiers::team.eq_any(counting));
    Ok(q!(c, query.select((identifiers::identifier, identifiers::team)).load(c))?)
}

pub fn give_identifier(c: &mut Conn, workspace: WorkspaceId, identifier: &str, team: &str) -> Result<()> {
    let row = (identifiers::workspace_id.eq(workspace), identifiers::identifier.eq(identifier), identifiers::team.eq(team));
    let upsert = insert_into(identifiers::table).values(row).on_conflict(identifiers::table.primary_key()).do_update();
    q!(c, upsert.set(identifiers::team.eq(team)).execute(c))?;
    Ok(())
}
