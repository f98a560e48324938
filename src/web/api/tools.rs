use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::Actor;
use crate::actions::tool::{self as action, Trial, Tried};
use crate::domain::role::Role;
use crate::domain::tool::{Headers, Server, Tool};
use crate::tools::mcp::Offer;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize)]
pub(super) struct One {
    key: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Keyed<T> {
    key: String,
    #[serde(flatten)]
    item: T,
    /// Their values are secret.
    header_names: Vec<String>,
}

fn keyed<T: Clone>(key: &str, item: &T, headers: Option<&Headers>) -> Keyed<T> {
    Keyed {
        key: key.to_owned(),
        item: item.clone(),
        header_names: headers.into_iter().flat_map(|all| all.keys().cloned()).collect(),
    }
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<Keyed<Tool>>>> {
    let tools = &actor.workspace(&site.gateway, Role::Admin)?.setup.toolbox.tools;
    Ok(Page::whole(tools.iter().map(|(key, tool)| keyed(key, tool, tool.headers.as_ref()))))
}

pub(super) async fn save(actor: Actor, one: Path<One>, tool: Body<Tool>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::save(&site.gateway, &actor, one.key.clone(), tool.0).await.map(|()| Done)?)
}

pub(super) async fn remove(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove(&site.gateway, &actor, one.key.clone()).await.map(|()| Done)?)
}

pub(super) async fn try_out(actor: Actor, one: Path<One>, trial: Body<Trial>, site: Data<Site>) -> HttpResult<Json<Tried>> {
    Ok(Json(action::try_out(&site.gateway, &actor, &one.key, trial.0).await?))
}

pub(super) async fn servers(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<Keyed<Server>>>> {
    let servers = &actor.workspace(&site.gateway, Role::Admin)?.setup.toolbox.servers;
    Ok(Page::whole(servers.iter().map(|(key, server)| keyed(key, server, server.headers.as_ref()))))
}

pub(super) async fn save_server(actor: Actor, one: Path<One>, server: Body<Server>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::save_server(&site.gateway, &actor, one.key.clone(), server.0).await.map(|()| Done)?)
}

pub(super) async fn remove_server(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove_server(&site.gateway, &actor, one.key.clone()).await.map(|()| Done)?)
}

pub(super) async fn offers(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<Offer>>> {
    Ok(Page::whole(action::offers(&site.gateway, &actor, &one.key).await?))
}
