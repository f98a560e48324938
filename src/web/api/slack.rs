use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Query};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::channels::FindingView;
use super::{Body, Done, Page};
use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::slack::setup;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Delivery {
    /// For the Events API, and not for Socket Mode.
    #[serde(default)]
    events: bool,
}

pub(super) async fn manifest(actor: Actor, delivery: Query<Delivery>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let hook = site.gateway.link_to(&setup::hook_path(&actor.workspace(&site.gateway, Role::Admin)?.slug));
    if delivery.events && site.gateway.public_url.is_none() {
        return Err(HttpError::new(StatusCode::CONFLICT, "the Events API needs SOTTO_PUBLIC_URL"));
    }
    Ok(HttpResponse::Ok().content_type("application/json").body(setup::manifest(delivery.events.then_some(&hook))))
}

pub(super) async fn save(actor: Actor, settings: Body<Map<String, Value>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::slack::save(&site.gateway, &actor, Some(settings.0)).await.map(|()| Done)?)
}

pub(super) async fn remove(actor: Actor, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::slack::save(&site.gateway, &actor, None).await.map(|()| Done)?)
}

pub(super) async fn check(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<FindingView>>> {
    Ok(Page::whole(setup::check(&site.gateway, &actor).await?.into_iter().map(FindingView::from)))
}
