//! What an automated reply rests on.

use maud::{Html, html};

use crate::domain::receipt::{Receipt, Step};
use crate::domain::text::{clip, duration, grouped};
use crate::web::console::parts::{capital, markdown};
use crate::web::console::visit::Desk;
use crate::web::console::watch::outcome;

const RESULT_BYTES: usize = 1_000;

pub fn details(desk: &Desk, receipt: Option<&Receipt>) -> Html {
    let Some(receipt) = receipt else { return html! {} };
    let (setup, turn) = (desk.setup(), &receipt.turn);
    let asked: Vec<_> = receipt.consultations().map(|(step, _)| setup.agent_name(&step.agent)).collect();
    html! {
        details.receipt {
            summary.caption {
                @if asked.is_empty() { "Receipt" } @else { "Consulted " (asked.join(", ")) }
                @if let Some(ms) = turn.duration_ms { " · " (duration(ms)) }
            }
            @for step in &receipt.steps {
                @if step.consultation().is_some() || step.tool_use().is_some() || step.inspection().is_some() || step.error.is_some() {
                    div {
                        p.caption { strong { (setup.agent_name(&step.agent)) } @if step.tool_use().is_none() { " · " (grouped(step.tokens)) " tokens" } " · " (duration(step.duration_ms.try_into().unwrap_or_default())) }
                        @if let Some(it) = step.consultation() {
                            p.words.muted dir="auto" { (it.question.text) }
                            @if let Some(note) = &it.note { p.words dir="auto" { (markdown(note.text())) } }
                        }
                        @if let Some(used) = step.tool_use() { p.words { (capital(used.verb())) " " code { (used.summary()) } } p.words.muted dir="auto" { (clip(&used.result, RESULT_BYTES)) } }
                        @if let Some(it) = step.inspection() {
                            p.words dir="auto" { "It " (it.verdict()) @if let Some(why) = &it.objection { ": " (why) } }
                            @if !it.approved { p.words.muted dir="auto" { (clip(&it.reply, RESULT_BYTES)) } }
                        }
                        @if let Some(error) = &step.error { p.error { (error) } }
                    }
                }
            }
            @for it in receipt.passages() { p.caption { "Passage: " bdi { (it.title) } " · " bdi { (it.source) } } }
            p.caption {
                @if let Some(ended) = turn.outcome { (outcome(ended)) " · " }
                (grouped(receipt.tokens())) " tokens · " (turn.plan_name())
                @if receipt.steps.iter().any(Step::is_quick_routing) { " · Quick routing" }
                @if let Some(reason) = &turn.reason { " · " bdi { (reason) } }
            }
        }
    }
}
