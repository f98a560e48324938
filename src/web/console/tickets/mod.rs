//! The pages of tickets, and what they share.

pub mod edit;
pub mod list;
pub mod page;

use maud::{Html, html};
use strum::VariantArray;

use super::form::Form;
use super::parts::badge;
use super::visit::Desk;
use crate::actions;
use crate::domain::id::PersonId;
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};
use crate::web::error::HttpResult;

/// Everyone in the workspace, by id and name.
type Staff = Vec<(PersonId, String)>;

pub async fn staff(desk: &Desk) -> HttpResult<Staff> {
    Ok(actions::staffing::staff(&desk.gateway, &desk.actor).await?)
}

pub fn address(desk: &Desk, it: &Ticket) -> String {
    desk.url(format!("tickets/{}", it.key(desk.setup())))
}

pub fn status(it: TicketStatus) -> Html {
    let tone = match it {
        TicketStatus::Todo => "waiting",
        TicketStatus::InProgress => "accent",
        TicketStatus::Done => "good",
        TicketStatus::Backlog | TicketStatus::Cancelled => "plain",
    };
    badge(tone, it.label())
}

pub fn rows(desk: &Desk, staff: &Staff, tickets: &[Ticket]) -> Html {
    html! {
        ul.card.rows.tickets {
            @for it in tickets {
                li {
                    code { (it.key(desk.setup())) } a.grow href=(address(desk, it)) { bdi { (it.title) } }
                    span.muted { (desk.setup().assignee_name(staff, &it.assignee)) } (status(it.status))
                }
            }
        }
    }
}

/// For a narrow pane.
pub fn lines<'a>(desk: &Desk, title: &str, tickets: impl IntoIterator<Item = &'a Ticket>) -> Html {
    let tickets = Vec::from_iter(tickets);
    html! {
        @if !tickets.is_empty() {
            div.facts { h3 { (title) } @for it in tickets { a.line.ticket-line href=(address(desk, it)) { bdi { (it.key(desk.setup())) " " (it.title) } (status(it.status)) } } }
        }
    }
}

fn statuses() -> impl Iterator<Item = (&'static str, &'static str)> {
    TicketStatus::VARIANTS.iter().map(|it| (it.into(), it.label()))
}

pub fn teams(desk: &Desk) -> impl Iterator<Item = (&str, &str)> {
    desk.setup().open_teams().map(|(key, _)| (key.as_str(), desk.setup().team_name(key)))
}

/// Teams, agents and people in one list.
fn assignees(desk: &Desk, staff: &Staff, form: &Form) -> Html {
    let group = |label: &str, is_in: fn(&Assignee) -> bool| {
        let choices = desk.setup().assignees(staff).filter(|(it, _)| is_in(it)).map(|(it, name)| (it.to_string(), name));
        html! { optgroup label=(label) { (form.options("assignee", choices)) } }
    };
    html! {
        (form.options("assignee", [("nobody", "Nobody")]))
        (group("Teams", |it| matches!(it, Assignee::Team(_))))
        (group("Agents", |it| matches!(it, Assignee::Agent(_))))
        (group("People", |it| matches!(it, Assignee::Person(_))))
    }
}
