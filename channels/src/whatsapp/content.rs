//! What a message holds, as words and media.

use serde_json::Value;

use crate::event::{UNREADABLE, described, lines};
use crate::json::Fields;
use crate::{Inbound, Media, MediaKind, Source};

/// "Message unavailable".
const NOT_YET: i64 = 131_060;

pub(super) fn read(item: &Value) -> Inbound {
    let kind = item.word("type");
    let content = item.at(kind);
    let is_missing = item.list("errors").iter().any(|error| error.number("code") == Some(NOT_YET));
    let media = media(kind, content).or(is_missing.then_some(Media {
        kind: MediaKind::Missing,
        name: None,
        mime: None,
        source: Source::Nowhere,
    }));
    let words = words(kind, content).or_else(|| media.is_none().then(|| UNREADABLE.to_owned()));
    let forwarded = (item.has("context/forwarded") || item.has("context/frequently_forwarded")).then(|| "[Forwarded]".to_owned());
    let ad = item
        .has("referral")
        .then(|| described("From an ad", ["headline", "body", "source_url"].map(|key| item.at("referral").text(key))));
    let product = item.text("context/referred_product/product_retailer_id").map(|id| format!("[About the product {id}]"));
    Inbound {
        text: lines([forwarded, ad, product, words]),
        media: media.into_iter().collect(),
        reply_to: item.text("context/id"),
        ..Inbound::default()
    }
}

fn media(kind: &str, content: &Value) -> Option<Media> {
    let mime = content.text("mime_type");
    let kind = match kind {
        "image" | "sticker" => MediaKind::Image,
        "audio" => MediaKind::Audio,
        "video" => MediaKind::Video,
        "document" => MediaKind::of(mime.as_deref()),
        _ => return None,
    };
    Some(Media { kind, name: content.text("filename"), mime, source: Source::Platform(content.text("id")?) })
}

fn words(kind: &str, content: &Value) -> Option<String> {
    let list = || content.as_array().into_iter().flatten();
    match kind {
        "text" => content.text("body"),
        "button" => content.text("text").or(content.text("payload")),
        "sticker" => Some("[Sticker]".to_owned()),
        "location" => {
            Some(described("Location", ["name", "address", "latitude", "longitude", "url"].map(|key| content.text(key))))
        }
        "contacts" => Some(lines(list().map(|card| Some(contact_card(card))))),
        "order" => {
            Some(lines([Some(described("Order", content.list("product_items").iter().map(order_item))), content.text("text")]))
        }
        "interactive" => choice(content),
        _ => content.text("caption"),
    }
    .filter(|words| !words.is_empty())
}

fn choice(content: &Value) -> Option<String> {
    let reply = content.at(content.word("type"));
    match reply.text("response_json") {
        // Parsed and written again, since Meta escapes every letter beyond ASCII.
        Some(form) => Some(described("Form", [Some(serde_json::from_str::<Value>(&form).map_or(form, |form| form.to_string()))])),
        None => Some(lines([reply.text("title"), reply.text("description")])),
    }
}

fn contact_card(card: &Value) -> String {
    let phones = card.list("phones").iter().map(|phone| phone.text("phone").or(phone.text("wa_id")));
    let emails = card.list("emails").iter().map(|email| email.text("email"));
    described("Contact", [card.text("name/formatted_name"), card.text("org/company")].into_iter().chain(phones).chain(emails))
}

fn order_item(item: &Value) -> Option<String> {
    let price = item.text("item_price").map(|price| format!(" at {price} {}", item.word("currency"))).unwrap_or_default();
    Some(format!("{} × {}{price}", item.number("quantity").unwrap_or(1), item.text("product_retailer_id")?))
}
