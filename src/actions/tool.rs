//! HTTP tools, MCP servers, and the tools of theirs that are allowed.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::merge_headers;
use super::setup::edit;
use super::{Actor, Error, Result, audit, missing};
use crate::domain::id::ReviewId;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::tool::{Server, Tool};
use crate::domain::verified::Verified;
use crate::gateway::Gateway;
use crate::tools::mcp::{self, Offer};
use crate::tools::{Answer, Arguments, Prepared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// The bound ones too.
    pub arguments: Arguments,
}

#[derive(Serialize, JsonSchema)]
pub struct Tried {
    pub worked: bool,
    /// As a model would get it.
    pub result: String,
    pub duration_ms: usize,
}

pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, key: String, tool: Tool) -> Result<()> {
    let is_owner = actor.is(Role::Owner);
    edit(gateway, actor, Role::Admin, move |_, setup| {
        // The owner's word holds for the call as it was then, so an admin may change only its wording and credentials.
        let call = |it: &Tool| Tool {
            description: String::new(),
            examples: Vec::new(),
            headers: None,
            changes: Some(it.changes()),
            sign_off: Some(it.needs_sign_off()),
            ..it.clone()
        };
        let stored = setup.toolbox.tools.get(&key);
        let is_waived = tool.is_vouched_for() || (stored.is_some_and(Tool::needs_sign_off) && !tool.needs_sign_off());
        if is_waived && !is_owner && stored.map(call) != Some(call(&tool)) {
            return Err(Problem::at("sign_off", "only an owner can let such a tool run without sign-off").into());
        }
        Ok(put(setup, &key, tool)?)
    })
    .await
}

pub(super) fn put(setup: &mut Setup, key: &str, mut tool: Tool) -> Result<(), Problem> {
    let stored = setup.toolbox.tools.get(key).map(|old| (old.url.as_deref(), old.headers.as_ref())).unwrap_or_default();
    tool.headers = merge_headers((tool.url.as_deref(), tool.headers.take()), stored)?;
    setup.toolbox.tools.insert(key.to_owned(), tool);
    Ok(())
}

/// Agents lose it too.
pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        setup.toolbox.tools.remove(&key).ok_or_else(|| missing("tool", &key))?;
        setup.agents.values_mut().for_each(|agent| agent.tools.retain(|name| *name != key));
        Ok(())
    })
    .await
}

/// It really runs: pressing the button is a person's yes.
pub async fn try_out(gateway: &Arc<Gateway>, actor: &Actor, key: &str, Trial { arguments }: Trial) -> Result<Tried> {
    let workspace = actor.workspace(gateway, Role::Admin)?;
    let tool = workspace.setup.toolbox.tools.get(key).ok_or_else(|| missing("tool", key))?;
    let (prepared, mut identity) = (Prepared::new(key, tool, &workspace.setup.toolbox, &gateway.net), Verified::default());
    for (name, handle) in &tool.bind {
        let value = arguments.get(name).and_then(|value| value.as_str());
        *identity.place(*handle) =
            Some(value.ok_or_else(|| Problem::at("arguments", format!("give `{name}` too, as text")))?.to_owned());
    }
    let arguments = prepared.arguments(arguments, &identity).map_err(|why| Problem::at("arguments", why))?;
    let (by, name) = (actor.clone(), key.to_owned());
    gateway.change(move |tx| audit::record(tx, &by, "Tried a tool", name)).await?;
    let start = gateway.clock.instant();
    let (worked, result) = match prepared.call(arguments, tool.changes().then(ReviewId::generate)).await {
        Answer::Done(text) => (true, text),
        Answer::Failed(why) | Answer::Unknown(why) => (false, why),
    };
    Ok(Tried { worked, result, duration_ms: gateway.clock.millis_since(start) })
}

pub async fn save_server(gateway: &Arc<Gateway>, actor: &Actor, key: String, server: Server) -> Result<()> {
    let is_owner = actor.is(Role::Owner);
    edit(gateway, actor, Role::Admin, move |_, setup| {
        let has_moved = setup.toolbox.servers.get(&key).is_some_and(|old| old.url != server.url);
        if has_moved
            && !is_owner
            && setup.toolbox.tools.values().any(|it| it.server.as_ref() == Some(&key) && it.is_vouched_for())
        {
            return Err(Problem::at("url", "some of its tools run without sign-off, so only an owner can change this").into());
        }
        Ok(put_server(setup, &key, server)?)
    })
    .await
}

pub(super) fn put_server(setup: &mut Setup, key: &str, mut server: Server) -> Result<(), Problem> {
    let stored = setup.toolbox.servers.get(key).map(|old| (Some(old.url.as_str()), old.headers.as_ref())).unwrap_or_default();
    server.headers = merge_headers((Some(&server.url), server.headers.take()), stored)?;
    setup.toolbox.servers.insert(key.to_owned(), server);
    Ok(())
}

pub async fn remove_server(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        setup.toolbox.servers.remove(&key).ok_or_else(|| missing("MCP server", &key))?;
        let allowed = setup.toolbox.tools.iter().find(|(_, tool)| tool.server.as_ref() == Some(&key));
        allowed.map_or(Ok(()), |(name, _)| Err(Error::Conflict(format!("its tool `{name}` is allowed; remove that first"))))
    })
    .await
}

/// What the server offers today. No agent gets any of it until it is saved as a tool.
pub async fn offers(gateway: &Gateway, actor: &Actor, key: &str) -> Result<Vec<Offer>> {
    let workspace = actor.workspace(gateway, Role::Admin)?;
    mcp::list(&gateway.net, workspace.setup.toolbox.servers.get(key).ok_or_else(|| missing("MCP server", key))?)
        .await
        .map_err(Error::Invalid)
}
