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
    let Inbound { contact, platform_id: id, text, .. } = echo;
    let identity = store::contact::lock_or_create(tx.c, channel.workspace, channel.id, &contact)?;
    if !store::message::versions(tx.c, identity.id, &id)?.is_empty()
        || reports::echo(tx, channel, &identity, reference, &id, &text)?
    {
        return Ok(());
    }
    let mut conversation = threading::conversation(tx, channel, &identity, threading::CHAT)?;
    thread::silence_team(tx, &mut conversation)?;
    conversation.take_over();
    let message = Message::new(conversation.next_seq(), Author::Person, text, tx.now);
    content::insert(tx, &conversation, message, Origin { id: &id, digest: None }, files)?;
    conversation.person_replied(tx.now);
    store::conversation::save(tx.c, &conversation)
}
