//! One-time links: for the first owner, for an invitation, and for a new password.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use super::account::{Session, SignedIn, open_session, set_password};
use super::setup::edit_in;
use super::{Actor, Error, Result, audit, missing, password, sample, throttle, workspace};
use crate::domain::id::{LinkId, PersonId};
use crate::domain::job::Letter;
use crate::domain::person::{self, Purpose};
use crate::domain::role::Role;
use crate::domain::vault::{digest, random_token};
use crate::gateway::{Gateway, Tx, mail, subscriber};
use crate::store;
use crate::store::link::Link;
use crate::store::person::Person;

const HOUR: Duration = Duration::from_hours(1);
const WEEK: Duration = HOUR.saturating_mul(7 * 24);

pub struct Newcomer {
    pub name: String,
    pub password: String,
}

/// Stores a link, and returns its path without the first slash.
pub(super) fn make(
    tx: &mut Tx<'_>,
    purpose: Purpose,
    email: &str,
    invitation: Option<(&Actor, Role, Option<&str>)>,
) -> Result<String> {
    let secret = random_token();
    let link = Link {
        digest: digest(&secret),
        id: LinkId::generate(),
        purpose,
        email: email.to_owned(),
        workspace_id: invitation.map(|(actor, ..)| actor.workspace),
        role: invitation.map_or(Role::Agent, |(_, role, _)| role),
        team: invitation.and_then(|(.., team)| team).map(str::to_owned),
        made_by: invitation.and_then(|(actor, ..)| actor.person),
        expires_at: tx.now + if purpose == Purpose::Reset { HOUR } else { WEEK },
    };
    store::link::insert(tx.c, &link)?;
    Ok(format!("link/{secret}"))
}

pub async fn find(gateway: &Gateway, secret: &str) -> Result<Link> {
    let (digest, now) = (digest(secret), gateway.clock.now());
    gateway.store.read(move |c| store::link::find(c, &digest, now)).await?.ok_or_else(used_up)
}

fn used_up() -> Error {
    Error::NotFound("such link: it has been used, or has expired".to_owned())
}

fn spend(tx: &mut Tx<'_>, link: &Link, purpose: Purpose) -> Result<()> {
    (link.purpose == purpose && store::link::remove(tx.c, link)?).then_some(()).ok_or_else(used_up)
}

/// None once anyone has an account.
pub async fn for_first_owner(gateway: &Arc<Gateway>) -> Result<Option<String>> {
    gateway.change(|tx| (!store::person::any(tx.c)?).then(|| make(tx, Purpose::FirstOwner, "", None)).transpose()).await
}

/// They own every workspace that is there. With `company` they get a new one too, with the environment's provider.
pub async fn become_first_owner(
    gateway: &Arc<Gateway>,
    link: Link,
    email: &str,
    newcomer: Newcomer,
    company: Option<&str>,
) -> Result<Session> {
    let company = company.map(|name| person::name("company", name)).transpose()?;
    let owner = newcomer.into_person(person::email(email)?).await?;
    let claim = move |tx: &mut Tx<'_>| {
        // Each start prints a link, and two of them must not be used side by side.
        store::workspace::next_revision(tx.c)?;
        spend(tx, &link, Purpose::FirstOwner)?;
        store::backup::change(tx.c, |standing| standing.keeper = Some(owner.id))?;
        add_person(tx, &owner)?;
        for each in store::workspace::all(tx.c)? {
            store::person::set_role(tx.c, each.id, owner.id, Some(Role::Owner))?;
            audit::record(tx, &Actor::of(&owner, each.id, Role::Owner), "Joined", "as the first owner".to_owned())?;
        }
        if let Some(name) = company {
            let (provider, (actor, _)) = (sample::provider(tx)?, workspace::create_in(tx, owner.id, name)?);
            edit_in(tx, &actor, |_, setup| {
                setup.providers.extend(provider);
                Ok(())
            })?;
            sample::disconnect_model(tx)?;
        }
        open_session(tx, owner.id)
    };
    let session = gateway.change(claim).await?;
    gateway.refresh().await?;
    Ok(session)
}

