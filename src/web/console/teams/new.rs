//! The two ways to a new team.

use maud::html;

use crate::actions;
use crate::actions::team::check_gates;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, empty, heading};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, model_picker};

pub async fn show(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub async fn create(desk: Desk, form: Form) -> Page {
    let created = actions::team::create(&desk.gateway, &desk.actor, form.text("coordinator"), form.text("name")).await;
    let done = created.map(|key| desk.go(&desk.url(format!("teams/{key}")), "The team is created. Add its first teammate"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let setup = desk.setup();
    check_gates(&setup.gates)?;
    let eligible = setup.agents.iter().filter(|(key, agent)| !agent.voice_only && !setup.leads_a_team(key));
    let eligible: Vec<_> = eligible.map(|(key, agent)| (key, &agent.name)).collect();
    let content = html! {
        (back(&desk.url("teams"), "Teams"))
        (heading("New team", "", ""))
        @if eligible.is_empty() {
            (form.alert())
            (empty("agent", "No agent is free to lead", "An agent leads one team at most, and a voice-only one leads none.", html! {
                a.button.primary href=(desk.url("new-agent")) { "New agent" }
            }))
        } @else {
            div.split {
                form.card.stack method="post" {
                    (form.field("coordinator", "Choose the coordinator").choices(eligible).help("Voice-only agents, and those that lead a team, are not listed."))
                    (form.field("name", "Team name").optional().help("Without one, the team has its coordinator's name."))
                    (form.submit("Create team"))
                }
                aside.help { h2 { "The coordinator" } p { "It reads what the customer writes, decides whom to ask, and writes the only reply." } }
            }
        }
    };
    desk.page("New team", content)
}

pub async fn show_ready(desk: Desk) -> Page {
    let mut form = Form::default();
    model_picker::fill_model(&desk, &mut form, None);
    ready_page(&desk, &form).await
}

pub async fn add_ready(desk: Desk, form: Form) -> Page {
    let added = async { actions::sample::add_ready_team(&desk.gateway, &desk.actor, model_picker::chosen_model(&form)?).await };
    let done = added.await.map(|key| desk.go(&desk.url(format!("teams/{key}")), "The team is ready for your review"));
    form.conclude(done, async |form| ready_page(&desk, form).await).await
}

async fn ready_page(desk: &Desk, form: &Form) -> Page {
    check_gates(&desk.setup().gates)?;
    let content = html! {
        (back(&desk.url("teams"), "Teams"))
        (heading("A ready-written team", "", ""))
        div.split {
            form.card.stack method="post" {
                p { "Four agents for an online shop: " strong { "Front desk" } " leads, and asks " strong { "Billing" } ", " strong { "Shipping" } " and " strong { "Returns" } "." }
                (model_picker::model_fields(desk, form))
                (form.submit("Add this team"))
            }
            aside.help {
                h2 { "Its facts are examples" }
                p { "Each agent comes with an article about an invented shop, so that you can test at once. Rewrite those before customers read them." }
            }
        }
    };
    desk.page("A ready-written team", content)
}
