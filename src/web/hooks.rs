//! Platforms' webhooks.

use std::sync::Arc;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::http::header::{self, HeaderMap};
use actix_web::web::{self, Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use channels::{Adapter, Event, Hook, Unverified};
use futures_util::TryStreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::error::{HttpError, HttpResult};
use super::{Route, Site, request};
use crate::gateway::channel::Channel;
use crate::gateway::intake;

/// A larger body is read on a thread of its own, so that it holds up no other request.
const SMALL_BODY_BYTES: usize = 16 << 10;

const BODY_TIME: Duration = Duration::from_secs(60);
/// For all bodies that are not stored yet, in bytes.
static ROOM: Semaphore = Semaphore::const_new(256 << 20);

pub(super) fn routes() -> Vec<Route> {
    let path = "/hooks/{workspace}/{channel}";
    vec![Route::post(path, receive), Route::get(path, handshake)]
}

async fn handshake(request: HttpRequest) -> HttpResult<HttpResponse> {
    let challenge = adapter(&*request::channel(&request)?)?.handshake(request.query_string()).map_err(forbidden)?;
    Ok(HttpResponse::Ok().content_type("text/plain").insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff")).body(challenge))
}

async fn receive(request: HttpRequest, payload: Payload, site: Data<Site>) -> HttpResult<HttpResponse> {
    let (workspace, gateway) = (request::workspace(&request)?, &site.gateway);
    let channel = workspace.channels.get(request.match_info().query("channel")).cloned().ok_or_else(HttpError::not_found)?;
    let adapter = adapter(&channel)?;
    let shares_hook = |other: &&Arc<Channel>| {
        adapter.capabilities().shares_hook
            && other.setup.kind == channel.setup.kind
            && other.id != channel.id
            && other.setup.active
    };
    let others: Vec<_> = workspace.channels.values().filter(shares_hook).cloned().collect();
    // One that is switched off may still be the address of others.
    if !channel.setup.active && others.is_empty() {
        return Err(HttpError::not_found());
    }
    let most = if channel.is_mail() { gateway.limits.mail_bytes } else { gateway.limits.webhook_bytes };
    if request::header(&request, header::CONTENT_LENGTH).and_then(|length| length.parse().ok()) > Some(most) {
        return Err(HttpError::too_large(most));
    }
    adapter.admit(&|name| request.headers().get(name).map(|value| value.as_bytes())).map_err(forbidden)?;
    let body = tokio::time::timeout(BODY_TIME, read_body(payload, most)).await;
    let (body, _room) = body.ok().ok_or_else(|| HttpError::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))??;

    let deliveries = if body.len() <= SMALL_BODY_BYTES {
        read(channel, others, request.headers(), &body)
    } else {
        let headers = request.headers().clone();
        web::block(move || read(channel, others, &headers, &body)).await.map_err(HttpError::internal)?
    };
    for (channel, events) in deliveries.map_err(forbidden)?.into_iter().filter(|(it, _)| it.setup.active) {
        intake::receive(gateway, &channel, events, None).await?;
    }
    Ok(HttpResponse::Ok().finish())
}

async fn read_body(mut payload: Payload, most: usize) -> HttpResult<(Vec<u8>, SemaphorePermit<'static>)> {
    let take = |bytes: usize| {
        ROOM.try_acquire_many(bytes.try_into().unwrap_or(u32::MAX))
            .map_err(|error| HttpError::internal(format!("too many webhooks wait: {error}")))
    };
    let (mut body, mut room) = (Vec::new(), take(0)?);
    while let Some(chunk) = payload.try_next().await.map_err(HttpError::bad_request)? {
        if body.len() + chunk.len() > most {
            return Err(HttpError::too_large(most));
        }
        room.merge(take(chunk.len())?);
        body.extend_from_slice(&chunk);
    }
    Ok((body, room))
}

type Deliveries = Vec<(Arc<Channel>, Vec<Event>)>;

/// A Meta app has one address for all of its accounts. Each channel checks the signature itself, and takes what is its own.
fn read(named: Arc<Channel>, others: Vec<Arc<Channel>>, headers: &HeaderMap, body: &[u8]) -> Result<Deliveries, Unverified> {
    let header = |name: &str| headers.get(name).map(|value| value.as_bytes());
    let events = |channel: Arc<Channel>| {
        let events = channel.adapter.as_ref().ok_or(Unverified)?.receive(&Hook { header: &header, body })?;
        Ok((channel, events))
    };
    Ok([events(named)?].into_iter().chain(others.into_iter().flat_map(events)).collect())
}

fn adapter(channel: &Channel) -> HttpResult<Arc<dyn Adapter>> {
    channel.adapter.clone().ok_or_else(HttpError::not_found)
}

fn forbidden(error: Unverified) -> HttpError {
    HttpError::new(StatusCode::FORBIDDEN, error)
}
