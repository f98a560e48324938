use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::patch::Patch;
use super::setup::edit;
use super::{Actor, Error, Result, missing};
use crate::domain::limits::Limits;
use crate::domain::person;
use crate::domain::plan::Responder;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::room::chat::TeamChat;
use crate::domain::setup::{Gates, Setup, new_key};
use crate::domain::team::{Connection, Reviewer, Team};
use crate::domain::ticket::team::TeamTickets;
use crate::gateway::catalog::Workspace;
use crate::gateway::routing::{self, Agreement};
use crate::gateway::{Gateway, Tx};
use crate::store;

/// What is left out stays as it is, and an empty text goes back to its default.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamChange {
    pub name: Option<String>,
    pub fallback_reply: Option<String>,
    pub hand_off_reply: Option<String>,
    pub limits: Option<Patch<Limits>>,
    pub quick_routing: Option<bool>,
    /// An empty model takes the reviewer away.
    pub reviewer: Option<ReviewerInput>,
    /// A member, who is to lead. Every connection is then pending.
    pub coordinator: Option<String>,
    pub chat: Option<TeamChat>,
    pub tickets: Option<TicketsChange>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TicketsChange {
    pub identifier: Option<String>,
    pub instructions: Option<String>,
    pub default: Option<bool>,
    pub roles: Option<std::collections::BTreeMap<String, String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectionInput {
    pub alias: String,
    pub hint: String,
    /// Approves this connection too, if the team is still at this revision.
    pub approve_revision: Option<i64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `model` and `policy`")]
pub struct ReviewerInput {
    pub model: String,
    #[serde(default)]
    pub policy: String,
}

impl ReviewerInput {
    pub(super) fn read(self) -> Result<Option<Reviewer>, Problem> {
        let model = Some(self.model.trim()).filter(|model| !model.is_empty()).map(str::parse).transpose();
        Ok(model
            .map_err(|why: String| Problem::at("model", why).under("reviewer"))?
            .map(|model| Reviewer { model, policy: self.policy }))
    }
}

/// The workspace, if it has this team and the role is high enough.
pub fn named(gateway: &Gateway, actor: &Actor, role: Role, key: &str) -> Result<Arc<Workspace>> {
    let workspace = actor.workspace(gateway, role)?;
    check_gates(&workspace.setup.gates)?;
    workspace.setup.teams.get(key).ok_or_else(|| missing("team", key))?;
    Ok(workspace)
}

pub fn check_gates(gates: &Gates) -> Result<()> {
    if !gates.early_access {
        return Err(Error::NotFound("such page".to_owned()));
    }
    gates.teams_in_plan.then_some(()).ok_or(Error::NotInPlan)
}

/// Returns the key.
pub async fn create(gateway: &Arc<Gateway>, actor: &Actor, coordinator: String, name: String) -> Result<String> {
    edit_teams(gateway, actor, move |_, setup| {
        let name = optional_name(&name)?;
        let key = new_key(name.as_deref().unwrap_or(&coordinator), "team", |key| setup.teams.contains_key(key));
        setup.teams.insert(key.clone(), Team { name, ..Team::led_by(coordinator) });
        Ok(key)
    })
    .await
}

pub async fn change(gateway: &Arc<Gateway>, actor: &Actor, key: &str, change: TeamChange) -> Result<()> {
    let workspace = actor.workspace(gateway, Role::Admin)?;
    edit_one(gateway, actor, key, move |team| {
        let TeamChange { name, fallback_reply, hand_off_reply, limits, quick_routing, reviewer, coordinator, chat, tickets } =
            change;
        if let Some(TicketsChange { identifier, instructions, default, roles }) = tickets {
            let old = std::mem::take(&mut team.tickets);
            team.tickets = TeamTickets {
                identifier: identifier.unwrap_or(old.identifier),
                instructions: instructions.unwrap_or(old.instructions),
                default: default.unwrap_or(old.default),
                roles: roles.unwrap_or(old.roles),
            };
        }
        if let Some(chat) = chat {
            team.chat = chat;
        }
        if let Some(agent) = coordinator.filter(|agent| *agent != team.coordinator) {
            team.connection(&agent).ok_or_else(|| Problem::at("coordinator", "choose a member of the team"))?;
            let former = workspace.setup.agent_name(&team.coordinator).to_owned();
            team.hand_the_lead_to(agent, &former);
        }
        if let Some(reviewer) = reviewer {
            team.reviewer = reviewer.read()?;
        }
        if let Some(name) = name {
            team.name = optional_name(&name)?;
        }
        for (stored, given) in [(&mut team.fallback_reply, fallback_reply), (&mut team.hand_off_reply, hand_off_reply)] {
            if let Some(text) = given {
                *stored = Some(text).filter(|text| !text.trim().is_empty());
            }
        }
        team.limits = limits.map_or(Ok(team.limits), |it| it.over(&team.limits)).map_err(|problem| problem.under("limits"))?;
        team.quick_routing = quick_routing.unwrap_or(team.quick_routing);
        Ok(())
    })
    .await
}

/// None where it has no language model to save a call of, or nobody to route to.
pub async fn agreement(gateway: &Arc<Gateway>, actor: &Actor, key: &str) -> Result<Option<Agreement>> {
    let workspace = named(gateway, actor, Role::Agent, key)?;
    Ok(routing::agreement(gateway, workspace, Responder::Team(key.to_owned())).await?)
}

/// Adds a teammate, or edits its connection. Either is pending.
pub async fn connect(gateway: &Arc<Gateway>, actor: &Actor, key: &str, agent: String, input: ConnectionInput) -> Result<()> {
    edit_one(gateway, actor, key, move |team| put(team, agent, input)).await
}

/// As [`connect`], but it leaves an approved connection alone, and never approves.
pub(super) async fn propose(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    key: &str,
    agent: String,
    input: ConnectionInput,
) -> Result<()> {
    edit_one(gateway, actor, key, move |team| match team.connection(&agent) {
        Some(it) if it.approved => {
            Err(Error::Conflict("this connection is approved, and an edit would take it out of use".to_owned()))
        }
        _ => put(team, agent, ConnectionInput { approve_revision: None, ..input }),
    })
    .await
}

fn put(team: &mut Team, agent: String, input: ConnectionInput) -> Result<()> {
    let (alias, hint) = (input.alias.trim().to_owned(), input.hint.trim().to_owned());
    let mut connection = Connection { agent, alias, hint, approved: false };
    input.approve_revision.map_or(Ok(()), |seen| check_revision(team, seen))?;
    connection.approved = input.approve_revision.is_some() || team.has_approved(&team.coordinator, &connection);
    match team.specialists.iter_mut().find(|each| each.agent == connection.agent) {
        Some(stored) => *stored = connection,
        None => team.specialists.push(connection),
    }
    Ok(())
}

/// It needs no approval, since it only takes something away.
pub async fn disconnect(gateway: &Arc<Gateway>, actor: &Actor, key: &str, agent: String) -> Result<()> {
    edit_one(gateway, actor, key, move |team| {
        if team.coordinator == agent {
            return Err(Error::Conflict("the lead can't be removed until another member leads".to_owned()));
        }
        team.connection(&agent).ok_or_else(|| missing("teammate", &agent))?;
        team.specialists.retain(|connection| connection.agent != agent);
        Ok(())
    })
    .await
}

pub async fn approve(gateway: &Arc<Gateway>, actor: &Actor, key: &str, seen_revision: i64) -> Result<()> {
    edit_one(gateway, actor, key, move |team| {
        check_revision(team, seen_revision)?;
        team.specialists.iter_mut().for_each(|connection| connection.approved = true);
        Ok(())
    })
    .await
}

/// Its agents stay, and its coordinator answers its channels alone.
pub async fn disband(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    let workspace = actor.workspace;
    edit_teams(gateway, actor, move |tx, setup| {
        let team = setup.teams.remove(&key).ok_or_else(|| missing("team", &key))?;
        if team.protected {
            return Err(Error::Conflict("the team is protected; an owner must take that off first".to_owned()));
        }
        store::case::remove(tx.c, workspace, &key, None)?;
        store::preview::forget_team(tx.c, workspace, &key)?;
        for replay in store::replay::of_team(tx.c, workspace, &key)? {
            store::replay::remove(tx.c, workspace, replay.id)?;
        }
        let responder = Responder::Team(key);
        for channel in setup.channels.values_mut().filter(|channel| channel.responder == responder) {
            if setup.agents.get(&team.coordinator).is_some_and(|it| it.instructions.len() > Limits::default().instruction_bytes())
            {
                let why = "the coordinator's instructions are too long for it to answer alone";
                return Err(Error::Conflict(format!("{why}; shorten them, or choose who else answers this team's channels")));
            }
            channel.responder = Responder::Agent(team.coordinator.clone());
        }
        Ok(())
    })
    .await
}

fn check_revision(team: &Team, seen: i64) -> Result<()> {
    let stale = || {
        Error::Conflict("the team or one of its agents was edited after you opened this, so nothing was approved; the audit log says what changed".to_owned())
    };
    (team.revision == seen).then_some(()).ok_or_else(stale)
}

fn optional_name(typed: &str) -> Result<Option<String>> {
    Ok((!typed.trim().is_empty()).then(|| person::name("name", typed)).transpose()?)
}

async fn edit_one(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    key: &str,
    work: impl FnOnce(&mut Team) -> Result<()> + Send + 'static,
) -> Result<()> {
    let key = key.to_owned();
    edit_teams(gateway, actor, move |_, setup| work(setup.teams.get_mut(&key).ok_or_else(|| missing("team", &key))?)).await
}

pub(super) async fn edit_teams<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    work: impl FnOnce(&mut Tx<'_>, &mut Setup) -> Result<T> + Send + 'static,
) -> Result<T> {
    edit(gateway, actor, Role::Admin, |tx, setup| check_gates(&setup.gates).and_then(|()| work(tx, setup))).await
}
