//! Replays and their results. A replay's lock guards those.

use diesel::prelude::*;
use diesel::{delete, insert_into, update};
use strum::VariantArray;

use super::schema::{replay_results as results, replays};
use super::{Conn, Result, big, from_json};
use crate::domain::id::{ReplayId, WorkspaceId};
use crate::domain::plan::Plan;
use crate::domain::replay::{CaseResult, Finding, Replay};

/// `plans` are production's and the draft's.
pub fn insert(c: &mut Conn, workspace: WorkspaceId, replay: &Replay, plans: &[Plan; 2]) -> Result<()> {
    let content = (replays::plans.eq(serde_json::to_string(plans)?), replays::body.eq(serde_json::to_string(replay)?));
    let row = (replays::id.eq(replay.id), replays::workspace_id.eq(workspace), replays::team.eq(&replay.team), content);
    q!(c, insert_into(replays::table).values(row).execute(c))?;
    Ok(())
}

pub fn save(c: &mut Conn, replay: &Replay) -> Result<()> {
    q!(c, update(replays::table.find(replay.id)).set(replays::body.eq(serde_json::to_string(replay)?)).execute(c))?;
    Ok(())
}

pub fn lock(c: &mut Conn, workspace: WorkspaceId, id: ReplayId) -> Result<Option<Replay>> {
    let query = replays::table.find(id).filter(replays::workspace_id.eq(workspace)).select(replays::body);
    Ok(from_json(q!(c, query, locked.load(c))?)?.pop())
}

/// Newest first.
pub fn of_team(c: &mut Conn, workspace: WorkspaceId, team: &str) -> Result<Vec<Replay>> {
    let query = replays::table.filter(replays::workspace_id.eq(workspace)).filter(replays::team.eq(team));
    from_json(q!(c, query.order(replays::id.desc()).select(replays::body).load(c))?)
}

pub fn plans(c: &mut Conn, id: ReplayId) -> Result<Option<[Plan; 2]>> {
    Ok(from_json(q!(c, replays::table.find(id).select(replays::plans).load(c))?)?.pop())
}

/// With its results.
pub fn remove(c: &mut Conn, workspace: WorkspaceId, id: ReplayId) -> Result<()> {
    lock(c, workspace, id)?;
    q!(c, delete(results::table.filter(results::replay_id.eq(id))).execute(c))?;
    q!(c, delete(replays::table.find(id)).execute(c))?;
    Ok(())
}

pub fn add_case(c: &mut Conn, id: ReplayId, position: i64, it: &CaseResult) -> Result<()> {
    let content = (results::rank.eq(rank(None)), results::body.eq(serde_json::to_string(it)?));
    let row = (results::replay_id.eq(id), results::position.eq(position), results::conversation_id.eq(it.conversation), content);
    q!(c, insert_into(results::table).values(row).execute(c))?;
    Ok(())
}

/// Returns false if it has a result already, or has been erased.
pub fn set_result(c: &mut Conn, id: ReplayId, position: i64, it: &CaseResult) -> Result<bool> {
    let content = (results::rank.eq(rank(it.finding)), results::body.eq(serde_json::to_string(it)?));
    Ok(q!(c, update(results::table.find((id, position)).filter(results::rank.eq(rank(None)))).set(content).execute(c))? == 1)
}

pub fn unplayed(c: &mut Conn, id: ReplayId) -> Result<Vec<i64>> {
    let query = results::table.filter(results::replay_id.eq(id)).filter(results::rank.eq(rank(None)));
    Ok(q!(c, query.order(results::position).select(results::position).load(c))?)
}

pub fn result(c: &mut Conn, id: ReplayId, position: i64) -> Result<Option<CaseResult>> {
    Ok(from_json(q!(c, results::table.find((id, position)).select(results::body).load(c))?)?.pop())
}

/// The worst first, and last those that were not played.
pub fn results(c: &mut Conn, id: ReplayId, first: usize, most: usize) -> Result<Vec<CaseResult>> {
    let query = results::table.filter(results::replay_id.eq(id)).order((results::rank, results::position));
    from_json(q!(c, query.offset(big(first)).limit(big(most)).select(results::body).load(c))?)
}

fn rank(finding: Option<Finding>) -> i64 {
    big(Finding::VARIANTS.iter().position(|each| Some(*each) == finding).unwrap_or(usize::MAX))
}
