use std::num::NonZeroU32;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};

use super::error::{HttpError, HttpResult};
use super::{Route, Site, request};
use crate::domain::clock::DAY;
use crate::store;

/// More than ever come, so that each of them changes its row.
const PROBES_PER_DAY: NonZeroU32 = NonZeroU32::new(80_000_000).unwrap();
const READY_WITHIN: Duration = Duration::from_secs(2);

pub(super) fn routes() -> Vec<Route> {
    vec![Route::get("/healthz", async || "ok\n"), Route::get("/readyz", ready), Route::get("/metrics", metrics)]
}

async fn ready(site: Data<Site>) -> HttpResult<&'static str> {
    let unready = |why| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, why);
    if site.gateway.stopping.is_cancelled() {
        return Err(unready("the gateway is stopping"));
    }
    // A full disk still reads, so this writes.
    let now = site.gateway.clock.now();
    let probe = site.gateway.store.write(move |c| store::rate::take(c, "ready", PROBES_PER_DAY, DAY, now));
    let is_ready = !site.gateway.store.is_backed_up() && matches!(tokio::time::timeout(READY_WITHIN, probe).await, Ok(Ok(_)));
    is_ready.then_some("ok\n").ok_or_else(|| unready("the database takes no writes"))
}

async fn metrics(request: HttpRequest, site: Data<Site>) -> HttpResult<HttpResponse> {
    let token = site
        .metrics_token
        .as_ref()
        .ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "set SOTTO_METRICS_TOKEN to open this"))?;
    if !token.matches(request::bearer(&request)?.as_bytes()) {
        return Err(HttpError::unauthorized());
    }
    Ok(HttpResponse::Ok()
        .content_type(prometheus::TEXT_FORMAT)
        .body(site.gateway.metrics_text().await.map_err(HttpError::internal)?))
}
