//! Tickets.

pub mod numbers;
pub mod search;

use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::tickets::dsl::*;
use super::schema::{conversations, posts, rooms};
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ConversationId, IdentityId, WorkspaceId};
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};

const MOST_CHILDREN: i64 = 200;

/// What is left out does not matter.
#[derive(Clone, Default)]
pub struct Selection {
    pub team: Option<String>,
    pub assignee: Option<Assignee>,
    pub before: Option<ConversationId>,
}

/// `former` is how it was stored, if it was.
pub fn save(c: &mut Conn, it: &Ticket, former: Option<&Ticket>) -> Result<()> {
    let state = (
        (team.eq(&it.team), number.eq(it.number), title.eq(&it.title), description.eq(&it.description)),
        (status.eq(it.status), assignee.eq(it.assignee.to_string())),
    );
    let links = (parent.eq(it.parent), origin.eq(it.origin), identity_id.eq(it.identity), pointed.eq(&it.pointed));
    let row = (id.eq(it.id), workspace_id.eq(it.workspace), created_at.eq(it.created_at), links, state.clone());
    q!(c, insert_into(tickets).values(row).on_conflict(id).do_update().set(state).execute(c))?;
    search::index(c, it, &former.map(Ticket::words).unwrap_or_default(), &it.words())
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, key: ConversationId) -> Result<Option<Ticket>> {
    Ok(q!(c, tickets.find(key).filter(workspace_id.eq(workspace)).get_result(c)).optional()?)
}

/// After its room. [`unassign`] writes without that.
pub fn lock(c: &mut Conn, workspace: WorkspaceId, key: ConversationId) -> Result<Option<Ticket>> {
    Ok(q!(c, tickets.find(key).filter(workspace_id.eq(workspace)), locked.get_result(c)).optional()?)
}

/// Newest first.
pub fn page(c: &mut Conn, workspace: WorkspaceId, wanted: TicketStatus, among: &Selection, most: usize) -> Result<Vec<Ticket>> {
    let query = tickets.filter(workspace_id.eq(workspace)).filter(status.eq(wanted));
    let query = query.filter(id.lt(among.before.unwrap_or(ConversationId::LAST))).order(id.desc()).limit(big(most));
    Ok(match (&among.team, among.assignee.as_ref().map(ToString::to_string)) {
        (None, None) => q!(c, query.load(c)),
        (Some(key), None) => q!(c, query.filter(team.eq(key)).load(c)),
        (None, Some(who)) => q!(c, query.filter(assignee.eq(who)).load(c)),
        (Some(key), Some(who)) => q!(c, query.filter(team.eq(key)).filter(assignee.eq(who)).load(c)),
    }?)
}

pub fn children(c: &mut Conn, of: ConversationId) -> Result<Vec<Ticket>> {
    Ok(q!(c, tickets.filter(parent.eq(of)).order(id).limit(MOST_CHILDREN).load(c))?)
}

/// Newest first.
pub fn of_customer(c: &mut Conn, identity: IdentityId, most: usize) -> Result<Vec<Ticket>> {
    Ok(q!(c, tickets.filter(identity_id.eq(identity)).order(id.desc()).limit(big(most)).load(c))?)
}

/// Those about a customer that have ended, and on which nothing has happened since `time`.
pub fn ended_before(c: &mut Conn, workspace: WorkspaceId, time: Timestamp) -> Result<Vec<ConversationId>> {
    let ended =
        tickets.filter(workspace_id.eq(workspace)).filter(identity_id.is_not_null()).filter(status.ne_all(TicketStatus::OPEN));
    let query = ended.inner_join(conversations::table.on(conversations::id.eq(id))).filter(conversations::rank.le(time.millis()));
    Ok(q!(c, query.select(id).load(c))?)
}

pub fn count_open(c: &mut Conn, workspace: WorkspaceId, who: &Assignee) -> Result<i64> {
    let query = tickets.filter(workspace_id.eq(workspace)).filter(assignee.eq(who.to_string()));
    Ok(q!(c, query.filter(status.eq_any(TicketStatus::OPEN)).count().get_result(c))?)
}

/// Those that have ended keep their assignee.
pub fn unassign(c: &mut Conn, workspace: WorkspaceId, who: &Assignee) -> Result<()> {
    let theirs = tickets.filter(workspace_id.eq(workspace)).filter(assignee.eq(who.to_string()));
    q!(c, update(theirs.filter(status.eq_any(TicketStatus::OPEN))).set(assignee.eq(Assignee::Nobody.to_string())).execute(c))?;
    Ok(())
}

pub fn team_has_any(c: &mut Conn, workspace: WorkspaceId, key: &str) -> Result<bool> {
    let query = tickets.filter(workspace_id.eq(workspace)).filter(team.eq(key));
    Ok(q!(c, query.select(number).first::<i64>(c)).optional()?.is_some())
}

/// All but its conversation. Its numbers are not given out again.
pub fn remove(c: &mut Conn, it: &Ticket) -> Result<()> {
    search::index(c, it, &it.words(), "")?;
    q!(c, delete(tickets.find(it.id)).execute(c))?;
    q!(c, delete(posts::table.filter(posts::conversation_id.eq(it.id))).execute(c))?;
    q!(c, delete(rooms::table.find(it.id)).execute(c))?;
    Ok(())
}
