//! The pages of teams.

pub mod chart;
pub mod list;
pub mod new;
pub mod page;
pub mod review;
pub mod routing;
pub mod settings;
pub mod teammate;

use maud::{Markup, html};

use super::parts::badge;
use super::visit::Desk;
use crate::actions::team::check_gates;
use crate::domain::plan::Responder;
use crate::domain::team::Team;
use crate::web::error::{HttpError, HttpResult};

/// The team that the path names.
struct Named<'a> {
    key: &'a str,
    name: &'a str,
    team: &'a Team,
    url: String,
    live_on: Vec<&'a str>,
}

impl<'a> Named<'a> {
    fn in_path(desk: &'a Desk) -> HttpResult<Self> {
        check_gates(&desk.setup().gates)?;
        let found = desk.part("team").and_then(|key| desk.setup().teams.get_key_value(key));
        found.map(|(key, team)| Self::new(desk, key, team)).ok_or_else(HttpError::not_found)
    }

    fn new(desk: &'a Desk, key: &'a str, team: &'a Team) -> Self {
        let (setup, url) = (desk.setup(), desk.url(format!("teams/{key}")));
        Self { key, name: setup.team_name(key), team, url, live_on: setup.live_on(&Responder::Team(key.to_owned())) }
    }

    fn responder(&self) -> Responder {
        Responder::Team(self.key.to_owned())
    }

    fn badges(&self, desk: &Desk) -> Markup {
        let pending = self.team.pending().count();
        html! {
            @if self.live_on.is_empty() { (badge("plain", "Not live")) }
            @else if !desk.workspace.is_active(&self.team.coordinator) { (badge("waiting", format!("People answer on: {}", self.live_on.join(", ")))) }
            @else { (badge("good", format!("Live on: {}", self.live_on.join(", ")))) }
            @if pending > 0 { (badge("waiting", format!("{pending} pending"))) }
            @if !self.team.members().all(|agent| desk.workspace.is_active(agent)) { (badge("waiting", "A member is switched off")) }
        }
    }
}
