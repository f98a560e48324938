//! Releasing a draft, discarding it, and rolling back.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::team::{check_gates, edit_teams, named};
use super::{Actor, Error, Result, audit, missing, tool};
use crate::domain::difference;
use crate::domain::difference::Difference;
use crate::domain::id::{PlanId, WorkspaceId};
use crate::domain::knowledge::{Shelf, Source};
use crate::domain::plan::{Member, Plan, Responder};
use crate::domain::problem::Problem;
use crate::domain::release::{Release, ReleaseRequest};
use crate::domain::role::Role;
use crate::domain::setup::{Agent, Setup};
use crate::domain::team::Team;
use crate::gateway::{Gateway, Tx, calls, import, setup};
use crate::store;

const NOTE_CHARACTERS: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    /// The one that was reviewed.
    pub draft: PlanId,
    #[serde(default)]
    pub note: String,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reach {
    /// Go on where that changes other teams or channels too, which share an agent or a tool.
    pub others: bool,
}

/// Newest first, each with what it changed. Only admins get that, since it shows tools.
pub async fn list(
    gateway: &Gateway,
    actor: &Actor,
    team: &str,
    before: Option<i64>,
    most: usize,
) -> Result<Vec<(Release, Vec<Difference>)>> {
    let (workspace, responder) = (named(gateway, actor, Role::Agent, team)?, Responder::Team(team.to_owned()));
    let id = workspace.id;
    let all = gateway.store.read(move |c| store::plan::releases(c, id, &responder, before, most + 1)).await?;
    let earlier = all.iter().skip(1).map(|(_, plan)| Some(plan)).chain([None]);
    let changes = |old, new| if actor.is(Role::Admin) { difference::between(old, new, &workspace.setup) } else { Vec::new() };
    Ok(all.iter().zip(earlier).take(most).map(|((release, plan), old)| (release.clone(), changes(old, plan))).collect())
}

/// None where the team has no draft.
pub fn draft(gateway: &Gateway, actor: &Actor, team: &str) -> Result<Option<(PlanId, Vec<Difference>)>> {
    let workspace = named(gateway, actor, Role::Admin, team)?;
    let [production, draft] = [Responder::Team, Responder::Draft].map(|kind| workspace.plans.get(&kind(team.to_owned())));
    Ok(draft.map(|(id, draft)| (*id, difference::between(production.map(|(_, plan)| plan), draft, &workspace.setup))))
}

/// Only an owner takes the protection off.
pub async fn protect(gateway: &Arc<Gateway>, actor: &Actor, key: &str, protected: bool) -> Result<()> {
    actor.acting_as(if protected { Role::Admin } else { Role::Owner })?;
    change(gateway, actor, key, move |tx, actor, setup, key| {
        if !protected && store::plan::live(tx.c, actor.workspace)?.contains_key(&Responder::Draft(key.to_owned())) {
            return Err(Error::Conflict("the team has a draft; release or discard it first".to_owned()));
        }
        let team = team(setup, key)?;
        (team.protected, team.release_request) = (protected, None);
        Ok(())
    })
    .await
}

pub async fn ask(gateway: &Arc<Gateway>, actor: &Actor, key: &str, proposal: Proposal) -> Result<()> {
    let workspace = actor.workspace(gateway, Role::Admin)?;
    change(gateway, actor, key, move |tx, actor, setup, key| {
        let (_, note) = reviewed(tx, actor, setup, key, &proposal)?;
        let subject = format!("{} asks you to release {}", actor.called, setup.team_name(key));
        calls::mail_staff(tx, &workspace, ("requests", Role::Owner), subject, &note, &format!("teams/{key}/releases"))?;
        audit::record(tx, actor, "Asked for a release", format!("{key}: {note}"))?;
        team(setup, key)?.release_request =
            Some(ReleaseRequest { author: actor.called.clone(), note, draft: proposal.draft, created_at: tx.now });
        Ok(())
    })
    .await
}

/// Returns the release's number.
pub async fn release(gateway: &Arc<Gateway>, actor: &Actor, key: &str, proposal: Proposal) -> Result<i64> {
    actor.acting_as(Role::Owner)?;
    change(gateway, actor, key, move |tx, actor, setup, key| {
        let (plan, note) = reviewed(tx, actor, setup, key, &proposal)?;
        team(setup, key)?.release_request = None;
        publish(tx, actor, (setup, key), &plan, "Released a team", &note)
    })
    .await
}

/// The team and its agents go back to production. With `seen`, a draft that has changed since is kept.
pub async fn discard(gateway: &Arc<Gateway>, actor: &Actor, key: &str, seen: Option<PlanId>, reach: Reach) -> Result<()> {
    change(gateway, actor, key, move |tx, actor, setup, key| {
        let (production, _) = sides(tx, actor, key, seen)?;
        restore(tx, actor, (setup, key), &production, true, reach)?;
        let team = team(setup, key)?;
        team.restore(&production);
        team.release_request = None;
        audit::record(tx, actor, "Discarded a draft", key.to_owned())
    })
    .await
}

