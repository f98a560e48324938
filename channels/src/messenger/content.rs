//! What a message holds, as words and media.

use serde_json::Value;

use crate::event::{UNREADABLE, described, lines};
use crate::json::Fields;
use crate::{Inbound, Media, MediaKind, Source};

/// Its three sizes.
const THUMBS_UP: [i64; 3] = [369_239_263_222_822, 369_239_343_222_814, 369_239_383_222_810];

pub(super) fn read(message: &Value) -> Inbound {
    let (mut media, mut words) = (Vec::new(), Vec::new());
    for attachment in message.list("attachments") {
        match file(attachment) {
            Some(file) => media.push(file),
            None => words.push(Some(describe(attachment))),
        }
    }
    // A sticker may come twice, once as an image.
    words.dedup();
    words.extend(message.text("text").or(message.text("quick_reply/payload")).map(Some));
    if words.is_empty() && media.is_empty() {
        words.push(Some(UNREADABLE.to_owned()));
    }
    // Meta allows keeping a story's address, and not its media.
    let story = message.has("reply_to/story").then(|| described("In reply to your story", [message.text("reply_to/story/url")]));
    let text = lines([story, referral(message)].into_iter().chain(words));
    Inbound { text, media, reply_to: message.text("reply_to/mid"), ..Inbound::default() }
}

pub(super) fn button(postback: &Value) -> Inbound {
    let title = postback.text("title").or(postback.text("payload")).unwrap_or_else(|| "[Pressed a button]".to_owned());
    Inbound { text: lines([referral(postback), Some(title)]), ..Inbound::default() }
}

fn referral(holder: &Value) -> Option<String> {
    let details = ["ads_context_data/ad_title", "product/id", "ref"].map(|key| holder.at("referral").text(key));
    holder.has("referral").then(|| described("From an ad or link", details))
}

fn file(attachment: &Value) -> Option<Media> {
    let kind = match attachment.word("type") {
        "image" if !attachment.has("payload/sticker_id") => MediaKind::Image,
        "audio" => MediaKind::Audio,
        "video" => MediaKind::Video,
        "file" => MediaKind::File,
        _ => return None,
    };
    let address = attachment.text("payload/url")?;
    let name = || {
        Some(
            percent_encoding::percent_decode_str(address.split('?').next()?.rsplit('/').next()?).decode_utf8_lossy().into_owned(),
        )
    };
    Some(Media {
        kind,
        name: name().filter(|name| kind == MediaKind::File && name.contains('.')),
        mime: None,
        source: Source::Platform(address),
    })
}

fn describe(attachment: &Value) -> String {
    let either = |key: &str| attachment.at("payload").text(key).or(attachment.text(key));
    let what = match (attachment.number("payload/sticker_id"), attachment.word("type")) {
        (Some(id), _) if THUMBS_UP.contains(&id) => return "👍".to_owned(),
        (Some(_), _) | (_, "sticker") => return "[Sticker]".to_owned(),
        (_, "location") => return described("Location", ["title", "coordinates/lat", "coordinates/long"].map(either)),
        (_, "fallback") => "Link",
        (_, "post" | "ig_post" | "share" | "reel" | "ig_reel") => "Shared post",
        (_, "story_mention") => "Mentioned you in a story",
        (_, "ephemeral") => "A disappearing photo or video, which can't be shown",
        _ => return UNREADABLE.to_owned(),
    };
    described(what, ["title", "url"].map(either))
}
