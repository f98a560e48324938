//! The form of a new ticket, and of a ticket's words.

use maud::html;

use super::{address, assignees, staff, statuses, teams};
use crate::actions::ticket::{self as action, NewTicket, TicketChange};
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, confirm, heading};
use crate::web::console::visit::{Desk, redirect};

pub async fn show(desk: Desk) -> Page {
    let form = match desk.part("ticket") {
        Some(key) => action::find(&desk.gateway, &desk.actor, key)
            .await
            .map(|it| Form::of([("title", it.title), ("description", it.description)]))?,
        None => Form::of(["team", "parent", "conversation"].into_iter().filter_map(|name| Some((name, desk.query(name)?)))),
    };
    page(&desk, &form).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let (title, description) = (form.text("title"), form.text("description"));
    let saved = async {
        if let Some(key) = desk.part("ticket") {
            let change = TicketChange { title: Some(title), description: Some(description), ..TicketChange::default() };
            return action::change(&desk.gateway, &desk.actor, key, change).await;
        }
        let (team, parent, conversation) = (form.optional("team")?, form.optional("parent")?, form.optional("conversation")?);
        let new = NewTicket {
            title,
            description,
            team,
            parent,
            conversation,
            status: form.parse("status")?,
            assignee: form.optional("assignee")?,
        };
        action::open(&desk.gateway, &desk.actor, new).await
    };
    let done = saved.await.map(|it| redirect(&address(&desk, &it)));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    action::workspace(&desk.gateway, &desk.actor)?;
    let title = desk.part("ticket").map_or("New ticket".to_owned(), |key| format!("Edit {key}"));
    let usual_team = if form.get("parent").is_empty() { "The default team" } else { "Its parent's" };
    let content = html! {
        (back(&desk.url(format!("tickets/{}", desk.key("ticket"))), desk.part("ticket").unwrap_or("Tickets")))
        (heading(&title, "No customer reads a ticket.", html! {
            @if let Some(key) = desk.part("ticket").filter(|_| desk.manages()) {
                (confirm(&desk.url(format!("tickets/{key}/delete")), "Delete", &format!("Delete {key}?"), "Its comments go too. Its sub-tickets stay."))
            }
        }))
        form.card.stack method="post" {
            (form.field("title", "Title"))
            (form.field("description", "Description").optional().lines(8))
            @if desk.part("ticket").is_none() {
                div.pair {
                    (form.field("team", "Team").choices([("", usual_team)].into_iter().chain(teams(desk))))
                    (form.field("assignee", "Assignee").select(html! { option value="" { "Its team" } (assignees(desk, &staff(desk).await?, form)) }))
                    (form.field("status", "Status").choices(statuses()).help("Agents start once it leaves the backlog."))
                }
                @for name in ["parent", "conversation"] { input type="hidden" name=(name) value=(form.get(name)); }
            }
            (form.submit(if desk.part("ticket").is_some() { "Save" } else { "Open ticket" }))
        }
    };
    desk.page(&title, content)
}
