use maud::{Html, html};

use super::form::Form;
use super::parts::{ask_an_admin, avatar, back, badge, confirm, counted, empty, heading};
use super::visit::Desk;
use super::{Page, knowledge, model_picker};
use crate::actions::agent::{self as action, AgentInput};
use crate::domain::setup::{Agent, Setup};
use crate::domain::tool::{ASK_STAFF, MEMORY, OPEN_TICKET};
use crate::web::error::{HttpError, HttpResult};

/// Starts the name of each tool's switch.
const TOOL: &str = "tool ";
const LEAD: &str = "An agent is instructions, a model and knowledge. It answers alone, or in a team.";

pub(super) async fn list(desk: Desk) -> Page {
    let setup = desk.setup();
    let new = html! { a.button.primary href=(desk.url("new-agent")) { "New agent" } };
    let content = html! {
        (heading("Agents", LEAD, html! { @if desk.manages() && !setup.agents.is_empty() { (new) } }))
        @if setup.agents.is_empty() {
            (empty("agent", "Create your first agent", "Start with the one that greets customers.", if desk.manages() { new } else { ask_an_admin() }))
        } @else {
            ul.card.rows {
                @for (key, agent) in &setup.agents {
                    li {
                        (avatar(&agent.name))
                        div.grow {
                            @if desk.manages() { a.title href=(desk.url(format!("agents/{key}"))) { (agent.name) } } @else { strong { (agent.name) } }
                            p.muted { (agent.model.to_string()) " · " (counted(agent.knowledge.len(), "source")) }
                        }
                        div.actions {
                            (badges(setup, key, agent))
                            @if desk.manages() { a.button href=(desk.url(format!("agents/{key}/chat"))) aria-label={ "Try " (agent.name) } { "Try" } }
                        }
                    }
                }
            }
        }
    };
    desk.page("Agents", content)
}

fn badges(setup: &Setup, key: &str, agent: &Agent) -> Html {
    html! {
        @if setup.gates.allow_teams() && setup.leads_a_team(key) { (badge("accent", "Leads a team")) }
        @if setup.gates.allow_teams() && setup.is_in_a_team(key) { (badge("plain", "In a team")) }
        @if agent.voice_only { (badge("plain", "Voice-only")) }
        @if !agent.active { (badge("waiting", "Switched off")) }
    }
}

/// The one that the path names.
pub fn named(desk: &Desk) -> HttpResult<(&str, &Agent)> {
    let found = desk.part("agent").and_then(|key| desk.setup().agents.get_key_value(key));
    found.map(|(key, agent)| (key.as_str(), agent)).ok_or_else(HttpError::not_found)
}

fn stored(desk: &Desk) -> HttpResult<Option<(&str, &Agent)>> {
    desk.part("agent").map(|_| named(desk)).transpose()
}

pub(super) async fn show(desk: Desk) -> Page {
    let mut form = Form::of([("active", true)]);
    if let Some((_, agent)) = stored(&desk)? {
        form = Form::of([("name", &agent.name), ("instructions", &agent.instructions)]);
        form.set("active", agent.active);
        agent.second_model.iter().for_each(|model| form.set("second_model", model));
        form.set("voice_only", agent.voice_only);
        agent.tools.iter().for_each(|name| form.set(&format!("{TOOL}{name}"), true));
    }
    model_picker::fill_model(&desk, &mut form, stored(&desk)?.map(|(_, agent)| &agent.model));
    page(&desk, &form).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let key = stored(&desk)?.map(|(key, _)| key.to_owned());
    let notice = if key.is_some() { "Saved" } else { "The agent is created" };
    let saved = async {
        let (active, voice_only) = (Some(form.is_on("active")), Some(form.is_on("voice_only")));
        let (name, instructions, model) = (form.text("name"), form.text("instructions"), model_picker::chosen_model(&form)?);
        let second_model = form.optional("second_model")?;
        let tools = Some(form.names().filter_map(|name| name.strip_prefix(TOOL)).map(str::to_owned).collect());
        action::save(
            &desk.gateway,
            &desk.actor,
            key,
            AgentInput { name, model, second_model, instructions, active, voice_only, tools },
        )
        .await
    };
    let done = saved.await.map(|key| desk.go(&desk.url(format!("agents/{key}")), notice));
    form.conclude(done, async |form| page(&desk, form).await).await
}

pub(super) async fn delete(desk: Desk) -> Page {
    desk.report(action::delete(&desk.gateway, &desk.actor, desk.key("agent")).await, &desk.url("agents"), "The agent is deleted")
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let stored = stored(desk)?;
    let title = stored.map_or("New agent", |(_, agent)| &agent.name);
    let actions = html! {
        @if let Some((key, agent)) = stored {
            (badges(desk.setup(), key, agent))
            a.button href=(desk.url(format!("agents/{key}/chat"))) { "Try in a chat" }
            (confirm(&desk.url(format!("agents/{key}/delete")), "Delete", &format!("Delete {title}?"), "Its instructions and knowledge go too. Its past replies stay."))
        }
    };
    let example = "You answer the customers of a bicycle shop. Be warm and brief.";
    let content = html! {
        (back(&desk.url("agents"), "Agents"))
        (heading(title, "", actions))
        div.split {
            form.card.stack method="post" {
                (form.field("name", "Name").help("Staff see it. Customers don't."))
                (form.field("instructions", "Instructions").lines(7).optional().placeholder(example).help("Who it is, and how it speaks. Put facts in its knowledge."))
                (model_picker::model_fields(desk, form))
                (form.field("second_model", "Second model").optional().help("It answers when the first fails. Write `PROVIDER/MODEL`, or `builtin`."))
                (tools(desk, form))
                (form.field("active", "Switched on").switch().help("An agent that is off is not asked, and people answer its channels."))
                (form.field("voice_only", "Voice-only").switch().help("Keeps it out of teams and off text channels."))
                (form.submit(if stored.is_some() { "Save" } else { "Create agent" }))
            }
            @match stored {
                Some((key, agent)) => (knowledge::sources::card(desk, key, agent)),
                None => aside.help { h2 { "Knowledge comes next" } p { "Once the agent exists, give it articles to answer from." }
                    h2 { "One job each" } p { "A team works best with one coordinator, and a specialist for each subject, such as billing or shipping." } },
            }
        }
    };
    desk.page(title, content)
}

fn tools(desk: &Desk, form: &Form) -> Html {
    let own = [
        (MEMORY, "Memory", "It keeps facts about each contact, and reads those about the workspace."),
        (ASK_STAFF, "Ask staff", "It can put a question in the review queue."),
        (OPEN_TICKET, "Open tickets", "It can leave staff a ticket about a customer's conversation."),
    ];
    let all =
        desk.setup().toolbox.tools.iter().map(|(key, tool)| (key.as_str(), key.as_str(), tool.description.as_str())).chain(own);
    html! {
        fieldset.stack.tools {
            legend.label { "Tools" }
            @for (key, label, help) in all { (form.field(&format!("{TOOL}{key}"), label).switch().help(help)) }
        }
    }
}
