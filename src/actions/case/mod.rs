//! A team's cases.

mod file;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::file::read_file;
use super::import::Imported;
use super::team::named;
use super::{Actor, Error, Result, audit, missing};
use crate::domain::care::Purpose;
use crate::domain::case::{self, Expected, MOST_CASES, MOST_TURNS, TestCase};
use crate::domain::conversation::{Audience, Conversation};
use crate::domain::id::{CaseId, ConversationId};
use crate::domain::message::{Author, Message};
use crate::domain::problem::Problem;
use crate::domain::receipt::Receipt;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::text::{clip_middle, grouped};
use crate::domain::tool::OWN_TOOLS;
use crate::domain::verified::Verified;
use crate::gateway::catalog::Workspace;
use crate::gateway::{Gateway, Tx};
use crate::store::case::SavedCase;
use crate::store::{self, Conn};

const MESSAGES: usize = 200;

/// Newest first, after `before`.
pub async fn list(gateway: &Gateway, actor: &Actor, team: &str, before: Option<CaseId>, most: usize) -> Result<Vec<SavedCase>> {
    let (workspace, team) = (named(gateway, actor, Role::Admin, team)?.id, team.to_owned());
    let found = gateway.store.read(move |c| store::case::page(c, workspace, &team, before, most + 1)).await?;
    Ok(found.into_iter().filter(|it| Some(it.id) != before).take(most).collect())
}

pub async fn find(gateway: &Gateway, actor: &Actor, team: &str, id: CaseId) -> Result<SavedCase> {
    let (workspace, team) = (named(gateway, actor, Role::Admin, team)?.id, team.to_owned());
    gateway
        .store
        .read(move |c| store::case::page(c, workspace, &team, Some(id), 1))
        .await?
        .pop()
        .filter(|it| it.id == id)
        .ok_or_else(unknown)
}

/// It expects what happened there, and is not saved yet.
pub async fn from_conversation(gateway: &Arc<Gateway>, actor: &Actor, team: &str, id: ConversationId) -> Result<TestCase> {
    let (workspace, team) = (named(gateway, actor, Role::Admin, team)?, team.to_owned());
    let load = move |c: &mut Conn| {
        let found = store::conversation::find(c, workspace.id, id)?
            .filter(|it| it.audience == Audience::Customer && it.care.purpose == Purpose::Support);
        let Some(conversation) = found else { return Ok(None) };
        let Some(mut case) = recorded(c, &workspace, &conversation)? else { return Ok(None) };
        let receipts = store::turn::receipts(c, &conversation, Some(store::big(case.messages.len()) + 1), MOST_TURNS)?;
        let asked: BTreeSet<_> = receipts.iter().flat_map(Receipt::consultations).map(|(step, _)| step.agent.as_str()).collect();
        let connections = workspace.setup.teams.get(&team).into_iter().flat_map(|it| &it.specialists);
        case.expect.specialists = connections.filter(|it| asked.contains(it.agent.as_str())).map(|it| it.alias.clone()).collect();
        Ok(Some(case))
    };
    gateway.store.read(load).await?.ok_or_else(|| Error::NotFound("such conversation with a customer's words".to_owned()))
}

/// The customer's side of its first turns. One that nobody handed off expects the same.
pub(super) fn recorded(c: &mut Conn, workspace: &Workspace, conversation: &Conversation) -> store::Result<Option<TestCase>> {
    let mut all = store::message::page(c, conversation, Some(store::big(MESSAGES)), MESSAGES)?;
    all.reverse();
    all.retain(|message| !message.private);
    let words = |message: &Message| {
        Vec::from_iter([&message.text].into_iter().chain(message.attachments.0.iter().flat_map(|it| &it.transcript)).cloned())
    };
    let turns = all.chunk_by(|one, next| (one.author == Author::Contact) == (next.author == Author::Contact));
    let turns = turns.filter(|turn| turn.iter().all(|it| it.author == Author::Contact));
    let texts =
        turns.map(|turn| clip_middle(turn.iter().flat_map(words).collect::<Vec<_>>().join("\n\n").trim(), 8_000).into_owned());
    let messages: Vec<_> = texts.filter(|text| !text.is_empty()).take(MOST_TURNS).collect();
    let mut verified = Verified::default();
    if let Some((channel, identity)) = conversation.channel.and_then(|id| workspace.channel(id)).zip(conversation.identity)
        && all.iter().all(|it| it.author != Author::Contact || it.verified)
    {
        verified = channel.vouches(store::contact::get(c, workspace.id, identity)?.recipient());
    }
    verified.email = conversation.care.verified_email.clone().or(verified.email);
    let expect = Expected { hand_off: (conversation.handed_off_seq == 0).then_some(false), ..Expected::default() };
    Ok(messages.first().map(|first| case::title(first)).map(|name| TestCase {
        name,
        messages,
        verified,
        expect,
        ..TestCase::default()
    }))
}

