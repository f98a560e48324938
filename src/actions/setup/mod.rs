//! The one way in which a workspace's set-up changes: load, edit, check, audit, publish and save, all or nothing.

mod changes;

use std::sync::Arc;

use super::{Actor, Result, audit};
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::gateway::{Gateway, Tx, usage};
use crate::store;
use crate::store::workspace::Workspace;

/// This node serves the change by the time that it returns.
pub async fn edit<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    role: Role,
    work: impl FnOnce(&mut Tx<'_>, &mut Setup) -> Result<T> + Send + 'static,
) -> Result<T> {
    actor.acting_as(role)?;
    let actor = actor.clone();
    let value = gateway.change(move |tx| edit_in(tx, &actor, work)).await?;
    gateway.refresh().await?;
    Ok(value)
}

pub fn edit_in<T>(tx: &mut Tx<'_>, actor: &Actor, work: impl FnOnce(&mut Tx<'_>, &mut Setup) -> Result<T>) -> Result<T> {
    let (id, revision) = (actor.workspace, store::workspace::next_revision(tx.c)?);
    let workspace = store::workspace::get(tx.c, id)?;
    store::workspace::save(tx.c, &Workspace { revision, sample_revision: None, ..workspace })?;
    let before = store::setup::load(tx.c, &tx.gateway.vault, id)?;
    let mut setup = before.clone();
    let value = work(tx, &mut setup)?;
    setup.check()?;
    for (key, team) in &mut setup.teams {
        team.remember_approvals();
        let has_edited_member = team.members().any(|agent| before.agents.get(agent) != setup.agents.get(agent));
        if has_edited_member || before.teams.get(key) != Some(team) {
            team.revision = revision;
        }
    }
    for (action, detail) in changes::between(&before, &setup) {
        audit::record(tx, actor, action, detail)?;
    }
    publish(tx, actor, &setup)?;
    if setup.budget != before.budget {
        usage::update_standing(tx, id, &setup.budget)?;
    }
    store::setup::save(tx.c, &tx.gateway.vault, id, &before, setup)?;
    Ok(value)
}

fn publish(tx: &mut Tx<'_>, actor: &Actor, setup: &Setup) -> store::Result<()> {
    let mut live = store::plan::live(tx.c, actor.workspace)?;
    for (responder, plan) in setup.plans() {
        if live.remove(&responder).is_none_or(|(_, live)| live != plan) {
            store::plan::publish(tx.c, actor.workspace, &responder, &plan, tx.now)?;
        }
    }
    live.keys().try_for_each(|responder| store::plan::retire(tx.c, actor.workspace, responder))
}
