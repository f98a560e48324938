use std::collections::{BTreeMap, HashMap};

use diesel::dsl::max;
use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{live_plans, plans};
use super::{Conn, Result, big};
use crate::domain::clock::Timestamp;
use crate::domain::id::{PlanId, WorkspaceId};
use crate::domain::plan::{Plan, Responder};
use crate::domain::release::Release;

const RELEASE: (plans::number, plans::author, plans::note, plans::created_at) =
    (plans::number, plans::author, plans::note, plans::created_at);

pub fn live(c: &mut Conn, workspace: WorkspaceId) -> Result<HashMap<Responder, (PlanId, Plan)>> {
    let query = live_plans::table.inner_join(plans::table).filter(live_plans::workspace_id.eq(workspace));
    let rows: Vec<(String, PlanId, String)> = q!(c, query.select((plans::responder, plans::id, plans::body)).load(c))?;
    rows.into_iter()
        .map(|(responder, id, body)| Ok((serde_json::from_value(responder.into())?, (id, serde_json::from_str(&body)?))))
        .collect()
}

pub fn get(c: &mut Conn, workspace: WorkspaceId, id: PlanId) -> Result<Plan> {
    let body: String = q!(c, plans::table.find(id).filter(plans::workspace_id.eq(workspace)).select(plans::body).get_result(c))?;
    Ok(serde_json::from_str(&body)?)
}

/// Stores `plan` under the responder's next number, and makes it live. Returns the number.
pub fn publish(
    c: &mut Conn,
    workspace: WorkspaceId,
    responder: &Responder,
    plan: &Plan,
    (author, note): (&str, &str),
    now: Timestamp,
) -> Result<i64> {
    let (id, responder) = (PlanId::generate(), responder.to_string());
    let earlier = plans::table.filter(plans::workspace_id.eq(workspace)).filter(plans::responder.eq(&responder));
    let last: Option<i64> = q!(c, earlier.select(max(plans::number)).get_result(c))?;
    let number = last.unwrap_or(0) + 1;
    let row = (
        plans::id.eq(id),
        plans::workspace_id.eq(workspace),
        plans::responder.eq(&responder),
        plans::number.eq(number),
        plans::author.eq(author),
        plans::note.eq(note),
        plans::body.eq(serde_json::to_string(plan)?),
        plans::created_at.eq(now),
    );
    q!(c, insert_into(plans::table).values(row).execute(c))?;
    let pointer = live_plans::plan_id.eq(id);
    let row = (live_plans::workspace_id.eq(workspace), live_plans::responder.eq(&responder), pointer);
    q!(
        c,
        insert_into(live_plans::table)
            .values(row)
            .on_conflict(live_plans::table.primary_key())
            .do_update()
            .set(pointer)
            .execute(c)
    )?;
    Ok(number)
}

/// Its plans stay, for the receipts that name them.
pub fn retire(c: &mut Conn, workspace: WorkspaceId, responder: &Responder) -> Result<()> {
    q!(c, delete(live_plans::table.find((workspace, responder.to_string()))).execute(c))?;
    Ok(())
}

/// By the team's key.
pub fn live_releases(c: &mut Conn, workspace: WorkspaceId) -> Result<BTreeMap<String, Release>> {
    let query = live_plans::table.inner_join(plans::table).filter(live_plans::workspace_id.eq(workspace));
    let rows: Vec<(String, Release)> = q!(c, query.select((plans::responder, RELEASE)).load(c))?;
    Ok(rows.into_iter().filter_map(|(responder, release)| Some((responder.strip_prefix("team:")?.to_owned(), release))).collect())
}

/// Newest first.
pub fn releases(
    c: &mut Conn,
    workspace: WorkspaceId,
    of: &Responder,
    before: Option<i64>,
    most: usize,
) -> Result<Vec<(Release, Plan)>> {
    let query = plans::table.filter(plans::workspace_id.eq(workspace)).filter(plans::responder.eq(of.to_string()));
    let query = query.filter(plans::number.lt(before.unwrap_or(i64::MAX))).order(plans::number.desc()).limit(big(most));
    let rows: Vec<(Release, String)> = q!(c, query.select((RELEASE, plans::body)).load(c))?;
    rows.into_iter().map(|(release, body)| Ok((release, serde_json::from_str(&body)?))).collect()
}
