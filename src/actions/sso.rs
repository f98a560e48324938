//! Signing in through the operator's OpenID Connect provider. It says who someone is; only an invitation lets them in.

use std::sync::Arc;

use super::account::{Session, open_session};
use super::{Error, Result, link};
use crate::domain::id::PersonId;
use crate::domain::person::{self, Purpose};
use crate::gateway::{Gateway, Tx};
use crate::net::oidc::Identity;
use crate::store;
use crate::store::person::Person;

/// `invitation` is the secret of the link that they came from.
pub async fn sign_in(gateway: &Arc<Gateway>, identity: Identity, invitation: Option<&str>) -> Result<Session> {
    let opened = match invitation {
        Some(secret) => Some(link::find(gateway, secret).await?),
        None => None,
    };
    let sign_in = move |tx: &mut Tx<'_>| {
        let Identity { subject, email, is_verified, name } = identity;
        if let Some(known) = store::person::with_subject(tx.c, &subject)? {
            opened.iter().try_for_each(|invitation| link::accept(tx, invitation, &known))?;
            return open_session(tx, known.id);
        }
        let email = person::email(&email.unwrap_or_default()).ok();
        let email = email.ok_or_else(|| Error::Conflict("the sign-in provider gave no mail address".to_owned()))?;
        // A provider may let people type any address, so an unverified one proves nothing without the link.
        let invitations = match opened {
            Some(invitation) => vec![invitation],
            None if is_verified => store::link::sent_to(tx.c, &email, Purpose::Invitation, tx.now)?,
            None => Vec::new(),
        };
        if invitations.is_empty() {
            let mend = "open your invitation, or sign in with your password and connect it under Account";
            return Err(Error::Conflict(format!("this sign-in for {email} belongs to no account; {mend}")));
        }
        let name = person::name("name", &name.unwrap_or_default()).unwrap_or_else(|_| email.clone());
        let person = Person { id: PersonId::generate(), email, name, password: None, subject: Some(subject) };
        link::add_person(tx, &person)?;
        invitations.iter().try_for_each(|invitation| link::accept(tx, invitation, &person))?;
        open_session(tx, person.id)
    };
    gateway.change(sign_in).await
}

/// For someone who is signed in already.
pub async fn connect(gateway: &Arc<Gateway>, id: PersonId, identity: Identity) -> Result<()> {
    let connect = move |tx: &mut Tx<'_>| {
        if store::person::with_subject(tx.c, &identity.subject)?.is_some_and(|other| other.id != id) {
            return Err(Error::Conflict("that sign-in belongs to another account".to_owned()));
        }
        let person = store::person::lock(tx.c, id)?;
        Ok(store::person::save(tx.c, &Person { subject: Some(identity.subject), ..person })?)
    };
    gateway.change(connect).await
}
