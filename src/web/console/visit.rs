//! Who looks at a page, as its handler gets them.

use std::future::{Ready, ready};
use std::net::IpAddr;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::http::header;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpMessage, HttpRequest, HttpResponse};

use super::form::Refusal;
use super::{Page, cookies};
use crate::actions::account::{SESSION_TIME, Session, SignedIn};
use crate::actions::import::Imported;
use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::text::clip;
use crate::gateway::Gateway;
use crate::gateway::catalog::Workspace;
use crate::web::error::{HttpError, HttpResult};
use crate::web::{Site, request};

const NOTICE_TIME: Duration = Duration::from_secs(30);
const NOTICE_BYTES: usize = 600;

pub struct Visit {
    pub request: HttpRequest,
    pub site: Data<Site>,
    pub gateway: Arc<Gateway>,
    pub signed_in: Option<SignedIn>,
}

/// A member's visit to their workspace.
pub struct Desk {
    visit: Visit,
    pub actor: Actor,
    pub workspace: Arc<Workspace>,
}

pub fn redirect(to: &str) -> HttpResponse {
    HttpResponse::SeeOther().insert_header((header::LOCATION, to)).finish()
}

impl Visit {
    fn of(request: &HttpRequest) -> HttpResult<Self> {
        let (site, signed_in) = (request::site(request)?.clone(), request.extensions().get().cloned());
        Ok(Self { request: request.clone(), gateway: site.gateway.clone(), site, signed_in })
    }

    pub fn me(&self) -> HttpResult<&SignedIn> {
        self.signed_in.as_ref().ok_or_else(HttpError::unauthorized)
    }

    pub fn address(&self) -> IpAddr {
        request::client_address(&self.request, &self.site)
    }

    /// A named part of the path.
    pub fn part(&self, name: &str) -> Option<&str> {
        self.request.match_info().get(name)
    }

    pub fn key(&self, name: &str) -> String {
        self.part(name).unwrap_or_default().to_owned()
    }

    pub fn id<Id: FromStr>(&self) -> HttpResult<Id> {
        self.key("id").parse().ok().ok_or_else(HttpError::not_found)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.request.query_string().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// Of the query. None where it is missing, or can't be read.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.query(name)?.parse().ok()
    }

    /// For the visitor's own eyes: without a public address, it is the one that their browser used.
    pub fn link_to(&self, path: &str) -> String {
        let connection = self.request.connection_info();
        let own = || format!("{}://{}/", connection.scheme(), connection.host());
        self.gateway.public_url.as_ref().map_or_else(own, ToString::to_string) + path
    }

    /// The next page shows the notice.
    pub fn go(&self, to: &str, notice: &str) -> HttpResponse {
        self.notify(to, "good", notice)
    }

    pub fn go_with_fault(&self, to: &str, fault: &str) -> HttpResponse {
        self.notify(to, "failed", fault)
    }

    /// For a button, which has no field to show an error under.
    pub fn report<T>(&self, result: actions::Result<T>, to: &str, notice: &str) -> Page {
        Ok(match result {
            Ok(_) => self.go(to, notice),
            Err(error) => self.go_with_fault(to, &Refusal::of(error)?.message),
        })
    }

    pub fn report_import(&self, imported: actions::Result<Imported>, to: &str) -> Page {
        let notice = imported.as_ref().map(ToString::to_string).unwrap_or_default();
        self.report(imported, to, &notice)
    }

    /// Leads back to this page, which shows `secret` once. A reload then makes no second one.
    pub fn reveal(&self, secret: &str) -> Page {
        let path = self.request.path();
        cookies::with_sealed(redirect(path), self, cookies::FRESH, &(path, secret), NOTICE_TIME)
    }

    pub fn revealed(&self) -> Option<String> {
        let (path, secret): (String, String) = cookies::unseal(self, cookies::FRESH)?;
        (path == self.request.path()).then_some(secret)
    }

    /// `to` may be what a stranger put in a link, so it must be a path here.
    pub fn enter(&self, Session(secret): &Session, to: &str) -> HttpResponse {
        let is_local = to.starts_with('/') && !to.starts_with("//") && to.bytes().all(|it| it.is_ascii_graphic() && it != b'\\');
        cookies::with(redirect(if is_local { to } else { "/" }), &self.request, cookies::SESSION, secret, SESSION_TIME)
    }

    fn notify(&self, to: &str, tone: &str, text: &str) -> HttpResponse {
        cookies::with(redirect(to), &self.request, cookies::NOTICE, &format!("{tone}:{}", clip(text, NOTICE_BYTES)), NOTICE_TIME)
    }
}

impl Desk {
    fn of(request: &HttpRequest) -> HttpResult<Self> {
        let actor: Actor = request.extensions().get().cloned().ok_or_else(HttpError::unauthorized)?;
        let visit = Visit::of(request)?;
        Ok(Self { workspace: actor.workspace(&visit.gateway, Role::Agent)?, actor, visit })
    }

    /// Of a page of this workspace.
    pub fn url(&self, path: impl AsRef<str>) -> String {
        format!("/app/{}/{}", self.workspace.slug, path.as_ref()).trim_end_matches('/').to_owned()
    }

    pub fn setup(&self) -> &Setup {
        &self.workspace.setup
    }

    pub fn manages(&self) -> bool {
        self.actor.is(Role::Admin)
    }
}

impl Deref for Desk {
    type Target = Visit;

    fn deref(&self) -> &Visit {
        &self.visit
    }
}

macro_rules! extractors {
    ($($name:ty),*) => {$(
        impl FromRequest for $name {
            type Error = actix_web::Error;
            type Future = Ready<Result<Self, Self::Error>>;

            fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
                ready(Self::of(request).map_err(Into::into))
            }
        }
    )*};
}
extractors!(Visit, Desk);
