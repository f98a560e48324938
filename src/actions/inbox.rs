//! Reading the inbox: its lists, and one conversation whole.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use strum::VariantArray;

use super::{Actor, Error, Result, missing};
use crate::domain::care::{Purpose, Queue, View};
use crate::domain::conversation::{Audience, Conversation};
use crate::domain::id::{ConversationId, PersonId, WorkspaceId};
use crate::domain::message::Message;
use crate::domain::receipt::Receipt;
use crate::domain::role::Role;
use crate::domain::text::{clip, search_words};
use crate::gateway::{Gateway, search};
use crate::store::contact::Identity;
use crate::store::directory::Profile;
use crate::store::inbox::Filter;
use crate::store::outbox::Part;
use crate::store::{self, Conn};

pub const MOST_COUNTED: usize = 1_000;
const SEARCHED_MESSAGES: usize = 500;
const SEARCHED_WITH_LABEL: usize = 200;
const SEARCH_BYTES: usize = 300;
const LISTED_LABELS: usize = 100;
const SHOWN_MESSAGES: usize = 100;
const OTHER_CONVERSATIONS: usize = 6;

#[derive(Clone, Default)]
pub struct Selection {
    pub view: View,
    pub channel: Option<String>,
    pub label: Option<String>,
    /// A search covers every view.
    pub search: Option<String>,
    /// A [`Row::cursor`].
    pub after: Option<String>,
}

pub struct Row {
    pub conversation: Conversation,
    pub contact: Option<Profile>,
    pub labels: Vec<String>,
    /// The one that the search found, or else the last.
    pub message: Option<Message>,
}

pub struct Summary {
    /// Without the resolved ones.
    pub counts: Vec<(View, usize)>,
    pub labels: Vec<String>,
}

pub struct Thread {
    pub conversation: Conversation,
    pub contact: Option<(Identity, Profile)>,
    pub labels: Vec<String>,
    /// Oldest first.
    pub messages: Vec<Message>,
    pub parts: Vec<Part>,
    pub receipts: Vec<Receipt>,
    pub typists: Vec<PersonId>,
    pub others: Vec<Conversation>,
}

impl Row {
    pub fn cursor(&self) -> String {
        format!("{}.{}", self.conversation.stored_rank, self.conversation.id)
    }
}

pub async fn list(gateway: &Arc<Gateway>, actor: &Actor, selection: Selection, most: usize) -> Result<Vec<Row>> {
    let found = select(gateway, actor, selection, most).await?;
    Ok(gateway.store.read(move |c| rows(c, found)).await?)
}

/// Of every view, by when they began.
pub async fn newest(gateway: &Gateway, actor: &Actor, before: Option<ConversationId>, most: usize) -> Result<Vec<Row>> {
    let workspace = actor.acting_as(Role::Agent)?;
    let load = move |c: &mut Conn| {
        let found = store::conversation::page(c, workspace, before, most)?;
        rows(c, found.into_iter().map(|it| (it, None)).collect())
    };
    Ok(gateway.store.read(load).await?)
}

/// Each with the message that a search found in it.
pub async fn select(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    selection: Selection,
    most: usize,
) -> Result<Vec<(Conversation, Option<i64>)>> {
    let (workspace, me) = (actor.workspace(gateway, Role::Agent)?, actor.person);
    let Selection { view, channel, label, search, after } = selection;
    let channel =
        channel.map(|key| workspace.channels.get(&key).map(|it| it.id).ok_or_else(|| missing("channel", &key))).transpose()?;
    let cursor = |text: String| text.split_once('.').and_then(|(rank, id)| rank.parse().ok().zip(id.parse().ok()));
    let after =
        after.map(|text| cursor(text).ok_or_else(|| Error::Invalid("this is no cursor of this list".to_owned()))).transpose()?;
    let (id, filter) = (workspace.id, Filter { channel, label: label.map(|label| label.replace('\0', "").to_lowercase()) });
    if search.is_some() {
        search::catch_up_a_little(gateway).await?;
    }
    let last = after.map(|(_, last)| last);
    let load = move |c: &mut Conn| {
        let found = match (search, view.queue(), me) {
            (Some(text), ..) => return matching(c, id, (&text, &filter), last, most),
            (None, Some(queue), _) => store::inbox::page(c, id, (queue, &filter), after, most)?,
            (None, None, Some(me)) => mine(c, id, (me, &filter), last, most)?,
            (None, None, None) => Vec::new(),
        };
        Ok(found.into_iter().map(|it| (it, None)).collect())
    };
    Ok(gateway.store.read(load).await?)
}

