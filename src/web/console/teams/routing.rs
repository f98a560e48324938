//! Quick routing: how well it would do, and its switch.

use std::time::Duration;

use maud::{Html, html};

use super::Named;
use crate::actions::team::{self as action, TeamChange};
use crate::domain::text::grouped;
use crate::gateway::routing::Agreement;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{badge, counted};
use crate::web::console::visit::Desk;
use crate::web::error::HttpResult;

/// The page does not wait for a large team's training, which goes on.
const PATIENCE: Duration = Duration::from_millis(25);

pub async fn switch(desk: Desk, form: Form) -> Page {
    let (named, is_on) = (Named::in_path(&desk)?, form.has("on"));
    let changed =
        action::change(&desk.gateway, &desk.actor, named.key, TeamChange { quick_routing: Some(is_on), ..TeamChange::default() });
    desk.report(changed.await, &named.url, if is_on { "Quick routing is on" } else { "Quick routing is off" })
}

pub(super) async fn card(desk: &Desk, named: &Named<'_>) -> HttpResult<Html> {
    let words =
        match tokio::time::timeout(PATIENCE, action::agreement(&desk.gateway, &desk.actor, named.key)).await.ok().transpose()? {
            Some(None) => return Ok(html! {}),
            None => "It is being compared with the coordinator. Reload the page in a moment.".to_owned(),
            Some(Some(Agreement { compared: 0, .. })) => {
                "Once the coordinator has answered customers, you see here how often the two agree.".to_owned()
            }
            Some(Some(Agreement { compared, sure: 0, .. })) => {
                format!("On the last {} it was never sure. It learns from each one.", counted(compared, "conversation"))
            }
            Some(Some(Agreement { compared, sure, agreed })) => format!(
                "Of the last {} that the coordinator routed, it was sure of {} ({}%). In {} of those ({}%) the two agree.",
                counted(compared, "conversation"),
                grouped(sure),
                sure * 100 / compared,
                grouped(agreed),
                agreed * 100 / sure
            ),
        };
    let is_on = named.team.quick_routing;
    Ok(html! {
        section.card.stack {
            div.actions { h2 { "Quick routing" } (if is_on { badge("good", "On") } else { badge("plain", "Off") }) }
            p.muted { "When a first question clearly belongs to one specialist, that one is asked at once. The customer waits for two model calls, not three." }
            p { (words) }
            @if desk.manages() {
                form method="post" action={ (named.url) "/routing" } {
                    @if is_on { button { "Switch off" } } @else { button name="on" value="1" { "Switch on" } }
                }
            }
        }
    })
}
