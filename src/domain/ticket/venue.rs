//! Who can be mentioned in a ticket, and given one: every agent, team and person.

use super::{Assignee, Ticket, TicketStatus};
use crate::domain::id::PersonId;
use crate::domain::room::RoomKey;
use crate::domain::room::venue::{Speaker, Venue};
use crate::domain::setup::Setup;

impl Setup {
    /// `staff` are people's ids and names.
    pub fn assignees<'a>(&'a self, staff: &'a [(PersonId, String)]) -> impl Iterator<Item = (Assignee, &'a str)> {
        let teams = self.open_teams().map(|(key, _)| (Assignee::Team(key.clone()), self.team_name(key)));
        let agents =
            self.agents.iter().filter(|(_, it)| !it.voice_only).map(|(key, it)| (Assignee::Agent(key.clone()), it.name.as_str()));
        teams.chain(agents).chain(staff.iter().map(|(id, name)| (Assignee::Person(*id), name.as_str())))
    }

    pub fn assignee_name<'a>(&'a self, staff: &'a [(PersonId, String)], wanted: &'a Assignee) -> &'a str {
        match wanted {
            Assignee::Nobody => "Nobody",
            Assignee::Team(key) => self.team_name(key),
            Assignee::Agent(key) => self.agent_name(key),
            Assignee::Person(id) => staff.iter().find(|(other, _)| other == id).map_or("A former colleague", |(_, name)| name),
        }
    }

    /// A team stands for its leader.
    pub fn stand_in(&self, assignee: &Assignee) -> Assignee {
        match assignee {
            Assignee::Team(key) => match self.teams.get(key).filter(|team| !team.archived) {
                Some(team) => team.leader.map_or_else(|| Assignee::Agent(team.coordinator.clone()), Assignee::Person),
                None => Assignee::Nobody,
            },
            other => other.clone(),
        }
    }

    /// The agent that answers where none is mentioned.
    pub fn on_call(&self, ticket: &Ticket) -> Option<String> {
        match self.stand_in(&ticket.assignee) {
            Assignee::Agent(key) if TicketStatus::ACTIVE.contains(&ticket.status) => Some(key),
            _ => None,
        }
    }

    pub fn ticket_venue(&self, ticket: &Ticket, staff: &[(PersonId, String)]) -> Venue {
        let team = self.teams.get(if let Assignee::Team(key) = &ticket.assignee { key } else { &ticket.team });
        let is_elsewhere = |it: &Assignee| !matches!(it, Assignee::Agent(key) if team.is_some_and(|team| team.members().any(|member| member == key)));
        let mut all = Vec::from_iter(self.assignees(staff));
        // Of two with one name the first is meant, and an agent signs with its own name and not its team's.
        all.sort_by_key(|(it, _)| (is_elsewhere(it), !matches!(it, Assignee::Agent(_))));
        let speaker = |(it, name): (Assignee, &str)| {
            let (agent, person) = match self.stand_in(&it) {
                Assignee::Agent(key) => (key, None),
                Assignee::Person(id) => (id.to_string(), Some(id)),
                _ => return None,
            };
            let absence = self.speaker(&agent, None).absence.filter(|_| person.is_none());
            Some(Speaker { name: name.to_owned(), person, absence, ..self.speaker(&agent, team.filter(|_| !is_elsewhere(&it))) })
        };
        Venue {
            key: RoomKey::Ticket(ticket.id),
            title: format!("{} {}", ticket.key(self), ticket.title),
            members: all.into_iter().filter_map(speaker).collect(),
            on_call: self.on_call(ticket),
            handoffs: team.map_or(0, |it| it.chat.handoffs),
            limits: team.map(|it| it.limits).unwrap_or_default(),
            slack_channel: None,
        }
    }
}
