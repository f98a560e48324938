//! Writing to a conversation that the transaction has locked. The caller saves its state afterwards.

use std::sync::Arc;

use channels::Template;

use super::channel::Channel;
use super::{Tx, claim, follow_up, outbox};
use crate::domain::attachment::{Attachment, Attachments};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::message::{Author, Message};
use crate::domain::receipt::{Ending, Outcome};
use crate::domain::reply::Reply;
use crate::domain::text::storable;
use crate::store::node::Claim;
use crate::store::{self, Error, Result};

const ENDED_WITH_UNSENT_REPLIES: usize = 16;

/// Where a conversation's replies go.
#[derive(Clone)]
pub struct Route {
    pub channel: Arc<Channel>,
    pub address: String,
}

impl Route {
    /// None for a test.
    pub fn of(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<Option<Self>> {
        let Some((channel, identity)) = conversation.channel.zip(conversation.identity) else { return Ok(None) };
        let channel = tx.gateway.catalog.channel(conversation.workspace, channel);
        let channel = channel.ok_or_else(|| Error::Unavailable("this node has not loaded the channel yet".to_owned()))?;
        Ok(Some(Self { channel, address: store::contact::get(tx.c, conversation.workspace, identity)?.recipient().to_owned() }))
    }

    /// Tells an open web chat to look again.
    pub fn announce(&self, tx: &mut Tx<'_>) {
        if self.channel.adapter.is_none() {
            let (channel, address) = (self.channel.id, self.address.clone());
            tx.after_commit(move |gateway| gateway.live.announce(channel, address));
        }
    }
}

/// What a person sends beside words.
#[derive(Default)]
pub struct Extras {
    pub files: Vec<Attachment>,
    /// The reply is this template's text.
    pub template: Option<Template>,
    /// It waits for the contact to answer a template.
    pub is_held: bool,
}

/// Who writes: with an agent's key, or the id of a person or a token.
pub type Writer = (Author, Option<String>);

pub fn reply(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    route: Option<&Route>,
    by: Writer,
    reply: &Reply,
) -> Result<Message> {
    reply_with(tx, conversation, route, by, reply, Extras::default())
}

/// The only way to a customer.
pub fn reply_with(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    route: Option<&Route>,
    (author, author_id): Writer,
    reply: &Reply,
    extras: Extras,
) -> Result<Message> {
    let message = Message::new(conversation.next_seq(), author, reply.text().to_owned(), tx.now);
    let message = Message { author_id, attachments: Attachments(extras.files.clone()), ..message };
    store::message::insert(tx.c, conversation, &message, None)?;
    if author != Author::Gateway {
        conversation.replied(tx.now);
    }
    if let Some(route) = route {
        route.announce(tx);
        outbox::enqueue(tx, conversation, route, &message, reply, extras)?;
        if author == Author::Person && route.channel.adapter.is_none() {
            follow_up::schedule(tx, conversation)?;
        }
    }
    Ok(message)
}

/// For staff alone.
pub fn private(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    by: Writer,
    text: &str,
    files: Vec<Attachment>,
) -> Result<Message> {
    let message = Message::new(conversation.next_seq(), by.0, storable(text.to_owned()), tx.now);
    let message = Message { author_id: by.1, private: true, attachments: Attachments(files), ..message };
    store::message::insert(tx.c, conversation, &message, None).map(|()| message)
}

/// Tells staff what happened.
pub fn notice(tx: &mut Tx<'_>, conversation: &mut Conversation, text: &str) -> Result<Message> {
    private(tx, conversation, (Author::Gateway, None), text, Vec::new())
}

/// Sends again the parts of a reply that failed or are unconfirmed. Returns whether there were any.
pub fn retry(tx: &mut Tx<'_>, conversation: &mut Conversation, seq: i64) -> Result<bool> {
    let has_any = outbox::retry(tx, conversation, seq)?;
    if has_any && std::mem::take(&mut conversation.undelivered) && conversation.stored_status != Status::NeedsPerson {
        conversation.answer_call();
    }
    Ok(has_any)
}

/// Cancels the running turn and the team's unsent replies. The caller then takes the claim away.
pub fn silence_team(tx: &mut Tx<'_>, conversation: &mut Conversation) -> Result<()> {
    cancel_turn(tx, conversation)?;
    // A reply may still be on its way from a conversation that has ended.
    for earlier in store::conversation::earlier(tx.c, conversation, ENDED_WITH_UNSENT_REPLIES)? {
        store::conversation::lock(tx.c, earlier.workspace, earlier.id)?;
        outbox::cancel_automated(tx, &earlier)?;
    }
    outbox::cancel_automated(tx, conversation)
}

/// The team answers whatever came after the last reply that was not cancelled.
pub fn hand_back(tx: &mut Tx<'_>, conversation: &mut Conversation) -> Result<()> {
    let [team, person] = [Author::Agent, Author::Person].map(|author| store::message::last_seen_from(tx.c, conversation, author));
    let (team, person) = (team?, person?);
    conversation.care.disclosed &= team.is_some();
    conversation.hand_back(team.max(person).unwrap_or(0), tx.now);
    Route::of(tx, conversation)?.map_or(Ok(()), |route| claim::if_waiting(tx, conversation, route))
}

pub fn cancel_turn(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    if !conversation.turn_open {
        return Ok(());
    }
    let claim = Claim::Turn { conversation: conversation.id, fence: conversation.fence };
    tx.after_commit(move |gateway| gateway.turns.cancel(claim));
    let ending = Ending { outcome: Outcome::Cancelled, limit: None, reason: None, urgent: false };
    store::turn::end(tx.c, conversation, &ending, None, tx.now)
}

/// Nobody is left waiting for a person who has gone.
pub fn watch_over(tx: &Tx<'_>, conversation: &mut Conversation) -> Result<()> {
    if conversation.waits_for_its_person() {
        conversation.expect_reply_by(tx.now + tx.workspace(conversation)?.setup.inbox.patience());
    }
    Ok(())
}
