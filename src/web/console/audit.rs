use maud::html;

use super::Page;
use super::parts::{heading, in_utc};
use super::visit::Desk;
use crate::actions;

const ENTRIES: usize = 50;

pub(super) async fn show(desk: Desk) -> Page {
    let before = desk.parsed("before");
    let entries = actions::audit::page(&desk.gateway, &desk.actor, before, ENTRIES + 1).await?;
    let content = html! {
        (heading("Audit log", "Who changed or approved what, newest first.", ""))
        ul.card.rows {
            @for entry in entries.iter().take(ENTRIES) {
                li {
                    div.grow { strong { (entry.action) } p.muted dir="auto" { (entry.detail) } }
                    div.byline { span { (entry.actor) } span.caption { (in_utc(entry.created_at)) } }
                }
            }
        }
        @if let Some([last, _]) = entries.get(ENTRIES - 1..) { div { a.button href={ "?before=" (last.id) } { "Older" } } }
    };
    desk.page("Audit log", content)
}
