//! A visitor who has left a web chat gets a person's replies by mail, if they gave an address.

use std::sync::Arc;
use std::time::Duration;

use channels::{Outbound, RichText, SendError};

use super::jobs::{self, Finish};
use super::voice::Voice;
use super::{Gateway, Tx, media, thread};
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

/// Through an email channel where there is one, so that an answer comes back to the inbox.
async fn mail(gateway: &Gateway, voice: &Voice, to: &str, replies: Vec<Message>, reference: String) -> Result<(), SendError> {
    let (workspace, text) = (&voice.workspace, replies.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("\n\n"));
    let subject = format!("{}: {}", workspace.name, voice.say(Sentence::MailSubject, None));
    let files: Vec<_> = replies.into_iter().flat_map(|reply| reply.attachments.0).collect();
    let channel = workspace.channels.values().find(|channel| channel.is_mail() && channel.setup.active);
    match (channel.and_then(|channel| channel.adapter.as_ref()), &gateway.mailer) {
        (Some(adapter), _) => {
            let (context, files) = (channels::email::new_thread(&subject), &media::load(gateway, workspace.id, files).await?);
            let outbound = Outbound {
                to,
                reference: &reference,
                attempt: 1,
                automated: false,
                is_late: false,
                context: context.as_deref(),
                files,
            };
            adapter.send(&outbound, &RichText::from_markdown(&text)).await.map(drop)
        }
        (None, Some(mailer)) => {
            let text =
                files.iter().fold(text, |text, file| text + "\n\n" + &gateway.link_to(&gateway.file_path(workspace.id, file)));
            mailer.send(Letter { to: to.to_owned(), subject, text }).await.map_err(SendError::retry)
        }
        (None, None) => Err(SendError::Refused("the workspace has no email channel".to_owned())),
    }
}
