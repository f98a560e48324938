//! A workspace's providers, agents, teams, channels and terms, loaded and saved together.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use channels::Secret;
use diesel::prelude::*;
use diesel::{delete, insert_into};
use serde_json::{from_slice, from_str, from_value, to_string, to_vec};

use super::schema::{self, agents, providers, teams, terms};
use super::{Conn, Result};
use crate::domain::budget::Budget;
use crate::domain::id::{ChannelId, PersonId, WorkspaceId};
use crate::domain::setup::{Agent, Channel, Settings, Setup};
use crate::domain::team::{Connection, Team};
use crate::domain::tool::{Headers, Toolbox};
use crate::domain::vault::Vault;

#[derive(Queryable, Insertable, AsChangeset)]
#[diesel(table_name = providers, primary_key(workspace_id, key))]
struct ProviderRow {
    workspace_id: WorkspaceId,
    key: String,
    settings: String,
    secrets: Vec<u8>,
}

#[derive(Queryable, Insertable, AsChangeset)]
#[diesel(table_name = agents, primary_key(workspace_id, key), treat_none_as_null = true, treat_none_as_default_value = false)]
struct AgentRow {
    workspace_id: WorkspaceId,
    key: String,
    name: String,
    model: String,
    second_model: Option<String>,
    instructions: String,
    active: bool,
    voice_only: bool,
    knowledge: String,
    tools: String,
}

#[derive(Queryable, Insertable, AsChangeset)]
#[diesel(table_name = teams, primary_key(workspace_id, key), treat_none_as_null = true)]
struct TeamRow {
    workspace_id: WorkspaceId,
    key: String,
    name: Option<String>,
    coordinator: String,
    fallback_reply: Option<String>,
    hand_off_reply: Option<String>,
    limits: String,
    revision: i64,
    last_approved: String,
    quick_routing: bool,
    reviewer: String,
    protected: bool,
    release_request: String,
    chat: String,
    tickets: String,
    leader: Option<PersonId>,
    archived: bool,
}

#[derive(Queryable, Insertable, AsChangeset)]
#[diesel(table_name = schema::channels, treat_none_as_null = true)]
struct ChannelRow {
    id: ChannelId,
    workspace_id: WorkspaceId,
    key: String,
    kind: String,
    responder: String,
    active: bool,
    drafts: bool,
    sends_per_second: Option<i64>,
    disclosure: Option<String>,
    settings: String,
    secrets: Vec<u8>,
}

#[derive(Queryable, Insertable, AsChangeset)]
#[diesel(table_name = terms, primary_key(workspace_id), treat_none_as_null = true)]
struct TermsRow {
    workspace_id: WorkspaceId,
    gates: String,
    budget: String,
    inbox: String,
    embedding: String,
    toolbox: String,
    headers: Vec<u8>,
    assistant_model: Option<String>,
    slack: Option<String>,
    slack_secrets: Option<Vec<u8>>,
}

macro_rules! upsert {
    ($c:ident, $table:expr, $row:expr) => {{
        let row = $row;
        q!($c, insert_into($table).values(&row).on_conflict($table.primary_key()).do_update().set(&row).execute($c))
    }};
}

