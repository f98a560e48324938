//! A visitor's token is a signed random address. Nothing is stored until they write.

use std::future::{Ready, ready};
use std::sync::Arc;

use actix_web::dev::Payload;
use actix_web::http::{StatusCode, header};
use actix_web::{FromRequest, HttpRequest};
use channels::Settings;

use crate::domain::vault::random_token;
use crate::gateway::Gateway;
use crate::gateway::channel::Channel;
use crate::web::error::{HttpError, HttpResult};
use crate::web::request;

#[derive(Clone)]
pub struct Visitor {
    pub channel: Arc<Channel>,
    pub address: String,
}

impl Visitor {
    pub(super) fn new_token(gateway: &Gateway, channel: &Channel) -> String {
        let address = random_token();
        format!("{address}.{}", gateway.signer.sign(&statement(channel, &address)))
    }

    fn of(request: &HttpRequest) -> HttpResult<Self> {
        let (channel, signer) = (web_channel(request)?, &request::site(request)?.gateway.signer);
        let token = request::bearer(request)?.split_once('.');
        let (address, _) = token
            .filter(|(address, tag)| signer.signed(&statement(&channel, address), tag))
            .ok_or_else(HttpError::unauthorized)?;
        Ok(Self { address: address.to_owned(), channel })
    }
}

impl FromRequest for Visitor {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Self::of(request).map_err(Into::into))
    }
}

fn statement(channel: &Channel, address: &str) -> String {
    format!("visitor {} {address}", channel.id)
}

/// The channel that the path names, if the page that calls it may.
pub(super) fn web_channel(request: &HttpRequest) -> HttpResult<Arc<Channel>> {
    let channel = request::channel(request)?;
    let Settings::Web(settings) = &channel.settings else { return Err(HttpError::not_found()) };
    let is_own_page = request::header(request, "sec-fetch-site") == Some("same-origin");
    match request::header(request, header::ORIGIN) {
        Some(origin) if !is_own_page && !settings.allows(origin) => {
            Err(HttpError::new(StatusCode::FORBIDDEN, "this site is not among the channel's `allowed_origins`"))
        }
        _ => Ok(channel),
    }
}
