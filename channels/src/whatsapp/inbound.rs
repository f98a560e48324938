//! A webhook's entry to events.

use std::collections::HashMap;

use serde_json::Value;

use super::{content, errors};
use crate::json::Fields;
use crate::meta::{STANDBY, graph};
use crate::{Contact, Event, Inbound, Progress, Status};

pub(super) fn events(entry: &Value, number: &str) -> Vec<Event> {
    let mut events = Vec::new();
    for change in entry.list("changes") {
        let (field, value) = (change.word("field"), change.at("value"));
        let is_ours = value.text("metadata/phone_number_id").is_none_or(|id| id == number);
        if !is_ours || !matches!(field, "messages" | "standby" | "smb_message_echoes") {
            continue;
        }
        let value = if value.has("standby") { value.at("standby") } else { value };
        let (names, for_people) = (names(value), (field == "standby").then_some(STANDBY));
        let mut messages: Vec<_> = value.list("messages").iter().filter(|item| !item.has("group_id")).collect();
        messages.sort_by_key(|item| item.number("timestamp"));
        events.extend(messages.into_iter().filter_map(|item| message(item, &names, for_people)));
        events.extend(value.list("message_echoes").iter().filter_map(echo));
        events.extend(value.list("statuses").iter().filter_map(status));
        events.extend(value.list("errors").iter().map(|error| Event::held(&graph::reason(error), error.to_string())));
    }
    events
}

/// By either of a customer's ids.
fn names(value: &Value) -> HashMap<String, String> {
    let ids = value.list("contacts").iter().flat_map(|contact| ["user_id", "wa_id"].map(|key| (contact, key)));
    ids.filter_map(|(contact, key)| {
        Some((contact.text(key)?, contact.text("profile/name").or(contact.text("profile/username"))?))
    })
    .collect()
}

/// The user id lasts, while the phone number comes and goes.
fn contact(item: &Value, user_key: &str, phone_key: &str) -> Option<Contact> {
    let phone = item.text(phone_key).map(|phone| phone.trim_start_matches('+').to_owned());
    match item.text(user_key) {
        Some(user) => Some(Contact { alias: phone, ..Contact::at(user) }),
        None => phone.map(Contact::at),
    }
}

fn message(item: &Value, names: &HashMap<String, String>, for_people: Option<&'static str>) -> Option<Event> {
    let (kind, sent_at) = (item.word("type"), item.number("timestamp").map(|seconds| seconds.saturating_mul(1_000)));
    if kind == "system" {
        let before = item.text("system/previous_user_id").map(|user| Contact { alias: item.text("from"), ..Contact::at(user) });
        let before = before.or_else(|| contact(item, "", "from")).or_else(|| contact(item, "from_user_id", ""))?;
        let is_change = item.word("system/type").starts_with("user_changed");
        return contact(item, "system/user_id", "system/wa_id")
            .filter(|_| is_change)
            .map(|to| Event::Renamed { contact: before, to });
    }
    let (Some(mut contact), Some(id)) = (contact(item, "from_user_id", "from"), item.text("id")) else {
        return Some(Event::unreadable(item.to_string()));
    };
    contact.name = names.get(&contact.address).or_else(|| names.get(contact.alias.as_ref()?)).cloned();
    let inbound = match kind {
        "reaction" | "request_welcome" => return None,
        "interactive" if item.word("interactive/type") == "call_permission_reply" => return None,
        "revoke" => return Some(Event::Unsent { contact, platform_id: item.text("revoke/original_message_id")? }),
        "edit" => Inbound {
            platform_id: item.text("edit/original_message_id")?,
            edited_at: sent_at.or(Some(0)),
            needs_original: true,
            ..content::read(item.at("edit/message"))
        },
        _ => Inbound { context: Some(id.clone()), platform_id: id, ..content::read(item) },
    };
    Some(Event::Message(Inbound { contact, sent_at, for_people, verified: true, ..inbound }))
}

/// What staff typed in the Business app.
fn echo(item: &Value) -> Option<Event> {
    if matches!(item.word("type"), "edit" | "revoke" | "reaction") || item.has("group_id") {
        return None;
    }
    let message = Inbound { contact: contact(item, "to_user_id", "to")?, platform_id: item.text("id")?, ..content::read(item) };
    Some(Event::Echo { message, reference: None })
}

fn status(item: &Value) -> Option<Event> {
    let outcome = match item.word("status") {
        "sent" => Ok(Progress::Sent),
        "delivered" => Ok(Progress::Delivered),
        "read" | "played" => Ok(Progress::Read),
        "failed" => {
            let error = item.list("errors").first().unwrap_or(&Value::Null);
            Err(errors::classify(error, graph::reason(error)))
        }
        _ => return None,
    };
    let (reference, attempt) = item.word("biz_opaque_callback_data").split_once('/').unzip();
    let (reference, attempt) = (reference.map(str::to_owned), attempt.and_then(|attempt| attempt.parse().ok()));
    Some(Event::Status(Status { platform_id: item.text("id")?, reference, attempt, outcome }))
}
