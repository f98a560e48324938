//! What a person writes: a reply, a note, or the start of a conversation.

use std::sync::Arc;

use channels::{Contact, Offer, Settings, Template};

use super::conversation::{change, seize, tell};
use super::{Actor, Error, Result, check_text, inbox, missing};
use crate::domain::attachment::{Attachment, FileKey, Upload};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::{Author, Delivery, Message};
use crate::domain::person;
use crate::domain::problem::Problem;
use crate::domain::reply::Reply;
use crate::domain::role::Role;
use crate::domain::text::one_line;
use crate::domain::vault::random_bytes;
use crate::gateway::channel::Channel;
use crate::gateway::intake::{label, threading};
use crate::gateway::thread::{self, Extras, Route};
use crate::gateway::{Gateway, Tx};
use crate::store;

#[derive(Default)]
pub struct Writing {
    pub text: String,
    pub files: Vec<Upload>,
    /// It goes first. If the window is closed, the rest waits for the customer's answer.
    pub template: Option<Template>,
    /// The last message that the writer had read. Left out, the team's draft if there is one, or else the last of all.
    pub seen: Option<i64>,
}

/// Checked, and with its files on disk.
#[derive(Clone)]
pub(super) struct Ready {
    pub text: String,
    pub files: Vec<Attachment>,
    /// With its text.
    template: Option<(Template, String)>,
    seen: Option<i64>,
}

pub struct Recipient {
    pub channel: String,
    /// A mail address, or a phone number with its country.
    pub to: String,
    pub subject: String,
}

/// Takes the conversation over.
pub async fn reply(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId, writing: Writing) -> Result<Message> {
    let conversation = inbox::find(gateway, actor, id).await?;
    let channel = conversation.channel.and_then(|id| gateway.catalog.channel(conversation.workspace, id));
    let has_drafts = channel.as_ref().is_some_and(|channel| channel.setup.drafts);
    let work = async |ready| {
        change(gateway, actor, id, move |tx, actor, conversation| {
            // The team can't talk over anyone here, and its next draft is wanted.
            let stays_with_team = has_drafts && conversation.status(tx.now) != Status::WithPerson;
            seize(tx, actor, conversation)?;
            let message = send(tx, actor, conversation, ready)?;
            if stays_with_team {
                tell(tx, actor, conversation, "left the next draft to the team")?;
                thread::hand_back(tx, conversation)?;
            }
            Ok(message)
        })
        .await
    };
    prepared(gateway, conversation.workspace, channel.as_deref(), writing, work).await
}

/// No customer and no model sees it, and it takes nothing over.
pub async fn add_note(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId, writing: Writing) -> Result<Message> {
    let work = async |Ready { text, files, .. }| {
        change(gateway, actor, id, move |tx, actor, conversation| {
            Ok(thread::private(tx, conversation, (Author::Person, Some(actor.id.clone())), &text, files)?)
        })
        .await
    };
    prepared(gateway, actor.acting_as(Role::Agent)?, None, Writing { template: None, ..writing }, work).await
}

pub async fn start(gateway: &Arc<Gateway>, actor: &Actor, recipient: Recipient, writing: Writing) -> Result<Conversation> {
    let channel = named_channel(gateway, actor, &recipient.channel)?;
    let (address, subject) = match &channel.settings {
        Settings::Email(_) => (
            person::email(&recipient.to).map_err(|it| Problem::at("to", it.message))?,
            Some(person::name("subject", &recipient.subject)?),
        ),
        Settings::WhatsApp(_) if writing.template.is_some() => {
            let number = person::phone(&recipient.to).ok().and_then(|number| Some(number.strip_prefix('+')?.to_owned()));
            (number.ok_or_else(|| Problem::at("to", "write the number with its country, as +49 151 2345678"))?, None)
        }
        Settings::WhatsApp(_) => {
            return Err(Problem::at("template", "choose a template, as WhatsApp takes nothing else first").into());
        }
        _ => return Err(Problem::at("channel", "only email and WhatsApp let a business write first").into()),
    };
    let (actor, on) = (actor.clone(), channel.clone());
    let open = move |tx: &mut Tx<'_>, ready| {
        let identity = on.identity(tx.c, &Contact::at(address))?;
        if identity.blocked {
            return Err(Error::Conflict("this contact is blocked, so nobody would see their answer".to_owned()));
        }
        let mut conversation = threading::conversation(tx, &on, &identity, threading::CHAT.filter(|_| subject.is_none()))?;
        seize(tx, &actor, &mut conversation)?;
        if let Some(subject) = subject {
            conversation.context = channels::email::new_thread(&subject);
            tell(tx, &actor, &mut conversation, &format!("wrote under the subject “{subject}”"))?;
        }
        send(tx, &actor, &mut conversation, ready)?;
        store::conversation::save(tx.c, &conversation)?;
        Ok(conversation)
    };
    prepared(gateway, channel.workspace, Some(&channel), writing, async |ready| gateway.change(move |tx| open(tx, ready)).await)
        .await
}

