//! Adding a teammate, and editing its connection.

use maud::html;

use super::Named;
use crate::actions::team::{self as action, ConnectionInput};
use crate::domain::team::Connection;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, back, confirm, empty, heading};
use crate::web::console::visit::Desk;
use crate::web::error::{HttpError, HttpResult};

fn stored<'a>(desk: &Desk, named: &Named<'a>) -> HttpResult<Option<&'a Connection>> {
    desk.query("agent").map(|agent| named.team.connection(&agent).ok_or_else(HttpError::not_found)).transpose()
}

pub async fn show(desk: Desk) -> Page {
    let stored = stored(&desk, &Named::in_path(&desk)?)?;
    page(&desk, &Form::of(stored.into_iter().flat_map(|it| [("alias", &it.alias), ("hint", &it.hint)]))).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let agent = desk.query("agent").unwrap_or_else(|| form.text("agent"));
    let alias = Some(form.text("alias"))
        .filter(|alias| !alias.trim().is_empty())
        .unwrap_or_else(|| desk.setup().agent_name(&agent).to_lowercase());
    let saved = async {
        let input = ConnectionInput { alias, hint: form.text("hint"), approve_revision: form.optional("approve_revision")? };
        action::connect(&desk.gateway, &desk.actor, named.key, agent, input).await
    };
    let done =
        saved.await.map(|()| desk.go(&named.url, if form.has("approve_revision") { "Saved and approved" } else { "Saved" }));
    form.conclude(done, async |form| page(&desk, form).await).await
}

pub async fn remove(desk: Desk) -> Page {
    let named = Named::in_path(&desk)?;
    desk.report(
        action::disconnect(&desk.gateway, &desk.actor, named.key, desk.key("agent")).await,
        &named.url,
        "The teammate is removed",
    )
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (named, setup) = (Named::in_path(desk)?, desk.setup());
    let stored = stored(desk, &named)?;
    let name = stored.map(|it| setup.agent_name(&it.agent));
    let title = name.map_or_else(|| "Add teammate".to_owned(), |name| format!("{name} in {}", named.name));
    let eligible =
        setup.agents.iter().filter(|(key, agent)| !agent.voice_only && named.team.members().all(|member| member != *key));
    let eligible: Vec<_> = eligible.map(|(key, agent)| (key, &agent.name)).collect();
    let is_live = !named.live_on.is_empty() && !named.team.protected;
    let remove = stored.zip(name).map(|(it, name)| {
        let action = format!("{}/teammates/{}/remove", named.url, it.agent);
        confirm(
            &action,
            "Remove from team",
            &format!("Remove {name}?"),
            if named.team.protected {
                "It is no longer asked, once the draft is released. The agent stays."
            } else {
                "It is no longer asked, from the next turn on. The agent stays."
            },
        )
    });
    let content = html! {
        (back(&named.url, named.name))
        (heading(&title, "", remove.unwrap_or_default()))
        @if stored.is_none() && eligible.is_empty() {
            (form.alert())
            (empty("agent", "No agent is left to add", "Create one for each subject that customers ask about.", html! {
                a.button.primary href=(desk.url("new-agent")) { "New agent" }
            }))
        } @else {
            div.split {
                form.card.stack method="post" {
                    @if is_live && stored.is_some_and(|it| it.approved) {
                        (alert("waiting", html! {
                            "This team is live on " (named.live_on.join(", ")) ". A change makes this connection pending, and "
                            (name.unwrap_or_default()) " is not asked until it is approved."
                        }))
                    }
                    @if stored.is_none() { (form.field("agent", "Agent").choices(eligible)) }
                    (form.field("alias", "Alias").optional().help("What the coordinator calls it. Without one, the agent's name."))
                    (form.field("hint", "When to ask").lines(3).placeholder("Charges, payments, invoices and refunds"))
                    (form.alert())
                    div.actions {
                        // Enter presses the first button, and must approve nothing.
                        button.primary[!is_live] { @if stored.is_some() { "Save" } @else { "Add teammate" } }
                        @if is_live { button.primary name="approve_revision" value=(named.team.revision) { "Save and approve" } }
                    }
                }
                aside.help {
                    h2 { "The hint decides" } p { "The coordinator reads only the alias and the hint. Name the subjects in the words that customers use." }
                    h2 { "Nothing changes until you approve" } p { "A new or edited connection is pending, and is not asked." }
                }
            }
        }
    };
    desk.page(&title, content)
}
