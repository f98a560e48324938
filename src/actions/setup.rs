use std::sync::Arc;

use super::{Actor, Result};
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::gateway::{Gateway, Tx, setup};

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
    setup::edit(tx, actor.workspace, &actor.name, work)
}
