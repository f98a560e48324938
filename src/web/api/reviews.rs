use actix_web::web::{Data, Json, Path, Query};
use serde::Deserialize;

use super::{Body, Done, Page, Paging};
use crate::actions::Actor;
use crate::actions::review::{self as action, Decision};
use crate::domain::id::ReviewId;
use crate::domain::review::Review;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize)]
pub(super) struct One {
    id: ReviewId,
}

pub(super) async fn open(actor: Actor, paging: Query<Paging<ReviewId>>, site: Data<Site>) -> HttpResult<Json<Page<Review>>> {
    Ok(paging.page(action::page(&site.gateway, &actor, true, paging.cursor, paging.wanted()).await?, |last| last.id))
}

pub(super) async fn history(actor: Actor, paging: Query<Paging<ReviewId>>, site: Data<Site>) -> HttpResult<Json<Page<Review>>> {
    Ok(paging.page(action::page(&site.gateway, &actor, false, paging.cursor, paging.wanted()).await?, |last| last.id))
}

pub(super) async fn decide(actor: Actor, one: Path<One>, decision: Body<Decision>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::decide(&site.gateway, &actor, one.id, decision.0).await.map(|()| Done)?)
}
