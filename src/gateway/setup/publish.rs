//! Makes plans live. A protected team's edits go into its draft, and only [`release`] changes what its customers get.

use std::collections::HashSet;

use crate::domain::difference;
use crate::domain::id::WorkspaceId;
use crate::domain::plan::{Plan, Responder};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::gateway::{Tx, calls};
use crate::store::{self, Conn, Result};

pub(super) fn all<E: From<store::Error> + From<Problem>>(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    by: &str,
    setup: &Setup,
) -> std::result::Result<(), E> {
    let mut live = store::plan::live(tx.c, workspace)?;
    for (responder, plan) in setup.plans() {
        match (&responder, live.remove(&responder).map(|(_, production)| production)) {
            (_, Some(production)) if production == plan => {}
            (Responder::Team(key), Some(production)) if setup.teams.get(key).is_some_and(|team| team.protected) => {
                let needed = |what| {
                    format!(
                        "{} is protected, and its live release needs {what}; release a draft without it first",
                        setup.team_name(key)
                    )
                };
                setup.check_runnable(&production).map_err(|what| Problem::at("protected", needed(what)).within("teams", key))?;
                let (draft, safer) = (Responder::Draft(key.clone()), setup.safeguarded(production.clone()));
                if safer != production {
                    release(tx, workspace, (setup, key), &safer, (by, "A tool or a source has a new safeguard"))?;
                }
                if safer != plan && live.remove(&draft).is_none_or(|(_, old)| old != plan) {
                    store::plan::publish(tx.c, workspace, &draft, &plan, (by, ""), tx.now)?;
                }
            }
            (Responder::Team(key), production) => {
                let changes = production.map(|old| difference::summary(&difference::between(Some(&old), &plan, setup)));
                release(tx, workspace, (setup, key), &plan, (by, changes.as_deref().unwrap_or("The team was created")))?;
            }
            _ => drop(store::plan::publish(tx.c, workspace, &responder, &plan, (by, ""), tx.now)?),
        }
    }
    Ok(live.keys().try_for_each(|responder| store::plan::retire(tx.c, workspace, responder))?)
}

/// Makes `plan` the team's next release, and returns its number. Staff are mailed where customers are concerned.
pub fn release(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    (setup, team): (&Setup, &str),
    plan: &Plan,
    (by, note): (&str, &str),
) -> Result<i64> {
    let responder = Responder::Team(team.to_owned());
    let number = store::plan::publish(tx.c, workspace, &responder, plan, (by, note), tx.now)?;
    if let Some(known) = tx.gateway.catalog.get(workspace).filter(|_| !setup.live_on(&responder).is_empty()) {
        let (subject, text) = (format!("{} v{number} is live", setup.team_name(team)), format!("{by}: {note}"));
        calls::mail_staff(tx, &known, ("releases", Role::Agent), subject, &text, &format!("teams/{team}/releases"))?;
    }
    Ok(number)
}

/// Keeps what a roll-back needs of the sources that an edit takes away.
pub(super) fn retire_sources(c: &mut Conn, workspace: WorkspaceId, before: &Setup, after: &Setup) -> Result<()> {
    for (key, agent) in &before.agents {
        let kept: HashSet<_> = after.agents.get(key).into_iter().flat_map(|it| &it.knowledge).map(|it| it.shelf.id).collect();
        for source in agent.knowledge.iter().filter(|source| !kept.contains(&source.shelf.id)) {
            store::knowledge::retire(c, workspace, key, source)?;
        }
    }
    Ok(())
}
