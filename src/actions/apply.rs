//! Creates or updates one workspace from a file, all or nothing.

use std::sync::Arc;

use serde_json::json;

use super::file::{AgentEntry, ChannelEntry, File, Known, TeamEntry, merge_settings};
use super::setup::edit_in;
use super::{Actor, Result, knowledge, sample, tool};
use crate::domain::id::{ChannelId, WorkspaceId};
use crate::domain::knowledge::{Import, ImportState, Origin, Source, is_internal};
use crate::domain::plan::Responder;
use crate::domain::problem::Problem;
use crate::domain::setup::{Agent, Channel, Provider, Setup};
use crate::domain::team::{Connection, Team};
use crate::gateway::{Gateway, Tx, import};
use crate::store;
use crate::store::workspace::Workspace;

pub const ORIGINS: &str = "allowed_origins";

pub struct Applied {
    pub workspace: Workspace,
    pub is_new: bool,
    /// The agents and channels that are switched off.
    pub inactive: Vec<String>,
    /// The team and the alias of each connection that waits for approval.
    pub pending: Vec<(String, String)>,
    /// The protected teams whose edits wait for a release.
    pub drafts: Vec<String>,
}

/// Only the operator may call this, since a file can name any workspace.
pub async fn apply(gateway: &Arc<Gateway>, file: File, approve: bool) -> Result<Applied> {
    let applied = gateway
        .change(move |tx| apply_in(tx, file, approve).and_then(|applied| sample::disconnect_model(tx).map(|()| applied)))
        .await?;
    gateway.refresh().await?;
    Ok(applied)
}

pub(super) fn apply_in(tx: &mut Tx<'_>, file: File, approve: bool) -> Result<Applied> {
    let revision = store::workspace::next_revision(tx.c)?;
    let stored = store::workspace::find(tx.c, &file.workspace)?;
    let is_new = stored.is_none();
    if is_new && let Some(other) = store::workspace::all(tx.c)?.iter().find(|it| it.slug.eq_ignore_ascii_case(&file.workspace)) {
        return Err(Problem::at("workspace", format!("did you mean `{}`? Two can't differ only by case", other.slug)).into());
    }
    let id = stored.as_ref().map_or_else(WorkspaceId::generate, |stored| stored.id);
    let name = file.name.clone().or(stored.map(|stored| stored.name)).unwrap_or_else(|| file.workspace.clone());
    store::workspace::save(tx.c, &Workspace { id, slug: file.workspace.clone(), name, revision, sample_revision: None })?;
    let (pending, inactive) = edit_in(tx, &Actor::operator_of(id), |tx, setup| {
        merge(tx, id, setup, file, approve)?;
        let pending = setup.teams.iter().flat_map(|(key, team)| team.pending().map(|each| (key.clone(), each.alias.clone())));
        let agents = setup.agents.iter().filter(|(_, it)| !it.active).map(|(key, _)| format!("agents.{key}"));
        let channels = setup.channels.iter().filter(|(_, it)| !it.active).map(|(key, _)| format!("channels.{key}"));
        Ok((pending.collect(), agents.chain(channels).collect()))
    })?;
    let drafts = store::plan::live(tx.c, id)?
        .into_keys()
        .filter_map(|it| if let Responder::Draft(key) = it { Some(key) } else { None })
        .collect();
    Ok(Applied { workspace: store::workspace::get(tx.c, id)?, is_new, inactive, pending, drafts })
}

pub(super) fn merge(tx: &mut Tx<'_>, id: WorkspaceId, setup: &mut Setup, file: File, approve: bool) -> Result<()> {
    for (key, settings) in file.providers {
        let merged = merge_settings(settings, setup.providers.get(&key), Provider::SECRETS, Provider::ADDRESSES);
        setup.providers.insert(key.clone(), merged.map_err(|problem| problem.within("providers", key))?);
    }
    if file.slack.is_some() {
        super::slack::put(setup, file.slack)?;
    }
    if let Some(model) = file.embedding_model {
        let model = (!model.is_empty()).then(|| model.parse()).transpose();
        setup.embedding.model = model.map_err(|why: String| Problem::at("embedding_model", why))?;
    }
    for (key, server) in file.mcp {
        tool::put_server(setup, &key, server).map_err(|problem| problem.within("mcp", key))?;
    }
    for (key, entry) in file.tools {
        tool::put(setup, &key, entry).map_err(|problem| problem.within("tools", key))?;
    }
    for (key, entry) in file.agents {
        let agent = merge_agent(tx, id, &key, entry, setup.agents.get(&key))?;
        setup.agents.insert(key, agent);
    }
    for (key, entry) in file.teams {
        if entry.protected == Some(false) && store::plan::live(tx.c, id)?.contains_key(&Responder::Draft(key.clone())) {
            return Err(Problem::at("protected", "the team has a draft; release or discard it first")
                .within("teams", key)
                .into());
        }
        let team = merge_team(entry, setup.teams.get(&key), approve).map_err(|problem| problem.within("teams", &key))?;
        setup.teams.insert(key, team);
    }
    for (key, entry) in file.channels {
        let channel = merge_channel(entry, setup.channels.get(&key)).map_err(|problem| problem.within("channels", &key))?;
        setup.channels.insert(key, channel);
    }
    Ok(())
}