pub fn load(c: &mut Conn, vault: &Vault, workspace: WorkspaceId) -> Result<Setup> {
    let mut setup = Setup::default();
    for row in q!(c, providers::table.filter(providers::workspace_id.eq(workspace)).load::<ProviderRow>(c))? {
        setup.providers.insert(row.key, open(vault, &row.settings, &row.secrets)?);
    }
    for row in q!(c, agents::table.filter(agents::workspace_id.eq(workspace)).load::<AgentRow>(c))? {
        let AgentRow { key, name, instructions, active, voice_only, .. } = row;
        let second_model = from_value(row.second_model.into())?;
        let (model, knowledge, tools) = (from_value(row.model.into())?, from_str(&row.knowledge)?, from_str(&row.tools)?);
        setup.agents.insert(key, Agent { name, model, second_model, instructions, active, voice_only, knowledge, tools });
    }
    for row in q!(c, teams::table.filter(teams::workspace_id.eq(workspace)).load::<TeamRow>(c))? {
        let team = Team {
            specialists: load_connections(c, workspace, &row.key)?,
            name: row.name,
            coordinator: row.coordinator,
            fallback_reply: row.fallback_reply,
            hand_off_reply: row.hand_off_reply,
            limits: from_str(&row.limits)?,
            revision: row.revision,
            last_approved: from_str(&row.last_approved)?,
            quick_routing: row.quick_routing,
            reviewer: from_str(&row.reviewer)?,
            protected: row.protected,
            chat: from_str(&row.chat)?,
            tickets: from_str(&row.tickets)?,
            leader: row.leader,
            archived: row.archived,
            release_request: from_str(&row.release_request)?,
        };
        setup.teams.insert(row.key, team);
    }
    for row in q!(c, schema::channels::table.filter(schema::channels::workspace_id.eq(workspace)).load::<ChannelRow>(c))? {
        let ChannelRow { id, key, kind, active, drafts, disclosure, .. } = row;
        let sends_per_second = row.sends_per_second.and_then(|rate| NonZeroU32::new(rate.try_into().ok()?));
        let (responder, settings) = (from_value(row.responder.into())?, open(vault, &row.settings, &row.secrets)?);
        setup.channels.insert(key, Channel { id, kind, responder, active, drafts, sends_per_second, disclosure, settings });
    }
    if let Some(row) = q!(c, terms::table.find(workspace).get_result::<TermsRow>(c)).optional()? {
        (setup.gates, setup.budget, setup.inbox) = (from_str(&row.gates)?, from_str(&row.budget)?, from_str(&row.inbox)?);
        (setup.embedding, setup.toolbox) = (from_str(&row.embedding)?, from_str(&row.toolbox)?);
        setup.assistant_model = from_value(row.assistant_model.into())?;
        setup.slack = row.slack.zip(row.slack_secrets).map(|(settings, secrets)| open(vault, &settings, &secrets)).transpose()?;
        let mut headers: BTreeMap<String, Headers> = from_slice(&vault.open(&row.headers)?)?;
        setup.toolbox.headers_mut().for_each(|(name, place)| *place = headers.remove(&name));
    }
    Ok(setup)
}

pub fn budget(c: &mut Conn, workspace: WorkspaceId) -> Result<Budget> {
    let stored: Option<String> = q!(c, terms::table.find(workspace).select(terms::budget).get_result(c)).optional()?;
    Ok(stored.map(|json| from_str(&json)).transpose()?.unwrap_or_default())
}

