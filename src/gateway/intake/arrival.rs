//! An event made fit to be stored, with its files on disk.

use channels::{Contact, Event, Held, Inbound, Media, MediaKind, Settings, Source};

use crate::domain::attachment::{Attachment, FileKey};
use crate::domain::handle;
use crate::domain::id::HeldId;
use crate::domain::text::{clip, storable};
use crate::gateway::Gateway;
use crate::gateway::channel::Channel;
use crate::store::{self, Result};

/// An index takes no long key.
const ID_BYTES: usize = 500;
const LABEL_BYTES: usize = 300;
const OWN_CHANNEL: &str = "It comes from another channel of this workspace.";

#[expect(clippy::large_enum_variant, reason = "nearly all are events")]
pub(super) enum Arrival {
    Event(Event, Vec<File>),
    /// With the handles that it mentions.
    Held(store::held::Held, Vec<String>),
}

pub(super) struct File {
    pub attachment: Attachment,
    /// What the platform knows it by, if it is still to be fetched.
    pub source: Option<String>,
}

impl Arrival {
    pub async fn prepare(gateway: &Gateway, channel: &Channel, mut event: Event) -> Result<Self> {
        clean(&mut event);
        let files = match &mut event {
            Event::Held(held) => return hold(gateway, channel, held).await,
            Event::Message(mail) if channel.is_mail() && is_own_address(gateway, channel, &mail.contact.address) => {
                let original = mail.media.pop().map(|media| media.source);
                let original = if let Some(Source::Bytes(bytes)) = original { bytes } else { Vec::new() };
                let (sender, summary) = (Some(mail.contact.address.clone()), mail.text.clone());
                return hold(gateway, channel, &mut Held { reason: OWN_CHANNEL.to_owned(), sender, summary, original }).await;
            }
            Event::Message(message) | Event::Echo { message, .. } => store_files(gateway, channel, message).await?,
            _ => Vec::new(),
        };
        Ok(Self::Event(event, files))
    }

    pub fn address(&self) -> Option<&str> {
        if let Self::Event(event, _) = self { event.contact().map(|contact| contact.address.as_str()) } else { None }
    }
}

fn is_own_address(gateway: &Gateway, channel: &Channel, address: &str) -> bool {
    let has_it = |settings: &Settings| matches!(settings, Settings::Email(settings) if settings.rules.address == address);
    gateway.catalog.get(channel.workspace).is_some_and(|it| it.channels.values().any(|other| has_it(&other.settings)))
}

async fn hold(gateway: &Gateway, channel: &Channel, held: &mut Held) -> Result<Arrival> {
    let (file, sender) = (FileKey::of(&[channel.id.to_string().as_bytes(), &held.original]), held.sender.as_deref().map(label));
    let handles =
        handle::all_in(&String::from_utf8_lossy(&held.original)).into_iter().chain(sender.as_deref().map(handle::plain));
    let handles = handles.filter(|it| !is_own_address(gateway, channel, it)).collect();
    gateway.files.put(channel.workspace, &file, std::mem::take(&mut held.original).into()).await?;
    let row = store::held::Held {
        id: HeldId::generate(),
        workspace_id: channel.workspace,
        channel_id: channel.id,
        file: file.0,
        reason: label(&held.reason),
        sender,
        summary: label(&held.summary),
        created_at: gateway.clock.now(),
    };
    Ok(Arrival::Held(row, handles))
}

async fn store_files(gateway: &Gateway, channel: &Channel, message: &mut Inbound) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for (place, Media { kind, name, mime, source }) in std::mem::take(&mut message.media).into_iter().enumerate() {
        let digest = message.mail.as_ref().map_or("", |mail| &mail.digest);
        let origin = [&channel.id.to_string(), &message.contact.address, &message.platform_id, digest, &place.to_string()];
        let file = FileKey::of(&origin.map(str::as_bytes));
        let (bytes, source) = match source {
            Source::Bytes(bytes) => {
                let size = bytes.len();
                gateway.files.put(channel.workspace, &file, bytes.into()).await?;
                (Some(size), None)
            }
            Source::Platform(source) => (None, Some(source)),
            Source::Nowhere => (None, None),
        };
        let is_pending = bytes.is_none() || matches!(kind, MediaKind::Image | MediaKind::Audio);
        let (name, mime) = (name.as_deref().map(label), mime.as_deref().map(label));
        let attachment = Attachment {
            file,
            kind,
            name,
            mime,
            bytes,
            is_pending,
            problem: None,
            transcript: None,
            has_picture: false,
            picture: None,
        };
        files.push(File { attachment, source });
    }
    Ok(files)
}

fn clean(event: &mut Event) {
    match event {
        Event::Message(message) | Event::Echo { message, .. } => {
            clean_contact(&mut message.contact);
            [&mut message.platform_id].into_iter().chain(&mut message.reply_to).for_each(clean_id);
            let texts = [&mut message.text]
                .into_iter()
                .chain(&mut message.context)
                .chain(message.mail.as_mut().map(|mail| &mut mail.new_text));
            texts.for_each(|text| *text = storable(std::mem::take(text)));
        }
        Event::Watermark { contact, .. } | Event::Activity { contact, .. } => clean_contact(contact),
        Event::Renamed { contact, to } => [contact, to].into_iter().for_each(clean_contact),
        Event::Unsent { contact, platform_id } => {
            clean_contact(contact);
            clean_id(platform_id);
        }
        Event::Status(status) => clean_id(&mut status.platform_id),
        Event::Held(_) => {}
    }
}

fn clean_contact(contact: &mut Contact) {
    [&mut contact.address].into_iter().chain(&mut contact.alias).for_each(clean_id);
    contact.name = contact.name.as_deref().map(label);
}

fn clean_id(id: &mut String) {
    if id.len() > ID_BYTES || id.contains('\0') {
        *id = FileKey::of(&[id.as_bytes()]).0;
    }
}

pub fn label(text: &str) -> String {
    storable(clip(text, LABEL_BYTES).into_owned())
}
