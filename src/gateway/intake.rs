//! Stores what a platform delivered. Only when this returns may the platform be told so.

use std::net::IpAddr;
use std::sync::Arc;

use channels::{Event, Inbound};

use super::channel::Channel;
use super::thread::Route;
use super::{Gateway, Tx, claim};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::IdentityId;
use crate::domain::message::{Author, Message};
use crate::domain::text::storable;
use crate::store::{self, Result};

/// `from` is the network address of an anonymous sender.
pub async fn receive(gateway: &Arc<Gateway>, channel: &Arc<Channel>, events: Vec<Event>, from: Option<IpAddr>) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    let channel = channel.clone();
    let store = move |tx: &mut Tx<'_>| {
        let mut messages = Vec::new();
        for event in events {
            match event {
                Event::Message(message) => messages.push(cleaned(message)),
                Event::Unreadable(body) => store::message::keep_unreadable(tx.c, channel.workspace, channel.id, &body, tx.now)?,
            }
        }
        // Each sender's messages start one turn. The order also keeps two batches from waiting for each other's locks.
        messages.sort_by(|one, other| one.sender.cmp(&other.sender));
        messages
            .chunk_by(|one, other| one.sender == other.sender)
            .try_for_each(|messages| from_one_sender(tx, &channel, messages, from))
    };
    gateway.change(store).await
}

fn cleaned(message: Inbound) -> Inbound {
    let Inbound { sender, sender_name, platform_id, text, edited_at } = message;
    Inbound {
        sender: storable(sender),
        sender_name: sender_name.map(storable),
        platform_id: storable(platform_id),
        text: storable(text),
        edited_at,
    }
}

fn from_one_sender(tx: &mut Tx<'_>, channel: &Arc<Channel>, messages: &[Inbound], from: Option<IpAddr>) -> Result<()> {
    let Some(Inbound { sender, sender_name, .. }) = messages.first() else { return Ok(()) };
    let identity = store::contact::lock_or_create(tx.c, channel.workspace, channel.id, sender, sender_name.as_deref())?;
    let mut opened = None;
    for inbound in messages {
        let versions = store::message::versions(tx.c, channel.workspace, identity, &inbound.platform_id)?;
        if is_repeat(inbound, &versions) {
            continue;
        }
        let conversation = match &mut opened {
            Some(conversation) => conversation,
            None => opened.insert(current_conversation(tx, channel, identity)?),
        };
        let seq = conversation.contact_wrote(tx.now);
        let message =
            Message { edited_at: inbound.edited_at, ..Message::new(seq, Author::Contact, inbound.text.clone(), tx.now) };
        store::message::insert(tx.c, conversation, &message, Some(&inbound.platform_id))?;
        tx.gateway.metrics.messages.with_label_values(&[&channel.setup.kind]).inc();
    }
    let Some(mut conversation) = opened else { return Ok(()) };
    if let Some(wait) = from.filter(|_| conversation.waits()).and_then(|address| tx.gateway.anonymous.count(channel.id, address))
    {
        conversation.limited_until = Some(tx.now + wait);
    }
    let route = Route { channel: channel.clone(), address: sender.clone() };
    route.announce(tx);
    claim::if_waiting(tx, &mut conversation, route)?;
    store::conversation::save(tx.c, &conversation)
}

/// An edit is new if it changes the last text, and is not an older edit that comes late or again.
fn is_repeat(inbound: &Inbound, versions: &[Message]) -> bool {
    let Some(last) = versions.last() else { return false };
    let was_stored = |version: &Message| version.edited_at == inbound.edited_at && version.text == inbound.text;
    inbound.edited_at.is_none()
        || inbound.edited_at < last.edited_at
        || inbound.text == last.text
        || versions.iter().any(was_stored)
}

fn current_conversation(tx: &mut Tx<'_>, channel: &Channel, identity: IdentityId) -> Result<Conversation> {
    let number = match store::conversation::lock_latest(tx.c, channel.workspace, identity)? {
        Some(latest) if latest.status(tx.now) != Status::Resolved => return Ok(latest),
        latest => latest.map_or(1, |latest| latest.number + 1),
    };
    let conversation = Conversation::open(channel.workspace, Some((channel.id, identity)), number, tx.now);
    store::conversation::insert(tx.c, &conversation).map(|()| conversation)
}
