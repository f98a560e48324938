//! Web chat's API.

mod events;
mod feed;
mod visitor;
mod widget;

use actix_cors::Cors;
use actix_multipart::Multipart;
use actix_web::http::header;
use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use serde_json::json;

use self::feed::Cursor;
use super::error::{HttpError, HttpResult};
use super::upload::Uploaded;
use super::{Route, Site, request};
use crate::actions::feedback::{self, Feedback};
pub(super) use crate::actions::visitor::Visitor;
use crate::actions::visitor::{self as action, Said};

pub(super) const PREFIX: &str = "/chat/{workspace}/{channel}";
const HISTORY_MESSAGES: usize = 200;
const PREFLIGHT_SECONDS: usize = 7_200;

#[derive(Deserialize)]
struct Email {
    email: String,
}

#[derive(Deserialize)]
struct Seen {
    id: String,
}

#[derive(Deserialize)]
struct Rating {
    token: String,
    good: bool,
}

pub(super) fn routes() -> Vec<Route> {
    let path = |end| format!("{PREFIX}/{end}");
    vec![
        Route::post(&path("messages"), send),
        Route::get(&path("messages"), history),
        Route::post(&path("visitors"), new_visitor),
        Route::get(&path("events"), events::stream),
        Route::get(&path("widget.js"), widget::script).compressed(),
        Route::post(&path("files"), send_files),
        Route::post(&path("seen"), mark_seen),
        Route::post(&path("email"), give_email),
        Route::post(&path("ratings"), rate),
        Route::post(&path("feedback"), give_feedback),
        Route::get(PREFIX, widget::hosted_page),
    ]
}

/// Any site may read the answers, so that its widget can show a refusal. The extractors do the refusing.
pub(super) fn cors() -> Cors {
    let open = Cors::default().allow_any_origin().send_wildcard().allow_any_header();
    open.allowed_methods(["GET", "POST"]).max_age(PREFLIGHT_SECONDS)
}

async fn new_visitor(request: HttpRequest, site: Data<Site>) -> HttpResult<HttpResponse> {
    let channel = visitor::web_channel(&request)?;
    Ok(HttpResponse::Created().json(json!({ "token": visitor::new_token(&site.gateway, &channel) })))
}

async fn send(request: HttpRequest, visitor: Visitor, said: Json<Said>, site: Data<Site>) -> HttpResult<HttpResponse> {
    action::say(&site.gateway, &visitor, said.0, Vec::new(), request::client_address(&request, &site)).await?;
    Ok(HttpResponse::Accepted().finish())
}

async fn send_files(request: HttpRequest, visitor: Visitor, parts: Multipart, site: Data<Site>) -> HttpResult<HttpResponse> {
    let from = request::client_address(&request, &site);
    action::count_upload(&site.gateway, &visitor, from).await?;
    let uploaded = Uploaded::read(parts, site.gateway.limits.attachment_bytes).await?;
    let said = serde_json::from_str(uploaded.field("message").unwrap_or_default());
    let said = said.map_err(|error| HttpError::bad_request(format!("the field `message` can't be read: {error}")))?;
    action::say(&site.gateway, &visitor, said, uploaded.files, from).await?;
    Ok(HttpResponse::Accepted().finish())
}

async fn history(visitor: Visitor, site: Data<Site>) -> HttpResult<HttpResponse> {
    let items = feed::after(&site.gateway, &visitor, Cursor::default(), HISTORY_MESSAGES).await?.items;
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, "no-store")).json(json!({ "items": items })))
}

async fn mark_seen(visitor: Visitor, seen: Json<Seen>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let cursor = Cursor::parse(&seen.id).ok_or_else(|| HttpError::bad_request("`id` is not the id of a message"))?;
    action::mark_seen(&site.gateway, &visitor, cursor.conversation, cursor.seq).await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn give_email(visitor: Visitor, given: Json<Email>, site: Data<Site>) -> HttpResult<HttpResponse> {
    action::give_email(&site.gateway, &visitor, &given.email).await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn rate(_: Visitor, rating: Json<Rating>, site: Data<Site>) -> HttpResult<HttpResponse> {
    action::rate(&site.gateway, &rating.token, rating.good).await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn give_feedback(
    request: HttpRequest,
    visitor: Visitor,
    given: Json<Feedback>,
    site: Data<Site>,
) -> HttpResult<HttpResponse> {
    feedback::give(&site.gateway, &visitor, given.0, request::client_address(&request, &site)).await?;
    Ok(HttpResponse::Accepted().finish())
}
