//! Words the difference between two set-ups for the audit log, so that no edit can forget its entry.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::setup::{Agent, Channel, Settings, Setup};
use crate::domain::team::{Connection, Team};
use crate::domain::tool::{Server, Tool};

/// What was done, and to what.
type Change = (&'static str, String);

/// The names of the fields in which two values differ.
macro_rules! differing {
    ($old:expr, $new:expr, $($field:ident)*) => {
        [$((stringify!($field), $old.$field != $new.$field)),*].into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name.to_owned())
    };
}

pub(super) fn between(old: &Setup, new: &Setup) -> Vec<Change> {
    let agent = |old: &Agent, new: &Agent| {
        differing!(old, new, name model second_model instructions active voice_only knowledge tools).collect()
    };
    let team = |old: &Team, new: &Team| {
        differing!(old, new, name coordinator fallback_reply hand_off_reply limits quick_routing reviewer protected chat tickets leader archived)
            .collect()
    };
    let mut changes =
        section(["Added a provider", "Changed a provider", "Removed a provider"], &old.providers, &new.providers, keys);
    changes.extend(section(["Created an agent", "Changed an agent", "Deleted an agent"], &old.agents, &new.agents, agent));
    changes.extend(section(["Created a team", "Changed a team", "Disbanded a team"], &old.teams, &new.teams, team));
    changes.extend(new.teams.iter().flat_map(|(key, team)| connections(key, old.teams.get(key), team)));
    changes.extend(section(["Added a channel", "Changed a channel", "Removed a channel"], &old.channels, &new.channels, channel));
    let tool = |old: &Tool, new: &Tool| {
        differing!(old, new, description method url server name parameters bind public changes sign_off examples headers)
            .collect()
    };
    changes.extend(section(["Added a tool", "Changed a tool", "Removed a tool"], &old.toolbox.tools, &new.toolbox.tools, tool));
    let (server, deeds) = (
        |old: &Server, new: &Server| differing!(old, new, url headers).collect(),
        ["Added an MCP server", "Changed an MCP server", "Removed an MCP server"],
    );
    changes.extend(section(deeds, &old.toolbox.servers, &new.toolbox.servers, server));
    let model = new.embedding.model.as_ref().map_or("none".to_owned(), ToString::to_string);
    changes.extend((old.embedding.model != new.embedding.model).then_some(("Changed the embedding model", model)));
    let budget: Vec<_> =
        differing!(old.budget, new.budget, currency cap_tokens cap_money prices whatsapp_message whatsapp_free).collect();
    changes.extend((!budget.is_empty()).then(|| ("Changed the budget", budget.join(", "))));
    let inbox: Vec<_> =
        differing!(old.inbox, new.inbox, hours language sentences mail_staff webhook_url remind_minutes ratings retention_days)
            .collect();
    changes.extend((!inbox.is_empty()).then(|| ("Changed the inbox's settings", inbox.join(", "))));
    let switch = if new.inbox.paused { "Paused automated replies" } else { "Resumed automated replies" };
    changes.extend((old.inbox.paused != new.inbox.paused).then(|| (switch, "on every channel".to_owned())));
    let slack = keys(&old.slack.clone().unwrap_or_default(), &new.slack.clone().unwrap_or_default());
    changes.extend(
        (!slack.is_empty())
            .then(|| (if new.slack.is_some() { "Changed Slack's settings" } else { "Disconnected Slack" }, slack.join(", "))),
    );
    let model = new.assistant_model.as_ref().map_or("the first agent's".to_owned(), ToString::to_string);
    changes.extend((old.assistant_model != new.assistant_model).then_some(("Changed the assistant's model", model)));
    let gates = format!("early access: {}, Teams in the plan: {}", new.gates.early_access, new.gates.teams_in_plan);
    changes.extend((old.gates != new.gates).then_some(("Changed the gates", gates)));
    changes
}

fn section<T>(
    [added, changed, removed]: [&'static str; 3],
    old: &BTreeMap<String, T>,
    new: &BTreeMap<String, T>,
    fields: impl Fn(&T, &T) -> Vec<String>,
) -> Vec<Change> {
    let kept = new.iter().filter_map(|(key, item)| match old.get(key).map(|old| fields(old, item)) {
        None => Some((added, key.clone())),
        Some(fields) => (!fields.is_empty()).then(|| (changed, format!("{key}: {}", fields.join(", ")))),
    });
    kept.chain(old.keys().filter(|key| !new.contains_key(*key)).map(|key| (removed, key.clone()))).collect()
}

/// Only their names, since some are secrets.
fn keys(old: &Settings, new: &Settings) -> Vec<String> {
    let all: BTreeSet<_> = [old, new].into_iter().flat_map(|it| it.open.keys().chain(it.secrets.keys())).collect();
    let differs = |key: &&String| old.open.get(*key) != new.open.get(*key) || old.secrets.get(*key) != new.secrets.get(*key);
    all.into_iter().filter(differs).cloned().collect()
}

fn channel(old: &Channel, new: &Channel) -> Vec<String> {
    let responder = (old.responder != new.responder).then(|| format!("responder, now {}", new.responder));
    differing!(old, new, active drafts sends_per_second disclosure)
        .chain(keys(&old.settings, &new.settings))
        .chain(responder)
        .collect()
}

fn connections(key: &str, old: Option<&Team>, new: &Team) -> Vec<Change> {
    let describe = |Connection { agent, alias, hint, .. }: &Connection| format!("{agent} in {key}, as “{alias}”: {hint}");
    let mut changes = Vec::new();
    for connection in &new.specialists {
        match old.and_then(|old| old.connection(&connection.agent)) {
            None => changes.push(("Added a teammate", describe(connection))),
            Some(was) if (&was.alias, &was.hint) != (&connection.alias, &connection.hint) => {
                changes.push(("Edited a connection", describe(connection)));
            }
            Some(_) => {}
        }
        if connection.approved && !old.is_some_and(|old| old.has_approved(&new.coordinator, connection)) {
            changes.push(("Approved a connection", describe(connection)));
        }
    }
    let gone = old.into_iter().flat_map(|old| &old.specialists).filter(|was| new.connection(&was.agent).is_none());
    changes.extend(gone.map(|was| ("Removed a teammate", describe(was))));
    changes
}
