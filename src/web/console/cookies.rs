use std::time::Duration;

use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::header::{HeaderValue, SET_COOKIE};
use actix_web::{HttpRequest, HttpResponse};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Page;
use super::visit::Visit;
use crate::web::error::HttpError;
use crate::web::request;

pub const SESSION: &str = "sotto_session";
/// A line that the next page shows once.
pub const NOTICE: &str = "sotto_notice";
pub const THEME: &str = "sotto_theme";
pub const KEYS: &str = "sotto_keys";
/// A new token or invitation, on its way to the page that shows it once.
pub const FRESH: &str = "sotto_fresh";
/// A single sign-on that is under way.
pub const ATTEMPT: &str = "sotto_attempt";

pub fn read(request: &HttpRequest, name: &str) -> Option<String> {
    request.cookie(name).map(|cookie| cookie.value().to_owned())
}

/// With no time to live, it is removed.
pub fn with(mut response: HttpResponse, request: &HttpRequest, name: &str, value: &str, time: Duration) -> HttpResponse {
    let cookie = Cookie::build(name, value).path("/").http_only(true).same_site(SameSite::Lax).secure(is_https(request));
    let cookie = cookie.max_age(time.try_into().unwrap_or_default()).finish();
    if let Ok(line) = HeaderValue::try_from(cookie.encoded().to_string()) {
        response.headers_mut().append(SET_COOKIE, line);
    }
    response
}

/// For what the browser must neither read nor make up.
pub fn with_sealed(response: HttpResponse, visit: &Visit, name: &str, value: &impl Serialize, time: Duration) -> Page {
    let plain = serde_json::to_vec(&(name, value)).map_err(HttpError::internal)?;
    let sealed = visit.gateway.vault.seal(&plain).map_err(HttpError::internal)?;
    Ok(with(response, &visit.request, name, &BASE64_URL_SAFE_NO_PAD.encode(sealed), time))
}

pub fn unseal<T: DeserializeOwned>(visit: &Visit, name: &str) -> Option<T> {
    let sealed = BASE64_URL_SAFE_NO_PAD.decode(read(&visit.request, name)?).ok()?;
    let (sealed_as, value): (String, T) = serde_json::from_slice(&visit.gateway.vault.open(&sealed).ok()?).ok()?;
    (sealed_as == name).then_some(value)
}

/// A proxy may not say so, but then the request has the public address.
fn is_https(request: &HttpRequest) -> bool {
    let (connection, public) =
        (request.connection_info(), request::site(request).ok().and_then(|it| it.gateway.public_url.as_ref()));
    connection.scheme() == "https" || public.is_some_and(|url| url.scheme() == "https" && url.authority() == connection.host())
}
