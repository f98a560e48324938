use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::provider::Slot;
use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::web::Site;
use crate::web::error::HttpResult;
use serde_json::{Map, Value};

#[derive(Deserialize)]
pub(super) struct One {
    provider: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ProviderView {
    key: String,
    has_api_key: bool,
    #[serde(flatten)]
    settings: Map<String, Value>,
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<ProviderView>>> {
    let providers = actor.workspace(&site.gateway, Role::Admin)?.setup.providers.clone().into_iter();
    Ok(Page::whole(providers.map(|(key, it)| ProviderView { key, has_api_key: !it.secrets.is_empty(), settings: it.open })))
}

pub(super) async fn save(actor: Actor, one: Path<One>, settings: Body<Map<String, Value>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::provider::save(&site.gateway, &actor, Slot::Key(one.provider.clone()), settings.0).await.map(|_| Done)?)
}

pub(super) async fn remove(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::provider::remove(&site.gateway, &actor, one.provider.clone()).await.map(|()| Done)?)
}

pub(super) async fn check(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<String>>> {
    Ok(Page::whole(actions::provider::check(&site.gateway, &actor, &one.provider).await?))
}
