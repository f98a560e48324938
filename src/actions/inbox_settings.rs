use std::sync::Arc;

use super::patch::Patch;
use super::setup::edit;
use super::{Actor, Result, check_webhook};
use crate::domain::inbox::Inbox;
use crate::domain::role::Role;
use crate::gateway::Gateway;

/// It leaves the pause as it is, so that saving a form can't end one.
pub async fn change(gateway: &Arc<Gateway>, actor: &Actor, work: impl FnOnce(&mut Inbox) + Send + 'static) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        let (paused, known) = (setup.inbox.paused, setup.inbox.webhook_url.clone());
        work(&mut setup.inbox);
        setup.inbox.paused = paused;
        check_webhook(tx.gateway, setup.inbox.webhook_url.as_ref().filter(|url| known.as_ref() != Some(url)))
    })
    .await
}

pub async fn patch(gateway: &Arc<Gateway>, actor: &Actor, patch: Patch<Inbox>) -> Result<()> {
    let new = patch.over(&actor.workspace(gateway, Role::Admin)?.setup.inbox)?;
    change(gateway, actor, move |inbox| *inbox = new).await
}

/// Whoever sees the team go wrong can stop it. Only an admin starts it again.
pub async fn pause(gateway: &Arc<Gateway>, actor: &Actor, paused: bool) -> Result<()> {
    edit(gateway, actor, if paused { Role::Agent } else { Role::Admin }, move |_, setup| {
        setup.inbox.paused = paused;
        Ok(())
    })
    .await
}
