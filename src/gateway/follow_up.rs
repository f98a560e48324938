//! A visitor who has left a web chat gets a person's replies by mail, if they gave an address.

use std::sync::Arc;
use std::time::Duration;

use channels::SendError;

use super::jobs::{self, Finish};
use super::voice::Voice;
use super::{Gateway, Tx, mail, thread};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::job::{Letter, Task};
use crate::domain::language::Sentence;
use crate::domain::message::{Author, Message};
use crate::store::{self, Conn, Result};

/// Time to come back, and for a second reply to join the first.
const PATIENCE: Duration = Duration::from_mins(2);
const MOST_REPLIES: usize = 50;

pub(super) fn schedule(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    jobs::enqueue_at(tx, conversation.workspace, &Task::FollowUp(conversation.id, conversation.last_seq), tx.now + PATIENCE)
}

/// From the id of such a mail.
pub(super) fn chat_of(mail: &str) -> Option<ConversationId> {
    mail.split('@').next()?.strip_suffix(".chat")?.split('.').next()?.parse().ok()
}

pub(super) async fn send(gateway: &Arc<Gateway>, workspace: WorkspaceId, id: ConversationId, seq: i64) -> Result<Finish> {
    let Some(setup) = gateway.catalog.get(workspace) else { return Ok(Finish::TryAgain) };
    let load = move |c: &mut Conn| {
        let Some(conversation) = store::conversation::find(c, workspace, id)? else { return Ok(None) };
        let identity = conversation.identity.map(|identity| store::contact::get(c, workspace, identity)).transpose()?;
        let Some(to) = identity.and_then(|identity| identity.reply_email) else { return Ok(None) };
        let mut unseen = store::message::public(
            c,
            &conversation,
            conversation.care.seen_seq.max(conversation.last_contact_seq),
            MOST_REPLIES,
        )?;
        unseen.retain(|message| message.author == Author::Person);
        Ok(Some((to, unseen, Voice::of(c, setup, &conversation)?)))
    };
    let Some((to, unseen, voice)) = gateway.store.read(load).await? else { return Ok(Finish::Done) };
    // Each reply has a job, and that of the last one takes all.
    let Some(last) = unseen.last().map(|message| message.seq).filter(|last| *last == seq) else { return Ok(Finish::Done) };
    let note = match mail(gateway, &voice, &to, unseen, format!("{id}.{last}.chat")).await {
        Ok(()) | Err(SendError::OutcomeUnknown(_)) => format!("The visitor has left, so the reply was mailed to {to}."),
        Err(SendError::Refused(why)) => format!("The visitor has left, and the reply could not be mailed to {to}: {why}"),
        Err(_) => return Ok(Finish::TryAgain),
    };
    let record = move |tx: &mut Tx<'_>| {
        let Some(mut conversation) = store::conversation::lock(tx.c, workspace, id)? else { return Ok(()) };
        conversation.care.seen_seq = conversation.care.seen_seq.max(last);
        thread::notice(tx, &mut conversation, &note)?;
        store::conversation::save(tx.c, &conversation)
    };
    gateway.change(record).await.map(|()| Finish::Done)
}

async fn mail(gateway: &Gateway, voice: &Voice, to: &str, replies: Vec<Message>, reference: String) -> Result<(), SendError> {
    let (workspace, text) = (&voice.workspace, replies.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("\n\n"));
    let subject = format!("{}: {}", workspace.name, voice.say(Sentence::MailSubject, None));
    let files: Vec<_> = replies.into_iter().flat_map(|reply| reply.attachments.0).collect();
    mail::from_workspace(gateway, workspace, Letter { to: to.to_owned(), subject, text }, files, (&reference, false)).await
}
