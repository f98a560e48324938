use serde_json::Value;

use super::file::{AgentEntry, ChannelEntry, ConnectionEntry, File, TeamEntry};
use super::team::ReviewerInput;
use super::{Actor, Error, Result};
use crate::domain::role::Role;
use crate::domain::room::chat::TeamChat;
use crate::domain::setup::{Agent, Channel, Setup};
use crate::domain::team::{Connection, Team};
use crate::domain::tool::Tool;
use crate::gateway::Gateway;

const HEADING: &str = "# Secrets and knowledge are left out. Applying this file keeps the stored ones, and the approvals.\n\n";

/// A file that `apply` accepts.
pub async fn export(gateway: &Gateway, actor: &Actor) -> Result<String> {
    gateway.refresh().await?;
    let workspace = actor.workspace(gateway, Role::Admin)?;
    let Setup { providers, agents, teams, channels, toolbox, embedding, slack, .. } = workspace.setup.clone();
    let file = File {
        workspace: workspace.slug.clone(),
        name: Some(workspace.name.clone()),
        embedding_model: embedding.model.map(Into::into),
        slack: slack.map(|settings| settings.open),
        mcp: toolbox.servers,
        tools: toolbox.tools.into_iter().map(|(key, each)| (key, tool(each))).collect(),
        providers: providers.into_iter().map(|(key, settings)| (key, settings.open)).collect(),
        agents: agents.into_iter().map(|(key, each)| (key, agent(each))).collect(),
        teams: teams.into_iter().map(|(key, each)| (key, team(each))).collect(),
        channels: channels.into_iter().map(|(key, each)| (key, channel(each))).collect(),
    };
    toml::to_string(&file).map(|text| format!("{HEADING}{text}")).map_err(|error| Error::Invalid(error.to_string()))
}

/// TOML has no null, so a schema that holds one is written as JSON in a string.
fn tool(it: Tool) -> Tool {
    let written = |schema: Value| if toml::Value::try_from(&schema).is_ok() { schema } else { schema.to_string().into() };
    Tool { parameters: it.parameters.map(written), ..it }
}

fn agent(Agent { name, model, second_model, instructions, active, voice_only, tools, .. }: Agent) -> AgentEntry {
    AgentEntry {
        name: Some(name),
        model,
        second_model,
        instructions,
        active: (!active).then_some(false),
        voice_only: voice_only.then_some(true),
        knowledge: None,
        known: Vec::new(),
        tools: (!tools.is_empty()).then_some(tools),
    }
}

fn team(
    Team {
        name,
        coordinator,
        fallback_reply,
        hand_off_reply,
        limits,
        specialists,
        quick_routing,
        protected,
        reviewer,
        chat,
        tickets,
        ..
    }: Team,
) -> TeamEntry {
    let entry = |Connection { agent, alias, hint, .. }| ConnectionEntry { agent, alias: Some(alias), hint };
    TeamEntry {
        name,
        coordinator,
        fallback_reply,
        hand_off_reply,
        quick_routing,
        protected: protected.then_some(true),
        tickets: Some(tickets),
        chat: Some(chat).filter(|chat| *chat != TeamChat::default()),
        reviewer: reviewer.map(|it| ReviewerInput { model: it.model.into(), policy: it.policy }),
        limits,
        specialists: specialists.into_iter().map(entry).collect(),
    }
}

pub fn channel(Channel { kind, responder, active, drafts, sends_per_second, disclosure, settings, .. }: Channel) -> ChannelEntry {
    ChannelEntry {
        kind,
        responder,
        drafts: drafts.then_some(true),
        active: (!active).then_some(false),
        sends_per_second,
        disclosure,
        settings: settings.open,
    }
}
