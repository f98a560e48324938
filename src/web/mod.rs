//! HTTP only: a handler extracts, calls one function and renders.

mod api;
mod chat;
mod error;
mod health;
mod hooks;
mod request;
pub mod trial;

use std::sync::Arc;

use actix_web::web::{self, Data, JsonConfig, PathConfig, QueryConfig, ServiceConfig};
use channels::Secret;
use ipnet::IpNet;

use self::error::HttpError;
use crate::gateway::Gateway;

/// JSON may spend 12 bytes on one character.
const JSON_BYTES_PER_CHARACTER: usize = 12;
const JSON_FRAME_BYTES: usize = 4_096;

pub struct Site {
    pub gateway: Arc<Gateway>,
    pub trusted_proxies: Vec<IpNet>,
    pub metrics_token: Option<Secret>,
}

pub fn routes(config: &mut ServiceConfig, site: Data<Site>) {
    let json_bytes =
        site.gateway.limits.message_characters.saturating_mul(JSON_BYTES_PER_CHARACTER).saturating_add(JSON_FRAME_BYTES);
    // Tokens travel in a header and never in a cookie, so the content type has nothing to guard.
    let json = JsonConfig::default().limit(json_bytes).content_type(|_| true).content_type_required(false);
    config
        .app_data(site)
        .app_data(json.error_handler(|error, _| HttpError::from(error).into()))
        .app_data(PathConfig::default().error_handler(|_, _| HttpError::not_found().into()))
        .app_data(QueryConfig::default().error_handler(|error, _| HttpError::bad_request(error).into()))
        .configure(hooks::routes)
        .configure(chat::routes)
        .configure(api::routes)
        .configure(trial::routes)
        .configure(health::routes)
        .default_service(web::to(async || Err::<String, _>(HttpError::not_found())));
}
