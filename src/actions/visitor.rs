//! What a web chat's visitor can do.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use channels::{Contact, Event, Inbound, Media, MediaKind, Source};

use super::{Error, Result, check_text, throttle};
use crate::domain::attachment::Upload;
use crate::domain::clock::{DAY, Timestamp};
use crate::domain::conversation::Conversation;
use crate::domain::person;
use crate::gateway::channel::Channel;
use crate::gateway::thread::Route;
use crate::gateway::{Gateway, Tx, closing, intake, subscriber};
use crate::store;

const ID_BYTES: usize = 200;
const HOUR: Duration = Duration::from_hours(1);
/// These two ask no model, so the limits on turns don't bound them.
const UPLOADS_PER_HOUR: usize = 30;
const UPLOADS_PER_CHANNEL_AND_DAY: usize = 2_000;
const CALLS_PER_HOUR: usize = 30;

#[derive(Clone)]
pub struct Visitor {
    pub channel: Arc<Channel>,
    pub address: String,
    /// What the host site has signed.
    pub user: Option<Box<User>>,
}

#[derive(Clone)]
pub struct User {
    pub name: Option<String>,
    pub email: Option<String>,
    pub until: Timestamp,
}

#[derive(serde::Deserialize)]
pub struct Said {
    /// The client's own. A repeat is ignored.
    id: String,
    text: String,
    /// "Talk to a person".
    #[serde(default)]
    person: bool,
    locale: Option<String>,
}

pub async fn say(gateway: &Arc<Gateway>, visitor: &Visitor, said: Said, files: Vec<Upload>, from: IpAddr) -> Result<()> {
    let (Said { id, text, person, locale }, Visitor { channel, address, user }) = (said, visitor);
    if !(1..=ID_BYTES).contains(&id.len()) {
        return Err(Error::Invalid(format!("`id` must have 1 to {ID_BYTES} bytes")));
    }
    if files.is_empty() || !text.trim().is_empty() {
        check_text(gateway, &text)?;
    }
    if person {
        let sender = sender(visitor, from);
        gateway.change(move |tx| throttle(tx, &format!("calls from {sender}"), CALLS_PER_HOUR, HOUR)).await?;
    }
    let media = |Upload { name, mime, bytes }| Media {
        kind: MediaKind::of(Some(&mime)),
        name: Some(name),
        mime: Some(mime),
        source: Source::Bytes(bytes),
    };
    let message = Inbound {
        contact: Contact { name: user.as_ref().and_then(|user| user.name.clone()), ..Contact::at(address) },
        platform_id: id,
        text,
        media: files.into_iter().map(media).collect(),
        verified: user.is_some(),
        asks_for_person: person,
        locale: locale.as_deref().map(intake::label),
        ..Inbound::default()
    };
    intake::receive(gateway, channel, vec![Event::Message(message)], user.is_none().then_some(from)).await?;
    match user.as_ref().and_then(|user| person::email(user.email.as_ref()?).ok()) {
        Some(email) => give_email(gateway, visitor, &email).await,
        None => Ok(()),
    }
}

/// Before the files are read.
pub async fn count_upload(gateway: &Arc<Gateway>, visitor: &Visitor, from: IpAddr) -> Result<()> {
    let (sender, channel) = (sender(visitor, from), visitor.channel.id);
    let count = move |tx: &mut Tx<'_>| {
        throttle(tx, &format!("uploads from {sender}"), UPLOADS_PER_HOUR, HOUR)?;
        throttle(tx, &format!("uploads to {channel}"), UPLOADS_PER_CHANNEL_AND_DAY, DAY)
    };
    gateway.change(count).await
}

/// It only says where replies go. Nobody vouches for it, so it joins them to no other contact.
pub async fn give_email(gateway: &Arc<Gateway>, visitor: &Visitor, typed: &str) -> Result<()> {
    let (email, Visitor { channel, address, .. }) = (person::email(typed)?, visitor.clone());
    let save = move |tx: &mut Tx<'_>| {
        let identity = store::contact::lock(tx.c, channel.id, &Contact::at(&address))?;
        let identity = identity.ok_or_else(|| Error::Conflict("write a message first".to_owned()))?;
        if identity.reply_email.as_ref() != Some(&email) {
            store::contact::set_reply_email(tx.c, &identity, &email)?;
            Route { channel, address }.announce(tx);
        }
        Ok(())
    };
    gateway.change(save).await
}

/// What they have seen of their conversation `number` is not mailed to them.
pub async fn mark_seen(gateway: &Arc<Gateway>, visitor: &Visitor, number: i64, seq: i64) -> Result<()> {
    let Visitor { channel, address, .. } = visitor.clone();
    let save = move |tx: &mut Tx<'_>| {
        let Some(identity) = store::contact::find(tx.c, channel.workspace, channel.id, &address)? else { return Ok(()) };
        for found in store::conversation::of_identity(tx.c, channel.workspace, identity, (number.saturating_sub(1), number), 2)? {
            if let Some(mut it) = store::conversation::lock(tx.c, found.workspace, found.id)? {
                it.care.seen_seq = it.care.seen_seq.max(if it.number < number { it.last_seq } else { seq.min(it.last_seq) });
                store::conversation::save(tx.c, &it)?;
            }
        }
        Ok(())
    };
    gateway.change(save).await
}

/// On any channel. The token is the proof.
pub async fn rate(gateway: &Arc<Gateway>, token: &str, is_good: bool) -> Result<Conversation> {
    let unknown = || Error::NotFound("such conversation to rate".to_owned());
    let id = gateway.read_rating_token(token).ok_or_else(unknown)?;
    gateway.change(move |tx| closing::rate(tx, id, is_good)?.ok_or_else(unknown)).await
}

pub(super) fn sender(Visitor { channel, address, user }: &Visitor, from: IpAddr) -> String {
    format!("{} {}", channel.id, if user.is_some() { address.clone() } else { subscriber(from).to_string() })
}
