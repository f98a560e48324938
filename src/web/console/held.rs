//! What came in and got no answer.

use maud::html;

use super::Page;
use super::parts::{ago, back, cut, empty, heading};
use super::visit::Desk;
use crate::actions::held;

const ROWS: usize = 100;

pub(super) async fn list(desk: Desk) -> Page {
    let mut rows = held::page(&desk.gateway, &desk.actor, desk.parsed("before"), ROWS + 1).await?;
    let older = cut(&mut rows, ROWS).map(|last| last.id);
    let content = html! {
        (back(&desk.url("inbox"), "Inbox"))
        (heading("Held mail and payloads", "Automatic mail, and what no channel could read. Nothing here was answered.", ""))
        @if rows.is_empty() { (empty("inbox", "Nothing is held", "Bounces, away notices and newsletters are kept here.", html! {})) }
        @else {
            ul.card.rows {
                @for it in &rows {
                    li {
                        div.grow {
                            strong { bdi { (it.sender.as_deref().unwrap_or("A platform")) } }
                            p.asked dir="auto" { (it.summary) }
                            p.caption { (it.reason) " " (ago(it.created_at, desk.gateway.clock.now())) }
                        }
                        a.button href=(desk.url(format!("held/{}/original", it.id))) { "Download" }
                    }
                }
            }
        }
        @if let Some(last) = older { div { a.button href={ "?before=" (last) } { "Older" } } }
    };
    desk.page("Held", content)
}
