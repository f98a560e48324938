//! Scheduled tasks.

pub mod page;

use maud::html;

use super::Page;
use super::parts::{badge, empty, heading};
use super::visit::Desk;
use crate::actions::schedule as action;

pub(super) async fn list(desk: Desk) -> Page {
    let all = action::list(&desk.gateway, &desk.actor).await?;
    let new = html! { a.button.primary href=(desk.url("new-schedule")) { "New schedule" } };
    let content = html! {
        (heading("Schedules", "Tasks that an agent, or its whole team, does at set times.", html! { @if !all.is_empty() { (new) } }))
        @if all.is_empty() { (empty("clock", "No schedules", "Have an agent mail you each morning which orders are late.", new)) }
        @else {
            ul.card.rows {
                @for it in &all {
                    li {
                        div.grow {
                            a.title href=(desk.url(format!("schedules/{}", it.id))) { (it.schedule.name) }
                            p.muted { (it.schedule.rhythm.describe()) " · " (desk.setup().agent_name(&it.schedule.agent)) }
                        }
                        @match it.next_at { Some(time) => span.muted { "Next: " (it.schedule.local(time)) }, None => (badge("waiting", "Paused")) }
                    }
                }
            }
        }
    };
    desk.page("Schedules", content)
}

pub(super) async fn run_now(desk: Desk) -> Page {
    desk.report(
        action::run_now(&desk.gateway, &desk.actor, desk.id()?).await,
        &desk.url(format!("schedules/{}", desk.key("id"))),
        "It has begun",
    )
}

pub(super) async fn remove(desk: Desk) -> Page {
    desk.report(action::remove(&desk.gateway, &desk.actor, desk.id()?).await, &desk.url("schedules"), "The schedule is deleted")
}
