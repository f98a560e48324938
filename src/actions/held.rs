//! What came in and got no answer.

use super::{Actor, Error, Result};
use crate::domain::id::HeldId;
use crate::domain::role::Role;
use crate::gateway::Gateway;
use crate::store;
use crate::store::held::Held;

/// Newest first.
pub async fn page(gateway: &Gateway, actor: &Actor, before: Option<HeldId>, most: usize) -> Result<Vec<Held>> {
    let workspace = actor.acting_as(Role::Agent)?;
    Ok(gateway.store.read(move |c| store::held::page(c, workspace, before, most)).await?)
}

pub async fn find(gateway: &Gateway, actor: &Actor, id: HeldId) -> Result<Held> {
    let workspace = actor.acting_as(Role::Agent)?;
    let found = gateway.store.read(move |c| store::held::find(c, workspace, id)).await?;
    found.ok_or_else(|| Error::NotFound("such mail or payload".to_owned()))
}
