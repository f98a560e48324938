//! An agent's knowledge.

use maud::{Markup, html};
use url::form_urlencoded::byte_serialize;

use super::form::Form;
use super::parts::{back, confirm, heading, icon};
use super::visit::Desk;
use super::{Page, agents};
use crate::actions::agent as action;
use crate::domain::knowledge::Source;
use crate::domain::problem::Problem;
use crate::domain::setup::Agent;
use crate::web::error::{HttpError, HttpResult};

const EXAMPLE: &str =
    "## Do you ship abroad?\nYes, to all of Europe, in 3 to 6 working days.\n\n## How do I return something?\n…";

pub fn list(desk: &Desk, key: &str, agent: &Agent) -> Markup {
    html! {
        section.card.stack {
            div.spread { h2 { "Knowledge" } a.button href=(desk.url(format!("agents/{key}/article"))) { "Add article" } }
            @if agent.knowledge.is_empty() { p.muted { "Add the facts that it answers from: policies, prices, common questions." } }
            @for source in &agent.knowledge { a.line href=(url(desk, key, "", source)) { (icon("list")) (source.name) } }
        }
    }
}

fn url(desk: &Desk, agent: &str, action: &str, source: &Source) -> String {
    desk.url(format!("agents/{agent}/article{action}?name={}", String::from_iter(byte_serialize(source.name.as_bytes()))))
}

fn stored(desk: &Desk) -> HttpResult<Option<&Source>> {
    let (_, agent) = agents::named(desk)?;
    desk.query("name").map(|name| agent.knowledge.iter().find(|it| it.name == name).ok_or_else(HttpError::not_found)).transpose()
}

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &Form::of(stored(&desk)?.and_then(|source| Some(("text", source.text.as_ref()?))))).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let ((key, agent), stored) = (agents::named(&desk)?, stored(&desk)?);
    let name = stored.map_or(form.get("name").trim(), |source| &source.name);
    let saved = if stored.is_none() && agent.knowledge.iter().any(|source| source.name == name) {
        Err(Problem::at("name", "this agent has an article with that title; choose another").into())
    } else {
        action::save_article(&desk.gateway, &desk.actor, key.to_owned(), name, form.text("text")).await
    };
    let done = saved.map(|()| desk.go(&desk.url(format!("agents/{key}")), "The article is saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

pub(super) async fn remove(desk: Desk) -> Page {
    let removed = action::remove_knowledge(&desk.gateway, &desk.actor, desk.key("agent"), desk.query("name").unwrap_or_default());
    desk.report(removed.await, &desk.url(format!("agents/{}", desk.key("agent"))), "The article is removed")
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let ((key, agent), stored) = (agents::named(desk)?, stored(desk)?);
    let title = stored.map_or("New article", |source| &source.name);
    let remove = stored.map(|it| {
        confirm(&url(desk, key, "/remove", it), "Remove", &format!("Remove {title}?"), "The agent stops answering from it.")
    });
    let content = html! {
        (back(&desk.url(format!("agents/{key}")), &agent.name))
        (heading(title, "", remove.unwrap_or_default()))
        div.split {
            @if stored.is_some_and(|source| source.text.is_none()) {
                p.card { "This came from a workspace file. Edit it there, and apply the file again." }
            } @else {
                form.card.stack method="post" {
                    @if stored.is_none() { (form.field("name", "Title")) }
                    (form.field("text", "Text").lines(18).placeholder(EXAMPLE))
                    (form.submit("Save article"))
                }
            }
            aside.help {
                h2 { "One heading for each answer" }
                p { "Write Markdown. The agent gets the sections that match a question best." }
                h2 { "Customers may read it" }
                p { "The built-in answerer quotes it as written, and a language model may repeat it." }
            }
        }
    };
    desk.page(title, content)
}
