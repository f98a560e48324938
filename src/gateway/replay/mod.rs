//! Runs a replay. Each case's result is stored as it ends, so a replay that was cut off goes on with the rest.

mod allowance;
mod play;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use self::allowance::Allowance;
use self::play::Stage;
use super::{Gateway, Tx, jobs, usage};
use crate::domain::calendar::Month;
use crate::domain::id::{ReplayId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::replay::{CaseResult, Finding, Replay, ReplayState};
use crate::domain::usage::{Counts, Place};
use crate::store::{self, Conn, Result};

pub fn enqueue(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ReplayId) -> Result<()> {
    jobs::enqueue(tx, workspace, &Task::Replay(id))
}

/// `progress` hears of each result.
pub async fn run(gateway: &Arc<Gateway>, id: WorkspaceId, replay: ReplayId, progress: impl Fn(&CaseResult)) -> Result<()> {
    gateway.refresh().await?;
    let load = move |c: &mut Conn| {
        Ok((store::replay::lock(c, id, replay)?.zip(store::replay::plans(c, replay)?), store::replay::unplayed(c, replay)?))
    };
    let (found, unplayed) = gateway.store.write(load).await?;
    let (Some((it, [production, draft])), Some(workspace)) = (found, gateway.catalog.get(id)) else { return Ok(()) };
    let allowance = Allowance::new(it.token_budget.saturating_sub(it.tokens));
    let stage = async |plan| Stage::new(gateway, &workspace, &it, plan, &allowance).await;
    let (production, draft) = (stage(production).await?, stage(draft).await?);
    let play = |position| {
        let (production, draft, allowance, progress, has_draft) = (&production, &draft, &allowance, &progress, it.has_draft);
        async move {
            let Some(mut result) = next(gateway, id, replay, position).await?.filter(|_| !allowance.is_spent()) else {
                return Ok(());
            };
            let mut used = BTreeMap::new();
            let before = production.play(&result.case, &mut used).await;
            let after = if has_draft && before.is_some() { draft.play(&result.case, &mut used).await } else { before.clone() };
            if let Some((production, draft)) = before.zip(after) {
                result = CaseResult { finding: Some(Finding::of(&production, &draft)), production, draft, ..result };
                progress(&result);
            }
            gateway.change(move |tx| keep(tx, id, replay, (position, result), used)).await
        }
    };
    stream::iter(unplayed).map(play).buffer_unordered(it.at_once).try_collect::<()>().await?;
    let state = if allowance.is_spent() { ReplayState::OutOfTokens } else { ReplayState::Done };
    gateway.store.write(move |c| end(c, id, replay, state)).await
}

/// Does nothing to one that has ended.
pub fn end(c: &mut Conn, workspace: WorkspaceId, id: ReplayId, state: ReplayState) -> Result<()> {
    let running = store::replay::lock(c, workspace, id)?.filter(|it| it.state == ReplayState::Running);
    running.map_or(Ok(()), |it| store::replay::save(c, &Replay { state, ..it }))
}

/// None once the replay is stopped, as the monthly cap does too.
async fn next(gateway: &Arc<Gateway>, workspace: WorkspaceId, id: ReplayId, position: i64) -> Result<Option<CaseResult>> {
    let load = move |tx: &mut Tx<'_>| {
        if store::setup::budget(tx.c, workspace)?.has_cap() && store::usage::percent(tx.c, workspace, Month::of(tx.now))? >= 100 {
            end(tx.c, workspace, id, ReplayState::OutOfTokens)?;
        }
        let is_running = store::replay::lock(tx.c, workspace, id)?.is_some_and(|it| it.state == ReplayState::Running);
        if is_running { store::replay::result(tx.c, id, position) } else { Ok(None) }
    };
    gateway.change(load).await
}

fn keep(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    id: ReplayId,
    (position, result): (i64, CaseResult),
    used: BTreeMap<Place, Counts>,
) -> Result<()> {
    let tokens: i64 = used.values().map(|counts| counts.input_tokens + counts.output_tokens).sum();
    usage::add(tx, workspace, used)?;
    let Some(mut replay) = store::replay::lock(tx.c, workspace, id)? else { return Ok(()) };
    (replay.tokens, replay.updated_at) = (replay.tokens + usize::try_from(tokens).unwrap_or_default(), tx.now);
    if result.finding.is_some() && store::replay::set_result(tx.c, id, position, &result)? {
        replay.add(&result);
    }
    store::replay::save(tx.c, &replay)
}
