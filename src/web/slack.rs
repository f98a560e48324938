//! Slack's Events API, commands and buttons, which all come to one address.

use actix_web::http::StatusCode;
use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse};

use super::error::{HttpError, HttpResult};
use super::{Route, Site, request};
use crate::slack::inbound;

pub(super) fn routes() -> Vec<Route> {
    vec![Route::post("/slack/{workspace}", receive)]
}

async fn receive(request: HttpRequest, body: Bytes, site: Data<Site>) -> HttpResult<HttpResponse> {
    let (workspace, header) = (request::workspace(&request)?, |name| request::header(&request, name).unwrap_or_default());
    let app = workspace.setup.slack_app().ok_or_else(HttpError::not_found)?;
    if !inbound::is_signed(
        &app,
        header("x-slack-request-timestamp"),
        header("x-slack-signature"),
        &body,
        site.gateway.clock.now(),
    ) {
        return Err(HttpError::new(StatusCode::FORBIDDEN, "the request does not carry Slack's signature"));
    }
    let payload =
        inbound::read(&body, header("content-type").starts_with("application/x-www-form-urlencoded")).unwrap_or_default();
    Ok(match inbound::accept(&site.gateway, &workspace, payload).await? {
        Some(answer) => HttpResponse::Ok().json(answer),
        None => HttpResponse::Ok().finish(),
    })
}
