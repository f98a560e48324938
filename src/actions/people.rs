//! Who belongs to a workspace. Nobody gives or takes a role above their own.

use std::sync::Arc;
use std::time::Duration;

use super::{Actor, Error, Result, audit, link, throttle, token};
use crate::domain::id::{LinkId, PersonId, WorkspaceId};
use crate::domain::job::Letter;
use crate::domain::person::{self, Purpose};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::ticket::Assignee;
use crate::gateway::{Gateway, Tx, mail};
use crate::store;
use crate::store::link::Link;
use crate::store::person::Person;

const INVITATIONS_PER_HOUR: usize = 200;

pub async fn members(gateway: &Gateway, actor: &Actor) -> Result<Vec<(Person, Role)>> {
    let workspace = actor.acting_as(Role::Admin)?;
    Ok(gateway.store.read(move |c| store::person::members(c, workspace)).await?)
}

pub async fn invitations(gateway: &Gateway, actor: &Actor) -> Result<Vec<Link>> {
    let (workspace, now) = (actor.acting_as(Role::Admin)?, gateway.clock.now());
    Ok(gateway.store.read(move |c| store::link::invitations(c, workspace, now)).await?)
}

/// Returns the link's path. It is mailed too, where the gateway can mail.
pub async fn invite(gateway: &Arc<Gateway>, actor: &Actor, email: &str, role: Role, team: Option<&str>) -> Result<String> {
    let (id, email, actor) = (actor.acting_as(role.max(Role::Admin))?, person::email(email)?, actor.clone());
    let team = team.map(|name| super::ticket::open_team(&actor.workspace(gateway, Role::Admin)?.setup, name)).transpose()?;
    let invite = move |tx: &mut Tx<'_>| {
        throttle(tx, &format!("invite {id}"), INVITATIONS_PER_HOUR, Duration::from_hours(1))?;
        if store::person::members(tx.c, id)?.iter().any(|(member, _)| member.email == email) {
            return Err(Problem::at("email", "this person is in the workspace already").into());
        }
        for earlier in store::link::invitations(tx.c, id, tx.now)?.iter().filter(|earlier| earlier.email == email) {
            actor.acting_as(earlier.role)?;
            store::link::remove(tx.c, earlier)?;
        }
        let path = link::make(tx, Purpose::Invitation, &email, Some((&actor, role, team.as_deref())))?;
        audit::record(tx, &actor, "Invited a person", format!("{email}, as {role}"))?;
        let (name, page) = (store::workspace::get(tx.c, id)?.name, tx.gateway.link_to(&path));
        let text = format!("{} invites you to {name} on Sotto. The link works once, within 7 days:\n\n{page}\n", actor.name);
        mail::enqueue(tx, id, &Letter { to: email, subject: format!("Join {name} on Sotto"), text })?;
        Ok(path)
    };
    gateway.change(invite).await
}

pub async fn withdraw(gateway: &Arc<Gateway>, actor: &Actor, id: LinkId) -> Result<()> {
    let link = invitations(gateway, actor).await?.into_iter().find(|link| link.id == id);
    let (link, actor) = (link.ok_or_else(|| Error::NotFound("such invitation".to_owned()))?, actor.clone());
    actor.acting_as(link.role)?;
    gateway.change(move |tx| withdraw_in(tx, &actor, link)).await
}

fn withdraw_in(tx: &mut Tx<'_>, actor: &Actor, link: Link) -> Result<()> {
    store::link::remove(tx.c, &link)?;
    audit::record(tx, actor, "Withdrew an invitation", link.email)
}

/// Without a role they are removed. The tokens and invitations that they could no longer make go too.
pub async fn set_role(gateway: &Arc<Gateway>, actor: &Actor, id: PersonId, role: Option<Role>) -> Result<()> {
    let (workspace, actor) = (actor.acting_as(role.unwrap_or(Role::Admin).max(Role::Admin))?, actor.clone());
    let change = move |tx: &mut Tx<'_>| {
        // Otherwise two owners could remove each other at once.
        store::workspace::next_revision(tx.c)?;
        let members = store::person::members(tx.c, workspace)?;
        let (person, was) =
            members.iter().find(|(it, _)| it.id == id).ok_or_else(|| Error::NotFound("such person".to_owned()))?;
        actor.acting_as(*was)?;
        let has_other_owner = members.iter().any(|(other, role)| *role == Role::Owner && other.id != id);
        if *was == Role::Owner && role != Some(Role::Owner) && !has_other_owner {
            return Err(Error::Conflict("a workspace needs an owner; make someone else one first".to_owned()));
        }
        if role.is_none() {
            leave_teams(tx, workspace, id)?;
        }
        store::person::set_role(tx.c, workspace, id, role)?;
        let is_lost = |made_by, needs: Role| made_by == Some(id) && Some(needs.max(Role::Admin)) > role;
        for token in store::token::all(tx.c, workspace)?.into_iter().filter(|it| is_lost(it.made_by, it.role)) {
            token::revoke_in(tx, &actor, token)?;
        }
        for link in store::link::invitations(tx.c, workspace, tx.now)?.into_iter().filter(|it| is_lost(it.made_by, it.role)) {
            withdraw_in(tx, &actor, link)?;
        }
        match role {
            Some(role) => audit::record(tx, &actor, "Changed a role", format!("{}, from {was} to {role}", person.email)),
            None => audit::record(tx, &actor, "Removed a person", person.email.clone()),
        }
    };
    gateway.change(change).await
}

fn leave_teams(tx: &mut Tx<'_>, workspace: WorkspaceId, id: PersonId) -> Result<()> {
    let setup = store::setup::load(tx.c, &tx.gateway.vault, workspace)?;
    if let Some((key, _)) = setup.open_teams().find(|(_, team)| team.leader == Some(id)) {
        return Err(Error::Conflict(format!("they lead {}; choose another leader first", setup.team_name(key))));
    }
    store::staffing::forget_person(tx.c, workspace, id)?;
    Ok(store::ticket::unassign(tx.c, workspace, &Assignee::Person(id))?)
}
