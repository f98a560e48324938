use maud::{Html, html};

use super::guides::{GUIDES, guide};
use crate::actions;
use crate::actions::channel::Standing;
use crate::domain::plan::Responder;
use crate::domain::setup::Setup;
use crate::web::console::Page;
use crate::web::console::parts::{ago, ask_an_admin, badge, counted, empty, heading, icon};
use crate::web::console::visit::Desk;

pub async fn show(desk: Desk) -> Page {
    let standings = actions::channel::list(&desk.gateway, &desk.actor).await?;
    let wanted = desk.parsed("responder").filter(|it| desk.workspace.plans.contains_key(it));
    let query = wanted.map(|responder| format!("?responder={responder}")).unwrap_or_default();
    let content = html! {
        (heading("Channels", "Where customers write, and who answers there.", ""))
        @if !standings.is_empty() { (rows(&desk, &standings)) }
        @if desk.manages() {
            section.stack {
                h2 { "Connect a channel" }
                div.grid {
                    @for guide in GUIDES {
                        a.card.tile.who href=(desk.url(format!("new-channel/{}{query}", guide.kind))) {
                            span.avatar { (icon(guide.kind)) } div { strong { (guide.name) } p.muted { (guide.pitch) } }
                        }
                    }
                }
            }
        } @else if standings.is_empty() { (empty("web", "No channel yet", "Customers can't write until one is connected.", ask_an_admin())) }
    };
    desk.page("Channels", content)
}

pub fn rows(desk: &Desk, standings: &[Standing]) -> Html {
    html! {
        ul.card.rows {
            @for standing @ Standing { key, channel, last_conversation, .. } in standings {
                li {
                    span.avatar { (icon(&channel.kind)) }
                    div.grow {
                        @if desk.manages() { a.title href=(desk.url(format!("channels/{key}"))) { (key) } } @else { strong { (key) } }
                        p.muted { (guide(&channel.kind).map_or("", |guide| guide.name)) " · " (responder_name(desk.setup(), &channel.responder)) }
                    }
                    div.actions {
                        @if let Some(time) = last_conversation { span.caption { "Last conversation " (ago(*time, desk.gateway.clock.now())) } }
                        (health(desk, standing))
                    }
                }
            }
        }
    }
}

pub fn health(desk: &Desk, Standing { channel, troubles, last_conversation, .. }: &Standing) -> Html {
    match () {
        () if !channel.active => badge("plain", "Switched off"),
        () if !troubles.is_empty() => badge("failed", "Unhealthy"),
        () if channel.responder != Responder::People && desk.workspace.live_plan(&channel.responder).is_none() => {
            badge("waiting", "People answer: its agent is off")
        }
        () if last_conversation.is_none() => badge("plain", "No messages yet"),
        () => badge("good", "Healthy"),
    }
}

pub fn responder_name(setup: &Setup, responder: &Responder) -> String {
    match responder {
        Responder::Team(key) | Responder::Draft(key) => match setup.teams.get(key) {
            Some(team) if !setup.gates.allow_teams() => format!("{}, alone", setup.agent_name(&team.coordinator)),
            team => format!("Team: {} ({})", setup.team_name(key), counted(team.map_or(0, |team| team.approved()), "specialist")),
        },
        Responder::Agent(key) => setup.agent_name(key).to_owned(),
        Responder::People => "People only".to_owned(),
    }
}
