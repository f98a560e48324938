use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::teams::{self, One, TeamView};
use super::{Body, Done, Page, Paging};
use crate::actions::release::{self as action, Proposal, Reach};
use crate::actions::{self, Actor};
use crate::domain::difference::Difference;
use crate::domain::id::PlanId;
use crate::domain::release::{Release, ReleaseRequest};
use crate::domain::role::Role;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize)]
pub(super) struct Numbered {
    team: String,
    number: i64,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ReleaseView {
    #[serde(flatten)]
    release: Release,
    /// From the release before. Only admins get them.
    changes: Vec<Difference>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct DraftView {
    /// It changes with every edit.
    draft: PlanId,
    changes: Vec<Difference>,
    request: Option<ReleaseRequest>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Released {
    number: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Protection {
    protected: bool,
}

pub(super) async fn list(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<i64>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<ReleaseView>>> {
    let all = action::list(&site.gateway, &actor, &one.team, paging.cursor, paging.wanted()).await?;
    Ok(paging
        .page(all.into_iter().map(|(release, changes)| ReleaseView { release, changes }).collect(), |last| last.release.number))
}

pub(super) async fn draft(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<DraftView>> {
    let (draft, changes) =
        action::draft(&site.gateway, &actor, &one.team)?.ok_or_else(|| actions::Error::NotFound("draft".to_owned()))?;
    let request =
        actor.workspace(&site.gateway, Role::Admin)?.setup.teams.get(&one.team).and_then(|team| team.release_request.clone());
    Ok(Json(DraftView { draft, changes, request }))
}

pub(super) async fn ask(actor: Actor, one: Path<One>, proposal: Body<Proposal>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::ask(&site.gateway, &actor, &one.team, proposal.0).await.map(|()| Done)?)
}

pub(super) async fn release(
    actor: Actor,
    one: Path<One>,
    proposal: Body<Proposal>,
    site: Data<Site>,
) -> HttpResult<(Json<Released>, StatusCode)> {
    Ok((Json(Released { number: action::release(&site.gateway, &actor, &one.team, proposal.0).await? }), StatusCode::CREATED))
}

pub(super) async fn discard(actor: Actor, one: Path<One>, reach: Query<Reach>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::discard(&site.gateway, &actor, &one.team, None, *reach).await.map(|()| Done)?)
}

pub(super) async fn roll_back(
    actor: Actor,
    one: Path<Numbered>,
    reach: Query<Reach>,
    site: Data<Site>,
) -> HttpResult<Json<Released>> {
    Ok(Json(Released { number: action::roll_back(&site.gateway, &actor, &one.team, one.number, *reach).await? }))
}

pub(super) async fn protect(
    actor: Actor,
    one: Path<One>,
    wanted: Body<Protection>,
    site: Data<Site>,
) -> HttpResult<Json<TeamView>> {
    action::protect(&site.gateway, &actor, &one.team, wanted.0.protected).await?;
    teams::find(&actor, &site, &one.team)
}
