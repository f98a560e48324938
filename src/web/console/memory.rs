//! What agents remember: the workspace's page, and the card that a contact's page shares.

use maud::{Html, html};

use super::Page;
use super::form::Form;
use super::parts::{ago, heading};
use super::visit::Desk;
use crate::actions::memory as action;
use crate::domain::id::ContactId;
use crate::domain::tool::MEMORY;
use crate::web::error::HttpResult;

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub(super) async fn edit(desk: Desk, form: Form) -> Page {
    let contact: Option<ContactId> = desk.part("id").map(|_| desk.id()).transpose()?;
    let edited = async {
        match form.optional("fact")? {
            Some(id) if form.has("forget") => action::remove(&desk.gateway, &desk.actor, contact, id).await,
            id => action::save(&desk.gateway, &desk.actor, contact, id, form.get("text")).await.map(drop),
        }
    };
    desk.report(edited.await, &desk.url(contact.map_or("memory".to_owned(), |id| format!("contacts/{id}"))), "Saved")
}

pub(super) async fn tell(desk: Desk, form: Form) -> Page {
    let told = action::tell(&desk.gateway, &desk.actor, form.text("agent"), form.text("words")).await;
    form.conclude(told.map(|reply| desk.go(&desk.url("memory"), &reply)), async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let agents = &desk.setup().agents;
    let readers =
        Vec::from_iter(agents.values().filter(|it| it.tools.iter().any(|name| name == MEMORY)).map(|it| it.name.as_str()));
    let pupils =
        Vec::from_iter(agents.iter().filter(|(_, agent)| action::can_be_told(agent)).map(|(key, agent)| (key, &agent.name)));
    let content = html! {
        (heading("Memory", "Short facts about the workspace. What is remembered about a contact is on their page.", ""))
        div.split {
            (card(desk, None).await?)
            div.stack {
                @if desk.manages() && !pupils.is_empty() {
                    form.card.stack method="post" action=(desk.url("memory/tell")) {
                        h2 { "Tell an agent" }
                        (form.field("agent", "Agent").choices(pupils))
                        (form.field("words", "What it should know").lines(3).placeholder("The warehouse is open again, so forget about the delay."))
                        (form.submit("Tell it"))
                    }
                }
                aside.help {
                    h2 { "Who reads these" }
                    p { @if readers.is_empty() { "No agent yet. Switch memory on, on an agent's page." } @else { (readers.join(", ")) ", in every conversation." } }
                    h2 { "Only staff write here" } p { "Nothing that a customer says reaches this list." }
                }
            }
        }
    };
    desk.page("Memory", content)
}

pub async fn card(desk: &Desk, contact: Option<ContactId>) -> HttpResult<Html> {
    let (facts, may_edit) = (action::list(&desk.gateway, &desk.actor, contact).await?, contact.is_some() || desk.manages());
    let target = desk.url(contact.map_or("memory".to_owned(), |id| format!("contacts/{id}/memory")));
    Ok(html! {
        section.card.stack {
            h2 { @if contact.is_some() { "What agents remember" } @else { "About the workspace" } }
            @if facts.is_empty() { p.muted { "Nothing yet." } }
            @for fact in &facts {
                form.field method="post" action=(target) {
                    input type="hidden" name="fact" value=(fact.id);
                    @if may_edit { div.entry { input.grow name="text" value=(fact.text) required dir="auto" aria-label="A fact"; button { "Save" } button name="forget" formnovalidate { "Forget" } } }
                    @else { p dir="auto" { (fact.text) } }
                    p.about { (fact.author) " · " (ago(fact.created_at, desk.gateway.clock.now())) }
                }
            }
            @if may_edit { form.entry method="post" action=(target) { input.grow name="text" required maxlength="300" dir="auto" aria-label="A new fact" placeholder="A new fact"; button { "Add" } } }
        }
    })
}
