//! What agents answer from.

pub mod article;
pub mod correction;
pub mod gaps;
pub mod sources;

use maud::html;

use super::Page;
use super::form::Form;
use super::parts::{alert, avatar, counted, empty, heading, sentence};
use super::visit::Desk;
use crate::actions::knowledge as action;

const VISIBILITY: [(&str, &str); 2] = [("false", "Public"), ("true", "Internal")];
const VISIBILITY_HELP: &str =
    "Only a public source is linked in a reply, or sent by the built-in answerer. A language model goes by both.";

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &Form::of(desk.setup().embedding.model.iter().map(|model| ("embedding_model", model))))
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let saved = async { action::set_embedding_model(&desk.gateway, &desk.actor, form.optional("embedding_model")?).await }.await;
    form.conclude(saved.map(|()| desk.go(&desk.url("knowledge"), "Saved")), async |form| page(&desk, form)).await
}

fn page(desk: &Desk, form: &Form) -> Page {
    let setup = desk.setup();
    let content = html! {
        (heading("Knowledge", "Each agent answers from its own articles, files and sites.", html! { a.button href=(desk.url("gaps")) { "Gaps" } }))
        div.split {
            @if setup.agents.is_empty() { (empty("book", "No agents yet", "Knowledge belongs to an agent.", html! { a.button.primary href=(desk.url("new-agent")) { "New agent" } })) }
            @else {
                ul.card.rows {
                    @for (key, agent) in &setup.agents {
                        li {
                            (avatar(&agent.name))
                            a.title.grow href=(desk.url(format!("agents/{key}/knowledge"))) { (agent.name) }
                            span.muted { (counted(agent.knowledge.len(), "source")) " · " (counted(agent.knowledge.iter().map(|it| it.passages).sum(), "passage")) }
                        }
                    }
                }
            }
            form.card.stack method="post" {
                h2 { "Search by meaning" }
                p.muted { "With an embedding model, a question also finds passages in other words and languages. All passages and questions are sent to its provider." }
                @if let Some(trouble) = &setup.embedding.trouble { (alert("failed", html! { "Some passages are found by their words alone. " (sentence(trouble)) })) }
                (form.field("embedding_model", "Embedding model").optional().help("Write `PROVIDER/MODEL`."))
                (form.submit("Save"))
            }
        }
    };
    desk.page("Knowledge", content)
}
