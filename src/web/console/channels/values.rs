//! Between a channel's settings and its form. Keys that the form does not show are kept.

use serde_json::{Map, Value, json};

use super::guides::{Guide, Setting, Shape};
use super::mailbox;
use crate::actions::Result;
use crate::actions::apply::ORIGINS;
use crate::actions::file::ChannelEntry;
use crate::domain::setup::Channel;
use crate::domain::vault::random_token;
use crate::web::console::form::Form;

pub fn to_form(guide: &Guide, channel: &Channel) -> Form {
    let mut form = Form::of(channel.disclosure.iter().map(|line| ("disclosure", line)));
    form.set("responder", &channel.responder);
    form.set("drafts", channel.drafts);
    form.set("active", channel.active);
    channel.sends_per_second.into_iter().for_each(|rate| form.set("sends_per_second", rate));
    let open = Value::Object(channel.settings.open.clone());
    for Setting(key, ..) in guide.settings.iter().chain(guide.more) {
        open.pointer(&format!("/{}", key.replace('.', "/"))).into_iter().for_each(|value| form.set(key, text(value)));
    }
    mailbox::to_form(&channel.settings, &mut form);
    form
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

pub fn from_form(guide: &Guide, form: &Form, stored: Option<&Channel>) -> Result<ChannelEntry> {
    let (mut settings, mut typed) = (stored.map(|channel| channel.settings.open.clone()).unwrap_or_default(), Map::new());
    for Setting(path, _, shape, _) in guide.settings.iter().chain(guide.more) {
        let (text, (key, inner)) = (form.get(path).trim(), path.split_once('.').unwrap_or((path, "")));
        settings.remove(key);
        let value: Value = match shape {
            _ if text.is_empty() => continue,
            Shape::Colour if text == super::USUAL_COLOUR => continue,
            Shape::List => text.split([',', ' ', '\n']).filter(|item| !item.is_empty()).collect(),
            Shape::Lines => text.lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
            Shape::Flag => true.into(),
            _ => text.into(),
        };
        match typed.entry(key).or_insert_with(|| Map::new().into()) {
            Value::Object(table) if !inner.is_empty() => drop(table.insert(inner.to_owned(), value)),
            whole => *whole = value,
        }
    }
    settings.append(&mut typed);
    if guide.kind == "web" {
        settings.entry(ORIGINS).or_insert_with(|| json!(["*"]));
    }
    if guide.kind == "email" {
        mailbox::from_form(form, stored.map(|channel| &channel.settings), &mut settings)?;
    }
    // These only have to be the same on both sides, so Sotto makes them up.
    let kept = stored.and_then(|channel| channel.settings.secrets.get("verify_token")).map(|secret| secret.expose().to_owned());
    let has_moved = stored.is_none_or(|channel| channel.settings.open.get("api_base") != settings.get("api_base"));
    let has_hook_secret = stored.is_some_and(|channel| channel.settings.secrets.contains_key("webhook_secret"));
    match guide.kind {
        "telegram" if has_moved || !has_hook_secret => settings.insert("webhook_secret".to_owned(), random_token().into()),
        "whatsapp" | "messenger" | "instagram" => {
            settings.insert("verify_token".to_owned(), kept.unwrap_or_else(random_token).into())
        }
        _ => None,
    };
    Ok(ChannelEntry {
        kind: guide.kind.to_owned(),
        responder: form.parse("responder")?,
        drafts: Some(form.is_on("drafts")),
        active: Some(stored.is_none() || form.is_on("active")),
        sends_per_second: if form.has("sends_per_second") {
            form.optional("sends_per_second")?
        } else {
            stored.and_then(|it| it.sends_per_second)
        },
        disclosure: Some(form.text("disclosure")),
        settings,
    })
}
