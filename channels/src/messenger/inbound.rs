//! A webhook's entry to events.

use serde_json::Value;

use super::content;
use crate::json::Fields;
use crate::meta::STANDBY;
use crate::{Contact, Event, Inbound, Progress, Status};

pub(super) fn events(entry: &Value, account: &str) -> Vec<Event> {
    if entry.text("id").is_some_and(|id| id != account) {
        return Vec::new();
    }
    let standby = entry.list("standby").iter().map(|item| (item, Some(STANDBY)));
    let mut items: Vec<_> = entry.list("messaging").iter().map(|item| (item, None)).chain(standby).collect();
    items.sort_by_key(|(item, _)| item.number("timestamp"));
    items.into_iter().flat_map(|(item, for_people)| read(item, account, for_people)).collect()
}

fn read(item: &Value, account: &str, for_people: Option<&'static str>) -> Vec<Event> {
    if item.has("policy-enforcement") || item.has("policy_enforcement") {
        return vec![Event::held("Meta has warned or blocked this account.", item.to_string())];
    }
    let sender = item.text("sender/id");
    if item.has("message/is_echo") || sender.as_deref() == Some(account) {
        return echo(item).into_iter().collect();
    }
    let Some(contact) = sender.map(Contact::at) else {
        return (item.has("message") || item.has("postback")).then(|| Event::unreadable(item.to_string())).into_iter().collect();
    };
    let sent_at = item.number("timestamp");
    if item.has("message/is_deleted") {
        item.text("message/mid").map(|platform_id| Event::Unsent { contact, platform_id }).into_iter().collect()
    } else if let Some(inbound) = message(item) {
        vec![Event::Message(Inbound { contact, sent_at, for_people, verified: true, ..inbound })]
    } else if item.has("reaction") || item.has("referral") {
        vec![Event::Activity { contact, at: sent_at }]
    } else {
        [("delivery", Progress::Delivered), ("read", Progress::Read)]
            .into_iter()
            .flat_map(|(key, progress)| receipts(item.at(key), &contact, progress))
            .collect()
    }
}

fn message(item: &Value) -> Option<Inbound> {
    let (key, inbound) = if item.has("message") && !item.has("message/admin_text") {
        ("message", content::read(item.at("message")))
    } else if item.has("postback") {
        ("postback", content::button(item.at("postback")))
    } else {
        let edited_at = item.number("message_edit/num_edit").or(item.number("timestamp")).or(Some(0));
        ("message_edit", Inbound { text: item.text("message_edit/text")?, edited_at, ..Inbound::default() })
    };
    Some(Inbound { platform_id: id(item, key), ..inbound })
}

fn echo(item: &Value) -> Option<Event> {
    let message = item.at("message");
    if message.is_null() || message.has("is_deleted") || message.has("admin_text") {
        return None;
    }
    let (contact, reference) = (Contact::at(item.text("recipient/id")?), message.text("metadata"));
    // Our own send is known by its words, so a link's card must add none.
    let read = content::read(message);
    let text = message.text("text").unwrap_or(read.text);
    Some(Event::Echo { message: Inbound { contact, platform_id: id(item, "message"), text, ..read }, reference })
}

/// Without a `mid`, only the whole event with its time tells a repeat.
fn id(item: &Value, key: &str) -> String {
    item.at(key).text("mid").unwrap_or_else(|| item.to_string())
}

fn receipts(receipt: &Value, contact: &Contact, progress: Progress) -> Vec<Event> {
    let ids = receipt.list("mids").iter().chain([receipt.at("mid")]).filter_map(Value::as_str);
    let status =
        |id: &str| Event::Status(Status { platform_id: id.to_owned(), reference: None, attempt: None, outcome: Ok(progress) });
    let watermark = receipt.number("watermark").map(|until| Event::Watermark { contact: contact.clone(), until, progress });
    ids.map(status).chain(watermark).collect()
}
