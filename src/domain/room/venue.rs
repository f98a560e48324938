//! Who is in a room, as the set-up has it now.

use schemars::JsonSchema;
use serde::Serialize;

use super::{ASSISTANT, RoomKey};
use crate::domain::id::PersonId;
use crate::domain::limits::Limits;
use crate::domain::setup::Setup;
use crate::domain::team::Team;

pub struct Venue {
    pub key: RoomKey,
    pub title: String,
    /// The lead comes first.
    pub members: Vec<Speaker>,
    /// The agent that answers where none is mentioned.
    pub on_call: Option<String>,
    pub handoffs: usize,
    pub limits: Limits,
    pub slack_channel: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Speaker {
    pub agent: String,
    pub name: String,
    pub title: Option<String>,
    pub avatar: Option<String>,
    /// A member's name.
    pub reports_to: Option<String>,
    /// What to ask it.
    pub hint: Option<String>,
    /// Why it does not answer.
    pub absence: Option<&'static str>,
    /// Set where it is no agent: in a ticket, people are mentioned too.
    #[serde(skip)]
    pub person: Option<PersonId>,
}

impl Venue {
    fn of_one(key: RoomKey, speaker: Speaker, limits: Limits) -> Self {
        let (title, on_call) = (speaker.name.clone(), Some(speaker.agent.clone()));
        Self { key, title, on_call, members: vec![speaker], handoffs: 0, limits, slack_channel: None }
    }

    pub fn lead(&self) -> Option<&Speaker> {
        self.members.first()
    }

    pub fn member(&self, agent: &str) -> Option<&Speaker> {
        self.members.iter().find(|member| member.agent == agent)
    }

    pub fn names(&self) -> Vec<&str> {
        self.members.iter().map(|member| member.name.as_str()).collect()
    }

    /// All whom an agent names with @: it is told that this starts them.
    pub fn mentioned(&self, text: &str) -> Vec<&Speaker> {
        super::mention::all(text, &self.names()).into_iter().filter_map(|it| self.members.get(it.name)).collect()
    }

    /// Those whom a person's `text` asks to speak, in order.
    pub fn addressed(&self, text: &str) -> Vec<&Speaker> {
        super::mention::addressed(text, &self.names()).into_iter().filter_map(|place| self.members.get(place)).collect()
    }
}

impl Setup {
    /// None for one that is gone or archived.
    pub fn team_venue(&self, key: &str) -> Option<Venue> {
        let team = self.teams.get(key).filter(|team| self.gates.allow_teams() && !team.archived)?;
        Some(Venue {
            key: RoomKey::Team(key.to_owned()),
            title: self.team_name(key).to_owned(),
            members: team.members().map(|agent| self.speaker(agent, Some(team))).collect(),
            on_call: team.is_agent_led().then(|| team.coordinator.clone()),
            handoffs: team.chat.handoffs,
            limits: team.limits,
            slack_channel: team.chat.slack_channel.clone(),
        })
    }

    pub fn agent_venue(&self, agent: &str) -> Option<Venue> {
        self.agents.get(agent)?;
        let team = self.teams_of(agent).map(|(_, team)| team).next();
        let speaker = Speaker { absence: self.speaker(agent, None).absence, reports_to: None, ..self.speaker(agent, team) };
        Some(Venue::of_one(RoomKey::Agent(agent.to_owned()), speaker, team.map(|team| team.limits).unwrap_or_default()))
    }

    /// `owner` is the id of a person or a token.
    pub fn assistant_venue(&self, owner: &str) -> Venue {
        let speaker = Speaker { absence: None, ..self.speaker(ASSISTANT, None) };
        Venue::of_one(RoomKey::Assistant(owner.to_owned()), speaker, Limits::default())
    }

    /// The chats that all staff share: the teams', and then the agents'.
    pub fn shared_venues(&self) -> impl Iterator<Item = Venue> {
        self.teams.keys().filter_map(|key| self.team_venue(key)).chain(self.agents.keys().filter_map(|key| self.agent_venue(key)))
    }

    pub fn teams_of<'a>(&'a self, agent: &'a str) -> impl Iterator<Item = (&'a String, &'a Team)> {
        self.open_teams().filter(move |(_, team)| team.members().any(|member| member == agent))
    }

    pub(in crate::domain) fn speaker(&self, agent: &str, team: Option<&Team>) -> Speaker {
        let (position, connection) = (
            team.and_then(|it| it.chat.members.get(agent)).cloned().unwrap_or_default(),
            team.and_then(|it| it.connection(agent)),
        );
        let above = position.reports_to.as_ref().or(team.map(|it| &it.coordinator).filter(|lead| *lead != agent));
        let is_off = self.agents.get(agent).is_none_or(|it| !it.active);
        Speaker {
            agent: agent.to_owned(),
            name: self.agent_name(agent).to_owned(),
            reports_to: above.map(|above| self.agent_name(above).to_owned()),
            title: position.title,
            person: None,
            avatar: position.avatar,
            hint: connection.filter(|it| it.approved).map(|it| it.hint.clone()),
            absence: if is_off {
                Some("is switched off")
            } else {
                connection.filter(|it| !it.approved).map(|_| "is not approved yet")
            },
        }
    }
}
