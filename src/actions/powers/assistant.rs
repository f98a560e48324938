//! The assistant's tools. None approves, and what takes something away only asks.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Nothing, tool};
use crate::actions::agent::{self, AgentInput};
use crate::actions::room::Saying;
use crate::actions::team::{self, ConnectionInput};
use crate::actions::{Actor, Error, Result, check_text, missing};
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::domain::room::RoomKey;
use crate::domain::room::post::Deed;
use crate::domain::setup::{Agent, Setup};
use crate::domain::team::Team;
use crate::domain::text::clip;
use crate::gateway::Gateway;
use crate::gateway::room::{self, Posting};
use crate::knowledge::manual;
use crate::providers::Tool;

#[derive(Deserialize, JsonSchema)]
struct Search {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct NewAgent {
    name: String,
    instructions: String,
}

#[derive(Deserialize, JsonSchema)]
struct NewTeam {
    name: String,
    /// An agent's key.
    coordinator: String,
}

#[derive(Deserialize, JsonSchema)]
struct Proposed {
    team: String,
    agent: String,
    alias: String,
    /// When the coordinator should ask it, in customers' words.
    hint: String,
}

#[derive(Deserialize, JsonSchema)]
struct Start {
    /// `team:KEY` or `agent:KEY`.
    room: RoomKey,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Removal {
    /// Alone, the team is disbanded.
    #[serde(default)]
    team: String,
    /// Alone, the agent is deleted. With a team, it leaves that.
    #[serde(default)]
    agent: String,
}

#[derive(Deserialize, JsonSchema)]
struct Rewrite {
    agent: String,
    instructions: String,
}

pub(super) fn tools() -> Vec<Option<Tool>> {
    vec![
        tool::<Search>("search_docs", "Search Sotto's docs, in English."),
        tool::<Nothing>("show_setup", "List this workspace's agents and teams, with their keys."),
        tool::<NewAgent>("create_agent", "Create an agent, on your own model."),
        tool::<NewTeam>("create_team", "Create a team."),
        tool::<Proposed>(
            "propose_connection",
            "Propose an agent as a team's specialist. It is pending until a person approves it on the team's page.",
        ),
        tool::<Start>("start_run", "Give a team or an agent work, by a message in its chat."),
        tool::<Rewrite>("ask_to_rewrite", "Ask the person whether to replace an agent's instructions."),
        tool::<Removal>("ask_to_remove", "Ask the person whether to remove a team, an agent or a teammate."),
    ]
}

pub(super) async fn call(call: &Call<'_>, name: &str) -> Result<String> {
    let (gateway, actor) = (call.gateway, &call.actor().await?);
    let setup = &actor.workspace(gateway, Role::Agent)?.setup;
    match name {
        "search_docs" => Ok(Some(manual::search(&call.read::<Search>()?.query, 3).join("\n\n"))
            .filter(|it| !it.is_empty())
            .unwrap_or("Nothing was found.".to_owned())),
        "create_agent" => {
            let NewAgent { name, instructions } = call.read()?;
            if let Some((key, _)) = setup.agents.iter().find(|(_, it)| it.name.to_lowercase() == name.trim().to_lowercase()) {
                return Err(Error::Conflict(format!("the agent `{key}` has this name")));
            }
            let model = setup.assistant().cloned().unwrap_or_default();
            let input = AgentInput { name, model, second_model: None, instructions, active: None, voice_only: None, tools: None };
            agent::save(gateway, actor, None, input).await.map(|key| format!("Created, with the key `{key}`."))
        }
        "create_team" => {
            let NewTeam { name, coordinator } = call.read()?;
            team::create(gateway, actor, coordinator, name).await.map(|key| format!("Created, with the key `{key}`."))
        }
        "propose_connection" => {
            let Proposed { team, agent, alias, hint } = call.read()?;
            let proposed =
                team::propose(gateway, actor, &team, agent, ConnectionInput { alias, hint, approve_revision: None }).await;
            proposed.map(|()| "It is pending, until a person approves it on the team's page.".to_owned())
        }
        "start_run" => match call.read()? {
            Start { room: RoomKey::Assistant(_), .. } => Err(Error::Invalid("name a team or an agent".to_owned())),
            Start { room, text } => {
                let said = crate::actions::room::say(
                    gateway,
                    actor,
                    &room.to_string(),
                    Saying { text, is_relayed: true, ..Saying::default() },
                )
                .await;
                said.map(|_| "It has begun. The answer comes in that chat.".to_owned())
            }
        },
        "ask_to_rewrite" => {
            let Rewrite { agent, instructions } = call.read()?;
            check_text(gateway, &instructions)?;
            ask(call, actor, setup, Deed::Instruct { agent, instructions }).await
        }
        "ask_to_remove" => {
            let deed = match call.read()? {
                Removal { team, agent } if team.is_empty() => Deed::DeleteAgent { agent },
                Removal { team, agent } if agent.is_empty() => Deed::DisbandTeam { team },
                Removal { team, agent } => Deed::RemoveTeammate { team, agent },
            };
            ask(call, actor, setup, deed).await
        }
        _ => Ok(describe(setup)),
    }
}

async fn ask(call: &Call<'_>, actor: &Actor, setup: &Setup, deed: Deed) -> Result<String> {
    actor.acting_as(Role::Admin)?;
    if let Deed::DeleteAgent { agent } | Deed::RemoveTeammate { agent, .. } | Deed::Instruct { agent, .. } = &deed {
        setup.agents.get(agent).ok_or_else(|| missing("agent", agent))?;
    }
    if let Deed::DisbandTeam { team } | Deed::RemoveTeammate { team, .. } = &deed {
        setup.teams.get(team).ok_or_else(|| missing("team", team))?;
    }
    let mut question = Posting::notice(deed.question(setup), call.cue.thread);
    question.extras.deed = Some(deed);
    call.in_room(|tx, room| room::post(tx, room, question).map(drop)).await?;
    Ok("Nothing is changed yet. The person has a button for it in this chat.".to_owned())
}

pub(in crate::actions) async fn carry_out(gateway: &Arc<Gateway>, actor: &Actor, deed: Deed) -> Result<()> {
    match deed {
        Deed::DeleteAgent { agent } => agent::delete(gateway, actor, agent).await,
        Deed::DisbandTeam { team } => team::disband(gateway, actor, team).await,
        Deed::RemoveTeammate { team, agent } => team::disconnect(gateway, actor, &team, agent).await,
        Deed::Instruct { agent, instructions } => agent::instruct(gateway, actor, agent, instructions).await,
    }
}

/// No more than anyone on the staff can read.
fn describe(setup: &Setup) -> String {
    const INSTRUCTION_BYTES: usize = 200;
    let agent = |(key, it): (&String, &Agent)| json!({ "key": key, "name": it.name, "model": it.model, "instructions": clip(&it.instructions, INSTRUCTION_BYTES) });
    let team = |(key, it): (&String, &Team)| json!({ "key": key, "name": setup.team_name(key), "coordinator": it.coordinator, "specialists": it.specialists, "live_on": setup.live_on(&Responder::Team(key.clone())) });
    let teams = Value::from_iter(setup.teams.iter().filter(|_| setup.gates.allow_teams()).map(team));
    json!({ "teams": teams, "agents": Value::from_iter(setup.agents.iter().map(agent)) }).to_string()
}
