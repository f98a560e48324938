//! A contact's messages. Those that follow each other in a batch start one turn.

use std::net::IpAddr;
use std::sync::Arc;

use channels::{Inbound, MediaKind};

use super::arrival::File;
use super::{content, threading};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::job::Task;
use crate::domain::message::{Author, Message};
use crate::gateway::channel::Channel;
use crate::gateway::outbox::window;
use crate::gateway::thread::{self, Route};
use crate::gateway::{Tx, anonymous, claim, hand_off, jobs, verification};
use crate::store::message::{Origin, Version};
use crate::store::{self, Result};

const ANSWERS_CHAT: &str = "A web chat's visitor has answered the reply that was mailed to them.";
const BEFORE_RESTORE: &str = "This mail is older than the restore of a backup, and may have been answered already.";
const LOST_ORIGINAL: &str = "The customer edited a message that the gateway does not have.";

pub(super) struct Messages<'a> {
    channel: &'a Arc<Channel>,
    from: Option<IpAddr>,
    /// The conversation that was last written to, and is not saved yet.
    open: Option<(Conversation, Route)>,
}

impl<'a> Messages<'a> {
    pub fn new(channel: &'a Arc<Channel>, from: Option<IpAddr>) -> Self {
        Self { channel, from, open: None }
    }

    pub fn add(&mut self, tx: &mut Tx<'_>, mut inbound: Inbound, mut files: Vec<File>) -> Result<()> {
        let channel = self.channel;
        if content::was_unsent(tx.c, channel, &inbound.platform_id)? {
            return Ok(());
        }
        let mut identity = channel.identity(tx.c, &inbound.contact)?;
        let versions = store::message::versions(tx.c, identity.id, &inbound.platform_id)?;
        if let Some(Version { conversation, message, .. }) = versions.last().filter(|last| fills_in(last, &inbound, &files)) {
            store::message::make_private(tx.c, *conversation, message.seq)?;
        } else if is_repeat(&inbound, &versions) {
            return Ok(());
        } else if inbound.edited_at.is_some() && !versions.is_empty() {
            files.clear();
        } else if inbound.needs_original {
            inbound.for_people = Some(LOST_ORIGINAL);
        }

        // A restore sets a mailbox's position back, so its mails come again.
        let is_polled_mail = channel.is_mail() && channel.adapter.as_ref().is_some_and(|adapter| adapter.capabilities().polls);
        if is_polled_mail && inbound.sent_at.zip(tx.gateway.restored_at).is_some_and(|(sent, restored)| sent < restored.millis())
        {
            inbound.for_people = Some(BEFORE_RESTORE);
        }

        let thread = threading::thread_of(tx.c, channel, &identity, &inbound)?;
        let kept = self.open.take_if(|(it, _)| it.identity == Some(identity.id) && Some(it.thread) == thread);
        self.finish(tx)?;
        window::open(tx, channel, &mut identity, inbound.sent_at)?;
        let mut conversation = match kept {
            Some((conversation, _)) => conversation,
            None => threading::conversation(tx, channel, &identity, thread)?,
        };
        if let Some(name) = inbound
            .contact
            .name
            .as_ref()
            .filter(|_| conversation.last_contact_seq == 0 && conversation.last_seq + conversation.number > 1)
        {
            store::directory::offer_name(tx.c, identity.contact, name)?;
        }

        if conversation.last_contact_seq == 0 && channel.adapter.as_ref().is_some_and(|it| it.capabilities().hides_names) {
            jobs::enqueue(tx, channel.workspace, &Task::Name(conversation.id))?;
        }
        let chat = if thread.is_none() { threading::mailed_chat(tx.c, channel, &inbound)? } else { None };
        let text = content::words(tx.c, channel, &identity, &inbound, thread.is_some())?;
        verification::check(tx, &mut conversation, &text)?;
        let message = Message::new(conversation.contact_wrote(tx.now), Author::Contact, text, tx.now);
        let message = Message { edited_at: inbound.edited_at, verified: inbound.verified, ..message };
        let origin = Origin { id: &inbound.platform_id, digest: inbound.mail.as_ref().map(|mail| mail.digest.as_str()) };
        content::insert(tx, &conversation, message, origin, files)?;
        tx.gateway.metrics.messages.with_label_values(&[&channel.setup.kind]).inc();
        conversation.context = inbound.context.or(conversation.context.take());
        conversation.care.locale = inbound.locale.or(conversation.care.locale.take());
        let route = Route { channel: channel.clone(), address: identity.recipient().to_owned() };
        if identity.blocked {
            // Nothing is lost, and nobody is disturbed.
            thread::cancel_turn(tx, &conversation)?;
            conversation.resolve(tx.now);
        } else if let Some(chat) = chat {
            conversation.take_over();
            conversation.assignee = chat.assignee;
            conversation.call_person(ANSWERS_CHAT, tx.now);
        } else if let Some(reason) = inbound.for_people {
            leave_to_people(tx, &mut conversation, reason)?;
        } else if inbound.asks_for_person {
            hand_off::on_request(tx, &mut conversation, &route)?;
        }
        self.open = Some((conversation, route));
        Ok(())
    }

    pub fn finish(&mut self, tx: &mut Tx<'_>) -> Result<()> {
        let Some((mut conversation, route)) = self.open.take() else { return Ok(()) };
        let anonymous = self.from.filter(|_| conversation.waits());
        if let Some(wait) = anonymous.map(|address| anonymous::count(tx, self.channel.id, address)).transpose()?.flatten() {
            conversation.limited_until = Some(tx.now + wait);
        }
        thread::watch_over(tx, &mut conversation)?;
        route.announce(tx);
        claim::if_waiting(tx, &mut conversation, route)?;
        store::conversation::save(tx.c, &conversation)
    }
}

/// Whether it is the content that the platform had announced.
fn fills_in(last: &Version, inbound: &Inbound, files: &[File]) -> bool {
    last.message.attachments.has(MediaKind::Missing)
        && inbound.edited_at.is_none()
        && files.iter().all(|file| file.attachment.kind != MediaKind::Missing)
}

/// An edit is new if it changes the last text, and is not one that comes late or again, or after its message was erased.
fn is_repeat(inbound: &Inbound, versions: &[Version]) -> bool {
    if let Some(mail) = &inbound.mail {
        return versions.iter().any(|version| version.digest.as_ref() == Some(&mail.digest));
    }
    let Some(Version { message: last, .. }) = versions.last() else { return false };
    let has_text = |message: &Message| content::without_quotation(&message.text) == content::without_quotation(&inbound.text);
    inbound.edited_at.is_none()
        || inbound.edited_at < last.edited_at
        || inbound.text.is_empty()
        || last.text == content::ERASED
        || has_text(last)
        || versions.iter().any(|Version { message, .. }| message.edited_at == inbound.edited_at && has_text(message))
}

fn leave_to_people(tx: &mut Tx<'_>, conversation: &mut Conversation, reason: &str) -> Result<()> {
    if conversation.stored_status == Status::Automated {
        thread::notice(tx, conversation, reason)?;
    }
    thread::cancel_turn(tx, conversation)?;
    conversation.leave_to_people(reason, tx.now);
    Ok(())
}
