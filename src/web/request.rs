//! What several routes read from a request.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use actix_web::HttpRequest;
use actix_web::http::header;
use actix_web::web::Data;

use super::Site;
use super::error::{HttpError, HttpResult};
use crate::gateway::catalog::Workspace;
use crate::gateway::channel::Channel;

pub(super) fn site(request: &HttpRequest) -> HttpResult<&Data<Site>> {
    request.app_data().ok_or_else(|| HttpError::internal("the routes have no site"))
}

pub(super) fn header(request: &HttpRequest, name: impl header::AsHeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

pub(super) fn bearer(request: &HttpRequest) -> HttpResult<&str> {
    let credentials = header(request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim())
        .ok_or_else(HttpError::unauthorized)
}

/// The one that the path names.
pub(super) fn workspace(request: &HttpRequest) -> HttpResult<Arc<Workspace>> {
    site(request)?.gateway.catalog.find(request.match_info().query("workspace")).ok_or_else(HttpError::not_found)
}

/// The one that the path names, unless it is switched off.
pub(super) fn channel(request: &HttpRequest) -> HttpResult<Arc<Channel>> {
    workspace(request)?
        .channels
        .get(request.match_info().query("channel"))
        .filter(|channel| channel.setup.active)
        .cloned()
        .ok_or_else(HttpError::not_found)
}

/// The nearest hop that is not a trusted proxy. It is for counting, and authorises nothing.
pub(super) fn client_address(request: &HttpRequest, site: &Site) -> IpAddr {
    let mut address = request.peer_addr().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip().to_canonical());
    let lines: Vec<_> =
        request.headers().get_all(header::X_FORWARDED_FOR).map(|line| String::from_utf8_lossy(line.as_bytes())).collect();
    for hop in lines.iter().flat_map(|line| line.split(',')).rev().map(str::trim) {
        match hop.parse::<IpAddr>().or_else(|_| hop.parse::<SocketAddr>().map(|hop| hop.ip())) {
            Ok(hop) if site.trusted_proxies.iter().any(|range| range.contains(&address)) => address = hop.to_canonical(),
            _ => break,
        }
    }
    address
}