/// Removes what `before` has and `setup` has not.
pub fn save(c: &mut Conn, vault: &Vault, workspace_id: WorkspaceId, before: &Setup, mut setup: Setup) -> Result<()> {
    fn gone<T>(before: &BTreeMap<String, T>, after: &BTreeMap<String, T>) -> Vec<String> {
        before.keys().filter(|key| !after.contains_key(*key)).cloned().collect()
    }
    for key in gone(&before.providers, &setup.providers) {
        q!(c, delete(providers::table.find((workspace_id, &key))).execute(c))?;
    }
    for key in gone(&before.teams, &setup.teams) {
        replace_connections(c, workspace_id, &key, Vec::new())?;
        q!(c, delete(teams::table.find((workspace_id, &key))).execute(c))?;
    }
    for key in gone(&before.agents, &setup.agents) {
        q!(c, delete(agents::table.find((workspace_id, &key))).execute(c))?;
    }
    for (_, channel) in before.channels.iter().filter(|(key, _)| !setup.channels.contains_key(*key)) {
        super::channel::remove(c, channel.id)?;
    }
    let (slack, slack_secrets) = setup.slack.as_ref().map(|settings| seal(vault, settings)).transpose()?.unzip();
    upsert!(
        c,
        terms::table,
        TermsRow {
            workspace_id,
            assistant_model: setup.assistant_model.take().map(Into::into),
            slack,
            slack_secrets,
            gates: to_string(&setup.gates)?,
            budget: to_string(&setup.budget)?,
            inbox: to_string(&setup.inbox)?,
            embedding: to_string(&setup.embedding)?,
            toolbox: to_string(&setup.toolbox)?,
            headers: seal_headers(vault, &mut setup.toolbox)?,
        }
    )?;
    for (key, provider) in setup.providers {
        let (settings, secrets) = seal(vault, &provider)?;
        upsert!(c, providers::table, ProviderRow { workspace_id, key, settings, secrets })?;
    }
    for (key, Agent { name, model, second_model, instructions, active, voice_only, knowledge, tools }) in setup.agents {
        let (model, second_model, knowledge) = (model.into(), second_model.map(Into::into), to_string(&knowledge)?);
        let tools = to_string(&tools)?;
        upsert!(
            c,
            agents::table,
            AgentRow { workspace_id, key, name, model, second_model, instructions, active, voice_only, knowledge, tools }
        )?;
    }
    for (key, team) in setup.teams {
        let row = TeamRow {
            workspace_id,
            key: key.clone(),
            name: team.name,
            coordinator: team.coordinator,
            fallback_reply: team.fallback_reply,
            hand_off_reply: team.hand_off_reply,
            limits: to_string(&team.limits)?,
            revision: team.revision,
            last_approved: to_string(&team.last_approved)?,
            quick_routing: team.quick_routing,
            reviewer: to_string(&team.reviewer)?,
            protected: team.protected,
            chat: to_string(&team.chat)?,
            tickets: to_string(&team.tickets)?,
            leader: team.leader,
            archived: team.archived,
            release_request: to_string(&team.release_request)?,
        };
        upsert!(c, teams::table, row)?;
        replace_connections(c, workspace_id, &key, team.specialists)?;
    }
    for (key, Channel { id, kind, responder, active, drafts, sends_per_second, disclosure, settings }) in setup.channels {
        let (settings, secrets) = seal(vault, &settings)?;
        let (responder, sends_per_second) = (responder.into(), sends_per_second.map(|rate| rate.get().into()));
        let row = ChannelRow {
            id,
            workspace_id,
            key,
            kind,
            responder,
            active,
            drafts,
            sends_per_second,
            disclosure,
            settings,
            secrets,
        };
        upsert!(c, schema::channels::table, row)?;
    }
    Ok(())
}

fn load_connections(c: &mut Conn, workspace: WorkspaceId, key: &str) -> Result<Vec<Connection>> {
    use super::schema::connections::dsl::*;
    let members = connections.filter(workspace_id.eq(workspace)).filter(team.eq(key));
    Ok(q!(c, members.order(position).select((agent, alias, hint, approved)).load(c))?)
}

fn replace_connections(c: &mut Conn, workspace: WorkspaceId, key: &str, specialists: Vec<Connection>) -> Result<()> {
    use super::schema::connections::dsl::*;
    q!(c, delete(connections.filter(workspace_id.eq(workspace)).filter(team.eq(key))).execute(c))?;
    for (place, each) in (0..).zip(specialists) {
        let row = (workspace_id.eq(workspace), team.eq(key), position.eq(place));
        let member = (agent.eq(each.agent), alias.eq(each.alias), hint.eq(each.hint), approved.eq(each.approved));
        q!(c, insert_into(connections).values((row, member)).execute(c))?;
    }
    Ok(())
}

fn seal(vault: &Vault, settings: &Settings) -> Result<(String, Vec<u8>)> {
    Ok((to_string(&settings.open)?, vault.seal(&to_vec(&exposed(&settings.secrets))?)?))
}

fn seal_headers(vault: &Vault, toolbox: &mut Toolbox) -> Result<Vec<u8>> {
    let all: BTreeMap<_, _> =
        toolbox.headers_mut().filter_map(|(name, headers)| Some((name, exposed(headers.as_ref()?)))).collect();
    Ok(vault.seal(&to_vec(&all)?)?)
}

fn exposed(secrets: &BTreeMap<String, Secret>) -> BTreeMap<&String, &str> {
    secrets.iter().map(|(key, secret)| (key, secret.expose())).collect()
}

fn open(vault: &Vault, settings: &str, secrets: &[u8]) -> Result<Settings> {
    let secrets: BTreeMap<String, Secret> = from_slice(&vault.open(secrets)?)?;
    Ok(Settings { open: from_str(settings)?, secrets })
}