fn mine(
    c: &mut Conn,
    workspace: WorkspaceId,
    (me, filter): (PersonId, &Filter),
    after: Option<ConversationId>,
    most: usize,
) -> store::Result<Vec<Conversation>> {
    let mut found = store::inbox::assigned(c, workspace, me)?;
    found.sort_by_key(|it| Reverse((it.stored_queue == Queue::NeedsPerson, it.stored_rank, it.id)));
    found.drain(..found.iter().position(|it| Some(it.id) == after).map_or(0, |last| last + 1));
    found.retain(|it| filter.channel.is_none_or(|channel| it.channel == Some(channel)));
    if let Some(wanted) = &filter.label {
        let labels = store::inbox::labels_of(c, &Vec::from_iter(found.iter().map(|it| it.id)))?;
        found.retain(|it| labels.iter().any(|(id, label)| *id == it.id && label == wanted));
    }
    found.truncate(most);
    Ok(found)
}

fn matching(
    c: &mut Conn,
    workspace: WorkspaceId,
    (text, filter): (&str, &Filter),
    after: Option<ConversationId>,
    most: usize,
) -> store::Result<Vec<(Conversation, Option<i64>)>> {
    let among =
        filter.label.as_ref().map(|label| store::inbox::labelled(c, workspace, label, SEARCHED_WITH_LABEL)).transpose()?;
    let (words, mut seen) = (search_words(&clip(text, SEARCH_BYTES)), HashSet::new());
    let mut hits = store::search::find(c, workspace, &words, filter.channel, among.as_deref(), SEARCHED_MESSAGES)?;
    // Each stands once, at its newest hit.
    hits.retain(|hit| seen.insert(hit.conversation_id));
    hits.drain(..hits.iter().position(|hit| Some(hit.conversation_id) == after).map_or(0, |last| last + 1));
    let mut page = Vec::new();
    // On SQLite the index has an erased conversation until it is scrubbed, so one part may not fill the page.
    for some in hits.chunks(most.max(1)) {
        let found = store::conversation::find_all(c, workspace, &Vec::from_iter(some.iter().map(|hit| hit.conversation_id)))?;
        let mut found: HashMap<_, _> = found.into_iter().map(|it| (it.id, it)).collect();
        page.extend(some.iter().filter_map(|hit| Some((found.remove(&hit.conversation_id)?, Some(hit.seq)))));
        if page.len() >= most {
            break;
        }
    }
    page.truncate(most);
    Ok(page)
}

pub(super) fn rows(c: &mut Conn, found: Vec<(Conversation, Option<i64>)>) -> store::Result<Vec<Row>> {
    let contacts = store::directory::of_identities(c, &Vec::from_iter(found.iter().filter_map(|(it, _)| it.identity)))?;
    let labels = store::inbox::labels_of(c, &Vec::from_iter(found.iter().map(|(it, _)| it.id)))?;
    let (mut places, mut others) = (Vec::new(), Vec::new());
    for (it, hit) in &found {
        // Whoever is called needs the customer's words, and not the notice that they were told.
        match hit.or(Some(it.last_contact_seq).filter(|seq| it.care.call.is_some() && *seq > 0)) {
            Some(seq) => places.push((it.id, seq)),
            None => others.push(it.id),
        }
    }
    places.extend(store::message::last_public(c, &others)?);
    let mut messages = store::message::get_each(c, &places)?;
    let row = |(conversation, _): (Conversation, _)| {
        let contact = contacts.iter().find(|(identity, _)| Some(identity.id) == conversation.identity).map(|(_, it)| it.clone());
        let labels = labels.iter().filter(|(id, _)| *id == conversation.id).map(|(_, label)| label.clone()).collect();
        Row { message: messages.remove(&conversation.id), conversation, contact, labels }
    };
    Ok(found.into_iter().map(row).collect())
}

