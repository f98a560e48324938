//! What the business wrote to a contact. If the gateway did not send it, a person did, and has taken over.

use channels::Inbound;

use super::arrival::File;
use super::{content, threading};
use crate::domain::message::{Author, Message};
use crate::gateway::channel::Channel;
use crate::gateway::outbox::reports;
use crate::gateway::{Tx, thread};
use crate::store::message::Origin;
use crate::store::{self, Result};

pub(super) fn receive(
    tx: &mut Tx<'_>,
    channel: &Channel,
    echo: Inbound,
    reference: Option<&str>,
    files: Vec<File>,
) -> Result<()> {
    // A mailbox's owner writes to many who are no customers, so only a reply in a thread that we have counts.
    let identity = if channel.is_mail() {
        store::contact::lock(tx.c, channel.id, &echo.contact)?
    } else {
        Some(channel.identity(tx.c, &echo.contact)?)
    };
    let Some(identity) = identity else { return Ok(()) };
    let thread @ Some(_) = threading::thread_of(tx.c, channel, &identity, &echo)? else { return Ok(()) };
    let Inbound { platform_id: id, text, .. } = echo;
    if !store::message::versions(tx.c, identity.id, &id)?.is_empty()
        || reports::echo(tx, channel, &identity, reference, &id, &text)?
    {
        return Ok(());
    }
    let mut conversation = threading::conversation(tx, channel, &identity, thread)?;
    thread::silence_team(tx, &mut conversation)?;
    conversation.take_over();
    let message = Message::new(conversation.next_seq(), Author::Person, text, tx.now);
    content::insert(tx, &conversation, message, Origin { id: &id, digest: None }, files)?;
    conversation.replied(tx.now);
    conversation.person_replied(conversation.last_seq, tx.now);
    store::conversation::save(tx.c, &conversation)
}