pub async fn templates(gateway: &Gateway, actor: &Actor, channel: &str) -> Result<Vec<Offer>> {
    offers(Some(&*named_channel(gateway, actor, channel)?)).await
}

fn named_channel(gateway: &Gateway, actor: &Actor, key: &str) -> Result<Arc<Channel>> {
    let found = actor.workspace(gateway, Role::Agent)?.channels.get(key).filter(|channel| channel.setup.active).cloned();
    found.ok_or_else(|| missing("channel", key))
}

async fn offers(channel: Option<&Channel>) -> Result<Vec<Offer>> {
    let Some(adapter) = channel.and_then(|channel| channel.adapter.as_ref()) else { return Ok(Vec::new()) };
    adapter.templates().await.map_err(|error| Error::Conflict(format!("the templates could not be listed: {error}")))
}

async fn filled(channel: Option<&Channel>, mut template: Template) -> Result<(Template, String)> {
    let offer = offers(channel).await?.into_iter().find(|it| (&it.name, &it.language) == (&template.name, &template.language));
    let offer = offer.ok_or_else(|| Problem::at("template", "this channel has no such approved template"))?;
    // Meta refuses a value with a line break, a tab or a run of spaces.
    template.values = template.values.iter().map(|value| one_line(value)).collect();
    if template.values.len() != offer.variables() || template.values.contains(&String::new()) {
        return Err(
            Problem::at("template", format!("fill in each of the template's values: it has {}", offer.variables())).into()
        );
    }
    let text = offer.filled(&template.values);
    Ok((template, text))
}

/// The files are erased again if `work` is refused.
pub(super) async fn prepared<T>(
    gateway: &Gateway,
    workspace: WorkspaceId,
    channel: Option<&Channel>,
    Writing { text, files: uploads, template, seen }: Writing,
    work: impl AsyncFnOnce(Ready) -> Result<T>,
) -> Result<T> {
    let is_wordless = text.trim().is_empty() && (template.is_some() || !uploads.is_empty());
    let text = if is_wordless { String::new() } else { check_text(gateway, &text).map(|()| text)? };
    let template = match template {
        Some(template) => Some(filled(channel, template).await?),
        None => None,
    };
    let mut files = Vec::new();
    for Upload { name, mime, bytes } in uploads {
        let file = Attachment::stored(FileKey::of(&[&random_bytes()]), label(&name), label(&mime), bytes.len());
        gateway.files.put(workspace, &file.file, bytes.into()).await?;
        files.push(file);
    }
    let result = work(Ready { text, files: files.clone(), template, seen }).await;
    // After a store's error, the message may be there all the same.
    if result.as_ref().is_err_and(|error| !matches!(error, Error::Store(_))) {
        for attachment in files {
            gateway.files.erase(workspace, &attachment.file).await?;
        }
    }
    result
}

/// Returns the last of its messages.
fn send(
    tx: &mut Tx<'_>,
    actor: &Actor,
    conversation: &mut Conversation,
    Ready { text, files, template, seen }: Ready,
) -> Result<Message> {
    let (route, seen) = (Route::of(tx, conversation)?, seen.or(conversation.care.draft_seq).unwrap_or(conversation.last_seq));
    let write = |tx: &mut Tx<'_>, conversation: &mut Conversation, text, extras| {
        let by = (Author::Person, Some(actor.id.clone()));
        let message = thread::reply_with(tx, conversation, route.as_ref(), by, &Reply::from_person(text), extras)?;
        conversation.person_replied(seen, tx.now);
        Ok(message)
    };
    if let Some((template, words)) = template {
        let message = write(tx, conversation, words, Extras { template: Some(template), ..Extras::default() });
        if message.is_err() || (text.is_empty() && files.is_empty()) {
            return message;
        }
    }
    let is_held = route.as_ref().map_or(Ok(false), |route| awaits_answer(tx, conversation, &route.channel))?;
    write(tx, conversation, text, Extras { files, template: None, is_held })
}

/// Whether the window is closed, and a template has asked the customer to write.
fn awaits_answer(tx: &mut Tx<'_>, conversation: &Conversation, channel: &Channel) -> Result<bool> {
    let Some((window, identity)) = channel.window().zip(conversation.identity) else { return Ok(false) };
    let wrote_at = store::contact::get(tx.c, conversation.workspace, identity)?.wrote_at;
    let template = store::outbox::last_template(tx.c, conversation.id)?;
    let has_asked = template.is_some_and(|it| {
        it.seq > conversation.last_contact_seq && !matches!(it.delivery, Delivery::Failed | Delivery::Cancelled)
    });
    Ok(has_asked && wrote_at.is_none_or(|time| tx.now.since(time) >= window.for_people))
}
