use channels::Finding;

use super::{Actor, Error, Result};
use crate::domain::role::Role;
use crate::gateway::Gateway;

/// Tries a channel's credentials, and registers its webhook where the platform allows that.
pub async fn check(gateway: &Gateway, actor: &Actor, key: &str) -> Result<Vec<Finding>> {
    let workspace = gateway.catalog.get(actor.acting_as(Role::Admin)?);
    let channel =
        workspace.and_then(|it| it.channels.get(key).cloned()).ok_or_else(|| Error::NotFound(format!("channel `{key}`")))?;
    Ok(match &channel.adapter {
        Some(adapter) => adapter.check(gateway.hook_url(&channel).as_ref()).await,
        None => vec![Finding::Good("Web chat needs no credentials.".to_owned())],
    })
}
