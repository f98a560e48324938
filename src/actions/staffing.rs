//! A team as those who hand it work see it: its people and agents, its leader, and its archiving.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::team::{edit_teams, named};
use super::{Actor, Error, Result, audit, missing};
use crate::domain::id::PersonId;
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::ticket::team::check_role;
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};
use crate::gateway::Gateway;
use crate::store::ticket::Selection;
use crate::store::{self, Conn};

const SHOWN_TICKETS: usize = 20;
const SEEN_EVERY: Duration = Duration::from_mins(1);
const AWAY_AFTER: Duration = Duration::from_mins(3);

#[derive(Serialize, JsonSchema)]
pub struct Colleague {
    /// As an assignee.
    pub member: Assignee,
    pub name: String,
    pub role: String,
    pub leads: bool,
    pub presence: &'static str,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Placement {
    /// What they are for.
    #[serde(default)]
    pub role: String,
    /// A team that a person leads starts nothing by itself, and answers no channel. Left out, it stays as it is.
    pub leads: Option<bool>,
}

/// Everyone in the workspace, by id and name.
pub async fn staff(gateway: &Gateway, actor: &Actor) -> Result<Vec<(PersonId, String)>> {
    let workspace = actor.acting_as(Role::Agent)?;
    Ok(gateway.store.read(move |c| store::staffing::staff(c, workspace)).await?)
}

/// Its members with the leader first, and the newest active tickets that are its own.
pub async fn overview(gateway: &Gateway, actor: &Actor, key: &str) -> Result<(Vec<Colleague>, Vec<Ticket>)> {
    let (workspace, key, lately) =
        (named(gateway, actor, Role::Agent, key)?, key.to_owned(), gateway.clock.now().minus(AWAY_AFTER));
    let load = move |c: &mut Conn| {
        let (id, setup, among) = (workspace.id, &workspace.setup, Selection { team: Some(key.clone()), ..Selection::default() });
        let team = setup.teams.get(&key).ok_or(diesel::NotFound)?;
        let mut tickets = Vec::new();
        for status in TicketStatus::ACTIVE {
            tickets.extend(store::ticket::page(c, id, status, &among, SHOWN_TICKETS)?);
        }
        let (staff, online, busy) =
            (store::staffing::staff(c, id)?, store::staffing::seen_since(c, id, lately)?, store::room::busy(c, id)?);
        let agents = team.members().map(|agent| {
            let hint = team.connection(agent).map(|it| &it.hint);
            let presence = if workspace.is_active(agent) {
                busy.iter().find_map(|floor| floor.activity(agent)).unwrap_or("idle")
            } else {
                "switched off"
            };
            (Assignee::Agent(agent.clone()), team.tickets.roles.get(agent).or(hint).cloned().unwrap_or_default(), presence)
        });
        let people = store::staffing::of_team(c, id, &key)?.into_iter();
        let people = people.map(|(id, role)| (Assignee::Person(id), role, if online.contains(&id) { "online" } else { "away" }));
        let leader = team.leader.map_or_else(|| Assignee::Agent(team.coordinator.clone()), Assignee::Person);
        let mut members = Vec::from_iter(agents.chain(people).map(|(member, role, presence)| Colleague {
            name: setup.assignee_name(&staff, &member).to_owned(),
            leads: member == leader,
            member,
            role,
            presence,
        }));
        members.sort_by_key(|it| !it.leads);
        Ok((members, tickets))
    };
    Ok(gateway.store.read(load).await?)
}

/// Without a placement they leave the team.
pub async fn place(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    key: &str,
    person: PersonId,
    placement: Option<Placement>,
) -> Result<()> {
    let (key, by) = (key.to_owned(), actor.clone());
    edit_teams(gateway, actor, move |tx, setup| {
        let free = check_not_live(setup, &key);
        let team = setup.teams.get_mut(&key).ok_or_else(|| missing("team", &key))?;
        let staff = store::staffing::staff(tx.c, by.workspace)?;
        let (_, name) = staff.iter().find(|(id, _)| *id == person).ok_or_else(|| missing("person", &person.to_string()))?;
        if team.archived {
            return Err(Error::Conflict("this team is archived; restore it first".to_owned()));
        }
        match &placement {
            None if team.leader == Some(person) => {
                return Err(Error::Conflict("the lead can't be removed until another member leads".to_owned()));
            }
            Some(Placement { leads: Some(true), .. }) => team.leader = free.map(|()| Some(person))?,
            Some(Placement { leads: None, .. }) => {}
            _ => drop(team.leader.take_if(|leader| *leader == person)),
        }
        let role = placement.as_ref().map(|it| it.role.trim());
        check_role("role", role.unwrap_or_default())?;
        store::staffing::place(tx.c, by.workspace, &key, person, role)?;
        audit::record(
            tx,
            &by,
            if role.is_some() { "Placed a person in a team" } else { "Took a person out of a team" },
            format!("{name}, {key}"),
        )
    })
    .await
}

/// The newest of the open tickets that archiving would leave without an assignee, and how many there are.
pub async fn orphans(gateway: &Gateway, actor: &Actor, key: &str) -> Result<(Vec<Ticket>, i64)> {
    let (id, team) = (named(gateway, actor, Role::Admin, key)?.id, Assignee::Team(key.to_owned()));
    let load = move |c: &mut Conn| {
        let (count, among) =
            (store::ticket::count_open(c, id, &team)?, Selection { assignee: Some(team), ..Selection::default() });
        let pages = TicketStatus::OPEN.map(|status| store::ticket::page(c, id, status, &among, SHOWN_TICKETS));
        Ok((pages.into_iter().collect::<store::Result<Vec<_>>>()?.concat(), count))
    };
    Ok(gateway.store.read(load).await?)
}

pub async fn archive(gateway: &Arc<Gateway>, actor: &Actor, key: &str, archived: bool) -> Result<()> {
    let key = key.to_owned();
    edit_teams(gateway, actor, move |_, setup| {
        check_not_live(setup, &key)?;
        setup.teams.get_mut(&key).ok_or_else(|| missing("team", &key))?.archived = archived;
        Ok(())
    })
    .await
}

/// Their console is open.
pub async fn be_present(gateway: &Gateway, actor: &Actor) -> Result<()> {
    let (Some(person), workspace, now) = (actor.in_person(), actor.workspace, gateway.clock.now()) else { return Ok(()) };
    if !gateway.store.read(move |c| store::staffing::seen_since(c, workspace, now.minus(SEEN_EVERY))).await?.contains(&person) {
        gateway.store.write(move |c| store::staffing::see(c, workspace, person, now)).await?;
    }
    Ok(())
}

fn check_not_live(setup: &Setup, key: &str) -> Result<()> {
    let channels = setup.live_on(&Responder::Team(key.to_owned())).join(", ");
    channels
        .is_empty()
        .then_some(())
        .ok_or_else(|| Error::Conflict(format!("the team is live on {channels}; choose who else answers there first")))
}
