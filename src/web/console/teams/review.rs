//! What an admin reads before they approve.

use maud::{Html, html};

use super::Named;
use crate::actions;
use crate::domain::team::Connection;
use crate::domain::text::grouped;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{badge, counted, icon};
use crate::web::console::visit::Desk;
use crate::web::error::HttpResult;

pub async fn approve(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let approved = async { actions::team::approve(&desk.gateway, &desk.actor, named.key, form.parse("revision")?).await };
    desk.report(approved.await, &named.url, "The plan is approved")
}

pub(super) async fn plan(desk: &Desk, named: &Named<'_>) -> HttpResult<Html> {
    let (team, setup) = (named.team, desk.setup());
    let (lead, limits) = (setup.agent_name(&team.coordinator), team.limits);
    let guardrails = [
        format!("Only {lead} writes to the customer. Specialists answer it in private."),
        "Only approved specialists can be asked, and they can ask nobody.".to_owned(),
        format!("At most {} in a conversation.", counted(limits.consultations, "consultation")),
        format!("A turn ends within {} seconds and {} tokens.", limits.seconds, grouped(limits.tokens)),
        "If a turn fails, the customer gets the fallback reply and a person is called.".to_owned(),
    ];
    Ok(html! {
        section.card.review aria-labelledby="review" {
            h2 #review { "Review team plan" }
            div.stack {
                h3 { @if team.last_approved.is_empty() { "To approve" } @else { "Since the last approval" } }
                ul.changes {
                    @for new in team.pending() { (change(setup.agent_name(&new.agent), team.last_approved.iter().find(|old| old.agent == new.agent), new)) }
                    @for old in team.last_approved.iter().filter(|old| team.connection(&old.agent).is_none()) {
                        li { p { (badge("plain", "Removed")) " " strong { (setup.agent_name(&old.agent)) } } p.muted { "It is no longer asked." } }
                    }
                }
            }
            div.stack { h3 { "Guardrails, enforced by code" } ul.guardrails { @for line in guardrails { li { (icon("check")) (line) } } } }
            @if desk.manages() {
                (super::replays::latest(desk, named).await?)
                form.actions method="post" action={ (named.url) "/approve" } {
                    input type="hidden" name="revision" value=(team.revision);
                    button.primary { "Approve " (counted(team.pending().count(), "connection")) }
                    span.muted { "A pending connection does nothing until then." }
                }
            } @else { p.muted { "An admin can approve this. A pending connection does nothing until then." } }
        }
    })
}

fn change(name: &str, old: Option<&Connection>, new: &Connection) -> Html {
    let line = |label: &str, old: Option<&String>, new: &String| {
        html! {
            p dir="auto" {
                span.muted { (label) ": " }
                @match old.filter(|old| *old != new) {
                    Some(old) => { del { (old) } " → " ins { (new) } }
                    None => (new),
                }
            }
        }
    };
    html! {
        li {
            p { (badge("waiting", if old.is_some() { "Edited" } else { "New" })) " " strong { (name) } }
            (line("Alias", old.map(|old| &old.alias), &new.alias))
            (line("When to ask", old.map(|old| &old.hint), &new.hint))
        }
    }
}
