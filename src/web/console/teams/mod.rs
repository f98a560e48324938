//! The pages of teams.

pub mod cases;
pub mod chart;
pub mod chat;
pub mod list;
pub mod new;
pub mod page;
pub mod previews;
pub mod releases;
pub mod replays;
pub mod review;
pub mod routing;
pub mod settings;
pub mod teammate;
pub mod work;

use maud::{Html, html};

use super::parts::{back, badge};
use super::visit::Desk;
use crate::actions::team::check_gates;
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::domain::team::Team;
use crate::web::error::{HttpError, HttpResult};

const TABS: &[(&str, &str, Role)] = &[
    ("", "Team", Role::Agent),
    ("work", "Members and tickets", Role::Agent),
    ("releases", "Releases", Role::Agent),
    ("chat", "Chat settings", Role::Admin),
    ("cases", "Cases", Role::Admin),
    ("replays", "Replays", Role::Admin),
    ("previews", "Preview links", Role::Admin),
];

/// The team that the path names.
struct Named<'a> {
    key: &'a str,
    name: &'a str,
    team: &'a Team,
    url: String,
    live_on: Vec<&'a str>,
    /// The number of the live one.
    release: i64,
}

impl<'a> Named<'a> {
    fn in_path(desk: &'a Desk) -> HttpResult<Self> {
        check_gates(&desk.setup().gates)?;
        let found = desk.part("team").and_then(|key| desk.setup().teams.get_key_value(key));
        found.map(|(key, team)| Self::new(desk, key, team)).ok_or_else(HttpError::not_found)
    }

    fn new(desk: &'a Desk, key: &'a str, team: &'a Team) -> Self {
        let (setup, url) = (desk.setup(), desk.url(format!("teams/{key}")));
        let release = desk.workspace.releases.get(key).map_or(0, |release| release.number);
        Self { release, key, name: setup.team_name(key), team, url, live_on: setup.live_on(&Responder::Team(key.to_owned())) }
    }

    fn responder(&self) -> Responder {
        Responder::Team(self.key.to_owned())
    }

    /// The top of each of its pages but the first. `tab` is that page's path.
    fn head(&self, desk: &Desk, tab: &str, actions: Html) -> Html {
        html! {
            (back(&desk.url("teams"), "Teams"))
            header.heading { div.actions { h1 { (self.name) } (self.badges(desk)) } }
            (self.tabs(desk, tab, actions))
        }
    }

    fn tabs(&self, desk: &Desk, current: &str, actions: Html) -> Html {
        html! {
            div.team-head {
                nav.tabs aria-label="The team's pages" {
                    @for (path, label, _) in TABS.iter().filter(|(.., role)| desk.actor.is(*role)) {
                        a href={ (self.url) @if !path.is_empty() { "/" (path) } } aria-current=[(*path == current).then_some("page")] { (label) }
                    }
                }
                div.actions { (actions) }
            }
        }
    }

    fn badges(&self, desk: &Desk) -> Html {
        let pending = self.team.pending().count();
        html! {
            @if self.live_on.is_empty() { (badge("plain", "Not live")) }
            @else if !desk.workspace.is_active(&self.team.coordinator) { (badge("waiting", format!("People answer on: {}", self.live_on.join(", ")))) }
            @else { (badge("good", format!("Live on: {}", self.live_on.join(", ")))) }
            @if self.team.archived { (badge("waiting", "Archived")) }
            @if self.team.protected { (badge("accent", "Protected")) }
            @if pending > 0 { (badge("waiting", format!("{pending} pending"))) }
            @if !self.team.members().all(|agent| desk.workspace.is_active(agent)) { (badge("waiting", "A member is switched off")) }
        }
    }
}
