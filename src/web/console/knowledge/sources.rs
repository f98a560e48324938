//! One agent's sources, and the imports that are under way.

use maud::{Html, html};

use super::{VISIBILITY, VISIBILITY_HELP, article};
use crate::actions::knowledge as action;
use crate::domain::knowledge::{Import, ImportState, Origin, Site, Source};
use crate::domain::setup::Agent;
use crate::knowledge::read::ENDINGS;
use crate::web::console::form::Form;
use crate::web::console::parts::{ago, back, badge, confirm, counted, empty, heading, icon, sentence};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, agents};
use crate::web::upload::Uploaded;

const REFRESHES: [(&str, &str); 4] = [("24", "Every day"), ("168", "Every week"), ("1", "Every hour"), ("0", "Never")];
const SHOWN_BESIDE_AGENT: usize = 12;

/// For the agent's own page.
pub fn card(desk: &Desk, key: &str, agent: &Agent) -> Html {
    html! {
        section.card.stack {
            div.spread { h2 { "Knowledge" } a.button href=(desk.url(format!("agents/{key}/article"))) { "Add article" } }
            @if agent.knowledge.is_empty() { p.muted { "Add the facts that it answers from: policies, prices, common questions." } }
            @for Source { shelf, .. } in agent.knowledge.iter().take(SHOWN_BESIDE_AGENT) { a.line href=(article::url(desk, "", &shelf.name)) { (icon("list")) (shelf.name) } }
            a href=(own(desk)) { "All sources, files and sites" }
        }
    }
}

pub fn own(desk: &Desk) -> String {
    desk.url(format!("agents/{}/knowledge", desk.key("agent")))
}

pub async fn show(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub async fn upload(desk: Desk, Uploaded { fields, files }: Uploaded) -> Page {
    let begun = async {
        action::upload(&desk.gateway, &desk.actor, desk.key("agent"), files, Form::typed(fields).parse("visibility")?).await
    };
    desk.report(begun.await, &own(&desk), "The import has begun")
}

pub async fn add_site(desk: Desk, form: Form) -> Page {
    let begun = async {
        let site = Site::new(form.get("url"), form.optional("refresh_hours")?)?;
        action::add_site(&desk.gateway, &desk.actor, desk.key("agent"), site, form.get("internal").parse().ok()).await
    };
    let done = begun.await.map(|_| desk.go(&own(&desk), "The import has begun"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (key, agent) = agents::named(desk)?;
    let imports: Vec<_> = action::imports(&desk.gateway, &desk.actor).await?.into_iter().filter(|it| it.agent == key).collect();
    let is_new = |import: &&Import| agent.knowledge.iter().all(|source| source.shelf.name != import.name);
    let content = html! {
        (back(&desk.url(format!("agents/{key}")), &agent.name))
        (heading(&format!("Knowledge of {}", agent.name), "", html! { a.button.primary href=(desk.url(format!("agents/{key}/article"))) { "Add article" } }))
        div.split {
            div #sources data-follow=[imports.iter().any(Import::is_under_way).then_some(1_000)] {
                @if imports.is_empty() && agent.knowledge.is_empty() { (empty("book", "Nothing yet", "Write an article, import files, or name your help centre.", html! {})) }
                @else {
                    ul.card.rows {
                        @for import in imports.iter().filter(is_new) { (row(desk, &agent.knowledge, &import.name, None, Some(import))) }
                        @for source in &agent.knowledge { (row(desk, &agent.knowledge, &source.shelf.name, Some(source), imports.iter().find(|it| it.name == source.shelf.name))) }
                    }
                }
            }
            div.stack {
                form.card.stack method="post" action=(desk.url(format!("agents/{key}/files"))) enctype="multipart/form-data" {
                    h2 { "Import files" }
                    p.muted { "Markdown, text, HTML, PDF, DOCX, CSV or XLSX. One with a known name replaces the earlier version." }
                    input type="file" name="file" accept=(ENDINGS) multiple required aria-label="The files";
                    fieldset.field {
                        legend.label { "Who may read them" }
                        div.actions { @for (value, label) in VISIBILITY { label.line { input type="radio" name="visibility" value=(value) required; (label) } } }
                        p.about { (VISIBILITY_HELP) }
                    }
                    div { button { "Import" } }
                }
                form.card.stack method="post" action=(own(desk)) {
                    h2 { "Import a help centre" }
                    (form.field("url", "Address").input("url", "off").help("The pages below it are read, or those of a sitemap."))
                    (form.field("refresh_hours", "Read it again").choices(REFRESHES))
                    (form.field("internal", "Who may read it").choices([("", "As before; a new site is public")].into_iter().chain(VISIBILITY)))
                    (form.alert()) div { button { "Import site" } }
                }
            }
        }
    };
    desk.page("Knowledge", content)
}

fn row(desk: &Desk, all: &[Source], name: &str, source: Option<&Source>, import: Option<&Import>) -> Html {
    let state = import.map(|import| import.state);
    html! {
        li {
            div.grow {
                @if source.is_some() { a.title href=(article::url(desk, "", name)) { bdi { (name) } } } @else { strong { bdi { (name) } } }
                p.muted {
                    @if let Some(source) = source { (counted(source.passages, "passage")) }
                    @if let Some(import) = import.filter(|it| it.state == ImportState::Ready) { " · read " (ago(import.updated_at, desk.gateway.clock.now())) }
                }
                @if source.is_some_and(|it| it.in_use_among(all).is_none()) { p { "Not in use: the source that it corrects is gone." } }
                @if let Some(import) = import.filter(|it| !it.remark.is_empty()) {
                    p.error[import.state == ImportState::Failed] {
                        (sentence(&import.remark)) @if import.state == ImportState::Failed && source.is_some() { " The earlier version stays." }
                    }
                }
            }
            div.actions {
                @if source.is_some_and(|it| it.shelf.internal) { (badge("plain", "Internal")) }
                @if source.is_some_and(|it| it.shelf.corrects.is_some()) { (badge("accent", "Correction")) }
                @match state {
                    Some(ImportState::Waiting | ImportState::Reading) => (badge("waiting", "Reading…")),
                    Some(ImportState::Failed) => (badge("failed", "Failed")),
                    _ => {}
                }
                @if let Some(Import { origin: Origin::Site(site), internal, .. }) = import.filter(|it| !it.is_under_way()) {
                    form method="post" action=(own(desk)) {
                        input type="hidden" name="refresh_hours" value=(site.refresh_hours); input type="hidden" name="internal" value=(internal);
                        button name="url" value=(site.url) { "Read again" }
                    }
                }
                @if source.is_none() { (confirm(&article::url(desk, "/remove", name), "Remove", &format!("Remove {name}?"), "Nothing of it has been imported.")) }
            }
        }
    }
}
