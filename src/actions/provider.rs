use std::sync::Arc;

use serde_json::{Map, Value};

use super::file::merge_settings;
use super::setup::edit;
use super::{Actor, Error, Result, missing};
use crate::domain::role::Role;
use crate::domain::setup::{Provider, new_key};
use crate::gateway::Gateway;
use crate::providers::list_models;

/// Where a provider or a channel is stored.
pub enum Slot {
    Key(String),
    /// Under a free key that is made from this name.
    New(String),
}

/// `settings` are as in the workspace file. Returns the key.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, slot: Slot, settings: Map<String, Value>) -> Result<String> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        let key = match slot {
            Slot::Key(key) => key,
            Slot::New(name) => new_key(&name, "provider", |key| setup.providers.contains_key(key)),
        };
        let merged = merge_settings(settings, setup.providers.get(&key), Provider::SECRETS, Provider::ADDRESSES)?;
        setup.providers.insert(key.clone(), merged);
        Ok(key)
    })
    .await
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        setup.providers.remove(&key).ok_or_else(|| missing("provider", &key))?;
        setup.assistant_model.take_if(|model| model.provider() == Some(&key));
        if setup.embedding.model.as_ref().is_some_and(|model| model.provider() == Some(&key)) {
            return Err(Error::Conflict("the embedding model is this provider's; change that first, under Knowledge".to_owned()));
        }
        if let Some(key) = setup
            .teams
            .iter()
            .find(|(_, it)| it.reviewer.as_ref().is_some_and(|it| it.model.provider() == Some(&key)))
            .map(|(key, _)| key)
        {
            return Err(Error::Conflict(format!(
                "the reviewer of {} uses this provider; change that first",
                setup.team_name(key)
            )));
        }
        let user = setup.agents.values().find(|agent| agent.uses(&key));
        user.map_or(Ok(()), |agent| {
            Err(Error::Conflict(format!("{} uses this provider; give it another model first", agent.name)))
        })
    })
    .await
}

/// Tries the address and the key by listing the provider's models, which costs nothing.
pub async fn check(gateway: &Gateway, actor: &Actor, key: &str) -> Result<Vec<String>> {
    let workspace = actor.workspace(gateway, Role::Admin)?;
    let settings = Provider::parse(workspace.setup.providers.get(key).ok_or_else(|| missing("provider", key))?)?;
    let mut models = list_models(&settings, &gateway.net).await.map_err(|failure| Error::Invalid(failure.to_string()))?;
    models.sort();
    Ok(models)
}
