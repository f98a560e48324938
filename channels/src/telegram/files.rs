use futures_util::TryStreamExt;
use teloxide::Bot;
use teloxide::net::Download as _;
use teloxide::requests::{Request, Requester};
use teloxide::types::{FileId, MediaKind as Sent, Message, MessageKind};

use super::errors::classify;
use crate::http::{collect, network_failure};
use crate::{Download, Media, MediaKind, SendError, Source};

/// `getFile` knows neither the name nor the type, so both are taken from the message.
pub(super) fn attached(message: &Message) -> Option<Media> {
    let MessageKind::Common(common) = &message.kind else { return None };
    let (kind, file, name, mime) = match &common.media_kind {
        Sent::Photo(it) => (Some(MediaKind::Image), &it.photo.iter().max_by_key(|size| size.width)?.file, &None, &None),
        Sent::Voice(it) => (Some(MediaKind::Audio), &it.voice.file, &None, &it.voice.mime_type),
        Sent::Audio(it) => (Some(MediaKind::Audio), &it.audio.file, &it.audio.file_name, &it.audio.mime_type),
        Sent::Video(it) => (Some(MediaKind::Video), &it.video.file, &it.video.file_name, &it.video.mime_type),
        Sent::VideoNote(it) => (Some(MediaKind::Video), &it.video_note.file, &None, &None),
        Sent::Animation(it) => (Some(MediaKind::Video), &it.animation.file, &it.animation.file_name, &it.animation.mime_type),
        Sent::Document(it) => (None, &it.document.file, &it.document.file_name, &it.document.mime_type),
        _ => return None,
    };
    let mime = mime.as_ref().map(ToString::to_string);
    let kind = kind.unwrap_or_else(|| MediaKind::of(mime.as_deref()));
    Some(Media { kind, name: name.clone(), mime, source: Source::Platform(file.id.0.clone()) })
}

pub(super) async fn download(bot: &Bot, id: &str, most: usize) -> Result<Download, SendError> {
    let file = bot.get_file(FileId(id.to_owned())).send().await.map_err(classify)?;
    let chunks = bot.download_file_stream(&file.path).map_err(|error| network_failure(&error, error.is_connect()));
    Ok(Download { bytes: collect(chunks, most).await?, mime: None })
}
