//! One ticket: its room, under its description and beside its fields.

use maud::{Html, html};

use super::{address, assignees, lines, staff, statuses, teams};
use crate::actions::ticket::{self as action, Family, TicketChange};
use crate::domain::room::RoomKey;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::inbox::unless_known;
use crate::web::console::rooms::{self, Open};
use crate::web::console::visit::{Desk, redirect};

pub async fn show(desk: Desk) -> Page {
    let ticket = action::find(&desk.gateway, &desk.actor, &desk.key("ticket")).await?;
    if ticket.key(desk.setup()) != desk.key("ticket") {
        return Ok(redirect(&address(&desk, &ticket)));
    }
    let open = Open::new(&desk, &RoomKey::Ticket(ticket.id).to_string()).await?;
    let family = action::family(&desk.gateway, ticket).await?;
    let it = &family.ticket;
    let opening = html! {
        @if !it.description.is_empty() { li.description #description { p.words dir="auto" { (it.description) } } }
        @if !it.pointed.is_empty() { li.description #pointed { p.caption { "The visitor pointed at" } p.words dir="auto" { (it.pointed) } } }
    };
    let content = html! { div #inbox.rooms.reading.ticket { (rooms::thread(&open, &Form::default(), opening).await?) (pane(&desk, &family).await?) } };
    unless_known(&desk, desk.page(open.visited.title(), content)?)
}

pub async fn change(desk: Desk, form: Form) -> Page {
    let (key, here) = (desk.key("ticket"), desk.request.path());
    let changed = async {
        let change = TicketChange {
            team: form.optional("team")?,
            status: form.optional("status")?,
            assignee: form.optional("assignee")?,
            ..TicketChange::default()
        };
        action::change(&desk.gateway, &desk.actor, &key, change).await
    };
    match changed.await {
        Ok(it) => Ok(redirect(&address(&desk, &it))),
        refused => desk.report(refused, here, ""),
    }
}

pub async fn remove(desk: Desk) -> Page {
    desk.report(
        action::delete(&desk.gateway, &desk.actor, &desk.key("ticket")).await,
        &desk.url("tickets"),
        "The ticket is deleted",
    )
}

async fn pane(
    desk: &Desk,
    Family { ticket: it, parent, children, conversation }: &Family,
) -> crate::web::error::HttpResult<Html> {
    let (url, key, staff) = (address(desk, it), it.key(desk.setup()), staff(desk).await?);
    let form = Form::of([("status", it.status.to_string()), ("assignee", it.assignee.to_string()), ("team", it.team.clone())]);
    let field = |name: &str, label: &str, verb: &str, options: Html| {
        html! { form.field #{ "set-" (name) } method="post" action=(url) { label for=(name) { (label) } div.entry { select #(name) name=(name) { (options) } button { (verb) } } } }
    };
    let own_team = (it.team.as_str(), desk.setup().team_name(&it.team));
    Ok(html! {
        aside.stack #details popover aria-label="Details" {
            (field("status", "Status", "Set", form.options("status", statuses())))
            (field("assignee", "Assignee", "Assign", assignees(desk, &staff, &form)))
            (field("team", "Team", "Move", form.options("team", [own_team].into_iter().chain(teams(desk).filter(|other| *other != own_team)))))
            @if let Some(id) = conversation { a.button href=(desk.url(format!("inbox/{id}"))) { "The customer's conversation" } }
            (lines(desk, "Part of", parent))
            (lines(desk, "Sub-tickets", children))
            div.actions {
                a.button href=(desk.url(format!("new-ticket?parent={key}"))) { "Add a sub-ticket" }
                a.button href={ (url) "/edit" } target="_self" { "Edit" }
            }
        }
    })
}
