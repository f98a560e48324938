//! Formatting goes as entities beside plain text, so nothing in the text can be taken for markup.

use teloxide::requests::{Request, Requester};
use teloxide::types::{ChatId, InputFile, LinkPreviewOptions, Message, MessageEntity, MessageEntityKind};
use teloxide::{Bot, RequestError};

use crate::{File, RichText, Run};

/// Telegram drops the entities past this number, and a link's address would go with its entity.
const MOST_ENTITIES: usize = 100;
const PICTURE_BYTES: usize = 10_000_000;

/// A preview would make Telegram fetch an address that a model wrote.
const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

pub(super) async fn send(bot: &Bot, chat: ChatId, part: &RichText) -> Result<Message, RequestError> {
    let attempt = |text: String, entities: Vec<MessageEntity>| {
        let mut request = bot.send_message(chat, text);
        request.entities = Some(entities).filter(|entities| !entities.is_empty());
        request.link_preview_options = Some(NO_PREVIEW);
        request.send()
    };
    match attempt(part.plain(), entities(part)).await {
        Err(RequestError::Api(error)) if error.to_string().to_lowercase().contains("entit") => {
            attempt(part.with_addresses().plain(), Vec::new()).await
        }
        outcome => outcome,
    }
}

pub(super) async fn send_file(bot: &Bot, chat: ChatId, file: &File) -> Result<Message, RequestError> {
    let upload = InputFile::memory(file.bytes.clone()).file_name(file.name.clone());
    if file.is_picture(PICTURE_BYTES) {
        bot.send_photo(chat, upload).send().await
    } else {
        bot.send_document(chat, upload).send().await
    }
}

fn entities(part: &RichText) -> Vec<MessageEntity> {
    let (mut entities, mut offset) = (Vec::new(), 0);
    for Run { text, style } in part.runs() {
        let length = text.encode_utf16().count();
        let link = style.link.as_ref().and_then(|link| link.parse().ok()).map(|url| MessageEntityKind::TextLink { url });
        // Telegram allows code inside no other entity.
        let kinds = match (style.code && link.is_none(), text.contains('\n')) {
            (true, true) => vec![Some(MessageEntityKind::Pre { language: None })],
            (true, false) => vec![Some(MessageEntityKind::Code)],
            (false, _) => vec![
                link,
                style.bold.then_some(MessageEntityKind::Bold),
                style.italic.then_some(MessageEntityKind::Italic),
                style.struck.then_some(MessageEntityKind::Strikethrough),
            ],
        };
        entities.extend(kinds.into_iter().flatten().map(|kind| MessageEntity { kind, offset, length }));
        offset += length;
    }
    if entities.len() > MOST_ENTITIES {
        entities.retain(|entity| matches!(entity.kind, MessageEntityKind::TextLink { .. }));
    }
    entities
}
