//! Reading and editing what agents remember. `contact` is None for the workspace's own facts.

use std::sync::Arc;

use super::{Actor, Error, Result, audit, test};
use crate::domain::care::Purpose;
use crate::domain::id::{ContactId, FactId, WorkspaceId};
use crate::domain::memory::{Fact, MOST_FACTS, fact_text};
use crate::domain::plan::{Model, Responder};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::Agent;
use crate::domain::tool::MEMORY;
use crate::gateway::{Gateway, Tx};
use crate::store::{self, Conn};

pub async fn list(gateway: &Gateway, actor: &Actor, contact: Option<ContactId>) -> Result<Vec<Fact>> {
    let workspace = actor.acting_as(Role::Agent)?;
    gateway.store.read(move |c| facts(c, workspace, contact)).await?.ok_or_else(|| unknown("contact"))
}

/// Without `id` it adds one.
pub async fn save(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    contact: Option<ContactId>,
    id: Option<FactId>,
    text: &str,
) -> Result<FactId> {
    let (text, author) = (fact_text(text).map_err(|why| Problem::at("text", why))?, actor.called.clone());
    change(gateway, actor, contact, id, move |tx, workspace| match id {
        Some(id) => Ok(store::memory::reword(tx.c, workspace, id, &text, &author).map(|_| id)?),
        None => {
            let added =
                store::memory::add(tx.c, workspace, &Fact { id: FactId::generate(), contact, text, author, created_at: tx.now })?;
            added.ok_or_else(|| Error::Conflict(format!("a memory holds {MOST_FACTS} facts; remove one, or write an article")))
        }
    })
    .await
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, contact: Option<ContactId>, id: FactId) -> Result<()> {
    change(gateway, actor, contact, Some(id), move |tx, workspace| Ok(store::memory::remove(tx.c, workspace, id).map(drop)?))
        .await
}

pub fn can_be_told(agent: &Agent) -> bool {
    agent.model != Model::Builtin && agent.tools.iter().any(|name| name == MEMORY)
}

/// The agent remembers and forgets facts about the workspace as it is told. Returns its answer.
pub async fn tell(gateway: &Arc<Gateway>, actor: &Actor, agent: String, text: String) -> Result<String> {
    if !actor.workspace(gateway, Role::Admin)?.setup.agents.get(&agent).is_some_and(can_be_told) {
        return Err(Problem::at("agent", "choose an agent that has a language model and a memory").into());
    }
    let started = test::start_for(Purpose::Teaching, gateway, actor, Responder::Agent(agent.clone()), None, text).await?;
    let by = actor.clone();
    gateway.change(move |tx| audit::record(tx, &by, "Told an agent about the workspace", agent)).await?;
    Ok(started.finish(gateway).await?.0.text)
}

/// Every agent with a memory reads the workspace's facts, so they are an admin's to change, as instructions are.
async fn change<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    contact: Option<ContactId>,
    id: Option<FactId>,
    work: impl FnOnce(&mut Tx<'_>, WorkspaceId) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (workspace, actor) = (actor.acting_as(if contact.is_some() { Role::Agent } else { Role::Admin })?, actor.clone());
    let change = move |tx: &mut Tx<'_>| {
        let facts = facts(tx.c, workspace, contact)?.ok_or_else(|| unknown("contact"))?;
        if id.is_some_and(|id| facts.iter().all(|fact| fact.id != id)) {
            return Err(unknown("fact"));
        }
        audit::record(tx, &actor, "Edited a memory", contact.map_or("the workspace's".to_owned(), String::from))?;
        work(tx, workspace)
    };
    gateway.change(change).await
}

fn facts(c: &mut Conn, workspace: WorkspaceId, contact: Option<ContactId>) -> store::Result<Option<Vec<Fact>>> {
    let is_known = contact.map_or(Ok(true), |id| store::directory::find(c, workspace, id).map(|found| found.is_some()))?;
    is_known.then(|| store::memory::about(c, workspace, contact)).transpose()
}

fn unknown(what: &str) -> Error {
    Error::NotFound(format!("such {what}"))
}
