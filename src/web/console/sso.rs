//! The way to the OpenID Connect provider, and back.

use std::time::Duration;

use actix_web::http::StatusCode;
use maud::{Html, html};
use serde::{Deserialize, Serialize};
use url::form_urlencoded::byte_serialize;

use super::form::Refusal;
use super::visit::{Visit, redirect};
use super::{Page, cookies};
use crate::actions;
use crate::domain::id::PersonId;
use crate::net::oidc::{Attempt, Oidc};
use crate::web::error::{HttpError, HttpResult};

const ATTEMPT_TIME: Duration = Duration::from_mins(15);

/// It is kept sealed in a cookie, which ties the answer to the browser that left.
#[derive(Serialize, Deserialize)]
struct Journey {
    attempt: Attempt,
    next: Option<String>,
    invitation: Option<String>,
    /// Set where someone connects the provider to their account.
    connecting: Option<PersonId>,
}

pub fn button(visit: &Visit, name: &str, value: &str) -> Html {
    html! {
        @if visit.site.oidc.is_some() {
            a.button href={ "/oidc/start?" (name) "=" (String::from_iter(byte_serialize(value.as_bytes()))) } { "Continue with single sign-on" }
            p.or { "or" }
        }
    }
}

pub(super) async fn start(visit: Visit) -> Page {
    let (url, attempt) = provider(&visit)?.start().await.map_err(failed)?;
    let connecting = visit.signed_in.as_ref().filter(|_| visit.query("connect").is_some()).map(|me| me.person.id);
    let journey = Journey { attempt, next: visit.query("next"), invitation: visit.query("invitation"), connecting };
    cookies::with_sealed(redirect(url.as_str()), &visit, cookies::ATTEMPT, &journey, ATTEMPT_TIME)
}

pub(super) async fn finish(visit: Visit) -> Page {
    let provider = provider(&visit)?;
    let (Some(journey), Some(state), Some(code)) =
        (cookies::unseal::<Journey>(&visit, cookies::ATTEMPT), visit.query("state"), visit.query("code"))
    else {
        return Ok(visit.go_with_fault("/sign-in", "the sign-in was cancelled, or took too long; try again"));
    };
    let identity = provider.finish(journey.attempt, &state, &code).await.map_err(failed)?;
    let response = match journey.connecting.filter(|id| visit.signed_in.as_ref().is_some_and(|me| me.person.id == *id)) {
        Some(id) => {
            visit.report(actions::sso::connect(&visit.gateway, id, identity).await, "/account", "Single sign-on is connected")?
        }
        None => match actions::sso::sign_in(&visit.gateway, identity, journey.invitation.as_deref()).await {
            Ok(session) => visit.enter(&session, &journey.next.unwrap_or_default()),
            Err(error) => visit.go_with_fault("/sign-in", &Refusal::of(error)?.message),
        },
    };
    Ok(cookies::with(response, &visit.request, cookies::ATTEMPT, "", Duration::ZERO))
}

fn provider(visit: &Visit) -> HttpResult<&Oidc> {
    visit.site.oidc.as_ref().ok_or_else(HttpError::not_found)
}

fn failed(error: anyhow::Error) -> HttpError {
    tracing::warn!("a single sign-on failed: {error:#}");
    HttpError::new(StatusCode::BAD_GATEWAY, "single sign-on failed; try again, or ask the operator to look at the log")
}
