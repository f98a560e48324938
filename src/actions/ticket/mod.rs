//! Opening, changing and deleting tickets. Their comments are a room's messages.

pub mod list;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Actor, Error, Result, audit, check_text, missing};
use crate::domain::id::ConversationId;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::team::Team;
use crate::domain::text::storable;
use crate::domain::ticket::{self as rules, Assignee, Ticket, TicketStatus};
use crate::gateway::catalog::Workspace;
use crate::gateway::ticket::{self, Doer, customer};
use crate::gateway::{Gateway, Tx, erasure, room};
use crate::store::{self, Conn};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTicket {
    pub title: String,
    #[serde(default)]
    pub description: String,
    /// A team's key or identifier. Left out, its parent's team, or else the default one.
    pub team: Option<String>,
    #[serde(default)]
    pub status: TicketStatus,
    /// Left out, its team.
    pub assignee: Option<Assignee>,
    /// A ticket's key.
    pub parent: Option<String>,
    /// The customer's.
    pub conversation: Option<ConversationId>,
}

/// What is left out stays as it is.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TicketChange {
    pub title: Option<String>,
    pub description: Option<String>,
    /// It gets a new number there.
    pub team: Option<String>,
    pub status: Option<TicketStatus>,
    pub assignee: Option<Assignee>,
}

pub struct Family {
    pub ticket: Ticket,
    pub parent: Option<Ticket>,
    pub children: Vec<Ticket>,
    /// None once it is erased.
    pub conversation: Option<ConversationId>,
}

/// The workspace, if it may have tickets.
pub fn workspace(gateway: &Gateway, actor: &Actor) -> Result<Arc<Workspace>> {
    let workspace = actor.workspace(gateway, Role::Agent)?;
    super::team::check_gates(&workspace.setup.gates).map(|()| workspace)
}

/// By any key that it has had.
pub async fn find(gateway: &Gateway, actor: &Actor, key: &str) -> Result<Ticket> {
    let (id, wanted) = (workspace(gateway, actor)?.id, key.to_owned());
    gateway.store.read(move |c| store::ticket::numbers::find(c, id, &wanted)).await?.ok_or_else(|| missing("ticket", key))
}

pub async fn family(gateway: &Gateway, ticket: Ticket) -> Result<Family> {
    let load = move |c: &mut Conn| {
        let parent = ticket.parent.map(|id| store::ticket::find(c, ticket.workspace, id)).transpose()?.flatten();
        let origin = ticket.origin.map(|id| store::conversation::find(c, ticket.workspace, id)).transpose()?.flatten();
        Ok(Family { parent, children: store::ticket::children(c, ticket.id)?, conversation: origin.map(|it| it.id), ticket })
    };
    Ok(gateway.store.read(load).await?)
}

pub async fn open(gateway: &Arc<Gateway>, actor: &Actor, new: NewTicket) -> Result<Ticket> {
    let (workspace, actor) = (workspace(gateway, actor)?, actor.clone());
    let NewTicket { title, description, team, status, assignee, parent, conversation } = new;
    let parent = match parent {
        Some(key) => Some(find(gateway, &actor, &key).await?),
        None => None,
    };
    let team = team.or(parent.as_ref().map(|it| it.team.clone())).or(workspace.setup.default_team().cloned());
    let team = open_team(&workspace.setup, &team.ok_or_else(|| Problem::at("team", "a ticket needs a team; create one first"))?)?;
    let usual = Ticket::new(workspace.id, &team, rules::title(&title)?, checked(gateway, description)?, gateway.clock.now());
    let (parent, identity) = parent.map(|it| (it.id, it.identity)).unzip();
    let ticket =
        Ticket { status, assignee: assignee.unwrap_or(Assignee::Team(team)), parent, identity: identity.flatten(), ..usual };
    let open = move |tx: &mut Tx<'_>| {
        let (setup, by) = (&workspace.setup, Doer { name: &actor.called, id: &actor.id });
        check_assignee(tx, &workspace, &ticket.assignee)?;
        let Some(id) = conversation else { return Ok(ticket::open(tx, setup, ticket, by)?) };
        let found = store::conversation::lock(tx.c, workspace.id, id)?.filter(|it| !it.is_test);
        let mut conversation = found.ok_or_else(|| missing("conversation", &id.to_string()))?;
        if ticket.identity.is_some() && ticket.identity != conversation.identity {
            return Err(Problem::at("conversation", "its parent is about another customer").into());
        }
        let ticket = customer::open_for(tx, setup, &mut conversation, ticket, by)?;
        Ok(store::conversation::save(tx.c, &conversation).map(|()| ticket)?)
    };
    gateway.change(open).await
}

