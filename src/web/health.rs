use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};

use super::error::{HttpError, HttpResult};
use super::{Route, Site, request};
use crate::store;

const READY_WITHIN: Duration = Duration::from_secs(2);

pub(super) fn routes() -> Vec<Route> {
    vec![Route::get("/healthz", async || "ok\n"), Route::get("/readyz", ready), Route::get("/metrics", metrics)]
}

async fn ready(site: Data<Site>) -> HttpResult<&'static str> {
    let unready = |why| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, why);
    if site.gateway.stopping.is_cancelled() {
        return Err(unready("the gateway is stopping"));
    }
    let answer =
        tokio::time::timeout(READY_WITHIN, site.gateway.store.read(|c| store::workspace::changed_since(c, i64::MAX))).await;
    matches!(answer, Ok(Ok(_))).then_some("ok\n").ok_or_else(|| unready("the database does not answer"))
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
