use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::setup::edit;
use super::{Actor, Error, Result, missing};
use crate::domain::person;
use crate::domain::plan::{Model, Responder};
use crate::domain::role::Role;
use crate::domain::setup::{Agent, new_key};
use crate::gateway::{Gateway, import};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentInput {
    pub name: String,
    /// `PROVIDER/MODEL`, or `builtin`.
    pub model: Model,
    /// It answers when the first fails.
    pub second_model: Option<Model>,
    pub instructions: String,
    /// Left out, it stays as it is. So do the next two.
    pub active: Option<bool>,
    pub voice_only: Option<bool>,
    /// Keys of tools, `memory`, `ask_staff` and `open_ticket`.
    pub tools: Option<Vec<String>>,
}

/// Without a key it makes a new agent. Returns the key.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, key: Option<String>, input: AgentInput) -> Result<String> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        let AgentInput { name, model, second_model, instructions, active, voice_only, tools } = input;
        let name = person::name("name", &name)?;
        let key = key.unwrap_or_else(|| new_key(&name, "agent", |key| setup.agents.contains_key(key)));
        let old = setup.agents.remove(&key);
        let active = active.or(old.as_ref().map(|old| old.active)).unwrap_or(true);
        let voice_only = voice_only.or(old.as_ref().map(|old| old.voice_only)).unwrap_or(false);
        let (knowledge, old_tools) = old.map(|old| (old.knowledge, old.tools)).unwrap_or_default();
        let tools = tools.unwrap_or(old_tools);
        setup.agents.insert(key.clone(), Agent { name, model, second_model, instructions, active, voice_only, knowledge, tools });
        Ok(key)
    })
    .await
}

pub async fn delete(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    let workspace = actor.workspace;
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        import::cancel(tx, workspace, |import| import.agent == key)?;
        let name = setup.agents.remove(&key).ok_or_else(|| missing("agent", &key))?.name;
        let answers = setup.channels.values().any(|channel| channel.responder == Responder::Agent(key.clone()));
        if answers || setup.leads_a_team(&key) || setup.is_in_a_team(&key) {
            return Err(Error::Conflict(format!(
                "{name} is in a team or answers a channel; take it out there, or switch it off"
            )));
        }
        Ok(())
    })
    .await
}

pub(super) async fn instruct(gateway: &Arc<Gateway>, actor: &Actor, key: String, instructions: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        setup.agents.get_mut(&key).ok_or_else(|| missing("agent", &key))?.instructions = instructions;
        Ok(())
    })
    .await
}
