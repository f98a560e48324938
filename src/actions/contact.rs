//! Contacts. The audit log names them by id alone, so that it holds nothing of one who is erased.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::inbox::{self, Row};
use super::{Actor, Error, Result, audit};
use crate::domain::attachment::Attachment;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::ContactId;
use crate::domain::message::Message;
use crate::domain::person;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::text::storable;
use crate::gateway::{Gateway, Tx, closing, erasure, thread, usage};
use crate::store::contact::Identity;
use crate::store::directory::{self, Profile};
use crate::store::removals::{ERASED_CONTACT, MERGED_CONTACT};
use crate::store::{self, Conn};

const LISTED_CONVERSATIONS: usize = 200;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Details {
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
}

pub struct Card {
    pub profile: Profile,
    pub identities: Vec<Identity>,
    pub conversations: Vec<Row>,
}

impl Details {
    pub(super) fn checked(self) -> Result<Self, Problem> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        Ok(Self {
            name: given(self.name).map(|name| person::name("name", &name)).transpose()?,
            email: given(self.email).map(|email| person::email(&email)).transpose()?,
            phone: given(self.phone).map(|phone| person::phone(&phone)).transpose()?,
        })
    }
}

pub async fn list(gateway: &Gateway, actor: &Actor, text: &str, before: Option<ContactId>, most: usize) -> Result<Vec<Profile>> {
    let (workspace, text) = (actor.acting_as(Role::Agent)?, storable(text.trim().to_owned()));
    Ok(gateway.store.read(move |c| directory::page(c, workspace, &text, before, most)).await?)
}

pub async fn show(gateway: &Gateway, actor: &Actor, id: ContactId) -> Result<Card> {
    let workspace = actor.acting_as(Role::Agent)?;
    let load = move |c: &mut Conn| {
        let Some(profile) = directory::find(c, workspace, id)? else { return Ok(None) };
        let theirs = directory::conversations(c, id, LISTED_CONVERSATIONS)?.into_iter().map(|it| (it, None)).collect();
        Ok(Some(Card { profile, identities: directory::identities(c, id)?, conversations: inbox::rows(c, theirs)? }))
    };
    gateway.store.read(load).await?.ok_or_else(unknown)
}

pub async fn edit(gateway: &Arc<Gateway>, actor: &Actor, id: ContactId, details: Details) -> Result<()> {
    let Details { name, email, phone } = details.checked()?;
    change(gateway, actor, Role::Agent, id, "Edited a contact", move |tx, profile| {
        save(tx, &Profile { name, email, phone, ..profile })
    })
    .await
}

pub async fn block(gateway: &Arc<Gateway>, actor: &Actor, id: ContactId, blocked: bool) -> Result<()> {
    let deed = if blocked { "Blocked a contact" } else { "Unblocked a contact" };
    change(gateway, actor, Role::Agent, id, deed, move |tx, profile| save(tx, &Profile { blocked, ..profile })).await
}

/// `other` is gone afterwards. Its details fill the gaps.
pub async fn merge(gateway: &Arc<Gateway>, actor: &Actor, id: ContactId, other: ContactId) -> Result<()> {
    if id == other {
        return Err(Error::Invalid("choose another contact".to_owned()));
    }
    let (workspace, actor) = (actor.acting_as(Role::Agent)?, actor.clone());
    gateway
        .change(move |tx: &mut Tx<'_>| {
            let kept = directory::find(tx.c, workspace, id)?.ok_or_else(unknown)?;
            audit::record(tx, &actor, MERGED_CONTACT, format!("{id} {other}"))?;
            let gone = directory::find(tx.c, kept.workspace_id, other)?.ok_or_else(unknown)?;
            directory::move_identities(tx.c, other, id)?;
            let (name, email, phone) = (kept.name.or(gone.name), kept.email.or(gone.email), kept.phone.or(gone.phone));
            save(tx, &Profile { name, email, phone, blocked: kept.blocked || gone.blocked, ..kept })
        })
        .await
}

pub async fn erase(gateway: &Arc<Gateway>, actor: &Actor, id: ContactId) -> Result<()> {
    // What their turns cost must be counted before they go.
    usage::catch_up(gateway, Some(actor.acting_as(Role::Admin)?)).await?;
    let erased =
        change(gateway, actor, Role::Admin, id, ERASED_CONTACT, |tx, profile| Ok(erasure::erase_contact(tx, &profile)?)).await?;
    crate::gateway::routing::forget(&*actor.workspace(gateway, Role::Admin)?);
    Ok(erasure::scrub(gateway, erased).await?)
}

