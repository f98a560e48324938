use actix_web::web::{Data, Json, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Body;
use crate::actions::patch::Patch;
use crate::actions::{self, Actor};
use crate::domain::budget::Budget;
use crate::domain::calendar::Month;
use crate::domain::role::Role;
use crate::domain::usage::{Grouping, Totals};
use crate::web::Site;
use crate::web::error::HttpResult;
use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Period {
    /// Such as 2027-01. Left out, this month.
    month: Option<Month>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct UsageView {
    month: Month,
    #[serde(flatten)]
    total: Totals,
    currency: String,
    /// The share of the monthly cap, if there is one.
    cap_percent: Option<i64>,
    unpriced_models: BTreeSet<String>,
    by_day: BTreeMap<String, Totals>,
    /// With agents that answer alone.
    by_team: BTreeMap<String, Totals>,
    by_specialist: BTreeMap<String, Totals>,
    /// Customers' turns alone, under keys such as `support v2`.
    by_release: BTreeMap<String, Totals>,
    /// Tests are under the empty key.
    by_channel: BTreeMap<String, Totals>,
}

pub(super) async fn show(actor: Actor, period: Query<Period>, site: Data<Site>) -> HttpResult<Json<UsageView>> {
    let report = actions::usage::report(&site.gateway, &actor, period.month).await?;
    let (total, budget) = (report.total(), &actor.workspace(&site.gateway, Role::Admin)?.setup.budget);
    Ok(Json(UsageView {
        month: report.month,
        total,
        currency: budget.currency.clone(),
        cap_percent: budget.has_cap().then(|| budget.percent_used(total.tokens, total.cost)),
        by_day: report.by(Grouping::Day),
        by_team: report.by(Grouping::Team),
        by_specialist: report.by(Grouping::Specialist),
        by_channel: report.by(Grouping::Channel),
        by_release: report
            .by_release()
            .into_iter()
            .map(|((team, number), totals)| (format!("{team} v{number}"), totals))
            .collect(),
        unpriced_models: report.unpriced,
    }))
}

pub(super) async fn export(actor: Actor, period: Query<Period>, site: Data<Site>) -> HttpResult<HttpResponse> {
    Ok(csv_file(actions::usage::csv(&site.gateway, &actor, period.month).await?))
}

pub fn csv_file((month, rows): (Month, Vec<u8>)) -> HttpResponse {
    let name = ContentDisposition::attachment(format!("usage-{month}.csv"));
    HttpResponse::Ok().content_type("text/csv; charset=utf-8").insert_header(name).body(rows)
}

pub(super) async fn budget(actor: Actor, site: Data<Site>) -> HttpResult<Json<Budget>> {
    Ok(Json(actor.workspace(&site.gateway, Role::Admin)?.setup.budget.clone()))
}

pub(super) async fn set_budget(actor: Actor, new: Body<Patch<Budget>>, site: Data<Site>) -> HttpResult<Json<Budget>> {
    actions::usage::set_budget(&site.gateway, &actor, new.0).await?;
    budget(actor, site).await
}
