use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::agent::AgentInput;
use crate::actions::{self, Actor};
use crate::domain::plan::Model;
use crate::domain::role::Role;
use crate::domain::setup::{Agent, Setup};
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub(super) struct One {
    pub agent: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AgentView {
    key: String,
    name: String,
    model: Model,
    second_model: Option<Model>,
    instructions: String,
    active: bool,
    voice_only: bool,
    leads_a_team: bool,
    in_a_team: bool,
    knowledge: Vec<SourceView>,
    tools: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SourceView {
    name: String,
    internal: bool,
    passages: usize,
    /// None for a file or a site.
    text: Option<String>,
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<AgentView>>> {
    let setup = &actor.workspace(&site.gateway, Role::Agent)?.setup;
    Ok(Page::whole(setup.agents.keys().filter_map(|key| view(setup, key))))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<AgentView>> {
    view(&actor.workspace(&site.gateway, Role::Agent)?.setup, &one.agent).map(Json).ok_or_else(HttpError::not_found)
}

pub(super) async fn save(actor: Actor, one: Path<One>, input: Body<AgentInput>, site: Data<Site>) -> HttpResult<Json<AgentView>> {
    actions::agent::save(&site.gateway, &actor, Some(one.agent.clone()), input.0).await?;
    show(actor, one, site).await
}

pub(super) async fn delete(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::agent::delete(&site.gateway, &actor, one.agent.clone()).await.map(|()| Done)?)
}

fn view(setup: &Setup, key: &str) -> Option<AgentView> {
    let Agent { name, model, second_model, instructions, active, voice_only, knowledge, tools } = setup.agents.get(key)?.clone();
    let knowledge = knowledge
        .into_iter()
        .map(|it| SourceView { name: it.shelf.name, internal: it.shelf.internal, passages: it.passages, text: it.text })
        .collect();
    let (leads_a_team, in_a_team) = (setup.leads_a_team(key), setup.is_in_a_team(key));
    Some(AgentView {
        key: key.to_owned(),
        name,
        model,
        second_model,
        instructions,
        active,
        voice_only,
        leads_a_team,
        in_a_team,
        knowledge,
        tools,
    })
}