/// All that is kept about them, notes too. A file's link works for a day.
pub async fn export(gateway: &Arc<Gateway>, actor: &Actor, id: ContactId) -> Result<Value> {
    let profile = change(gateway, actor, Role::Admin, id, "Exported a contact", |_, profile| Ok(profile)).await?;
    let load = move |c: &mut Conn| {
        let conversations = directory::conversations(c, id, usize::MAX)?;
        let whole = conversations.into_iter().map(|it| Ok((store::message::page(c, &it, None, usize::MAX)?, it)));
        Ok((whole.collect::<store::Result<Vec<_>>>()?, directory::identities(c, id)?))
    };
    let ((conversations, identities), workspace) = (gateway.store.read(load).await?, profile.workspace_id);
    let channel = |id| gateway.catalog.channel(workspace, id).map(|channel| channel.key.clone());
    let file = |it: &Attachment| json!({ "name": it.name, "transcript": it.transcript, "url": it.bytes.map(|_| gateway.link_to(&gateway.file_path(workspace, it))) });
    let message = |it: &Message| {
        let files = Value::from_iter(it.attachments.0.iter().map(file));
        json!({ "author": it.author, "private": it.private, "text": it.text, "attachments": files, "created_at": it.created_at })
    };
    let conversation = |(messages, it): &(Vec<Message>, Conversation)| {
        let messages = Value::from_iter(messages.iter().rev().map(message));
        json!({ "id": it.id, "channel": it.channel.and_then(channel), "rated_good": it.care.is_rated_good, "messages": messages })
    };
    let identity = |it: &Identity| json!({ "channel": channel(it.channel), "address": it.address, "alias": it.alias, "reply_email": it.reply_email });
    let (identities, conversations) =
        (Value::from_iter(identities.iter().map(identity)), Value::from_iter(conversations.iter().map(conversation)));
    let load = move |c: &mut Conn| {
        let theirs = directory::conversations(c, id, usize::MAX)?;
        let reviews = theirs.iter().map(|it| store::review::of_conversation(c, it.id)).collect::<store::Result<Vec<_>>>()?;
        Ok((store::memory::about(c, workspace, Some(id))?, reviews.concat(), exported_tickets(c, id)?))
    };
    let (memory, reviews, tickets) = gateway.store.read(load).await?;
    Ok(
        json!({ "contact": profile, "identities": identities, "conversations": conversations, "memory": memory, "reviews": reviews, "tickets": tickets }),
    )
}

fn exported_tickets(c: &mut Conn, id: ContactId) -> store::Result<Vec<Value>> {
    let mut all = Vec::new();
    for identity in directory::identities(c, id)? {
        for it in store::ticket::of_customer(c, identity.id, usize::MAX)? {
            let comments = Vec::from_iter(
                store::room::page(c, it.id, None, None, usize::MAX)?.into_iter().rev().map(|post| post.message.text),
            );
            all.push(json!({ "title": it.title, "description": it.description, "pointed": it.pointed, "comments": comments }));
        }
    }
    Ok(all)
}

/// Search finds their conversations by the new details. A blocked contact's conversations end.
fn save(tx: &mut Tx<'_>, profile: &Profile) -> Result<()> {
    directory::save(tx.c, profile)?;
    let theirs = directory::conversations(tx.c, profile.id, usize::MAX)?;
    theirs.iter().try_for_each(|it| store::search::enqueue(tx.c, it.id, 1, true))?;
    for open in theirs.iter().filter(|it| profile.blocked && it.stored_status != Status::Resolved) {
        if let Some(mut conversation) = store::conversation::lock(tx.c, open.workspace, open.id)? {
            thread::silence_team(tx, &mut conversation)?;
            closing::close(tx, &mut conversation, false)?;
            store::conversation::save(tx.c, &conversation)?;
        }
    }
    Ok(())
}

async fn change<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    role: Role,
    id: ContactId,
    deed: &'static str,
    work: impl FnOnce(&mut Tx<'_>, Profile) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (workspace, actor) = (actor.acting_as(role)?, actor.clone());
    let change = move |tx: &mut Tx<'_>| {
        let profile = directory::find(tx.c, workspace, id)?.ok_or_else(unknown)?;
        audit::record(tx, &actor, deed, id.to_string())?;
        work(tx, profile)
    };
    gateway.change(change).await
}

fn unknown() -> Error {
    Error::NotFound("such contact".to_owned())
}
