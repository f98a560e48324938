use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::team::{self as action, ConnectionInput, TeamChange};
use crate::actions::{self, Actor};
use crate::domain::id::PersonId;
use crate::domain::limits::Limits;
use crate::domain::plan::{Model, Responder};
use crate::domain::role::Role;
use crate::domain::room::chat::TeamChat;
use crate::domain::team::{Connection, Reviewer, Team};
use crate::domain::ticket::team::TeamTickets;
use crate::gateway::catalog::Workspace;
use crate::gateway::routing::Agreement;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub(super) struct One {
    pub team: String,
}

/// Something of a team's.
#[derive(Deserialize)]
pub(super) struct Owned<Id> {
    pub team: String,
    pub id: Id,
}

#[derive(Deserialize)]
pub(super) struct Teammate {
    team: String,
    agent: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TeamView {
    key: String,
    name: String,
    revision: i64,
    coordinator: String,
    specialists: Vec<SpecialistView>,
    limits: Limits,
    quick_routing: bool,
    reviewer: Option<Reviewer>,
    protected: bool,
    /// The number of the one that customers get. The other fields include the draft's edits.
    release: i64,
    has_draft: bool,
    chat: TeamChat,
    tickets: TeamTickets,
    /// The person who leads it, if any does.
    leader: Option<PersonId>,
    archived: bool,
    fallback_reply: Option<String>,
    hand_off_reply: Option<String>,
    live_on: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SpecialistView {
    agent: String,
    alias: String,
    hint: String,
    /// `pending` or `approved`.
    status: &'static str,
    active: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTeam {
    coordinator: String,
    #[serde(default)]
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadyTeam {
    #[serde(default)]
    model: Model,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Approval {
    /// The one that was reviewed.
    revision: i64,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Among {
    /// Those that are archived, in the place of the others.
    #[serde(default)]
    archived: bool,
}

pub(super) async fn list(actor: Actor, among: Query<Among>, site: Data<Site>) -> HttpResult<Json<Page<TeamView>>> {
    let workspace = with_teams(&actor, &site)?;
    Ok(Page::whole(
        workspace
            .setup
            .teams
            .iter()
            .filter(|(_, team)| team.archived == among.archived)
            .map(|(key, team)| view(&workspace, key, team)),
    ))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<TeamView>> {
    find(&actor, &site, &one.team)
}

pub(super) async fn agreement(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Agreement>> {
    Ok(Json(action::agreement(&site.gateway, &actor, &one.team).await?.unwrap_or_default()))
}

pub(super) async fn create(actor: Actor, Body(new): Body<NewTeam>, site: Data<Site>) -> HttpResult<(Json<TeamView>, StatusCode)> {
    let key = action::create(&site.gateway, &actor, new.coordinator, new.name).await?;
    Ok((find(&actor, &site, &key)?, StatusCode::CREATED))
}

pub(super) async fn add_ready(
    actor: Actor,
    Body(ready): Body<ReadyTeam>,
    site: Data<Site>,
) -> HttpResult<(Json<TeamView>, StatusCode)> {
    let key = actions::sample::add_ready_team(&site.gateway, &actor, ready.model).await?;
    Ok((find(&actor, &site, &key)?, StatusCode::CREATED))
}

pub(super) async fn change(
    actor: Actor,
    one: Path<One>,
    change: Body<TeamChange>,
    site: Data<Site>,
) -> HttpResult<Json<TeamView>> {
    action::change(&site.gateway, &actor, &one.team, change.0).await?;
    find(&actor, &site, &one.team)
}

pub(super) async fn disband(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::disband(&site.gateway, &actor, one.team.clone()).await.map(|()| Done)?)
}

pub(super) async fn connect(
    actor: Actor,
    one: Path<Teammate>,
    input: Body<ConnectionInput>,
    site: Data<Site>,
) -> HttpResult<Json<TeamView>> {
    action::connect(&site.gateway, &actor, &one.team, one.agent.clone(), input.0).await?;
    find(&actor, &site, &one.team)
}

pub(super) async fn disconnect(actor: Actor, one: Path<Teammate>, site: Data<Site>) -> HttpResult<Json<TeamView>> {
    action::disconnect(&site.gateway, &actor, &one.team, one.agent.clone()).await?;
    find(&actor, &site, &one.team)
}

pub(super) async fn approve(
    actor: Actor,
    one: Path<One>,
    approval: Body<Approval>,
    site: Data<Site>,
) -> HttpResult<Json<TeamView>> {
    action::approve(&site.gateway, &actor, &one.team, approval.0.revision).await?;
    find(&actor, &site, &one.team)
}

fn with_teams(actor: &Actor, site: &Site) -> HttpResult<Arc<Workspace>> {
    let workspace = actor.workspace(&site.gateway, Role::Agent)?;
    action::check_gates(&workspace.setup.gates)?;
    Ok(workspace)
}

pub(super) fn find(actor: &Actor, site: &Site, key: &str) -> HttpResult<Json<TeamView>> {
    let workspace = with_teams(actor, site)?;
    workspace.setup.teams.get(key).map(|team| Json(view(&workspace, key, team))).ok_or_else(HttpError::not_found)
}

fn view(workspace: &Workspace, key: &str, team: &Team) -> TeamView {
    let setup = &workspace.setup;
    let Team {
        coordinator,
        fallback_reply,
        hand_off_reply,
        limits,
        specialists,
        revision,
        quick_routing,
        reviewer,
        protected,
        chat,
        ..
    } = team.clone();
    let specialist = |Connection { agent, alias, hint, approved }| {
        let active = setup.agents.get(&agent).is_some_and(|agent| agent.active);
        SpecialistView { agent, alias, hint, status: if approved { "approved" } else { "pending" }, active }
    };
    TeamView {
        key: key.to_owned(),
        name: setup.team_name(key).to_owned(),
        specialists: specialists.into_iter().map(specialist).collect(),
        live_on: setup.live_on(&Responder::Team(key.to_owned())).into_iter().map(str::to_owned).collect(),
        release: workspace.releases.get(key).map_or(0, |it| it.number),
        has_draft: workspace.plans.contains_key(&Responder::Draft(key.to_owned())),
        reviewer,
        protected,
        chat,
        tickets: team.tickets.clone(),
        leader: team.leader,
        archived: team.archived,
        revision,
        coordinator,
        limits,
        quick_routing,
        fallback_reply,
        hand_off_reply,
    }
}
