use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::receipts::ReceiptView;
use super::{Body, Done, Page, Paging};
use crate::actions::{Actor, schedule as action};
use crate::domain::clock::Timestamp;
use crate::domain::id::{RunId, ScheduleId};
use crate::domain::role::Role;
use crate::domain::schedule::{PREVIEWED, Schedule, ScheduleRun};
use crate::gateway::webhook;
use crate::store::schedule::Scheduled;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize)]
pub(super) struct One {
    id: ScheduleId,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ScheduleView {
    #[serde(flatten)]
    it: Scheduled,
    next_runs: Vec<Timestamp>,
    /// Signs what its webhook gets.
    webhook_secret: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RunView {
    #[serde(flatten)]
    run: ScheduleRun,
    receipt: Option<ReceiptView>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Wish {
    /// Added to its instructions, for this run.
    #[serde(default)]
    extra: String,
}

fn view(actor: &Actor, site: &Site, it: Scheduled) -> HttpResult<ScheduleView> {
    let workspace = actor.workspace(&site.gateway, Role::Agent)?;
    let next_runs =
        it.next_at.into_iter().flat_map(|next| [next].into_iter().chain(it.schedule.times_after(next))).take(PREVIEWED).collect();
    let webhook_secret = it.schedule.webhook_url.as_ref().map(|url| webhook::secret_for(&site.gateway, &workspace, url));
    Ok(ScheduleView { it, next_runs, webhook_secret })
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<ScheduleView>>> {
    let all = action::list(&site.gateway, &actor).await?.into_iter().rev();
    Ok(Page::whole(all.map(|it| view(&actor, &site, it)).collect::<HttpResult<Vec<_>>>()?))
}

pub(super) async fn create(
    actor: Actor,
    schedule: Body<Schedule>,
    site: Data<Site>,
) -> HttpResult<(Json<ScheduleView>, StatusCode)> {
    Ok((Json(view(&actor, &site, action::save(&site.gateway, &actor, None, schedule.0).await?)?), StatusCode::CREATED))
}

pub(super) async fn replace(
    actor: Actor,
    one: Path<One>,
    schedule: Body<Schedule>,
    site: Data<Site>,
) -> HttpResult<Json<ScheduleView>> {
    view(&actor, &site, action::save(&site.gateway, &actor, Some(one.id), schedule.0).await?).map(Json)
}

pub(super) async fn remove(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove(&site.gateway, &actor, one.id).await.map(|()| Done)?)
}

pub(super) async fn run_now(
    actor: Actor,
    one: Path<One>,
    wish: Body<Wish>,
    site: Data<Site>,
) -> HttpResult<(Json<ScheduleRun>, StatusCode)> {
    Ok((Json(action::run_now(&site.gateway, &actor, one.id, &wish.0.extra).await?), StatusCode::CREATED))
}

pub(super) async fn runs(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<RunId>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<RunView>>> {
    let runs = action::runs(&site.gateway, &actor, one.id, paging.cursor, paging.wanted()).await?;
    Ok(paging.page(runs.into_iter().map(|(run, receipt)| RunView { run, receipt: receipt.map(Into::into) }).collect(), |last| {
        last.run.id
    }))
}