fn merge_agent(tx: &mut Tx<'_>, workspace: WorkspaceId, key: &str, entry: AgentEntry, stored: Option<&Agent>) -> Result<Agent> {
    let AgentEntry { name, model, second_model, instructions, active, voice_only, tools, knowledge, known } = entry;
    let mut sources = stored.map(|stored| stored.knowledge.clone()).unwrap_or_default();
    if knowledge.is_some() {
        merge_knowledge(tx, workspace, key, known, &mut sources)?;
    }
    Ok(Agent {
        tools: tools.or(stored.map(|stored| stored.tools.clone())).unwrap_or_default(),
        name: name.unwrap_or_else(|| key.to_owned()),
        model,
        second_model,
        instructions,
        active: active.unwrap_or(stored.is_none_or(|stored| stored.active)),
        voice_only: voice_only.unwrap_or(stored.is_some_and(|stored| stored.voice_only)),
        knowledge: sources,
    })
}

/// Replaces what earlier files named. What staff added in the console stays.
fn merge_knowledge(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    agent: &str,
    known: Vec<Known>,
    sources: &mut Vec<Source>,
) -> Result<()> {
    let name = |known: &Known| match known {
        Known::File { name, .. } => name.clone(),
        Known::Site { site, .. } => site.url.clone(),
    };
    let names: Vec<_> = known.iter().map(name).collect();
    sources.retain(|source| !source.is_applied || names.contains(&source.shelf.name));
    import::cancel(tx, workspace, |it| it.agent == agent && it.is_applied && !names.contains(&it.name))?;
    let imports = store::import::all(tx.c, workspace)?;
    for each in known {
        match each {
            Known::File { name, internal, passages } => {
                let mut source = Source { is_applied: true, ..Source::new(name, &passages) };
                source.shelf.internal = internal.unwrap_or_else(|| is_internal(sources, &source.shelf.name));
                store::knowledge::store(tx.c, workspace, source.shelf.id, &passages)?;
                source.put_among(sources);
            }
            Known::Site { site, internal } => {
                let internal = internal.unwrap_or_else(|| knowledge::is_site_internal(sources, &imports, agent, &site));
                sources.iter_mut().filter(|it| it.shelf.name == site.url).for_each(|it| it.shelf.internal = internal);
                let new = Import {
                    is_applied: true,
                    ..Import::new(agent.to_owned(), site.url.clone(), Origin::Site(site), internal, tx.now)
                };
                let is_same = |old: &Import| (&old.agent, &old.origin, old.internal) == (&new.agent, &new.origin, internal);
                if !imports.iter().any(|old| is_same(old) && old.state != ImportState::Failed) {
                    import::begin(tx, workspace, &new)?;
                }
            }
        }
    }
    Ok(())
}

fn merge_team(entry: TeamEntry, stored: Option<&Team>, approve: bool) -> Result<Team, Problem> {
    let TeamEntry {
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
    } = entry;
    let specialists = specialists.into_iter().map(|entry| {
        let alias = entry.alias.unwrap_or_else(|| entry.agent.clone());
        let connection = Connection { agent: entry.agent, alias, hint: entry.hint, approved: false };
        Connection {
            approved: approve || stored.is_some_and(|stored| stored.has_approved(&coordinator, &connection)),
            ..connection
        }
    });
    let (specialists, name) = (specialists.collect(), name.filter(|name| !name.trim().is_empty()));
    let revision = stored.map_or(0, |stored| stored.revision);
    let last_approved = stored.filter(|it| it.coordinator == coordinator).map(|it| it.last_approved.clone()).unwrap_or_default();
    let reviewer = reviewer.map_or_else(|| Ok(stored.and_then(|it| it.reviewer.clone())), |given| given.read())?;
    let protected = protected.unwrap_or(stored.is_some_and(|it| it.protected));
    let release_request = stored.filter(|_| protected).and_then(|it| it.release_request.clone());
    Ok(Team {
        name,
        coordinator,
        fallback_reply,
        hand_off_reply,
        limits,
        specialists,
        revision,
        last_approved,
        quick_routing,
        reviewer,
        protected,
        release_request,
        tickets: tickets.or_else(|| stored.map(|it| it.tickets.clone())).unwrap_or_default(),
        leader: stored.and_then(|it| it.leader),
        archived: stored.is_some_and(|it| it.archived),
        chat: chat.or_else(|| stored.map(|it| it.chat.clone())).unwrap_or_default(),
    })
}

pub(super) fn merge_channel(entry: ChannelEntry, stored: Option<&Channel>) -> Result<Channel, Problem> {
    let ChannelEntry { kind, responder, active, drafts, sends_per_second, disclosure, mut settings } = entry;
    // Its contacts' addresses would mean nothing on another platform.
    if let Some(stored) = stored.filter(|stored| stored.kind != kind) {
        return Err(Problem::at(
            "kind",
            format!("this is a `{}` channel and can't change; add a channel with a new name", stored.kind),
        ));
    }
    let keys = Channel::kind(&kind)?;
    for (key, secret) in
        stored.iter().flat_map(|it| &it.settings.secrets).filter(|(key, _)| keys.never_sent.contains(&key.as_str()))
    {
        settings.entry(key).or_insert_with(|| secret.expose().into());
    }
    // Opening a web chat to every site takes a list of only `*`.
    if let Some(origins) = stored.and_then(|stored| stored.settings.open.get(ORIGINS)) {
        settings.entry(ORIGINS).or_insert_with(|| origins.clone());
    }
    settings.retain(|key, value| key != ORIGINS || *value != json!(["*"]));
    Ok(Channel {
        id: stored.map_or_else(ChannelId::generate, |stored| stored.id),
        settings: merge_settings(settings, stored.map(|stored| &stored.settings), keys.secrets, keys.addresses)?,
        disclosure: disclosure.filter(|line| !line.trim().is_empty()),
        // A file that does not name these must not let the team speak again.
        active: active.unwrap_or(stored.is_none_or(|stored| stored.active)),
        drafts: drafts.or(stored.map(|stored| stored.drafts)).unwrap_or(false),
        kind,
        responder,
        sends_per_second,
    })
}
