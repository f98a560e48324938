//! Above a conversation: who has it, and why a person was called.

use maud::{Html, html};

use super::list::status;
use super::{Open, address, selection};
use crate::domain::conversation::Status;
use crate::web::console::parts::{ago, badge, counted, icon};

pub(super) fn bar(open: &Open<'_>) -> Html {
    let (desk, it) = (open.desk, &open.thread.conversation);
    let (now, hours) = (desk.gateway.clock.now(), &desk.setup().inbox.hours);
    let state = it.status(now);
    html! {
        header #head {
            div.spread {
                div.actions {
                    a.button.quiet.to-list href=(address(desk, "", &selection(desk))) aria-label="Back to the list" { (icon("back")) }
                    h2 { bdi { (open.title()) } }
                    (status(it, now))
                    @if it.consultations > 0 { (badge("plain", format!("Team-assisted · {}", counted(it.consultations, "consultation")))) }
                }
                form.actions method="post" action=(open.url) {
                    input type="hidden" name="seen" value=(it.last_seq);
                    @if state != Status::WithPerson || it.care.call.is_some() {
                        button.primary #take-over name="do" value="take-over" data-key="t" title="Key: t" { @if state == Status::Resolved { "Reopen" } @else { "Take over" } }
                    }
                    @if matches!(state, Status::WithPerson | Status::NeedsPerson) {
                        button #hand-back name="do" value="hand-back" data-key="h" title="Key: h" { "Hand back" }
                    }
                    @if state != Status::Resolved || it.care.call.is_some() { button #resolve name="do" value="resolve" data-key="e" title="Key: e" { "Resolve" } }
                    button.quiet #show-details type="button" popovertarget="details" aria-label="Details" { (icon("settings")) }
                }
            }
            @if let Some(until) = it.care.snoozed_until { p.call.plain { "Snoozed until " (hours.local(until)) ", or until the customer writes." } }
            @else if let Some(call) = &it.care.call {
                p.call.(if call.urgent { "failed" } else { "waiting" }) {
                    strong { @if call.urgent { "Urgent, called " } @else { "Called " } (ago(call.since, now)) ": " } bdi { (call.reason) }
                }
            }
        }
    }
}
