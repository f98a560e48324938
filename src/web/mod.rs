//! HTTP only: a handler extracts, calls one function and renders.

mod api;
mod chat;
mod console;
mod download;
mod error;
mod health;
mod hooks;
mod request;
mod route;
mod slack;
pub mod trial;
mod upload;

use std::sync::Arc;

use actix_web::web::{self, Data, FormConfig, JsonConfig, PathConfig, QueryConfig, ServiceConfig};
use channels::Secret;
use ipnet::IpNet;

use self::error::HttpError;
use self::route::Route;
use crate::gateway::Gateway;
use crate::net::oidc::Oidc;

/// JSON may spend 12 bytes on one character.
const JSON_BYTES_PER_CHARACTER: usize = 12;
const JSON_FRAME_BYTES: usize = 4_096;
const FORM_BYTES: usize = 1 << 20;

pub struct Site {
    pub gateway: Arc<Gateway>,
    pub trusted_proxies: Vec<IpNet>,
    pub metrics_token: Option<Secret>,
    pub oidc: Option<Oidc>,
}

/// The busiest come first, since they are tried in order.
fn table() -> impl Iterator<Item = Route> {
    [
        hooks::routes(),
        chat::routes(),
        health::routes(),
        download::routes(),
        slack::routes(),
        api::routes(),
        console::routes(),
        trial::routes(),
    ]
    .into_iter()
    .flatten()
}

/// The method and path of all that is served.
pub fn every_route() -> Vec<String> {
    table().map(|route| format!("{} {}", route.method, route.path)).collect()
}

pub fn routes(config: &mut ServiceConfig, site: Data<Site>) {
    let json_bytes =
        site.gateway.limits.message_characters.saturating_mul(JSON_BYTES_PER_CHARACTER).saturating_add(JSON_FRAME_BYTES);
    // Tokens travel in a header and never in a cookie, so the content type has nothing to guard.
    let json = |bytes| {
        JsonConfig::default()
            .limit(bytes)
            .content_type(|_| true)
            .content_type_required(false)
            .error_handler(|error, _| HttpError::from(error).into())
    };
    config
        .app_data(site)
        .app_data(json(json_bytes.max(FORM_BYTES)))
        .app_data(PathConfig::default().error_handler(|_, _| HttpError::not_found().into()))
        .app_data(QueryConfig::default().error_handler(|error, _| HttpError::bad_request(error).into()))
        .app_data(FormConfig::default().limit(FORM_BYTES))
        .default_service(web::to(console::not_found));
    let (mut chat, mut others) = (web::scope(chat::PREFIX).app_data(json(json_bytes)), Vec::new());
    for route in table() {
        match route.path.strip_prefix(chat::PREFIX) {
            Some(path) => chat = chat.route(path, route.service),
            None => others.push(route),
        }
    }
    config.service(chat.wrap(chat::cors()));
    for Route { path, service, .. } in others {
        config.route(&path, service);
    }
}
