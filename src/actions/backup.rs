//! What owners get to know of backups, which are the operator's business.

use std::sync::Arc;

use channels::Secret;

use super::Error;
use super::{Actor, Result};
use crate::domain::role::Role;
use crate::gateway::Gateway;
use crate::store;
use crate::store::removals::{self, Access, Present};

pub struct Notice {
    pub has_failed: bool,
    /// It opens every workspace's data, so only whoever set up the installation gets it.
    pub recovery_key: Option<Secret>,
}

pub async fn notice(gateway: &Gateway, actor: &Actor) -> Result<Notice> {
    actor.acting_as(Role::Owner)?;
    let standing = gateway.store.read(store::backup::standing).await?;
    let is_keeper = standing.keeper.is_some() && standing.keeper == actor.in_person();
    Ok(Notice { has_failed: standing.trouble.is_some(), recovery_key: is_keeper.then(|| gateway.recovery_key.clone()) })
}

/// The console does not show it again.
pub async fn confirm_key_is_kept(gateway: &Arc<Gateway>, actor: &Actor) -> Result<()> {
    let person = actor.acting_as(Role::Owner).map(|_| actor.in_person())?;
    gateway.store.write(move |c| store::backup::change(c, |it| it.keeper.take_if(|keeper| Some(*keeper) == person))).await?;
    Ok(())
}

/// After a restore. Only the operator may call this.
pub async fn remove_again(gateway: &Arc<Gateway>, present: Present) -> Result<Access> {
    let (access, erased) =
        gateway.store.write(move |c| removals::revoke_again(c, &present).map(|access| (access, present.erased))).await?;
    for (workspace, id) in erased {
        match super::contact::erase(gateway, &Actor::operator_of(workspace), id).await {
            Err(Error::NotFound(_)) => {}
            erased => erased?,
        }
    }
    Ok(access)
}