pub async fn change(gateway: &Arc<Gateway>, actor: &Actor, key: &str, change: TicketChange) -> Result<Ticket> {
    let (id, workspace, actor) = (find(gateway, actor, key).await?.id, workspace(gateway, actor)?, actor.clone());
    let TicketChange { title, description, team, status, assignee } = change;
    let (title, description) =
        (title.as_deref().map(rules::title).transpose()?, description.map(|it| checked(gateway, it)).transpose()?);
    let change = move |tx: &mut Tx<'_>| {
        let found = store::room::lock(tx.c, workspace.id, id)?.zip(store::ticket::lock(tx.c, workspace.id, id)?);
        let (mut room, old) = found.ok_or_else(|| Error::NotFound("such ticket".to_owned()))?;
        let team =
            team.filter(|it| *it != old.team).map_or_else(|| Ok(old.team.clone()), |it| open_team(&workspace.setup, &it))?;
        let assignee = assignee.filter(|it| *it != old.assignee);
        assignee.iter().try_for_each(|it| check_assignee(tx, &workspace, it))?;
        // One that was simply its team's is the new team's.
        let kept =
            if old.assignee == Assignee::Team(old.team.clone()) { Assignee::Team(team.clone()) } else { old.assignee.clone() };
        let mut new = Ticket { team, assignee: assignee.unwrap_or(kept), status: status.unwrap_or(old.status), ..old.clone() };
        // One that has ended keeps an assignee who has gone since.
        if new.status != old.status && TicketStatus::OPEN.contains(&new.status) && !can_take(tx, &workspace, &new.assignee)? {
            new.assignee = Assignee::Nobody;
        }
        (new.title, new.description) = (title.unwrap_or(new.title), description.unwrap_or(new.description));
        let new = ticket::change(tx, &workspace.setup, &mut room, &old, new, Doer { name: &actor.called, id: &actor.id })?;
        Ok(room::save(tx, room).map(|()| new)?)
    };
    gateway.change(change).await
}

/// With its comments. Its sub-tickets stay.
pub async fn delete(gateway: &Arc<Gateway>, actor: &Actor, key: &str) -> Result<()> {
    let (workspace, actor) = (actor.workspace(gateway, Role::Admin)?, actor.clone());
    let ticket = find(gateway, &actor, key).await?;
    let delete = move |tx: &mut Tx<'_>| {
        erasure::erase_ticket(tx, workspace.id, ticket.id)?;
        audit::record(tx, &actor, "Deleted a ticket", ticket.key(&workspace.setup))
    };
    gateway.change(delete).await?;
    Ok(erasure::scrub(gateway, Vec::new()).await?)
}

/// The key of the team with this key or identifier, if it takes tickets.
pub(super) fn open_team(setup: &Setup, name: &str) -> Result<String> {
    let (key, team) = named_team(setup, name)?;
    Ok((!team.archived).then(|| key.clone()).ok_or_else(|| Problem::at("team", "this team is archived"))?)
}

fn named_team<'a>(setup: &'a Setup, name: &str) -> Result<(&'a String, &'a Team)> {
    let by_identifier = || setup.teams.iter().find(|(_, it)| it.tickets.identifier.eq_ignore_ascii_case(name));
    Ok(setup
        .teams
        .get_key_value(name)
        .or_else(by_identifier)
        .ok_or_else(|| Problem::unknown("team", "team", name, setup.teams.keys()))?)
}

fn check_assignee(tx: &mut Tx<'_>, workspace: &Workspace, wanted: &Assignee) -> Result<()> {
    Ok(can_take(tx, workspace, wanted)?
        .then_some(())
        .ok_or_else(|| Problem::at("assignee", format!("`{wanted}` can't be given a ticket")))?)
}

fn can_take(tx: &mut Tx<'_>, workspace: &Workspace, wanted: &Assignee) -> Result<bool> {
    let staff = store::staffing::staff(tx.c, workspace.id)?;
    Ok(*wanted == Assignee::Nobody || workspace.setup.assignees(&staff).any(|(it, _)| it == *wanted))
}

fn checked(gateway: &Gateway, description: String) -> Result<String> {
    if description.trim().is_empty() {
        Ok(String::new())
    } else {
        check_text(gateway, &description).map(|()| storable(description))
    }
}
