//! Signing in and out, and a person's own account.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use super::{Actor, Error, Result, password, throttle};
use crate::domain::id::{PersonId, WorkspaceId};
use crate::domain::person::{self, Purpose};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::vault::{digest, random_token};
use crate::gateway::{Gateway, Tx, subscriber};
use crate::store::person::Person;
use crate::store::{self, Conn};

pub const SESSION_TIME: Duration = Duration::from_hours(30 * 24);
const FAILURE_PERIOD: Duration = Duration::from_mins(15);

/// The secret for a cookie.
pub struct Session(pub String);

#[derive(Clone)]
pub struct SignedIn {
    pub person: Person,
    pub roles: Vec<(WorkspaceId, Role)>,
}

impl SignedIn {
    pub fn actor(&self, workspace: WorkspaceId) -> Option<Actor> {
        self.roles.iter().find(|(id, _)| *id == workspace).map(|(_, role)| Actor::of(&self.person, workspace, *role))
    }
}

pub async fn authenticate(gateway: &Gateway, secret: &str) -> Result<Option<SignedIn>> {
    let (digest, now) = (digest(secret), gateway.clock.now());
    let load = move |c: &mut Conn| {
        let person = store::session::person(c, &digest, now)?;
        person.map(|person| Ok(SignedIn { roles: store::person::roles(c, person.id)?, person })).transpose()
    };
    Ok(gateway.store.read(load).await?)
}

pub async fn sign_in(gateway: &Arc<Gateway>, email: &str, password: String, from: IpAddr) -> Result<Session> {
    let wrong = || Problem::at("password", "the address or the password is wrong");
    let person = verify(gateway, person::email(email)?, password, from).await?.ok_or_else(wrong)?;
    gateway.change(move |tx| open_session(tx, person.id)).await
}

/// An attempt counts from before it is checked, so that guesses can't be made side by side. One stranger's guesses
/// don't lock the person out.
async fn verify(gateway: &Arc<Gateway>, email: String, password: String, from: IpAddr) -> Result<Option<Person>> {
    let from = subscriber(from);
    let limits = [(format!("sign in {email} {from}"), 5), (format!("sign in {from}"), 50), (format!("sign in {email}"), 50)];
    let counted = limits.clone();
    let count = move |tx: &mut Tx<'_>| {
        counted.iter().try_for_each(|(what, most)| throttle(tx, what, *most, FAILURE_PERIOD))?;
        store::person::with_email(tx.c, &email).map_err(Error::from)
    };
    let person = gateway.change(count).await?;
    if !password::matches(password, person.as_ref().and_then(|person| person.password.clone())).await {
        return Ok(None);
    }
    gateway.store.write(move |c| limits.iter().try_for_each(|(what, _)| store::throttle::forgive(c, what))).await?;
    Ok(person)
}

pub(super) fn open_session(tx: &mut Tx<'_>, person: PersonId) -> Result<Session> {
    let secret = random_token();
    store::session::insert(tx.c, &digest(&secret), person, tx.now + SESSION_TIME)?;
    Ok(Session(secret))
}

pub async fn sign_out(gateway: &Gateway, secret: &str) -> Result<()> {
    let digest = digest(secret);
    Ok(gateway.store.write(move |c| store::session::end(c, &digest)).await?)
}

pub async fn rename(gateway: &Gateway, me: &SignedIn, name: &str) -> Result<()> {
    let (id, name) = (me.person.id, person::name("name", name)?);
    let rename = move |c: &mut Conn| store::person::lock(c, id).and_then(|it| store::person::save(c, &Person { name, ..it }));
    Ok(gateway.store.write(rename).await?)
}

pub async fn change_password(
    gateway: &Arc<Gateway>,
    me: &SignedIn,
    current: String,
    new: String,
    from: IpAddr,
) -> Result<Session> {
    let person = verify(gateway, me.person.email.clone(), current, from).await?;
    let id = person.ok_or_else(|| Problem::at("current", "this is not your current password"))?.id;
    let hash = password::hash(new).await?;
    gateway.change(move |tx| store::person::lock(tx.c, id).map_err(Error::from).and_then(|it| set_password(tx, it, hash))).await
}

/// Signs them out everywhere else.
pub(super) fn set_password(tx: &mut Tx<'_>, person: Person, hash: String) -> Result<Session> {
    let person = Person { password: Some(hash), ..person };
    store::person::save(tx.c, &person)?;
    store::session::end_all(tx.c, person.id)?;
    store::link::remove_all(tx.c, &person.email, Purpose::Reset)?;
    open_session(tx, person.id)
}
