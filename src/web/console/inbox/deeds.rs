//! The inbox's buttons.

use std::time::Duration;

use super::{address, selection};
use crate::actions::conversation::{self as action, Change, MOST_IN_BULK};
use crate::actions::inbox::Selection;
use crate::actions::{self, Error, inbox, inbox_settings};
use crate::domain::id::ConversationId;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::counted;
use crate::web::console::visit::{Desk, redirect};

const NEIGHBOURS: usize = 50;

fn wanted(desk: &Desk, form: &Form) -> actions::Result<Change> {
    Ok(match form.get("do") {
        "take-over" => Change::TakeOver,
        "hand-back" if form.is_on("all") => Change::HandBackUnlessPromised,
        "hand-back" => Change::HandBack,
        "resolve" => Change::Resolve { seen: form.optional("seen")? },
        "assign" => Change::Assign(form.optional("person")?),
        "snooze" => Change::Snooze(Some(desk.gateway.clock.now() + Duration::from_hours(form.parse::<u16>("hours")?.into()))),
        "wake" => Change::Snooze(None),
        "label" => Change::Label(form.get("labels").split(',').map(str::to_owned).collect()),
        "retry" => Change::Retry(form.parse("seq")?),
        _ => return Err(Error::Invalid("choose what to do".to_owned())),
    })
}

pub async fn change(desk: Desk, form: Form) -> Page {
    let (id, chosen) = (desk.id::<ConversationId>()?, selection(&desk));
    let here = address(&desk, &id.to_string(), &chosen);
    let next = if matches!(form.get("do"), "resolve" | "snooze") {
        address(&desk, &following(&desk, id).await?, &chosen)
    } else {
        here.clone()
    };
    let done = match form.get("do") {
        "draft" => action::ask_for_draft(&desk.gateway, &desk.actor, id).await,
        _ => async { action::apply(&desk.gateway, &desk.actor, id, wanted(&desk, &form)?).await }.await,
    };
    if done.is_ok() { Ok(redirect(&next)) } else { desk.report(done, &here, "") }
}

/// The row below it, or else the first. Empty if the list has no other.
async fn following(desk: &Desk, id: ConversationId) -> actions::Result<String> {
    let rows = inbox::select(&desk.gateway, &desk.actor, selection(desk), NEIGHBOURS).await?;
    let ids = rows.iter().map(|(it, _)| it.id);
    Ok(ids
        .clone()
        .skip_while(|each| *each != id)
        .chain(ids)
        .find(|each| *each != id)
        .map(|next| next.to_string())
        .unwrap_or_default())
}

pub async fn in_bulk(desk: Desk, form: Form) -> Page {
    let chosen = Selection { after: None, ..selection(&desk) };
    let ids: Vec<_> = if form.is_on("all") {
        inbox::select(&desk.gateway, &desk.actor, chosen.clone(), MOST_IN_BULK).await?.iter().map(|(it, _)| it.id).collect()
    } else {
        form.names().filter_map(|name| name.parse().ok()).collect()
    };
    let count = action::apply_to_all(&desk.gateway, &desk.actor, &ids, &wanted(&desk, &form)?).await?;
    let deed = if form.get("do") == "resolve" { "Resolved" } else { "Handed back" };
    let rest = if count < ids.len() { ". The others have ended, or were promised a person" } else { "" };
    Ok(desk.go(&address(&desk, "", &chosen), &format!("{deed} {count} of {}{rest}", counted(ids.len(), "conversation"))))
}

pub async fn pause(desk: Desk, form: Form) -> Page {
    let is_paused = form.is_on("paused");
    let notice = if is_paused {
        "Paused. Customers wait for a person"
    } else {
        "Resumed. Hand back those who wait, and the team answers them"
    };
    desk.report(inbox_settings::pause(&desk.gateway, &desk.actor, is_paused).await, &desk.url("inbox"), notice)
}