/// For an invited address that has no account.
pub async fn join_as_new(gateway: &Arc<Gateway>, link: Link, newcomer: Newcomer) -> Result<Session> {
    let person = newcomer.into_person(link.email.clone()).await?;
    let join = move |tx: &mut Tx<'_>| {
        add_person(tx, &person)?;
        accept(tx, &link, &person)?;
        open_session(tx, person.id)
    };
    gateway.change(join).await
}

pub async fn join(gateway: &Arc<Gateway>, link: Link, me: &SignedIn) -> Result<()> {
    let person = me.person.clone();
    gateway.change(move |tx| accept(tx, &link, &person)).await
}

/// Whoever invites can open the link too, so it never gives a way into an account that exists.
pub(super) fn add_person(tx: &mut Tx<'_>, person: &Person) -> Result<()> {
    if store::person::with_email(tx.c, &person.email)?.is_some() {
        return Err(Error::Conflict(format!("{} has an account; sign in with its password", person.email)));
    }
    store::link::remove_all(tx.c, "", Purpose::FirstOwner)?;
    Ok(store::person::save(tx.c, person)?)
}

pub(super) fn accept(tx: &mut Tx<'_>, link: &Link, person: &Person) -> Result<()> {
    if link.email != person.email {
        return Err(Error::Conflict(format!("this invitation is for {}", link.email)));
    }
    spend(tx, link, Purpose::Invitation)?;
    let workspace = link.workspace_id.ok_or_else(used_up)?;
    store::person::set_role(tx.c, workspace, person.id, Some(link.role))?;
    let setup = store::setup::load(tx.c, &tx.gateway.vault, workspace)?;
    let named = setup.open_teams().map(|(key, _)| key).find(|key| link.team.as_ref() == Some(key));
    if let Some(team) = named.or(setup.default_team()) {
        store::staffing::place(tx.c, workspace, team, person.id, Some(""))?;
    }
    audit::record(tx, &Actor::of(person, workspace, link.role), "Joined", format!("as {}", link.role))
}

/// It answers the same whether or not the address has an account.
pub async fn mail_reset(gateway: &Arc<Gateway>, email: &str, from: IpAddr) -> Result<()> {
    let email = person::email(email)?;
    let send = move |tx: &mut Tx<'_>| {
        throttle(tx, &format!("reset {}", subscriber(from)), 20, HOUR)?;
        throttle(tx, &format!("reset {email}"), 3, HOUR)?;
        let Some(person) = store::person::with_email(tx.c, &email)? else { return Ok(()) };
        let Some((workspace, _)) = store::person::roles(tx.c, person.id)?.pop() else { return Ok(()) };
        let page = tx.gateway.link_to(&make(tx, Purpose::Reset, &email, None)?);
        let text = format!("Choose a new password here, within an hour:\n\n{page}\n\nIf you did not ask for this, do nothing.\n");
        Ok(mail::enqueue(tx, workspace, &Letter { to: email, subject: "Your Sotto password".to_owned(), text })?)
    };
    gateway.change(send).await
}

/// Only the operator may call this.
pub async fn for_reset(gateway: &Arc<Gateway>, email: &str) -> Result<String> {
    let email = person::email(email)?;
    let make = move |tx: &mut Tx<'_>| {
        store::person::with_email(tx.c, &email)?.ok_or_else(|| missing("person", &email))?;
        make(tx, Purpose::Reset, &email, None)
    };
    gateway.change(make).await
}

/// It drops their single sign-on too, which someone else may have connected.
pub async fn reset(gateway: &Arc<Gateway>, link: Link, password: String) -> Result<Session> {
    let hash = password::hash(password).await?;
    let reset = move |tx: &mut Tx<'_>| {
        spend(tx, &link, Purpose::Reset)?;
        let person = store::person::with_email(tx.c, &link.email)?.ok_or_else(used_up)?;
        set_password(tx, Person { subject: None, ..person }, hash)
    };
    gateway.change(reset).await
}

impl Newcomer {
    async fn into_person(self, email: String) -> Result<Person> {
        let (name, password) = (person::name("name", &self.name)?, Some(password::hash(self.password).await?));
        Ok(Person { id: PersonId::generate(), email, name, password, subject: None })
    }
}
