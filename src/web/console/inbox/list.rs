//! The first pane: views, filters and rows.

use maud::{Html, html};
use strum::VariantArray;

use super::{address, selection};
use crate::actions::inbox::{self as action, MOST_COUNTED, Row, Selection, Summary};
use crate::domain::care::View;
use crate::domain::clock::Timestamp;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::ConversationId;
use crate::domain::message::{Author, Message};
use crate::domain::text::clip;
use crate::web::console::form::Form;
use crate::web::console::parts::{ago, alert, badge, icon};
use crate::web::console::visit::Desk;
use crate::web::error::HttpResult;

const ROWS: usize = 50;
const PREVIEW_BYTES: usize = 160;

pub(super) async fn pane(desk: &Desk, current: Option<ConversationId>) -> HttpResult<Html> {
    let (chosen, summary) = (selection(desk), action::summary(&desk.gateway, &desk.actor).await?);
    let mut rows = action::list(&desk.gateway, &desk.actor, chosen.clone(), ROWS + 1).await?;
    let next = rows.get(ROWS).and(rows.get(ROWS - 1)).map(Row::cursor);
    rows.truncate(ROWS);
    Ok(html! {
        section.queue #queue aria-label="Conversations" {
            header.spread { h1 { "Inbox" } (menu(desk)) }
            @if desk.setup().inbox.paused { div #paused { (alert("waiting", "Automated replies are paused on every channel.")) } }
            (views(desk, &chosen, &summary))
            (filters(desk, &chosen, &summary))
            form.rows #rows method="post" action=(address(desk, "", &chosen)) {
                // With another id the script replaces it, so that no tick outlasts its list.
                div.bulk id=(address(desk, "", &chosen)) {
                    label { input type="checkbox" name="all" value="true"; " Whole list" }
                    button name="do" value="hand-back" { "Hand back" }
                    button name="do" value="resolve" { "Resolve" }
                }
                ul { @for each in &rows { (row(desk, each, &chosen, current)) } }
                @if rows.is_empty() { (nothing(desk, &chosen)) }
                div.actions.pages {
                    @if chosen.after.is_some() { a.button href=(address(desk, "", &Selection { after: None, ..chosen.clone() })) { "From the top" } }
                    @if next.is_some() { a.button href=(address(desk, "", &Selection { after: next, ..chosen.clone() })) { "More" } }
                }
            }
        }
    })
}

fn menu(desk: &Desk) -> Html {
    let is_paused = desk.setup().inbox.paused;
    html! {
        div.actions {
            a.button.quiet href=(desk.url("new-conversation")) aria-label="New conversation" title="New conversation" { (icon("pencil")) }
            details.menu {
                summary.button.quiet aria-label="More" { (icon("more")) }
                div.floating {
                    @if !is_paused || desk.manages() {
                        form method="post" action=(desk.url("pause")) {
                            button name="paused" value=(!is_paused) { @if is_paused { "Resume automated replies" } @else { "Pause automated replies" } }
                        }
                    }
                    button #notify type="button" data-keep { "Notify me in this browser" }
                    hr;
                    a href=(desk.url("saved-replies")) { "Saved replies" }
                    a href=(desk.url("held")) { "Held mail and payloads" }
                    @if desk.manages() {
                        a href=(desk.url("inbox-settings")) { "Hours and notifications" }
                        a href=(desk.url("sentences")) { "Sotto's own sentences" }
                    }
                }
            }
        }
    }
}

fn views(desk: &Desk, chosen: &Selection, summary: &Summary) -> Html {
    html! {
        nav.tabs #views aria-label="Views" {
            @for &view in View::VARIANTS {
                @let is_current = view == chosen.view && chosen.search.is_none();
                a href=(address(desk, "", &Selection { view, search: None, after: None, ..chosen.clone() })) aria-current=[is_current.then_some("true")] {
                    @match view {
                        View::NeedsPerson => "Needs a person",
                        View::Mine => "Mine",
                        View::WithPerson => "With a person",
                        View::Automated => "Automated",
                        View::Snoozed => "Snoozed",
                        View::Resolved => "Resolved",
                    }
                    @for (_, count) in summary.counts.iter().filter(|(each, count)| *each == view && *count > 0) {
                        " " strong { (count) @if *count == MOST_COUNTED { "+" } }
                    }
                }
            }
        }
    }
}

