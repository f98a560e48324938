//! Starting, stopping and reading replays.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::team::named;
use super::{Actor, Error, Result, audit, case, missing, throttle};
use crate::domain::case::{MOST_CASES, TestCase};
use crate::domain::id::{ConversationId, ReplayId};
use crate::domain::plan::{Model, Plan, Responder};
use crate::domain::problem::Problem;
use crate::domain::replay::{CaseResult, Effort, Performance, Replay, ReplayState};
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::text::grouped;
use crate::gateway::catalog::Workspace;
use crate::gateway::{Gateway, Tx, replay};
use crate::store::{self, Conn};

pub const USUAL_TOKENS: usize = 1_000_000;
pub const MOST_CONVERSATIONS: usize = 500;
const MOST_TOKENS: usize = 1_000_000_000;
const USUAL_AT_ONCE: usize = 4;
const MOST_AT_ONCE: usize = 16;
const KEPT: usize = 10;

#[derive(Default, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Play the team's last N real conversations, 500 at most, in place of its cases
    #[arg(long, value_name = "N")]
    pub last: Option<usize>,
    /// The most that it may spend [default: 1000000]
    #[arg(long)]
    pub tokens: Option<usize>,
    /// The model that judges criteria and plays customers [default: production's reviewer, or else its coordinator's]
    #[arg(long, value_name = "PROVIDER/MODEL")]
    pub judge: Option<Model>,
    /// How many cases run at a time [default: 4]
    #[arg(long, value_name = "N")]
    pub at_once: Option<usize>,
}

/// It runs as a job.
pub async fn start(gateway: &Arc<Gateway>, actor: &Actor, team: &str, options: Options) -> Result<Replay> {
    prepare(gateway, actor, team, options, None, true).await
}

/// Runs it here, on `cases` if those are given, and returns when it has ended.
pub async fn run(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    team: &str,
    options: Options,
    cases: Option<Vec<TestCase>>,
    progress: impl Fn(&CaseResult),
) -> Result<Replay> {
    let id = prepare(gateway, actor, team, options, cases, false).await?.id;
    replay::run(gateway, actor.workspace, id, progress).await?;
    find(gateway, actor, team, id).await
}

pub async fn stop(gateway: &Arc<Gateway>, actor: &Actor, team: &str, id: ReplayId) -> Result<()> {
    let (_, workspace) = (find(gateway, actor, team, id).await?, actor.workspace);
    Ok(gateway.store.write(move |c| replay::end(c, workspace, id, ReplayState::Stopped)).await?)
}

/// Newest first.
pub async fn list(gateway: &Gateway, actor: &Actor, team: &str) -> Result<Vec<Replay>> {
    let (workspace, team, now) = (named(gateway, actor, Role::Admin, team)?.id, team.to_owned(), gateway.clock.now());
    Ok(gateway
        .store
        .read(move |c| store::replay::of_team(c, workspace, &team))
        .await?
        .into_iter()
        .map(|it| it.as_of(now))
        .collect())
}

pub async fn find(gateway: &Gateway, actor: &Actor, team: &str, id: ReplayId) -> Result<Replay> {
    list(gateway, actor, team).await?.into_iter().find(|it| it.id == id).ok_or_else(|| Error::NotFound("such replay".to_owned()))
}

/// Whether it played the team as it is now.
pub async fn is_current(gateway: &Gateway, actor: &Actor, replay: &Replay) -> Result<bool> {
    let (today, id) = (sides(&*actor.workspace(gateway, Role::Admin)?, &replay.team), replay.id);
    Ok(gateway.store.read(move |c| store::replay::plans(c, id)).await? == today)
}

/// The worst first.
pub async fn results(
    gateway: &Gateway,
    actor: &Actor,
    team: &str,
    id: ReplayId,
    first: usize,
    most: usize,
) -> Result<Vec<CaseResult>> {
    find(gateway, actor, team, id).await?;
    Ok(gateway.store.read(move |c| store::replay::results(c, id, first, most)).await?)
}

/// Production, and the team as it would be with every edit approved and released.
fn sides(workspace: &Workspace, key: &str) -> Option<[Plan; 2]> {
    let mut team = workspace.setup.teams.get(key)?.clone();
    team.specialists.iter_mut().for_each(|connection| connection.approved = true);
    Some([workspace.plans.get(&Responder::Team(key.to_owned()))?.1.clone(), workspace.setup.team_plan(&team)?])
}

