use maud::{Html, html};

use super::Named;
use crate::actions::Error;
use crate::actions::team::check_gates;
use crate::web::console::Page;
use crate::web::console::parts::{ask_an_admin, avatar, counted, empty, heading, icon};
use crate::web::console::visit::Desk;

const LEAD: &str = "A coordinator asks specialists in private, and sends the customer one reply.";

pub async fn show(desk: Desk) -> Page {
    let setup = desk.setup();
    let demo = html! { a.button href=(desk.url("watch-it-work")) { (icon("play")) "Watch it work" } };
    let new = html! { a.button.primary href=(desk.url("new-team")) { "New team" } };
    let content = match check_gates(&setup.gates) {
        Err(Error::NotInPlan) => html! { (heading("Teams", LEAD, "")) (not_in_plan(setup.gates.upgrade_url.as_deref())) },
        Err(error) => return Err(error.into()),
        Ok(()) if setup.teams.is_empty() => html! { (heading("Teams", LEAD, demo)) (first_team(&desk, new)) },
        Ok(()) => {
            html! { (heading("Teams", LEAD, html! { (demo) @if desk.manages() { (new) } })) (cards(&desk)) (archived(&desk)) }
        }
    };
    desk.page("Teams", content)
}

fn not_in_plan(upgrade_url: Option<&str>) -> Html {
    let action = html! {
        @match upgrade_url {
            Some(url) => a.button.primary href=(url) rel="noreferrer" { "Upgrade" },
            None => p { "Ask whoever runs this gateway." },
        }
    };
    empty("team", "Teams is not in your plan", "Coordinators answer alone. The teams that you have built are kept.", action)
}

fn first_team(desk: &Desk, new: Html) -> Html {
    let agents = desk.setup().agents.len();
    let ready = html! { a.button href=(desk.url("ready-team")) { "Start from a ready-written team" } };
    let (title, text, first) = if agents < 2 {
        let text =
            format!("A team needs two agents or more: one to lead, and one to ask. You have {}.", counted(agents, "agent"));
        ("Create your first team", text, html! { a.button.primary href=(desk.url("new-agent")) { "New agent" } })
    } else {
        ("No team yet", "Choose which of your agents leads, and who it may ask.".to_owned(), new)
    };
    empty(
        "team",
        title,
        &text,
        if desk.manages() {
            html! { (first) (ready) }
        } else {
            ask_an_admin()
        },
    )
}

pub fn cards(desk: &Desk) -> Html {
    let setup = desk.setup();
    html! {
        div.grid {
            @for named in setup.open_teams().map(|(key, team)| Named::new(desk, key, team)) {
                a.card.stack.tile href=(named.url) {
                    div.spread { strong { (named.name) } div.faces { @for agent in named.team.members() { (avatar(setup.agent_name(agent))) } } }
                    p.muted { (setup.agent_name(&named.team.coordinator)) " leads, with " (counted(named.team.specialists.len(), "specialist")) }
                    div.actions { (named.badges(desk)) }
                }
            }
        }
    }
}

fn archived(desk: &Desk) -> Html {
    let keys = Vec::from_iter(desk.setup().teams.iter().filter(|(_, team)| team.archived).map(|(key, _)| key));
    html! {
        @if !keys.is_empty() {
            details.stack { summary { "Archived teams" } div.actions { @for key in keys { a.button href=(desk.url(format!("teams/{key}/work"))) { (desk.setup().team_name(key)) } } } }
        }
    }
}
