use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::Serialize;

use super::teams::{One, Owned};
use super::{Body, Done, Page, Paging};
use crate::actions::Actor;
use crate::actions::replay::{self as action, Options};
use crate::domain::id::ReplayId;
use crate::domain::replay::{CaseResult, Replay};
use crate::web::Site;
use crate::web::error::HttpResult;

type Named = Path<Owned<ReplayId>>;

#[derive(Serialize, JsonSchema)]
pub(super) struct ReplayView {
    #[serde(flatten)]
    replay: Replay,
    /// Whether it played the team as it is now.
    is_current: bool,
}

pub(super) async fn list(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<Replay>>> {
    Ok(Page::whole(action::list(&site.gateway, &actor, &one.team).await?))
}

pub(super) async fn start(
    actor: Actor,
    one: Path<One>,
    options: Body<Options>,
    site: Data<Site>,
) -> HttpResult<(Json<Replay>, StatusCode)> {
    Ok((Json(action::start(&site.gateway, &actor, &one.team, options.0).await?), StatusCode::CREATED))
}

pub(super) async fn show(actor: Actor, one: Named, site: Data<Site>) -> HttpResult<Json<ReplayView>> {
    let replay = action::find(&site.gateway, &actor, &one.team, one.id).await?;
    Ok(Json(ReplayView { is_current: action::is_current(&site.gateway, &actor, &replay).await?, replay }))
}

pub(super) async fn results(
    actor: Actor,
    one: Named,
    paging: Query<Paging<usize>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<CaseResult>>> {
    let first = paging.cursor.unwrap_or(0);
    let results = action::results(&site.gateway, &actor, &one.team, one.id, first, paging.wanted()).await?;
    Ok(paging.page(results, |_| first.saturating_add(paging.wanted() - 1)))
}

pub(super) async fn stop(actor: Actor, one: Named, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::stop(&site.gateway, &actor, &one.team, one.id).await.map(|()| Done)?)
}