/// Without `id` it makes a new one, which is erased with `conversation`.
pub async fn save(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    team: &str,
    id: Option<CaseId>,
    conversation: Option<ConversationId>,
    case: TestCase,
) -> Result<SavedCase> {
    let (workspace, team, actor) = (named(gateway, actor, Role::Admin, team)?, team.to_owned(), actor.clone());
    let case = checked(&workspace.setup, &team, case)?;
    let save = move |tx: &mut Tx<'_>| {
        let names = store::case::names(tx.c, workspace.id, &team)?;
        if id.is_some_and(|id| names.values().all(|known| *known != id)) {
            return Err(unknown());
        }
        if names.get(&case.name).is_some_and(|other| Some(*other) != id) {
            return Err(Problem::at("name", "another case has this name").into());
        }
        check_count(names.len() + usize::from(id.is_none()))?;
        let origin = conversation
            .map(|it| store::conversation::lock(tx.c, workspace.id, it)?.ok_or_else(|| missing("conversation", &it.to_string())));
        let conversation = origin.transpose()?.filter(|it| !it.is_test).map(|it| it.id);
        let saved = SavedCase { id: id.unwrap_or_else(CaseId::generate), conversation, case };
        store::case::save(tx.c, workspace.id, &team, &saved)?;
        // Its name may be a customer's words.
        audit::record(tx, &actor, "Saved a case", format!("{team}: {}", saved.id)).map(|()| saved)
    };
    gateway.change(save).await
}

/// A row replaces the case with its name. A file with a bad row changes nothing.
pub async fn import(gateway: &Arc<Gateway>, actor: &Actor, team: &str, file: Vec<u8>) -> Result<Imported> {
    let (workspace, team, actor) = (named(gateway, actor, Role::Admin, team)?, team.to_owned(), actor.clone());
    let (cases, ignored) = read_file(&workspace.setup, &team, file).await?;
    let import = move |tx: &mut Tx<'_>| {
        let (names, count) = (store::case::names(tx.c, workspace.id, &team)?, cases.len());
        check_count(names.len() + cases.iter().filter(|case| !names.contains_key(&case.name)).count())?;
        for case in cases {
            let id = names.get(&case.name).copied().unwrap_or_else(CaseId::generate);
            store::case::save(tx.c, workspace.id, &team, &SavedCase { id, conversation: None, case })?;
        }
        audit::record(tx, &actor, "Imported cases", format!("{team}: {count} rows")).map(|()| Imported {
            count,
            ignored,
            remarks: Vec::new(),
        })
    };
    gateway.change(import).await
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, team: &str, id: CaseId) -> Result<()> {
    let (workspace, team, actor) = (named(gateway, actor, Role::Admin, team)?.id, team.to_owned(), actor.clone());
    let remove = move |tx: &mut Tx<'_>| {
        store::case::remove(tx.c, workspace, &team, Some(id))?.then_some(()).ok_or_else(unknown)?;
        audit::record(tx, &actor, "Deleted a case", format!("{team}: {id}"))
    };
    gateway.change(remove).await
}

/// A misspelt name would fail for ever, and look like the team's fault.
fn checked(setup: &Setup, team: &str, case: TestCase) -> Result<TestCase, Problem> {
    let (mut case, connections) = (case.checked()?, setup.teams.get(team).map_or(&[][..], |it| &it.specialists));
    for name in &mut case.expect.specialists {
        let is_meant = |known: &str| known.to_lowercase() == name.to_lowercase();
        let by_agent = || connections.iter().find(|it| is_meant(&it.agent) || is_meant(setup.agent_name(&it.agent)));
        let aliases = || Vec::from_iter(connections.iter().map(|it| format!("`{}`", it.alias))).join(", ");
        let found = connections.iter().find(|it| is_meant(&it.alias)).or_else(by_agent);
        *name = found
            .ok_or_else(|| Problem::at("specialists", format!("`{name}` is not in this team, which has: {}", aliases())))?
            .alias
            .clone();
    }
    match case.expect.tool.as_ref().filter(|tool| !setup.toolbox.tools.contains_key(*tool) && !OWN_TOOLS.contains(&tool.as_str()))
    {
        Some(tool) => Err(Problem::at("tool", format!("there is no tool `{tool}`"))),
        None => Ok(case),
    }
}

fn check_count(count: usize) -> Result<()> {
    (count <= MOST_CASES)
        .then_some(())
        .ok_or_else(|| Error::Conflict(format!("a team has {} cases at most", grouped(MOST_CASES))))
}

fn unknown() -> Error {
    Error::NotFound("such case".to_owned())
}