/// It becomes the next release, whose number is returned. A protected team keeps its edits, as its draft.
pub async fn roll_back(gateway: &Arc<Gateway>, actor: &Actor, key: &str, number: i64, reach: Reach) -> Result<i64> {
    actor.acting_as(Role::Owner)?;
    change(gateway, actor, key, move |tx, actor, setup, key| {
        let found =
            store::plan::releases(tx.c, actor.workspace, &Responder::Team(key.to_owned()), Some(number.saturating_add(1)), 1)?
                .pop();
        let (_, plan) =
            found.filter(|(release, _)| release.number == number).ok_or_else(|| missing("release", &number.to_string()))?;
        let is_protected = team(setup, key)?.protected;
        let plan = setup.safeguarded(plan);
        restore(tx, actor, (setup, key), &plan, !is_protected, reach)?;
        setup.check_runnable(&plan).map_err(|what| Error::Conflict(format!("v{number} needs {what}; bring that back first")))?;
        if !is_protected {
            team(setup, key)?.restore(&plan);
        }
        publish(tx, actor, (setup, key), &plan, "Rolled back a team", &format!("Rolled back to v{number}"))
    })
    .await
}

fn publish(tx: &mut Tx<'_>, actor: &Actor, (setup, key): (&Setup, &str), plan: &Plan, deed: &str, note: &str) -> Result<i64> {
    let number = setup::release(tx, actor.workspace, (setup, key), plan, (&actor.name, note))?;
    audit::record(tx, actor, deed, format!("{key} v{number}: {note}")).map(|()| number)
}

/// Production and the draft.
fn sides(tx: &mut Tx<'_>, actor: &Actor, key: &str, seen: Option<PlanId>) -> Result<(Plan, Plan)> {
    let mut live = store::plan::live(tx.c, actor.workspace)?;
    let [production, draft] = [Responder::Team, Responder::Draft].map(|kind| live.remove(&kind(key.to_owned())));
    let ((_, production), (id, draft)) =
        production.zip(draft).ok_or_else(|| Error::Conflict("the team has no draft".to_owned()))?;
    let is_current = seen.is_none_or(|seen| seen == id);
    is_current
        .then_some((production, draft))
        .ok_or_else(|| Error::Conflict("the draft was edited after you opened this; look at it again".to_owned()))
}

/// The draft and its note.
fn reviewed(tx: &mut Tx<'_>, actor: &Actor, setup: &mut Setup, key: &str, proposal: &Proposal) -> Result<(Plan, String)> {
    let ((production, draft), note) = (sides(tx, actor, key, Some(proposal.draft))?, proposal.note.trim());
    // A release would drop a specialist whose hint was edited.
    if let Some(pending) = team(setup, key)?.pending().next() {
        return Err(Error::Conflict(format!("`{}` is pending; approve or remove it first", pending.alias)));
    }
    if note.chars().count() > NOTE_CHARACTERS {
        return Err(Problem::at("note", format!("use {NOTE_CHARACTERS} characters at most")).into());
    }
    let usual = || difference::summary(&difference::between(Some(&production), &draft, setup));
    let note = if note.is_empty() { usual() } else { note.to_owned() };
    Ok((draft, note))
}

/// Puts the plan's agents and tools into the set-up: all of them, or only those without which it could not run.
fn restore(
    tx: &mut Tx<'_>,
    actor: &Actor,
    (setup, team): (&mut Setup, &str),
    plan: &Plan,
    replaces: bool,
    reach: Reach,
) -> Result<()> {
    let before: HashMap<_, _> = setup.plans().collect();
    for member in plan.members() {
        for (key, old) in member.tools.iter().filter(|(key, old)| replaces || !setup.toolbox.has(key, old)).collect::<Vec<_>>() {
            let moved = |_| {
                Error::Conflict(format!(
                    "the tool `{key}` has moved to another host, and its credentials stay there; remove those first"
                ))
            };
            tool::put(setup, key, old.clone()).map_err(moved)?;
        }
        if replaces || !setup.agents.contains_key(&member.agent) {
            let knowledge = sources(tx, actor.workspace, setup.agents.get(&member.agent), member)?;
            setup.restore_agent(member, knowledge);
        }
    }
    let changed = setup.plans().filter(|(other, now)| before.get(other).is_some_and(|was| was != now));
    match Vec::from_iter(changed.filter_map(|(other, _)| setup.bystander(&other, team))).as_slice() {
        names @ [_, ..] if !reach.others => {
            Err(Error::Conflict(format!("that changes {} too; add `?others=true` to go on", names.join(", "))))
        }
        _ => Ok(()),
    }
}

/// A site or a file that the plan does not have is not read again.
fn sources(tx: &mut Tx<'_>, workspace: WorkspaceId, today: Option<&Agent>, member: &Member) -> Result<Vec<Source>> {
    import::cancel(tx, workspace, |it| it.agent == member.agent && member.knowledge.iter().all(|shelf| shelf.name != it.name))?;
    let current: HashMap<_, _> = today.into_iter().flat_map(|it| &it.knowledge).map(|it| (it.shelf.id, it)).collect();
    let source = |shelf: &Shelf| {
        let known = match current.get(&shelf.id) {
            Some(source) => Some((*source).clone()),
            None => store::knowledge::retired(tx.c, workspace, &member.agent, shelf.id)?,
        };
        Ok(Source { shelf: shelf.clone(), ..known.unwrap_or_else(|| Source::new(String::new(), &[])) })
    };
    member.knowledge.iter().map(source).collect()
}

fn team<'a>(setup: &'a mut Setup, key: &str) -> Result<&'a mut Team> {
    check_gates(&setup.gates)?;
    setup.teams.get_mut(key).ok_or_else(|| missing("team", key))
}

async fn change<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    key: &str,
    work: impl FnOnce(&mut Tx<'_>, &Actor, &mut Setup, &str) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (by, key) = (actor.clone(), key.to_owned());
    edit_teams(gateway, actor, move |tx, setup| team(setup, &key).map(drop).and_then(|()| work(tx, &by, setup, &key))).await
}
