use std::sync::Arc;

use super::setup::{edit, edit_in};
use super::{Actor, Error, Result, audit, sample};
use crate::domain::id::{PersonId, WorkspaceId};
use crate::domain::person;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::{Gates, new_key};
use crate::gateway::{Gateway, Tx};
use crate::store;
use crate::store::workspace::Workspace;

/// It gets the gates of the actor's workspace, so that it is no way around them. Returns its slug.
pub async fn create(gateway: &Arc<Gateway>, actor: &Actor, name: &str) -> Result<String> {
    let (gates, name) = (actor.workspace(gateway, Role::Owner)?.setup.gates.clone(), person::name("name", name)?);
    let owner = actor.person.ok_or_else(|| Error::Invalid("use a token that a person made, who then owns it".to_owned()))?;
    let create = move |tx: &mut Tx<'_>| {
        let (actor, slug) = create_in(tx, owner, name)?;
        edit_in(tx, &actor, |_, setup| {
            setup.gates = gates;
            Ok(())
        })?;
        sample::disconnect_model(tx).map(|()| slug)
    };
    let slug = gateway.change(create).await?;
    gateway.refresh().await?;
    Ok(slug)
}

pub(super) fn create_in(tx: &mut Tx<'_>, owner: PersonId, name: String) -> Result<(Actor, String)> {
    let (id, revision, all) = (WorkspaceId::generate(), store::workspace::next_revision(tx.c)?, store::workspace::all(tx.c)?);
    let slug = new_key(&name, "workspace", |slug| all.iter().any(|other| other.slug.eq_ignore_ascii_case(slug)));
    store::workspace::save(tx.c, &Workspace { id, slug: slug.clone(), name: name.clone(), revision, sample_revision: None })?;
    store::person::set_role(tx.c, id, owner, Some(Role::Owner))?;
    let actor = Actor::of(&store::person::lock(tx.c, owner)?, id, Role::Owner);
    audit::record(tx, &actor, "Created the workspace", name)?;
    Ok((actor, slug))
}

/// Its slug stays, since webhooks and widgets have it in their addresses.
pub async fn rename(gateway: &Arc<Gateway>, actor: &Actor, name: &str) -> Result<()> {
    let (by, name) = (actor.clone(), person::name("name", name)?);
    edit(gateway, actor, Role::Owner, move |tx, _| {
        let workspace = store::workspace::get(tx.c, by.workspace)?;
        store::workspace::save(tx.c, &Workspace { name: name.clone(), ..workspace })?;
        audit::record(tx, &by, "Renamed the workspace", name)
    })
    .await
}

/// Only the operator may.
pub async fn set_gates(gateway: &Arc<Gateway>, actor: &Actor, change: impl FnOnce(&mut Gates) + Send + 'static) -> Result<Gates> {
    actor.is_operator().then_some(()).ok_or(Error::Forbidden(Role::Owner))?;
    edit(gateway, actor, Role::Owner, |_, setup| {
        change(&mut setup.gates);
        let is_link = |url: &String| url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "https" | "http" | "mailto"));
        if !setup.gates.upgrade_url.as_ref().is_none_or(is_link) {
            return Err(Problem::at("upgrade-url", "start it with https:// or mailto:").into());
        }
        Ok(setup.gates.clone())
    })
    .await
}
