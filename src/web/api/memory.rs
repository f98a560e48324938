//! The same handlers serve a contact's memory and, with no contact in the path, the workspace's.

use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page, agents};
use crate::actions::{Actor, memory as action};
use crate::domain::id::{ContactId, FactId};
use crate::domain::memory::Fact;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub(super) struct Place {
    id: Option<ContactId>,
    fact: Option<FactId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Words {
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Saved {
    id: FactId,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Told {
    reply: String,
}

pub(super) async fn list(actor: Actor, place: Path<Place>, site: Data<Site>) -> HttpResult<Json<Page<Fact>>> {
    Ok(Page::whole(action::list(&site.gateway, &actor, place.id).await?.into_iter().rev()))
}

pub(super) async fn save(actor: Actor, place: Path<Place>, words: Body<Words>, site: Data<Site>) -> HttpResult<Json<Saved>> {
    Ok(Json(Saved { id: action::save(&site.gateway, &actor, place.id, place.fact, &words.0.text).await? }))
}

pub(super) async fn remove(actor: Actor, place: Path<Place>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove(&site.gateway, &actor, place.id, place.fact.ok_or_else(HttpError::not_found)?).await.map(|()| Done)?)
}

pub(super) async fn tell(actor: Actor, one: Path<agents::One>, words: Body<Words>, site: Data<Site>) -> HttpResult<Json<Told>> {
    Ok(Json(Told { reply: action::tell(&site.gateway, &actor, one.agent.clone(), words.0.text).await? }))
}
