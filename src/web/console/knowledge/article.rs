//! One source: an article to write, or the passages that were read from a file or a site.

use maud::{Html, html};

use super::{VISIBILITY, VISIBILITY_HELP, sources};
use crate::actions::knowledge as action;
use crate::domain::knowledge::Source;
use crate::domain::problem::Problem;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, confirm, counted, heading, with_query};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, agents};
use crate::web::error::{HttpError, HttpResult};

const EXAMPLE: &str =
    "## Do you ship abroad?\nYes, to all of Europe, in 3 to 6 working days.\n\n## How do I return something?\n…";
const PASSAGES: usize = 50;

pub fn url(desk: &Desk, action: &str, name: &str) -> String {
    with_query(&desk.url(format!("agents/{}/article{action}", desk.key("agent"))), [("name", Some(name))])
}

fn stored(desk: &Desk) -> HttpResult<Option<&Source>> {
    let (_, agent) = agents::named(desk)?;
    desk.query("name")
        .map(|name| agent.knowledge.iter().find(|it| it.shelf.name == name).ok_or_else(HttpError::not_found))
        .transpose()
}

pub async fn show(desk: Desk) -> Page {
    let values =
        stored(&desk)?.map(|it| [("text", it.text.clone().unwrap_or_default()), ("internal", it.shelf.internal.to_string())]);
    page(&desk, &Form::of(values.into_iter().flatten())).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let ((key, agent), stored) = (agents::named(&desk)?, stored(&desk)?);
    let name = stored.map_or(form.get("name").trim(), |source| &source.shelf.name);
    let saved = if stored.is_none() && agent.knowledge.iter().any(|source| source.shelf.name == name) {
        Err(Problem::at("name", "this agent has an article with that title; choose another").into())
    } else {
        action::save_article(&desk.gateway, &desk.actor, key.to_owned(), name, form.text("text"), Some(form.is_on("internal")))
            .await
    };
    let done = saved.map(|()| desk.go(&sources::own(&desk), "The article is saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

pub async fn mark(desk: Desk, form: Form) -> Page {
    let marked = action::set_internal(
        &desk.gateway,
        &desk.actor,
        desk.key("agent"),
        desk.query("name").unwrap_or_default(),
        form.is_on("internal"),
    );
    desk.report(marked.await, &sources::own(&desk), "Saved")
}

pub async fn remove(desk: Desk) -> Page {
    let removed = action::remove(&desk.gateway, &desk.actor, desk.key("agent"), desk.query("name").unwrap_or_default());
    desk.report(removed.await, &sources::own(&desk), "The source is removed")
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let ((_, agent), stored) = (agents::named(desk)?, stored(desk)?);
    let title = stored.map_or("New article", |source| &source.shelf.name);
    let remove = stored.map(|_| {
        confirm(&url(desk, "/remove", title), "Remove", &format!("Remove {title}?"), "The agent stops answering from it.")
    });
    let visibility = || form.field("internal", "Who may read it").choices(VISIBILITY).help(VISIBILITY_HELP);
    let content = html! {
        (back(&sources::own(desk), &format!("Knowledge of {}", agent.name)))
        (heading(title, "", remove.unwrap_or_default()))
        div.split {
            @if let Some(source) = stored.filter(|source| source.text.is_none()) {
                (passages(desk, source).await?)
                form.card.stack method="post" action=(url(desk, "/mark", title)) {
                    p.muted { (counted(source.passages, "passage")) ". " @if source.is_applied { "A workspace file names this source, and applying it again sets it back." } }
                    (visibility()) (form.submit("Save"))
                }
            } @else {
                form.card.stack method="post" {
                    @if stored.is_none() { (form.field("name", "Title")) }
                    (form.field("text", "Text").lines(16).placeholder(EXAMPLE))
                    (visibility())
                    (form.submit("Save article"))
                }
                aside.help {
                    h2 { "One heading for each answer" }
                    p { "Write Markdown. The agent gets the sections that match a question best." }
                    h2 { "Keep secrets out" }
                    p { "A language model is told not to quote an internal source, and may still repeat what it says." }
                }
            }
        }
    };
    desk.page(title, content)
}

async fn passages(desk: &Desk, source: &Source) -> HttpResult<Html> {
    let first = desk.parsed("from").unwrap_or(0).min(source.passages);
    Ok(html! {
        ul.card.rows {
            @for passage in action::passages(&desk.gateway, &desk.actor, source, first, PASSAGES).await? {
                li { div.grow { strong dir="auto" { (passage.title()) } p.words.muted dir="auto" { (passage.text) } } }
            }
            @if first + PASSAGES < source.passages { li { a href={ (url(desk, "", &source.shelf.name)) "&from=" (first + PASSAGES) } { "More passages" } } }
        }
    })
}
