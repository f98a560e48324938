//! What a stored message holds: its words and its attachments.

use channels::{Inbound, MediaKind};

use super::arrival::File;
use crate::domain::conversation::Conversation;
use crate::domain::id::ConversationId;
use crate::domain::job::{MediaTask, Task};
use crate::domain::message::Message;
use crate::domain::text::clip;
use crate::gateway::channel::Channel;
use crate::gateway::{Tx, jobs};
use crate::store::contact::Identity;
use crate::store::message::{Origin, Version};
use crate::store::{self, Conn, Result};

const QUOTING: &str = "[In reply to: ";
const QUOTED_BYTES: usize = 300;
pub(super) const ERASED: &str = "[Deleted by the customer]";

/// A mail's quotation is cut only in a thread that we have: elsewhere it is all the history there is.
pub(super) fn words(c: &mut Conn, channel: &Channel, identity: &Identity, inbound: &Inbound, has_thread: bool) -> Result<String> {
    if let Some(mail) = inbound.mail.as_ref().filter(|_| has_thread) {
        return Ok(mail.new_text.clone());
    }
    let answered = inbound.reply_to.as_ref().map(|id| answered(c, channel, identity, id)).transpose()?.flatten();
    Ok(match answered.filter(|message| !message.text.is_empty()) {
        Some(Message { text, .. }) => quotation(&text) + &inbound.text,
        None => inbound.text.clone(),
    })
}

fn quotation(text: &str) -> String {
    format!("{QUOTING}{}]\n", clip(without_quotation(text), QUOTED_BYTES).replace('\n', " "))
}

pub(super) fn without_quotation(text: &str) -> &str {
    text.strip_prefix(QUOTING).and_then(|rest| rest.split_once("]\n")).map_or(text, |(_, own)| own)
}

fn answered(c: &mut Conn, channel: &Channel, identity: &Identity, id: &str) -> Result<Option<Message>> {
    if let Some(version) = store::message::versions(c, identity.id, id)?.pop() {
        return Ok(Some(version.message));
    }
    let Some(part) = store::outbox::named(c, channel.id, None, id)? else { return Ok(None) };
    let is_theirs =
        store::conversation::find(c, channel.workspace, part.conversation_id)?.is_some_and(|it| it.identity == Some(identity.id));
    if is_theirs { store::message::get(c, part.conversation_id, part.seq) } else { Ok(None) }
}

/// With a job for each attachment that is not ready.
pub(super) fn insert(
    tx: &mut Tx<'_>,
    conversation: &Conversation,
    mut message: Message,
    origin: Origin<'_>,
    files: Vec<File>,
) -> Result<()> {
    for File { attachment, source } in files {
        if attachment.is_pending && attachment.kind != MediaKind::Missing {
            let task = MediaTask { conversation: conversation.id, seq: message.seq, file: attachment.file.clone(), source };
            jobs::enqueue(tx, conversation.workspace, &Task::Media(task))?;
        }
        message.attachments.0.push(attachment);
    }
    store::message::insert(tx.c, conversation, &message, Some(origin))
}

/// Meta's terms ask for this when a customer unsends a message.
pub(super) fn erase(tx: &mut Tx<'_>, channel: &Channel, identity: Option<&Identity>, platform_id: &str) -> Result<()> {
    let versions = identity.map(|identity| store::message::versions(tx.c, identity.id, platform_id)).transpose()?;
    let Some((identity, versions)) = identity.zip(versions.filter(|versions| !versions.is_empty())) else {
        return store::channel::remember(tx.c, channel.id, &unsent_key(platform_id), &tx.gateway.vault.seal(b"")?);
    };
    for Version { conversation, mut message, .. } in versions {
        erase_quotations(tx, channel, identity, conversation, &quotation(&message.text))?;
        store::conversation::lock(tx.c, channel.workspace, conversation)?;
        let files: Vec<_> = message.attachments.0.drain(..).map(|attachment| attachment.file).collect();
        if !files.is_empty() {
            jobs::enqueue(tx, channel.workspace, &Task::Erase(files))?;
        }
        store::message::save_content(tx.c, conversation, &Message { text: ERASED.to_owned(), ..message })?;
    }
    Ok(())
}

fn erase_quotations(tx: &mut Tx<'_>, channel: &Channel, identity: &Identity, from: ConversationId, quoted: &str) -> Result<()> {
    let first = store::conversation::find(tx.c, channel.workspace, from)?.map_or(1, |conversation| conversation.number);
    for conversation in store::conversation::of_identity(tx.c, channel.workspace, identity.id, (first, i64::MAX), usize::MAX)? {
        for message in store::message::from_contact(tx.c, conversation.id, 0)? {
            if let Some(text) = message.text.strip_prefix(quoted).map(|own| quotation(ERASED) + own) {
                store::message::save_content(tx.c, conversation.id, &Message { text, ..message })?;
            }
        }
    }
    Ok(())
}

/// Whether the unsending overtook the message. Only Meta's platforms, which have a window, tell of it.
pub(super) fn was_unsent(c: &mut Conn, channel: &Channel, platform_id: &str) -> Result<bool> {
    Ok(channel.window().is_some() && store::channel::recall(c, channel.id, &unsent_key(platform_id))?.is_some())
}

fn unsent_key(platform_id: &str) -> String {
    format!("unsent {platform_id}")
}
