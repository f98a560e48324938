//! Updates to events. Only private chats are served: a group would see one customer's data.

use serde::Deserialize;
use teloxide::types::{MediaKind, Message, MessageEntityKind, MessageKind, Update, UpdateKind};

use crate::event::{UNREADABLE, described, lines};
use crate::{Contact, Event, Inbound, json};

const QUOTE_CHARACTERS: usize = 300;

pub(super) fn from_body(bot_id: &str, body: &[u8]) -> Option<Event> {
    let (message, edited) = match serde_json::from_slice(body).map(|update: Update| update.kind) {
        Ok(UpdateKind::Message(message)) => (message, false),
        Ok(UpdateKind::EditedMessage(message)) => (message, true),
        Ok(UpdateKind::Error(_)) | Err(_) => return salvage(bot_id, body),
        Ok(_) => return None,
    };
    if matches!(message.kind, MessageKind::Empty {}) {
        return salvage(bot_id, body);
    }
    // A live location arrives as a stream of edits.
    if !message.chat.is_private() || (edited && message.location().is_some()) {
        return None;
    }
    Some(Event::Message(Inbound {
        text: words(&message)?,
        media: super::files::attached(&message).into_iter().collect(),
        contact: Contact { name: message.from.as_ref().map(|user| user.full_name()), ..Contact::at(message.chat.id.to_string()) },
        platform_id: format!("{bot_id}:{}", message.id),
        edited_at: edited.then(|| message.edit_date().unwrap_or(&message.date).timestamp()),
        verified: true,
        ..Inbound::default()
    }))
}

/// What a message says, or nothing for a service message.
fn words(message: &Message) -> Option<String> {
    let media = match &message.kind {
        MessageKind::Common(common) => describe(&common.media_kind),
        MessageKind::Dice(_) => Some(UNREADABLE.to_owned()),
        _ => return None,
    };
    let quoted = message.quote().map(|quote| quote.text.as_str()).or_else(|| message.reply_to_message().and_then(text));
    let quoted = quoted.map(|quoted| format!("[In reply to: {}]", quoted.chars().take(QUOTE_CHARACTERS).collect::<String>()));
    let forwarded = message.forward_origin().map(|_| "[Forwarded]".to_owned());
    let entities = message.entities().or(message.caption_entities()).unwrap_or_default();
    let hidden_links = entities.iter().filter_map(|entity| match &entity.kind {
        MessageEntityKind::TextLink { url } => Some(Some(format!("[Link: {url}]"))),
        _ => None,
    });
    Some(lines([quoted, forwarded, media, text(message).map(str::to_owned)].into_iter().chain(hidden_links)))
}

fn text(message: &Message) -> Option<&str> {
    message.text().or(message.caption())
}

/// Nothing for what is text or a file.
fn describe(media: &MediaKind) -> Option<String> {
    Some(match media {
        MediaKind::Text(_) | MediaKind::Photo(_) | MediaKind::Voice(_) | MediaKind::Audio(_) | MediaKind::Document(_) => {
            return None;
        }
        MediaKind::Video(_) | MediaKind::VideoNote(_) | MediaKind::Animation(_) => return None,
        MediaKind::Sticker(media) => described("Sticker", [media.sticker.emoji.clone()]),
        MediaKind::Location(media) => format!("[Location: {}, {}]", media.location.latitude, media.location.longitude),
        MediaKind::Venue(media) => format!("[Place: {}, {}]", media.venue.title, media.venue.address),
        MediaKind::Contact(media) => {
            let contact = media.contact.clone();
            described("Contact", [Some(contact.first_name), contact.last_name, Some(contact.phone_number)])
        }
        _ => UNREADABLE.to_owned(),
    })
}

/// teloxide rejects or empties a whole message for one field that is newer than it. The customer is still answered.
fn salvage(bot_id: &str, body: &[u8]) -> Option<Event> {
    #[derive(Deserialize)]
    struct Bare {
        message_id: i64,
        chat: Chat,
        text: Option<String>,
        caption: Option<String>,
        edit_date: Option<i64>,
    }
    #[derive(Deserialize)]
    struct Chat {
        id: i64,
        r#type: String,
    }

    let unreadable = || Event::unreadable(body);
    let update = json::parse(body).unwrap_or_default();
    let Some(message) = update.get("message").or(update.get("edited_message")) else {
        return update.get("update_id").is_none().then(unreadable);
    };
    let Ok(bare) = Bare::deserialize(message) else { return Some(unreadable()) };
    (bare.chat.r#type == "private").then(|| {
        Event::Message(Inbound {
            contact: Contact::at(bare.chat.id.to_string()),
            platform_id: format!("{bot_id}:{}", bare.message_id),
            text: bare.text.or(bare.caption).unwrap_or_else(|| UNREADABLE.to_owned()),
            edited_at: bare.edit_date,
            verified: true,
            ..Inbound::default()
        })
    })
}
