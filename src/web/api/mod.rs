//! The admin API.

mod attachments;
mod channels;
mod conversations;
mod held;
mod receipts;

use actix_web::dev::Payload;
use actix_web::web::{self, Json, ServiceConfig};
use actix_web::{FromRequest, HttpRequest};
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

use super::error::{HttpError, HttpResult};
use super::request;
use crate::actions::{self, Actor};
use crate::domain::role::Role;

const PAGE_ITEMS: usize = 50;
const MOST_PAGE_ITEMS: usize = 200;

pub(super) fn routes(config: &mut ServiceConfig) {
    config.service(
        web::scope("/api/v1/{workspace}")
            .service(web::resource("/conversations").get(conversations::list))
            .service(web::resource("/conversations/{id}").get(conversations::show))
            .service(web::resource("/conversations/{id}/messages").get(conversations::messages).post(conversations::write))
            .service(web::resource("/conversations/{id}/take-over").post(conversations::take_over))
            .service(web::resource("/conversations/{id}/hand-back").post(conversations::hand_back))
            .service(web::resource("/conversations/{id}/resolve").post(conversations::resolve))
            .service(web::resource("/conversations/{id}/receipts").get(receipts::list))
            .service(web::resource("/conversations/{id}/messages/{seq}/attachments/{index}").get(attachments::show))
            .service(web::resource("/channels").get(channels::list))
            .service(web::resource("/channels/{channel}/check").post(channels::check))
            .service(web::resource("/held").get(held::list))
            .service(web::resource("/held/{id}/original").get(held::original)),
    );
}

/// A token of the workspace that the path names.
impl FromRequest for Actor {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        Box::pin(async move { Ok(authenticate(&request).await?) })
    }
}

async fn authenticate(request: &HttpRequest) -> HttpResult<Actor> {
    let gateway = &request::site(request)?.gateway;
    let actor = actions::token::authenticate(gateway, request::bearer(request)?).await?.ok_or_else(HttpError::unauthorized)?;
    let own = actor.acting_as(Role::Agent)?;
    if gateway.catalog.get(own).is_none() {
        gateway.refresh().await?;
    }
    if request::workspace(request)?.id == own { Ok(actor) } else { Err(HttpError::not_found()) }
}

#[derive(Deserialize)]
struct Paging<C> {
    /// The `next` of the page before.
    cursor: Option<C>,
    limit: Option<usize>,
}

#[derive(Serialize)]
struct Page<T> {
    items: Vec<T>,
    next: Option<String>,
}

impl<C: ToString> Paging<C> {
    /// One more than a page, which shows whether another follows.
    fn wanted(&self) -> usize {
        self.limit.unwrap_or(PAGE_ITEMS).clamp(1, MOST_PAGE_ITEMS) + 1
    }

    fn page<T>(&self, mut items: Vec<T>, cursor: impl Fn(&T) -> C) -> Json<Page<T>> {
        let has_more = items.len() == self.wanted() && items.pop().is_some();
        Json(Page { next: items.last().filter(|_| has_more).map(|last| cursor(last).to_string()), items })
    }
}
