//! Counts ended turns into the usage by day, away from the path to a reply, and watches the monthly cap.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Gateway, Tx, mail};
use crate::domain::budget::{Budget, WARNING_PERCENT};
use crate::domain::calendar::Month;
use crate::domain::id::WorkspaceId;
use crate::domain::job::Letter;
use crate::domain::role::Role;
use crate::domain::usage::{Counts, Place, Report};
use crate::store::{self, Result};

/// On SQLite every other write waits meanwhile.
const TURNS_AT_ONCE: usize = 128;

/// For one workspace, or for all.
pub async fn catch_up(gateway: &Arc<Gateway>, only: Option<WorkspaceId>) -> Result<()> {
    let waiting = gateway.store.read(store::usage::waiting_workspaces).await?;
    for workspace in waiting.into_iter().filter(|each| only.is_none_or(|only| only == *each)) {
        while gateway.change(move |tx| count(tx, workspace)).await? {}
    }
    Ok(())
}

/// Returns whether more may wait.
fn count(tx: &mut Tx<'_>, workspace: WorkspaceId) -> Result<bool> {
    store::usage::lock_standing(tx.c, workspace)?;
    let (turns, mut rows) = (store::usage::take_turns(tx.c, workspace, TURNS_AT_ONCE)?, BTreeMap::<_, Counts>::new());
    let has_more = turns.len() == TURNS_AT_ONCE;
    turns.into_iter().for_each(|turn| turn.add_to(&mut rows));
    let tallies = store::usage::take_tallies(tx.c, workspace)?;
    add(tx, workspace, rows.into_iter().chain(tallies)).map(|()| has_more)
}

pub(super) fn add(tx: &mut Tx<'_>, workspace: WorkspaceId, rows: impl IntoIterator<Item = (Place, Counts)>) -> Result<()> {
    store::usage::lock_standing(tx.c, workspace)?;
    for (place, counts) in rows {
        store::usage::add(tx.c, workspace, &place, &counts)?;
    }
    // The catalog may be behind an edit that held the standing's lock a moment ago.
    let budget = store::setup::budget(tx.c, workspace)?;
    if budget.has_cap() {
        update_standing(tx, workspace, &budget)?;
    }
    Ok(())
}

pub fn update_standing(tx: &mut Tx<'_>, workspace: WorkspaceId, budget: &Budget) -> Result<()> {
    store::usage::lock_standing(tx.c, workspace)?;
    let month = Month::of(tx.now);
    let total = Report::new(month, store::usage::of_month(tx.c, workspace, month)?, budget).total();
    let (before, percent) = (store::usage::percent(tx.c, workspace, month)?, budget.percent_used(total.tokens, total.cost));
    store::usage::set_percent(tx.c, workspace, month, percent)?;
    let has_crossed = [WARNING_PERCENT, 100].into_iter().any(|mark| before < mark && mark <= percent);
    if has_crossed { tell_owners(tx, workspace, percent.min(100)) } else { Ok(()) }
}

fn tell_owners(tx: &mut Tx<'_>, id: WorkspaceId, percent: i64) -> Result<()> {
    let workspace = store::workspace::get(tx.c, id)?;
    let subject = format!("{} has used {percent}% of its monthly cap", workspace.name);
    let page = tx.gateway.link_to(&format!("app/{}/usage", workspace.slug));
    let text = format!("{subject}.\n\nAt the cap, customers get the fallback reply and wait for a person.\n\n{page}\n");
    for (owner, _) in store::person::members(tx.c, id)?.into_iter().filter(|(_, role)| *role == Role::Owner) {
        mail::enqueue(tx, id, &Letter { to: owner.email, subject: subject.clone(), text: text.clone() })?;
    }
    Ok(())
}