pub async fn summary(gateway: &Gateway, actor: &Actor) -> Result<Summary> {
    let (workspace, me) = (actor.acting_as(Role::Agent)?, actor.person);
    let load = move |c: &mut Conn| {
        let mut counts = Vec::new();
        for view in View::VARIANTS.iter().filter(|view| **view != View::Resolved) {
            let count = match view.queue() {
                Some(queue) => store::inbox::count(c, workspace, queue, MOST_COUNTED)?,
                None => me.map(|me| store::inbox::assigned(c, workspace, me)).transpose()?.map_or(0, |mine| mine.len()),
            };
            counts.push((*view, count));
        }
        Ok(Summary { counts, labels: store::inbox::label_names(c, workspace, LISTED_LABELS)? })
    };
    Ok(gateway.store.read(load).await?)
}

pub async fn find(gateway: &Gateway, actor: &Actor, id: ConversationId) -> Result<Conversation> {
    let workspace = actor.acting_as(Role::Agent)?;
    let found = gateway.store.read(move |c| store::conversation::find(c, workspace, id)).await?;
    let found = found.filter(|it| it.audience == Audience::Customer && it.care.purpose != Purpose::Assisting);
    found.ok_or_else(|| Error::NotFound("such conversation".to_owned()))
}

/// Newest first.
pub async fn receipts(
    gateway: &Gateway,
    actor: &Actor,
    id: ConversationId,
    before: Option<i64>,
    most: usize,
) -> Result<Vec<Receipt>> {
    let conversation = find(gateway, actor, id).await?;
    let mut receipts = gateway.store.read(move |c| store::turn::receipts(c, &conversation, before, most)).await?;
    actor.redact(&mut receipts);
    Ok(receipts)
}

pub async fn row(gateway: &Gateway, conversation: Conversation) -> Result<Row> {
    let found = gateway.store.read(move |c| rows(c, vec![(conversation, None)])).await?.pop();
    found.ok_or_else(|| Error::NotFound("such conversation".to_owned()))
}

/// With its last messages, or those before `before`.
pub async fn open(gateway: &Gateway, actor: &Actor, id: ConversationId, before: Option<i64>) -> Result<Thread> {
    let (conversation, now) = (find(gateway, actor, id).await?, gateway.clock.now());
    let load = move |c: &mut Conn| {
        let mut messages =
            store::message::page(c, &conversation, Some(before.unwrap_or(conversation.last_seq + 1)), SHOWN_MESSAGES)?;
        messages.reverse();
        let [first, last] = [messages.first(), messages.last()].map(|message| message.map_or(0, |message| message.seq));
        let contact = store::directory::of_identity(c, conversation.identity)?;
        let theirs =
            contact.as_ref().map(|(_, it)| store::directory::conversations(c, it.id, OTHER_CONVERSATIONS)).transpose()?;
        Ok(Thread {
            labels: store::inbox::labels_of(c, &[id])?.into_iter().map(|(_, label)| label).collect(),
            parts: store::outbox::of_messages(c, &conversation, first, last)?,
            receipts: store::turn::of_replies(c, &conversation, first, last)?,
            typists: store::inbox::typists(c, id, now)?,
            others: theirs.into_iter().flatten().filter(|other| other.id != id).collect(),
            conversation,
            contact,
            messages,
        })
    };
    let mut thread = gateway.store.read(load).await?;
    actor.redact(&mut thread.receipts);
    Ok(thread)
}
