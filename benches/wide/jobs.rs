//! What is done now and then, each timed once.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use sotto::actions::file::{File, Surroundings};
use sotto::actions::{self, Actor};
use sotto::backup::Cause;
use sotto::cli::serve::Server;
use sotto::cli::settings::Serve;
use sotto::domain::clock::Clock;
use sotto::domain::conversation::Conversation;
use sotto::gateway::Gateway;
use sotto::knowledge::read::Document;
use sotto::store;

use crate::timed;

const SMALL_TEAM: &str = r#"
agents = { front = {}, billing = {} }
teams.support = { coordinator = "front", specialists = [{ agent = "billing", hint = "Invoices" }] }
channels.web = { kind = "web", responder = "team:support" }"#;

struct Bare;

impl Surroundings for Bare {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn document(&self, path: &str) -> Result<Document, String> {
        Err(format!("there is no {path}"))
    }
}

pub async fn add_workspaces(gateway: &Arc<Gateway>, count: usize) -> anyhow::Result<()> {
    let add = async {
        for number in 0..count {
            let file =
                File::read(&format!("workspace = \"w{number}\"{SMALL_TEAM}"), &Bare).map_err(|fault| anyhow!("{fault:?}"))?;
            actions::apply::apply(gateway, file, true).await?;
        }
        Ok(gateway.refresh().await?)
    };
    timed(&format!("apply {count} workspaces"), add).await
}

pub async fn time(gateway: &Arc<Gateway>, actor: &Actor, long: &Conversation, contacts: usize) -> anyhow::Result<()> {
    let (workspace, identity) = (long.workspace, long.identity.context("it has no contact")?);
    let contact = gateway.store.read(move |c| store::contact::get(c, workspace, identity)).await?.contact;
    let rows: String = (0..contacts).map(|number| format!("Person {number},new{number}@mail.example\n")).collect();
    let file = format!("name,email\n{rows}").into();
    timed(&format!("import {contacts} contacts"), actions::import::contacts(gateway, actor, file)).await?;
    timed("export the workspace", actions::export::export(gateway, actor)).await?;
    timed(&format!("export a contact with {} messages", long.last_seq), actions::contact::export(gateway, actor, contact))
        .await?;
    Ok(timed("erase that contact", actions::contact::erase(gateway, actor, contact)).await?)
}

pub async fn time_restart(server: Server, settings: Serve) -> anyhow::Result<()> {
    timed("back up", settings.common.backups().await?.make_and_prune(Cause::ByHand, server.gateway.clock.now())).await?;
    server.stop().await;
    timed("start", Server::start(settings, Clock::default())).await?.stop().await;
    Ok(())
}
