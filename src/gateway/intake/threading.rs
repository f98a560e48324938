//! Which conversation a message belongs to.

use channels::Inbound;

use crate::domain::conversation::{Conversation, Status};
use crate::gateway::channel::Channel;
use crate::gateway::{Tx, follow_up};
use crate::store::contact::Identity;
use crate::store::{self, Conn, Result};

pub const CHAT: Option<i64> = Some(0);

/// None for a mail that starts a thread. A mail joins one only through an id, and only one of its own sender.
pub(super) fn thread_of(c: &mut Conn, channel: &Channel, identity: &Identity, inbound: &Inbound) -> Result<Option<i64>> {
    let Some(mail) = &inbound.mail else { return Ok(CHAT) };
    for id in &mail.follows {
        let found = match store::outbox::named(c, channel.id, Some(id), id)? {
            Some(part) => Some(part.conversation_id),
            None => store::message::versions(c, identity.id, id)?.pop().map(|version| version.conversation),
        };
        let found = found.map(|id| store::conversation::find(c, channel.workspace, id)).transpose()?.flatten();
        if let Some(conversation) = found.filter(|conversation| conversation.identity == Some(identity.id)) {
            return Ok(Some(conversation.thread));
        }
    }
    Ok(None)
}

/// The web chat whose reply was mailed to this sender, if this mail answers that one.
pub(super) fn mailed_chat(c: &mut Conn, channel: &Channel, inbound: &Inbound) -> Result<Option<Conversation>> {
    let mut follows = inbound.mail.iter().flat_map(|mail| &mail.follows);
    let Some(id) = follows.find_map(|id| follow_up::chat_of(id)) else { return Ok(None) };
    let found = store::conversation::find(c, channel.workspace, id)?;
    let visitor =
        found.as_ref().and_then(|it| it.identity).map(|it| store::contact::get(c, channel.workspace, it)).transpose()?;
    Ok(found.filter(|_| visitor.is_some_and(|it| it.reply_email.as_ref() == Some(&inbound.contact.address))))
}

/// The thread's open conversation, locked, or else a new one.
pub fn conversation(tx: &mut Tx<'_>, channel: &Channel, identity: &Identity, thread: Option<i64>) -> Result<Conversation> {
    let latest =
        thread.map(|thread| store::conversation::lock_latest(tx.c, channel.workspace, identity.id, thread)).transpose()?;
    let last = match latest.flatten() {
        Some(latest) if latest.status(tx.now) != Status::Resolved => return Ok(latest),
        latest if thread == CHAT => latest,
        _ => store::conversation::of_identity(tx.c, channel.workspace, identity.id, (1, i64::MAX), 1)?.pop(),
    };
    let number = last.map_or(1, |last| last.number + 1);
    let opened = Conversation::open(channel.workspace, Some((channel.id, identity.id)), number, tx.now);
    let conversation = Conversation { thread: thread.unwrap_or(number), ..opened };
    store::conversation::insert(tx.c, &conversation).map(|()| conversation)
}
