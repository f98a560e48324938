//! Platforms' webhooks.

use actix_web::http::{StatusCode, header};
use actix_web::web::{self, Data, Payload, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse};
use channels::Hook;

use super::error::{HttpError, HttpResult};
use super::{Site, request};
use crate::gateway::intake;

pub(super) fn routes(config: &mut ServiceConfig) {
    config.service(web::resource("/hooks/{workspace}/{channel}").post(receive));
}

async fn receive(request: HttpRequest, payload: Payload, site: Data<Site>) -> HttpResult<HttpResponse> {
    let channel = request::channel(&request)?;
    let adapter = channel.adapter.as_ref().ok_or_else(HttpError::not_found)?;
    let most = site.gateway.limits.webhook_bytes;
    if request::header(&request, header::CONTENT_LENGTH).and_then(|length| length.parse().ok()) > Some(most) {
        return Err(HttpError::too_large(most));
    }
    let body =
        payload.to_bytes_limited(most).await.ok().ok_or_else(|| HttpError::too_large(most))?.map_err(HttpError::bad_request)?;
    let header = |name: &str| request.headers().get(name).map(|value| value.as_bytes());
    let events =
        adapter.receive(&Hook { header: &header, body: &body }).map_err(|error| HttpError::new(StatusCode::FORBIDDEN, error))?;
    intake::receive(&site.gateway, &channel, events, None).await?;
    Ok(HttpResponse::Ok().finish())
}
