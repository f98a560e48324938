use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::setup::edit;
use super::{Actor, Error, Result, missing};
use crate::domain::knowledge::Source;
use crate::domain::person;
use crate::domain::plan::{Model, Responder};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::{Agent, Setup, new_key};
use crate::gateway::Gateway;
use crate::{knowledge, store};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentInput {
    pub name: String,
    /// `PROVIDER/MODEL`, or `builtin`.
    pub model: Model,
    /// It answers when the first fails.
    pub second_model: Option<Model>,
    pub instructions: String,
    /// Left out, it stays as it is. So does the next.
    pub active: Option<bool>,
    pub voice_only: Option<bool>,
}

/// Without a key it makes a new agent. Returns the key.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, key: Option<String>, input: AgentInput) -> Result<String> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        let AgentInput { name, model, second_model, instructions, active, voice_only } = input;
        let name = person::name("name", &name)?;
        let key = key.unwrap_or_else(|| new_key(&name, "agent", |key| setup.agents.contains_key(key)));
        let (was_active, was_voice_only, knowledge) =
            setup.agents.remove(&key).map_or((true, false, Vec::new()), |old| (old.active, old.voice_only, old.knowledge));
        let (active, voice_only) = (active.unwrap_or(was_active), voice_only.unwrap_or(was_voice_only));
        setup.agents.insert(key.clone(), Agent { name, model, second_model, instructions, active, voice_only, knowledge });
        Ok(key)
    })
    .await
}

pub async fn delete(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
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

/// Adds the article `name`, or replaces it. It is Markdown unless the name ends in `.csv`.
pub async fn save_article(gateway: &Arc<Gateway>, actor: &Actor, key: String, name: &str, text: String) -> Result<()> {
    let (workspace, name) = (actor.acting_as(Role::Admin)?, person::name("name", name)?);
    let is_file = Path::new(&name).extension().is_some_and(|ending| ending == "csv" || ending == "md");
    let passages = knowledge::read(&if is_file { name.clone() } else { format!("{name}.md") }, text.as_bytes());
    let passages = passages.map_err(|why| Problem::at("text", why))?;
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        let (id, sources) = (store::knowledge::store(tx.c, workspace, &passages)?, sources(setup, &key)?);
        sources.retain(|source| source.name != name && source.id != id);
        sources.push(Source { id, name, text: Some(text) });
        Ok(())
    })
    .await
}

pub async fn remove_knowledge(gateway: &Arc<Gateway>, actor: &Actor, key: String, name: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        let sources = sources(setup, &key)?;
        sources.remove(sources.iter().position(|source| source.name == name).ok_or_else(|| missing("article", &name))?);
        Ok(())
    })
    .await
}

fn sources<'a>(setup: &'a mut Setup, key: &str) -> Result<&'a mut Vec<Source>> {
    setup.agents.get_mut(key).map(|agent| &mut agent.knowledge).ok_or_else(|| missing("agent", key))
}