async fn prepare(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    team: &str,
    options: Options,
    given: Option<Vec<TestCase>>,
    is_job: bool,
) -> Result<Replay> {
    let (workspace, actor, now) = (named(gateway, actor, Role::Admin, team)?, actor.clone(), gateway.clock.now());
    let plans @ [production, draft] = &sides(&workspace, team).ok_or_else(|| missing("team", team))?;
    let within = |key: &str, value: usize, least: usize, most: usize, why: &str| {
        let mend = || Problem::at(key, format!("use {} to {}{why}", grouped(least), grouped(most)));
        (least..=most).contains(&value).then_some(value).ok_or_else(mend)
    };
    let ceiling = production.limits.tokens.max(draft.limits.tokens);
    let last = options.last.map(|last| within("last", last, 1, MOST_CONVERSATIONS, "")).transpose()?;
    let mut it = Replay {
        id: ReplayId::generate(),
        team: team.to_owned(),
        started_by: actor.called.clone(),
        started_at: now,
        updated_at: now,
        state: ReplayState::Running,
        of_conversations: last.is_some(),
        release: workspace.releases.get(team).map_or(0, |release| release.number),
        has_draft: production != draft,
        judge: judge(&workspace.setup, production, options.judge)?,
        at_once: within("at_once", options.at_once.unwrap_or(USUAL_AT_ONCE), 1, MOST_AT_ONCE, "")?,
        token_budget: within(
            "tokens",
            options.tokens.unwrap_or(USUAL_TOKENS.max(ceiling)),
            ceiling,
            MOST_TOKENS,
            ", since one turn may take the team's whole ceiling",
        )?,
        tokens: 0,
        cases: 0,
        findings: BTreeMap::new(),
        production: Effort::default(),
        draft: Effort::default(),
    };
    let (id, plans, team) = (workspace.id, plans.clone(), team.to_owned());
    let cases = match given {
        Some(cases) => cases.into_iter().map(|case| (case, None)).collect(),
        None => gateway.store.read(move |c| material(c, &workspace, &team, last)).await?,
    };
    if cases.is_empty() {
        return Err(Error::Conflict(
            if last.is_some() { "the team has answered no customer yet" } else { "there are no cases to play; add some first" }
                .to_owned(),
        ));
    }
    let begin = move |tx: &mut Tx<'_>| {
        if !actor.is_operator() {
            throttle(tx, &format!("tests {id}"), tx.gateway.limits.tests_per_minute, Duration::from_mins(1))?;
        }
        for earlier in store::replay::of_team(tx.c, id, &it.team)?.iter().skip(KEPT - 1) {
            store::replay::remove(tx.c, id, earlier.id)?;
        }
        it.cases = cases.len();
        store::replay::insert(tx.c, id, &it, &plans)?;
        for (position, (case, conversation)) in (0..).zip(cases) {
            let result = CaseResult {
                case,
                conversation,
                finding: None,
                production: Performance::default(),
                draft: Performance::default(),
            };
            store::replay::add_case(tx.c, it.id, position, &result)?;
        }
        if is_job {
            replay::enqueue(tx, id, it.id)?;
        }
        audit::record(tx, &actor, "Began a replay", format!("{}: {} cases", it.team, it.cases)).map(|()| it)
    };
    gateway.change(begin).await
}

/// `builtin` can't judge.
fn judge(setup: &Setup, production: &Plan, named: Option<Model>) -> Result<Option<Model>, Problem> {
    let is_hosted = |model: &Model| model.provider().is_some_and(|key| setup.providers.contains_key(key));
    match named {
        Some(model) if !is_hosted(&model) => {
            Err(Problem::at("judge", "name a provider of this workspace and its model, as PROVIDER/MODEL"))
        }
        Some(model) => Ok(Some(model)),
        None => {
            Ok(Some(production.reviewer.as_ref().map_or(&production.coordinator.model, |it| &it.model).clone()).filter(is_hosted))
        }
    }
}

fn material(
    c: &mut Conn,
    workspace: &Workspace,
    team: &str,
    last: Option<usize>,
) -> store::Result<Vec<(TestCase, Option<ConversationId>)>> {
    let Some(last) = last else {
        return Ok(store::case::page(c, workspace.id, team, None, MOST_CASES)?
            .into_iter()
            .rev()
            .map(|it| (it.case, it.conversation))
            .collect());
    };
    let mut cases = Vec::new();
    for conversation in store::turn::last_conversations(c, workspace.id, &Responder::Team(team.to_owned()), last)? {
        cases.extend(case::recorded(c, workspace, &conversation)?.map(|case| (case, Some(conversation.id))));
    }
    Ok(cases)
}
