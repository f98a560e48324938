use actix_web::web::{Data, Json, Query};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Body, Done, Page};
use crate::actions::import::Imported;
use crate::actions::{self, Actor, saved_reply as action};
use crate::store::saved_reply::SavedReply;
use crate::web::Site;
use crate::web::error::HttpResult;
use crate::web::upload::Uploaded;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Titled {
    title: String,
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<SavedReply>>> {
    Ok(Page::whole(action::list(&site.gateway, &actor).await?))
}

pub(super) async fn save(actor: Actor, reply: Body<SavedReply>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::save(&site.gateway, &actor, reply.0).await.map(|()| Done)?)
}

pub(super) async fn remove(actor: Actor, which: Query<Titled>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove(&site.gateway, &actor, which.0.title).await.map(|()| Done)?)
}

pub(super) async fn import(actor: Actor, form: Uploaded, site: Data<Site>) -> HttpResult<Json<Imported>> {
    Ok(Json(actions::import::saved_replies(&site.gateway, &actor, form.only_file()?).await?))
}
