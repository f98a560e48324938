//! The list and the board.

use maud::{Html, html};
use strum::VariantArray;

use super::{Staff, address, assignees, rows, staff, statuses, teams};
use crate::actions::ticket::list::{self as action, TicketFilter};
use crate::domain::text::grouped;
use crate::domain::ticket::{Ticket, TicketStatus};
use crate::store::ticket::search::SEARCHED;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{empty, heading, with_query};
use crate::web::console::visit::Desk;

const ROWS: usize = 50;
const CARDS: usize = 20;
const FILTERS: [&str; 5] = ["q", "team", "assignee", "status", "view"];

pub async fn show(desk: Desk) -> Page {
    let form = Form::of(FILTERS.into_iter().filter_map(|name| Some((name, desk.query(name)?))));
    let (is_board, staff) = (form.get("view") == "board", staff(&desk).await?);
    let filter = TicketFilter {
        q: form.optional("q")?,
        team: form.optional("team")?,
        status: form.optional("status")?,
        assignee: form.optional("assignee")?,
    };
    let found = if is_board {
        action::by_status(&desk.gateway, &desk.actor, filter, None, CARDS + 1).await?
    } else {
        action::newest(&desk.gateway, &desk.actor, filter, desk.parsed("before"), ROWS + 1).await?
    };
    let (shown, older) = found.tickets.split_at(found.tickets.len().min(ROWS));
    let content = html! {
        (heading("Tickets", "Work that a conversation leaves behind.", html! { a.button.primary href=(desk.url("new-ticket")) { "New ticket" } }))
        nav.tabs aria-label="Views" {
            a href=(changed(&desk, &form, &[("view", "")])) aria-current=[(!is_board).then_some("page")] { "List" }
            a href=(changed(&desk, &form, &[("view", "board"), ("status", "")])) aria-current=[is_board.then_some("page")] { "Board" }
        }
        form.actions.ticket-filters role="search" {
            input type="search" name="q" value=(form.get("q")) aria-label="Search tickets" placeholder="Words, or a number";
            select name="team" aria-label="Team" { (form.options("team", [("", "Any team")].into_iter().chain(teams(&desk)))) }
            select name="assignee" aria-label="Assignee" { option value="" { "Any assignee" } (assignees(&desk, &staff, &form)) }
            @if is_board { input type="hidden" name="view" value="board"; }
            @else { select name="status" aria-label="Status" { (form.options("status", [("", "Any status")].into_iter().chain(statuses()))) } }
            button { "Search" }
        }
        @if found.is_cut { p.muted { "Only the newest " (grouped(SEARCHED)) " tickets with such words were searched. A rarer word reaches further back." } }
        @if is_board { (board(&desk, &staff, &form, &found.tickets)) }
        @else if shown.is_empty() { (empty("ticket", "No tickets here", "Staff open them, and so can an agent's tool and the widget's feedback form.", html! {})) }
        @else { (rows(&desk, &staff, shown)) }
        @if let Some(last) = shown.last().filter(|_| !is_board && !older.is_empty()) {
            div { a.button href=(changed(&desk, &form, &[("before", &last.id.to_string())])) { "Older tickets" } }
        }
    };
    desk.page("Tickets", content)
}

/// This page's address, with other values.
fn changed(desk: &Desk, form: &Form, changes: &[(&str, &str)]) -> String {
    let kept =
        FILTERS.into_iter().filter(|name| changes.iter().all(|(other, _)| other != name)).map(|name| (name, form.get(name)));
    with_query(
        &desk.url("tickets"),
        kept.chain(changes.iter().copied()).map(|(name, value)| (name, Some(value).filter(|it| !it.is_empty()))),
    )
}

fn board(desk: &Desk, staff: &Staff, form: &Form, tickets: &[Ticket]) -> Html {
    html! {
        div.ticket-board {
            @for status in TicketStatus::VARIANTS {
                @let column = Vec::from_iter(tickets.iter().filter(|it| it.status == *status));
                section.stack aria-label=(status.label()) {
                    h2 { (status.label()) }
                    @for it in column.iter().take(CARDS) {
                        a.card.stack.tile href=(address(desk, it)) {
                            bdi { (it.title) } span.caption { (it.key(desk.setup())) " · " (desk.setup().assignee_name(staff, &it.assignee)) }
                        }
                    }
                    @if column.len() > CARDS { a.button href=(changed(desk, form, &[("view", ""), ("status", status.into())])) { "All of them" } }
                }
            }
        }
    }
}
