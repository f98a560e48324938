//! The sample shop, from the files in `sample/`. It follows the environment's model until someone edits it.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::apply::{apply_in, merge};
use super::file::{File, Surroundings};
use super::{Actor, Error, Result, team};
use crate::domain::plan::Model;
use crate::domain::setup::{Settings, Setup, new_key};
use crate::gateway::{Gateway, Tx};
use crate::knowledge::{self, read::Document};
use crate::store::workspace::Workspace;
use crate::store::{self, Conn};

const WORKSPACE: &str = include_str!("../../sample/workspace.toml");
const KNOWLEDGE: &[(&str, &str)] = &[
    ("knowledge/shop.md", include_str!("../../sample/knowledge/shop.md")),
    ("knowledge/billing.md", include_str!("../../sample/knowledge/billing.md")),
    ("knowledge/shipping.md", include_str!("../../sample/knowledge/shipping.md")),
    ("knowledge/returns.csv", include_str!("../../sample/knowledge/returns.csv")),
];
const CASES: &[u8] = include_bytes!("../../sample/cases.csv");
const PROVIDER: &str = "main";

/// A real model for all of the shop's agents.
pub struct SampleModel {
    /// As under `[providers.NAME]`.
    pub provider: Map<String, Value>,
    pub name: String,
}

struct Embedded;

impl Surroundings for Embedded {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn document(&self, path: &str) -> Result<Document, String> {
        let (_, text) = KNOWLEDGE.iter().find(|(name, _)| *name == path).ok_or("it is not embedded")?;
        knowledge::read::read(path, text.as_bytes(), None)
    }
}

/// Whether the database has no workspace but an unedited sample.
pub fn is_wanted(c: &mut Conn) -> store::Result<bool> {
    Ok(store::workspace::all(c)?.iter().all(Workspace::is_unedited_sample))
}

/// Does nothing where the sample is not wanted.
pub async fn install(gateway: &Arc<Gateway>, model: Option<SampleModel>) -> Result<()> {
    let mut file = read()?;
    if let Some(SampleModel { provider, name }) = model {
        file.providers.insert(PROVIDER.to_owned(), provider);
        // At a public address, anyone could spend the operator's key in its chat.
        for agent in file.agents.values_mut().filter(|_| gateway.public_url.is_none()) {
            agent.model = Model::Hosted { provider: PROVIDER.to_owned(), name: name.clone() };
        }
    }
    let install = move |tx: &mut Tx<'_>| {
        // This waits for any `apply` that is under way.
        store::workspace::next_revision(tx.c)?;
        let is_new = store::workspace::all(tx.c)?.is_empty();
        if is_wanted(tx.c)? { write(tx, file).map(|()| is_new) } else { Ok(false) }
    };
    let is_new = gateway.change(install).await?;
    gateway.refresh().await?;
    for shop in gateway.catalog.all().iter().filter(|it| is_new && it.is_sample) {
        for team in shop.setup.teams.keys() {
            super::case::import(gateway, &Actor::operator_of(shop.id), team, CASES.to_vec()).await?;
        }
    }
    Ok(())
}

/// Copies the shop's agents and its team under free keys, with the connections pending. Returns the team's key.
pub async fn add_ready_team(gateway: &Arc<Gateway>, actor: &Actor, model: Model) -> Result<String> {
    let (mut file, workspace) = (read()?, actor.workspace);
    file.channels.clear();
    // Its orders are made up, and real customers must not hear of them.
    file.tools.clear();
    file.agents.values_mut().for_each(|agent| (agent.model, agent.tools) = (model.clone(), None));
    let add = move |tx: &mut Tx<'_>, setup: &mut Setup| {
        let is_taken = |key: &str| setup.agents.contains_key(key);
        let free = |key: &String| new_key(key, key, is_taken);
        let Some((key, mut team)) = file.teams.pop_first() else { return Err(Error::NotFound("sample team".to_owned())) };
        team.coordinator = free(&team.coordinator);
        team.specialists.iter_mut().for_each(|each| each.agent = free(&each.agent));
        let key = new_key(&key, &key, |key| setup.teams.contains_key(key));
        file.teams.insert(key.clone(), team);
        file.agents = file.agents.into_iter().map(|(key, agent)| (free(&key), agent)).collect();
        let agents = Vec::from_iter(file.agents.keys().cloned());
        merge(tx, workspace, setup, file, false)?;
        let copies = setup.agents.iter_mut().filter(|(key, _)| agents.contains(key));
        for source in copies.flat_map(|(_, agent)| &mut agent.knowledge) {
            source.text = KNOWLEDGE.iter().find(|(name, _)| *name == source.shelf.name).map(|(_, text)| (*text).to_owned());
            (source.shelf.name, source.is_applied) = (source.shelf.name.replace("knowledge/", "Example "), false);
        }
        Ok(key)
    };
    team::edit_teams(gateway, actor, add).await
}

/// The one that the environment gave the sample.
pub(super) fn provider(tx: &mut Tx<'_>) -> Result<Option<(String, Settings)>> {
    let Some(sample) = store::workspace::all(tx.c)?.into_iter().find(Workspace::is_unedited_sample) else { return Ok(None) };
    let provider = store::setup::load(tx.c, &tx.gateway.vault, sample.id)?.providers.remove_entry(PROVIDER);
    Ok(provider)
}

/// Beside a real workspace the gateway may be public. The sample's open chat must not go on spending the operator's key.
pub(super) fn disconnect_model(tx: &mut Tx<'_>) -> Result<()> {
    let Some((_, stored)) = provider(tx)? else { return Ok(()) };
    let (mut file, mut provider) = (read()?, stored.open);
    provider.insert("api_key".to_owned(), "".into());
    file.providers.insert(PROVIDER.to_owned(), provider);
    write(tx, file)
}

fn read() -> Result<File> {
    File::read(WORKSPACE, &Embedded).map_err(|fault| Error::Invalid(super::file::describe("sample", WORKSPACE, &fault)))
}

fn write(tx: &mut Tx<'_>, file: File) -> Result<()> {
    let workspace = apply_in(tx, file, true)?.workspace;
    Ok(store::workspace::save(tx.c, &Workspace { sample_revision: Some(workspace.revision), ..workspace })?)
}
