//! The one way in which a workspace's set-up changes: load, edit, check, audit, publish and save, all or nothing.

mod changes;
mod publish;

pub use self::publish::release;

use super::{Tx, embedding, usage};
use crate::domain::id::WorkspaceId;
use crate::domain::problem::Problem;
use crate::domain::setup::Setup;
use crate::store;
use crate::store::workspace::Workspace;

/// The author of an edit that no person made.
pub(super) const GATEWAY: &str = "Sotto";

/// `by` is for the audit log.
pub fn edit<T, E: From<store::Error> + From<Problem>>(
    tx: &mut Tx<'_>,
    id: WorkspaceId,
    by: &str,
    work: impl FnOnce(&mut Tx<'_>, &mut Setup) -> Result<T, E>,
) -> Result<T, E> {
    let revision = store::workspace::next_revision(tx.c)?;
    let workspace = store::workspace::get(tx.c, id)?;
    store::workspace::save(tx.c, &Workspace { revision, sample_revision: None, ..workspace })?;
    let before = store::setup::load(tx.c, &tx.gateway.vault, id)?;
    let mut setup = before.clone();
    let value = work(tx, &mut setup)?;
    for (key, team) in &mut setup.teams {
        before.teams.get(key).into_iter().for_each(|former| team.forget_former_members(former));
    }
    super::ticket::teams::complete(tx.c, id, &before, &mut setup)?;
    setup.check()?;
    for (key, team) in &mut setup.teams {
        team.remember_approvals();
        let has_edited_member = team.members().any(|agent| before.agents.get(agent) != setup.agents.get(agent));
        if has_edited_member || before.teams.get(key) != Some(team) {
            team.revision = revision;
        }
    }
    super::ticket::teams::follow::<E>(tx.c, id, &before, &setup)?;
    for (action, detail) in changes::between(&before, &setup) {
        store::audit::record(tx.c, id, by, action, detail, tx.now)?;
    }
    publish::all::<E>(tx, id, by, &setup)?;
    publish::retire_sources(tx.c, id, &before, &setup)?;
    super::room::follow_setup(tx, id, &before, &setup)?;
    embedding::follow(tx, id, &before, &setup)?;
    if setup.budget != before.budget {
        usage::update_standing(tx, id, &setup.budget)?;
    }
    store::setup::save(tx.c, &tx.gateway.vault, id, &before, setup)?;
    Ok(value)
}
