//! A visitor's token is a random address that we signed, or a JWT that the host site did. Nothing is stored until they write.

use std::future::{Ready, ready};
use std::sync::Arc;

use actix_web::dev::Payload;
use actix_web::http::{StatusCode, header};
use actix_web::{FromRequest, HttpRequest};
use channels::Settings;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;

use crate::actions::visitor::{User, Visitor};
use crate::domain::clock::Timestamp;
use crate::domain::vault::random_token;
use crate::gateway::Gateway;
use crate::gateway::channel::Channel;
use crate::web::error::{HttpError, HttpResult};
use crate::web::request;

const SUBJECT_BYTES: usize = 200;

#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: u32,
    name: Option<String>,
    email: Option<String>,
}

pub(super) fn new_token(gateway: &Gateway, channel: &Channel) -> String {
    let address = random_token();
    format!("{address}.{}", gateway.signer.sign(&statement(channel, &address)))
}

fn identify(request: &HttpRequest) -> HttpResult<Visitor> {
    let (channel, gateway, token) = (web_channel(request)?, &request::site(request)?.gateway, request::bearer(request)?);
    match token.split_once('.') {
        Some((address, tag)) if gateway.signer.signed(&statement(&channel, address), tag) => {
            Ok(Visitor { address: address.to_owned(), channel, user: None })
        }
        _ => signed_in(channel, token, gateway.clock.now()).ok_or_else(HttpError::unauthorized),
    }
}

fn signed_in(channel: Arc<Channel>, token: &str, now: Timestamp) -> Option<Visitor> {
    let Settings::Web(settings) = &channel.settings else { return None };
    let key = DecodingKey::from_secret(settings.identity_secret.as_ref()?.expose().as_bytes()).ok()?;
    let mut rules = Validation::new(Algorithm::HS256);
    (rules.validate_exp, rules.validate_nbf) = (false, true);
    let Claims { sub, exp, name, email } = jsonwebtoken::decode(token, &key, &rules).ok()?.claims;
    let until = Timestamp::from_millis(i64::from(exp) * 1_000);
    let is_good = now < until && (1..=SUBJECT_BYTES).contains(&sub.len()) && !sub.contains('\0');
    // No random address has a colon.
    is_good.then(|| Visitor { channel, address: format!("user:{sub}"), user: Some(User { name, email, until }.into()) })
}

impl FromRequest for Visitor {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(identify(request).map_err(Into::into))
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
