//! Scheduled tasks.

pub mod page;

use maud::{Html, html};

use super::Page;
use super::form::Form;
use super::parts::{ask_an_admin, badge, empty, heading};
use super::visit::Desk;
use crate::actions::schedule as action;
use crate::store::schedule::Scheduled;

pub(super) async fn list(desk: Desk) -> Page {
    let all = action::list(&desk.gateway, &desk.actor).await?;
    let new = html! { a.button.primary href=(desk.url("new-schedule")) { "New schedule" } };
    let content = html! {
        (heading("Schedules", "Tasks that an agent, or its whole team, does at set times.", html! { @if !all.is_empty() && desk.manages() { (new) } }))
        @if all.is_empty() { (empty("clock", "No schedules", "Have an agent mail you each morning which orders are late.", if desk.manages() { new } else { ask_an_admin() })) }
        @else {
            ul.card.rows {
                @for it in &all {
                    li {
                        div.grow {
                            @if desk.manages() { a.title href=(desk.url(format!("schedules/{}", it.id))) { (it.schedule.name) } } @else { strong { (it.schedule.name) } }
                            p.muted { (it.schedule.rhythm.describe()) " · " (desk.setup().agent_name(&it.schedule.agent)) }
                        }
                        @match it.next_at { Some(time) => span.muted { "Next: " (it.schedule.local(time)) }, None => (badge("waiting", "Paused")) }
                        (run_button(&desk, it))
                    }
                }
            }
        }
    };
    desk.page("Schedules", content)
}

fn run_button(desk: &Desk, it: &Scheduled) -> Html {
    let action = desk.url(format!("schedules/{}/run", it.id));
    html! {
        button popovertarget=(action) { "Run now" }
        form.sheet popover id=(action) method="post" action=(action) role="dialog" aria-label={ "Run " (it.schedule.name) } {
            label.field { span.label { "Extra instructions " span.muted { "(optional)" } } textarea name="extra" rows="3" dir="auto" {} }
            div.actions { button.primary { "Start" } }
        }
    }
}

/// It leads to where the result will be.
pub(super) async fn run_now(desk: Desk, form: Form) -> Page {
    let it = action::find(&desk.gateway, &desk.actor, desk.id()?).await?;
    let own = if desk.manages() { format!("schedules/{}", it.id) } else { "schedules".to_owned() };
    let page = it.schedule.room.map_or(own, |room| format!("chats/{room}"));
    desk.report(action::run_now(&desk.gateway, &desk.actor, it.id, form.get("extra")).await, &desk.url(page), "It has begun")
}

pub(super) async fn remove(desk: Desk) -> Page {
    desk.report(action::remove(&desk.gateway, &desk.actor, desk.id()?).await, &desk.url("schedules"), "The schedule is deleted")
}
