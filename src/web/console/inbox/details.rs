//! The third pane: the contact, and what staff attach to the conversation.

use maud::{Html, html};

use super::list::{channel_icon, status};
use super::{Open, address, selection};
use crate::domain::conversation::Status;
use crate::domain::message::Author;
use crate::domain::plan::Responder;
use crate::web::console::parts::{ago, avatar, badge};

const SNOOZES: [(&str, u64); 5] = [("1 hour", 1), ("3 hours", 3), ("1 day", 24), ("3 days", 72), ("1 week", 168)];

pub(super) fn pane(open: &Open<'_>, tickets: &[crate::domain::ticket::Ticket]) -> Html {
    let (desk, thread, it) = (open.desk, &open.thread, &open.thread.conversation);
    let (now, last) = (desk.gateway.clock.now(), thread.messages.iter().rfind(|message| message.author == Author::Contact));
    let form = |deed: &str, content: Html| {
        html! { form.field #{ (deed) "-" (it.id) } method="post" action=(open.url) { input type="hidden" name="do" value=(deed); (content) } }
    };
    html! {
        aside.stack #details popover aria-label="Details" {
            @if let Some((identity, profile)) = &thread.contact {
                div.who { (avatar(&open.title())) a.title href=(desk.url(format!("contacts/{}", profile.id))) { bdi { (open.title()) } } }
                div.facts {
                    @for handle in [&profile.email, &profile.phone].into_iter().flatten().filter(|it| **it != open.title()) { p { (handle) } }
                    @if let Some(user) = identity.address.strip_prefix("user:") { p { "User " bdi { (user) } } }
                    @if let Some(email) = &it.care.verified_email { p { "Verified " bdi { (email) } " with a code" } }
                    @if let Some(email) = &identity.reply_email { p { "If they leave, replies go to " (email) } }
                    @if let Some(channel) = open.channel { p.muted { "On " (channel.key) ", began " (ago(it.created_at, now)) } }
                    div.actions {
                        @if let Some(last) = last { @if last.verified { (badge("good", "Verified")) } @else { (badge("plain", "Not verified")) } }
                        @if profile.blocked { (badge("failed", "Blocked")) }
                        @if let Some(is_good) = it.care.is_rated_good { @if is_good { (badge("good", "Rated good")) } @else { (badge("failed", "Rated not good")) } }
                    }
                }
            }
            @if it.status(now) != Status::Resolved {
                (form("assign", html! {
                    label for="assignee" { "Assignee" }
                    div.entry {
                        select #assignee name="person" {
                            option value="" { "Nobody" }
                            @for (id, name) in &open.colleagues { option value=(id) selected[it.assignee == Some(*id)] { (name) } }
                        }
                        button { "Assign" }
                    }
                }))
                @if it.care.snoozed_until.is_some() { (form("wake", html! { button { "End the snooze" } })) }
                @else {
                    (form("snooze", html! {
                        label for="hours" { "Snooze for" }
                        div.entry { select #hours name="hours" { @for (label, hours) in SNOOZES { option value=(hours) { (label) } } } button { "Snooze" } }
                    }))
                }
            }
            (form("label", html! {
                label for="labels" { "Labels" }
                div.entry { input #labels name="labels" value=(thread.labels.join(", ")) placeholder="refund, vip" autocomplete="off"; button { "Save" } }
            }))
            @if let Some(Responder::Team(team)) = open.channel.map(|it| &it.setup.responder).filter(|_| desk.manages() && last.is_some()) {
                a.button href=(desk.url(format!("teams/{team}/case?conversation={}", it.id))) { "Save as a case" }
            }
            @if desk.setup().gates.allow_teams() && desk.setup().default_team().is_some() {
                a.button href=(desk.url(format!("new-ticket?conversation={}", it.id))) { "Open a ticket" }
            }
            (crate::web::console::tickets::lines(desk, "Their tickets", tickets))
            @if !thread.others.is_empty() {
                div.facts {
                    h3 { "Their other conversations" }
                    @for other in &thread.others {
                        a.line href=(address(desk, &other.id.to_string(), &selection(desk))) { (channel_icon(desk, other)) (ago(other.created_at, now)) (status(other, now)) }
                    }
                }
            }
        }
    }
}