fn filters(desk: &Desk, chosen: &Selection, summary: &Summary) -> Html {
    let form = Form::of(
        [("channel", &chosen.channel), ("label", &chosen.label)].map(|(key, value)| (key, value.as_deref().unwrap_or_default())),
    );
    let select = |name: &str, any: &str, all: Vec<&String>| {
        html! {
            @if !all.is_empty() {
                select #{ "by-" (name) } name=(name) aria-label={ "Filter by " (name) } data-submits {
                    option value="" { (any) } (form.options(name, all.iter().map(|it| (it, it))))
                }
            }
        }
    };
    html! {
        form.filters #filters role="search" action=(desk.url("inbox")) {
            input type="hidden" name="view" value=(chosen.view);
            input type="search" name="q" value=(chosen.search.as_deref().unwrap_or_default()) placeholder="Search all conversations" aria-label="Search all conversations" data-key="/";
            (select("channel", "Any channel", desk.workspace.channels.keys().collect()))
            (select("label", "Any label", summary.labels.iter().collect()))
            button.unseen tabindex="-1" { "Search" }
        }
    }
}

fn row(
    desk: &Desk,
    Row { conversation: it, contact, labels, message }: &Row,
    chosen: &Selection,
    current: Option<ConversationId>,
) -> Html {
    let (name, now) = (contact.as_ref().map(|contact| contact.title()).unwrap_or_default(), desk.gateway.clock.now());
    let time = it.care.call.as_ref().map_or(Timestamp::from_millis(it.care.updated_at), |call| call.since);
    html! {
        li #{ "row-" (it.id) } .unread[it.is_unread()] {
            input type="checkbox" name=(it.id) value="true" aria-label={ "Choose " (name) };
            a href=(address(desk, &it.id.to_string(), chosen)) aria-current=[(current == Some(it.id)).then_some("true")] {
                span.top {
                    (channel_icon(desk, it)) bdi.asked { (name) }
                    @if it.is_unread() { span.dot { span.unseen { "Unread" } } }
                    (ago(time, now))
                }
                (preview(message.as_ref()))
                span.tags {
                    @if chosen.search.is_some() { (status(it, now)) }
                    @if it.care.call.as_ref().is_some_and(|call| call.urgent) { (badge("failed", "Urgent")) }
                    @if it.undelivered { (badge("failed", "Not delivered")) }
                    @if it.care.draft_seq.is_some() { (badge("accent", "Draft")) }
                    @for label in labels { (badge("plain", label)) }
                }
            }
        }
    }
}

pub fn preview(message: Option<&Message>) -> Html {
    html! {
        span.asked.muted dir="auto" {
            @if let Some(message) = message {
                @if message.author != Author::Contact && !message.private { "↩ " }
                @if message.text.is_empty() { "An attachment" } @else { (clip(&message.text, PREVIEW_BYTES)) }
            }
        }
    }
}

pub fn channel_icon(desk: &Desk, conversation: &Conversation) -> Html {
    html! {
        @if let Some(channel) = conversation.channel.and_then(|id| desk.workspace.channel(id)) {
            (icon(&channel.setup.kind)) span.unseen { (channel.key) }
        }
    }
}

pub fn status(conversation: &Conversation, now: Timestamp) -> Html {
    match conversation.status(now) {
        _ if conversation.care.snoozed_until.is_some() => badge("plain", "Snoozed"),
        Status::Automated => badge("accent", "Automated"),
        Status::NeedsPerson => badge("waiting", "Needs a person"),
        Status::WithPerson => badge("good", "With a person"),
        Status::Resolved => badge("plain", "Resolved"),
    }
}

fn nothing(desk: &Desk, chosen: &Selection) -> Html {
    let is_filtered = chosen.search.is_some() || chosen.channel.is_some() || chosen.label.is_some();
    html! {
        div.nothing {
            @if is_filtered {
                strong { "Nothing matches" }
                a.button href=(address(desk, "", &Selection { view: chosen.view, ..Selection::default() })) { "Clear filters" }
            } @else if desk.workspace.channels.is_empty() {
                strong { "Customers can't write yet" }
                @if desk.manages() { a.button.primary href=(desk.url("channels")) { "Connect a channel" } } @else { p.muted { "Ask an admin to connect a channel." } }
            } @else {
                (icon("check"))
                strong { @if chosen.view == View::NeedsPerson { "Nobody is waiting" } @else { "No conversations here" } }
            }
        }
    }
}
