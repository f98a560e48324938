//! What the API's handlers take and give.

use std::future::{Ready, ready};

use actix_web::body::BoxBody;
use actix_web::dev::Payload;
use actix_web::web::Json;
use actix_web::{FromRequest, HttpMessage, HttpRequest, HttpResponse, Responder};
use futures_util::future::LocalBoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::web::error::{HttpError, HttpResult};
use crate::web::request;

const PAGE_ITEMS: usize = 50;
const MOST_PAGE_ITEMS: usize = 200;

/// Lets in a token of the workspace that the path names.
pub async fn admit(request: &HttpRequest, role: Role) -> HttpResult<()> {
    let gateway = &request::site(request)?.gateway;
    let actor = actions::token::authenticate(gateway, request::bearer(request)?).await?.ok_or_else(HttpError::unauthorized)?;
    // Another node, or a command, may have just changed the workspace.
    gateway.refresh().await?;
    if request::workspace(request)?.id != actor.acting_as(Role::Agent)? {
        return Err(HttpError::not_found());
    }
    actor.acting_as(role)?;
    request.extensions_mut().insert(actor);
    Ok(())
}

impl FromRequest for Actor {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(request.extensions().get().cloned().ok_or_else(|| HttpError::unauthorized().into()))
    }
}

/// JSON, with errors that name their key.
pub(super) struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Body<T> {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let json = Json::<Value>::from_request(request, payload);
        Box::pin(async move {
            let typed = actions::file::typed(json.await?.0);
            Ok(Self(typed.map_err(|problem| HttpError::from(actions::Error::from(problem)))?))
        })
    }
}

/// 204.
pub(super) struct Done;

impl Responder for Done {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        HttpResponse::NoContent().finish()
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Paging<C> {
    /// The `next` of the page before.
    pub cursor: Option<C>,
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Page<T> {
    items: Vec<T>,
    next: Option<String>,
}

impl<T> Page<T> {
    pub fn map<U>(self, view: impl FnMut(T) -> U) -> Json<Page<U>> {
        Json(Page { items: self.items.into_iter().map(view).collect(), next: self.next })
    }

    pub fn whole(items: impl IntoIterator<Item = T>) -> Json<Self> {
        Json(Self { items: items.into_iter().collect(), next: None })
    }
}

impl<C: ToString> Paging<C> {
    /// One more than a page, which shows whether another follows.
    pub fn wanted(&self) -> usize {
        self.limit.unwrap_or(PAGE_ITEMS).clamp(1, MOST_PAGE_ITEMS) + 1
    }

    pub fn page<T>(&self, mut items: Vec<T>, cursor: impl Fn(&T) -> C) -> Json<Page<T>> {
        let has_more = items.len() == self.wanted() && items.pop().is_some();
        Json(Page { next: items.last().filter(|_| has_more).map(|last| cursor(last).to_string()), items })
    }
}
