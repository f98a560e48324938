//! What staff do in a customer's conversation.

use std::sync::Arc;

use super::{Actor, Error, Result, check_text};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::ConversationId;
use crate::domain::message::{Author, Message};
use crate::domain::reply::Reply;
use crate::domain::role::Role;
use crate::gateway::thread::{self, Route};
use crate::gateway::{Gateway, Tx};
use crate::store;

/// Takes the conversation over.
pub async fn reply(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId, text: String) -> Result<Message> {
    check_text(gateway, &text)?;
    let person = actor.id.clone();
    change(gateway, actor, id, move |tx, conversation| {
        seize(tx, conversation)?;
        let route = Route::of(tx, conversation)?;
        let message = thread::reply(tx, conversation, route.as_ref(), (Author::Person, person), &Reply::from_person(text))?;
        conversation.person_replied(tx.now);
        Ok(message)
    })
    .await
}

/// No customer and no model sees it, and it takes nothing over.
pub async fn add_note(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId, text: String) -> Result<Message> {
    check_text(gateway, &text)?;
    let person = actor.id.clone();
    change(gateway, actor, id, move |tx, conversation| Ok(thread::private_note(tx, conversation, person, text)?)).await
}

pub async fn take_over(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId) -> Result<Conversation> {
    change(gateway, actor, id, |tx, conversation| seize(tx, conversation).map(|()| conversation.clone())).await
}

pub async fn hand_back(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId) -> Result<Conversation> {
    change(gateway, actor, id, |tx, conversation| {
        check_latest(tx, conversation)?;
        thread::hand_back(tx, conversation)?;
        Ok(conversation.clone())
    })
    .await
}

pub async fn resolve(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId) -> Result<Conversation> {
    change(gateway, actor, id, |tx, conversation| {
        thread::cancel_turn(tx, conversation)?;
        conversation.resolve();
        Ok(conversation.clone())
    })
    .await
}

fn seize(tx: &mut Tx<'_>, conversation: &mut Conversation) -> Result<()> {
    check_latest(tx, conversation)?;
    thread::silence_team(tx, conversation)?;
    conversation.take_over();
    Ok(())
}

/// An ended conversation can be reopened until the contact starts the next. After that, two voices would speak.
fn check_latest(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    let Some(identity) = conversation.identity.filter(|_| conversation.status(tx.now) == Status::Resolved) else { return Ok(()) };
    let latest = store::conversation::lock_latest(tx.c, conversation.workspace, identity, conversation.thread)?;
    latest
        .is_none_or(|latest| latest.id == conversation.id)
        .then_some(())
        .ok_or_else(|| Error::Conflict("this conversation has ended, and the customer has started a newer one".to_owned()))
}

async fn change<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    id: ConversationId,
    work: impl FnOnce(&mut Tx<'_>, &mut Conversation) -> Result<T> + Send + 'static,
) -> Result<T> {
    let workspace = actor.acting_as(Role::Agent)?;
    let change = move |tx: &mut Tx<'_>| {
        let found = store::conversation::lock(tx.c, workspace, id)?.filter(|conversation| !conversation.is_test);
        let mut conversation = found.ok_or_else(|| Error::NotFound("such conversation".to_owned()))?;
        let value = work(tx, &mut conversation)?;
        store::conversation::save(tx.c, &conversation)?;
        Ok(value)
    };
    gateway.change(change).await
}
