use super::{Actor, Result};
use crate::domain::id::AuditId;
use crate::domain::role::Role;
use crate::gateway::{Gateway, Tx};
use crate::store;
use crate::store::audit::Entry;

/// Newest first.
pub async fn page(gateway: &Gateway, actor: &Actor, before: Option<AuditId>, most: usize) -> Result<Vec<Entry>> {
    let workspace = actor.acting_as(Role::Admin)?;
    Ok(gateway.store.read(move |c| store::audit::page(c, workspace, before, most)).await?)
}

pub(super) fn record(tx: &mut Tx<'_>, by: &Actor, action: &str, detail: String) -> Result<()> {
    Ok(store::audit::record(tx.c, by.workspace, &by.name, action, detail, tx.now)?)
}
