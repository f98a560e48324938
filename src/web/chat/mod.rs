//! Web chat's API, and its widget.

mod events;
mod feed;
mod visitor;

use std::sync::LazyLock;

use actix_cors::Cors;
use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse};
use channels::{Contact, Event, Inbound};
use serde::Deserialize;
use serde_json::{Value, json};

use self::feed::Cursor;
pub(super) use self::visitor::Visitor;
use super::error::{HttpError, HttpResult};
use super::{Route, Site, request};
use crate::actions::check_text;
use crate::gateway::intake;

pub(super) const PREFIX: &str = "/chat/{workspace}/{channel}";
const ID_BYTES: usize = 200;
const HISTORY_MESSAGES: usize = 200;
const PREFLIGHT_SECONDS: usize = 7_200;

/// One request brings it all, and a page's content security policy needs no rule for its style.
static WIDGET: LazyLock<String> =
    LazyLock::new(|| include_str!("widget.js").replace("'widget.css'", &Value::from(include_str!("widget.css")).to_string()));

pub(super) fn routes() -> Vec<Route> {
    let path = |end| format!("{PREFIX}/{end}");
    vec![
        Route::post(&path("messages"), send),
        Route::get(&path("messages"), history),
        Route::post(&path("visitors"), new_visitor),
        Route::get(&path("events"), events::stream),
        Route::get(&path("widget.js"), widget),
    ]
}

/// Any site may read the answers, so that its widget can show a refusal. The extractors do the refusing.
pub(super) fn cors() -> Cors {
    let open = Cors::default().allow_any_origin().send_wildcard().allow_any_header();
    open.allowed_methods(["GET", "POST"]).max_age(PREFLIGHT_SECONDS)
}

async fn widget(request: HttpRequest) -> HttpResult<HttpResponse> {
    visitor::web_channel(&request)?;
    let mut response = HttpResponse::Ok();
    Ok(response
        .content_type("text/javascript; charset=utf-8")
        .insert_header((header::CACHE_CONTROL, "max-age=300"))
        .body(WIDGET.as_str()))
}

async fn new_visitor(request: HttpRequest, site: Data<Site>) -> HttpResult<HttpResponse> {
    let channel = visitor::web_channel(&request)?;
    Ok(HttpResponse::Created().json(json!({ "token": Visitor::new_token(&site.gateway, &channel) })))
}

#[derive(Deserialize)]
struct NewMessage {
    id: String,
    text: String,
}

async fn send(request: HttpRequest, visitor: Visitor, message: Json<NewMessage>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let NewMessage { id, text } = message.into_inner();
    if !(1..=ID_BYTES).contains(&id.len()) {
        return Err(HttpError::new(StatusCode::UNPROCESSABLE_ENTITY, format!("`id` must have 1 to {ID_BYTES} bytes")));
    }
    check_text(&site.gateway, &text)?;
    let message = Event::Message(Inbound { contact: Contact::at(visitor.address), platform_id: id, text, ..Inbound::default() });
    intake::receive(&site.gateway, &visitor.channel, vec![message], Some(request::client_address(&request, &site))).await?;
    Ok(HttpResponse::Accepted().finish())
}

async fn history(visitor: Visitor, site: Data<Site>) -> HttpResult<HttpResponse> {
    let items = feed::after(&site.gateway, &visitor, Cursor::default(), HISTORY_MESSAGES).await?;
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, "no-store")).json(json!({ "items": items })))
}
