//! What happens around every page: who asks, from where, and how a refusal looks.

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, HeaderName, HeaderValue};
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::Next;
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use maud::html;
use url::form_urlencoded::byte_serialize;

use super::parts::sentence;
use super::visit::redirect;
use super::{Page, cookies, layout};
use crate::actions;
use crate::web::error::{HttpError, HttpResult};
use crate::web::request;
use crate::web::route::Reader;

const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

pub async fn serve(reader: Reader, request: ServiceRequest, next: Next<BoxBody>) -> actix_web::Result<ServiceResponse> {
    let mut response = match admit(request.request(), reader).await {
        Ok(()) => next.call(request).await?,
        Err(error) => request.error_response(error),
    };
    if let Some(why) = response.response().error().map(ToString::to_string) {
        let page = refusal(response.request(), response.status(), &why);
        response = response.into_response(page);
    }
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

pub async fn not_found(request: HttpRequest) -> Page {
    let is_browser = request::header(&request, header::ACCEPT).is_some_and(|kinds| kinds.contains("text/html"));
    let error = HttpError::not_found();
    if is_browser { Ok(refusal(&request, error.status, &error.to_string())) } else { Err(error) }
}

async fn admit(request: &HttpRequest, reader: Reader) -> HttpResult<()> {
    if request.method() != Method::GET && is_from_elsewhere(request) {
        return Err(HttpError::new(StatusCode::FORBIDDEN, "this form was sent from another site"));
    }
    let gateway = &request::site(request)?.gateway;
    let me = match cookies::read(request, cookies::SESSION) {
        Some(secret) => actions::account::authenticate(gateway, &secret).await?,
        None => None,
    };
    let Some(me) = me else { return matches!(reader, Reader::Anyone).then_some(()).ok_or_else(HttpError::unauthorized) };
    // Another node, or a command, may have just changed the workspace.
    gateway.refresh().await?;
    if let Reader::Member(role) = reader {
        let actor = me.actor(request::workspace(request)?.id).ok_or_else(HttpError::not_found)?;
        actor.acting_as(role)?;
        request.extensions_mut().insert(actor);
    }
    request.extensions_mut().insert(me);
    Ok(())
}

/// Every browser sends one of these two headers with a form, and no page can forge them.
fn is_from_elsewhere(request: &HttpRequest) -> bool {
    match (request::header(request, "sec-fetch-site"), request::header(request, header::ORIGIN)) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_none_or(|(_, host)| host != request.connection_info().host()),
        (None, None) => false,
    }
}

fn refusal(request: &HttpRequest, status: StatusCode, why: &str) -> HttpResponse {
    if status == StatusCode::UNAUTHORIZED {
        let back = request
            .uri()
            .path_and_query()
            .map(|path| path.as_str())
            .filter(|path| *path != "/" && request.method() == Method::GET);
        let query = back.map(|path| format!("?next={}", String::from_iter(byte_serialize(path.as_bytes()))));
        return redirect(&format!("/sign-in{}", query.unwrap_or_default()));
    }
    let title = match status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::FORBIDDEN => "Not allowed",
        _ => "That did not work",
    };
    let mut page = layout::bare(request, title, html! { p { (sentence(why)) } a.button href="/" { "Go to the console" } });
    *page.status_mut() = status;
    page
}
