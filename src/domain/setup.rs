//! Everything that an owner sets up in a workspace, and the rules that hold across it.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;

use channels::{Kind, Secret};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::budget::Budget;
use super::id::ChannelId;
use super::inbox::Inbox;
use super::knowledge::{Embedding, Source};
use super::limits::Limits;
use super::plan::{Model, Responder};
use super::problem::Problem;
use super::room::ASSISTANT;
use super::slack::SlackApp;
use super::team::Team;
use super::tool::{ASK_STAFF, MEMORY, OPEN_TICKET, Toolbox};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Setup {
    pub providers: BTreeMap<String, Settings>,
    pub agents: BTreeMap<String, Agent>,
    pub teams: BTreeMap<String, Team>,
    pub channels: BTreeMap<String, Channel>,
    pub gates: Gates,
    pub budget: Budget,
    pub inbox: Inbox,
    pub toolbox: Toolbox,
    pub embedding: Embedding,
    pub assistant_model: Option<Model>,
    pub slack: Option<Settings>,
}

/// What the operator lets a workspace use.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Gates {
    pub early_access: bool,
    pub teams_in_plan: bool,
    pub upgrade_url: Option<String>,
}

impl Default for Gates {
    fn default() -> Self {
        Self { early_access: true, teams_in_plan: true, upgrade_url: None }
    }
}

impl Gates {
    pub fn allow_teams(&self) -> bool {
        self.early_access && self.teams_in_plan
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    pub name: String,
    pub model: Model,
    /// It answers when the first fails.
    pub second_model: Option<Model>,
    pub instructions: String,
    pub active: bool,
    /// It is kept for calls, and so leads no team, joins none and answers no channel.
    pub voice_only: bool,
    pub knowledge: Vec<Source>,
    /// Keys of the toolbox, and Sotto's own `memory`, `ask_staff` and `open_ticket`.
    pub tools: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Channel {
    pub id: ChannelId,
    pub kind: String,
    pub responder: Responder,
    /// One that is switched off takes no messages.
    pub active: bool,
    /// The team only drafts, and a person sends.
    pub drafts: bool,
    pub sends_per_second: Option<NonZeroU32>,
    pub disclosure: Option<String>,
    pub settings: Settings,
}

/// A provider's or channel's own keys, with the credentials kept apart.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub open: Map<String, Value>,
    pub secrets: BTreeMap<String, Secret>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub kind: Dialect,
    #[serde(default, deserialize_with = "channels::base_url")]
    pub base_url: Option<Url>,
    pub api_key: Option<Secret>,
    pub max_concurrent: Option<NonZeroU32>,
    /// Sent only when set: each model takes other values, and some take none.
    pub reasoning_effort: Option<String>,
    /// For voice notes. An empty name turns transcription off.
    pub transcription_model: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[serde(rename = "openai")]
    ChatCompletions,
    #[serde(rename = "openai-responses")]
    Responses,
    #[serde(rename = "anthropic")]
    Anthropic,
    #[serde(rename = "gemini")]
    Gemini,
}

impl Dialect {
    pub const fn usual_url(self) -> &'static str {
        match self {
            Self::ChatCompletions | Self::Responses => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta",
        }
    }
}

impl Settings {
    pub fn whole(&self) -> Value {
        let secrets = self.secrets.iter().map(|(key, secret)| (key.clone(), secret.expose().into()));
        Value::Object(self.open.clone().into_iter().chain(secrets).collect())
    }
}

impl Provider {
    pub const SECRETS: &[&str] = &["api_key"];
    pub const ADDRESSES: &[&str] = &["base_url"];

    pub fn parse(settings: &Settings) -> Result<Self, Problem> {
        let provider: Self = channels::read(settings.whole())?;
        if provider.api_key.as_ref().is_some_and(|key| !key.expose().bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Problem::at("api_key", "the key holds a space or an unusual character; copy it again"));
        }
        Ok(provider)
    }
}

impl Channel {
    pub fn kind(name: &str) -> Result<&'static Kind, Problem> {
        let known = || channels::KINDS.iter().map(|kind| format!("`{}`", kind.name)).collect::<Vec<_>>().join(", ");
        Kind::named(name).ok_or_else(|| Problem::at("kind", format!("unknown variant `{name}`, expected one of {}", known())))
    }

    pub fn parse(&self) -> Result<channels::Settings, Problem> {
        Ok((Self::kind(&self.kind)?.parse)(self.settings.whole())?)
    }
}

impl Agent {
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        [&self.model].into_iter().chain(&self.second_model)
    }

    pub fn uses(&self, provider: &str) -> bool {
        self.models().any(|model| model.provider() == Some(provider))
    }

    pub(super) fn check_fits(&self, key: &str, limits: &Limits) -> Result<(), Problem> {
        let (name, size, most) = (&self.name, self.instructions.len(), limits.instruction_bytes());
        if self.voice_only {
            return Err(Problem::at(key, format!("{name} can't be voice-only while it is in a team or answers a channel")));
        }
        if size <= most {
            return Ok(());
        }
        let mend = "move facts into `knowledge`, or raise the team's `limits.tokens`";
        Err(Problem::at(key, format!("the instructions of {name} take {size} bytes and the token ceiling allows {most}; {mend}")))
    }
}

impl Setup {
    pub fn check(&self) -> Result<(), Problem> {
        self.budget.check()?;
        self.check_prices()?;
        self.inbox.check()?;
        self.slack.as_ref().map(SlackApp::parse).transpose().map_err(|problem| problem.under("slack"))?;
        each("providers", &self.providers, |_, settings| Provider::parse(settings).map(drop))?;
        self.check_embedding().map_err(|why| Problem::at("embedding_model", why))?;
        each("mcp", &self.toolbox.servers, |_, server| server.check())?;
        each("tools", &self.toolbox.tools, |key, tool| tool.check(key, &self.toolbox.servers))?;
        each("agents", &self.agents, |_, agent| {
            let is_known = |name: &String| {
                [MEMORY, ASK_STAFF, OPEN_TICKET].contains(&name.as_str()) || self.toolbox.tools.contains_key(name)
            };
            if let Some(name) = agent.tools.iter().find(|name| !is_known(name)) {
                return Err(Problem::unknown("tools", "tool", name, self.toolbox.tools.keys()));
            }
            ["model", "second_model"].into_iter().zip(agent.models()).try_for_each(|(key, model)| match model.provider() {
                Some(provider) if !self.providers.contains_key(provider) => {
                    Err(Problem::unknown(key, "provider", provider, self.providers.keys()))
                }
                _ => Ok(()),
            })
        })?;
        let mut leads = HashMap::new();
        each("teams", &self.teams, |key, team| {
            team.check(&self.agents)?;
            team.check_chat(self)?;
            team.check_tickets(self).map_err(|problem| problem.under("tickets"))?;
            team.check_reviewer(self).map_err(|problem| problem.under("reviewer"))?;
            leads.insert(&team.coordinator, key).map_or(Ok(()), |other| {
                let message =
                    format!("`{}` would lead both `{other}` and `{key}`; give one another coordinator", team.coordinator);
                Err(Problem::at("coordinator", message))
            })
        })?;
        let mut accounts = HashMap::new();
        each("channels", &self.channels, |key, channel| {
            self.check_responder(&channel.responder)?;
            if let Responder::Team(team) = &channel.responder
                && channel.active
                && self.teams.get(team).is_some_and(|it| !it.is_agent_led())
            {
                return Err(Problem::at(
                    "responder",
                    format!("`{team}` can't answer the channel `{key}` while a person leads it or it is archived"),
                ));
            }
            let Some(account) = channel.parse()?.account().filter(|_| channel.active) else { return Ok(()) };
            accounts.insert(account.clone(), key).map_or(Ok(()), |other| {
                Err(Problem::at("kind", format!("{account} is also the channel `{other}`; give each channel its own")))
            })
        })
    }

    pub fn agent_name<'a>(&'a self, key: &'a str) -> &'a str {
        self.agents.get(key).map_or(if key == ASSISTANT { "Assistant" } else { key }, |agent| &agent.name)
    }

    pub fn team_name<'a>(&'a self, key: &'a str) -> &'a str {
        self.teams.get(key).map_or(key, |team| team.name.as_deref().unwrap_or_else(|| self.agent_name(&team.coordinator)))
    }

    /// The keys of the channels that it answers.
    pub fn live_on(&self, responder: &Responder) -> Vec<&str> {
        self.channels.iter().filter(|(_, it)| it.active && it.responder == *responder).map(|(key, _)| key.as_str()).collect()
    }

    /// The assistant's language model: the one that is named, or else the first that an agent has.
    pub fn assistant(&self) -> Option<&Model> {
        let usual = || self.agents.values().map(|agent| &agent.model).find(|model| **model != Model::Builtin);
        self.assistant_model
            .as_ref()
            .or_else(usual)
            .filter(|model| model.provider().is_some_and(|key| self.providers.contains_key(key)))
    }

    pub fn leads_a_team(&self, agent: &str) -> bool {
        self.teams.values().any(|team| team.coordinator == agent)
    }

    pub fn is_in_a_team(&self, agent: &str) -> bool {
        self.teams.values().any(|team| team.connection(agent).is_some())
    }

    /// The models in use that cost money, each as `PROVIDER/MODEL`.
    pub fn hosted_models(&self) -> impl Iterator<Item = String> {
        let reviewers = self.teams.values().filter_map(|team| Some(&team.reviewer.as_ref()?.model));
        let models = self.agents.values().flat_map(Agent::models).chain(reviewers).chain(&self.assistant_model);
        models.filter(|model| **model != Model::Builtin).map(Model::to_string)
    }

    /// What has no price would never reach a cap in money.
    fn check_prices(&self) -> Result<(), Problem> {
        match self.budget.cap_money.and_then(|_| self.hosted_models().find(|model| !self.budget.prices.contains_key(model))) {
            Some(model) => Err(Problem::at(
                "prices",
                format!("the cap in money needs a price for `{model}`, 0 if it is free; an owner sets that under Usage"),
            )),
            None => Ok(()),
        }
    }

    fn check_embedding(&self) -> Result<(), String> {
        let Some(model) = &self.embedding.model else { return Ok(()) };
        let settings = model.provider().and_then(|key| self.providers.get(key));
        match settings.and_then(|settings| Provider::parse(settings).ok()) {
            None => Err(format!("`{model}` names no provider of this workspace; write \"PROVIDER/MODEL\"")),
            Some(provider) if provider.kind == Dialect::Anthropic => {
                Err("Anthropic has no embedding models; name another provider's".to_owned())
            }
            Some(_) => Ok(()),
        }
    }

    fn check_responder(&self, responder: &Responder) -> Result<(), Problem> {
        match responder {
            Responder::Team(key) if !self.teams.contains_key(key) => {
                Err(Problem::unknown("responder", "team", key, self.teams.keys()))
            }
            Responder::Draft(_) => Err(Problem::at("responder", "a draft answers no channel; write \"team:NAME\"")),
            Responder::Agent(key) => {
                let agent =
                    self.agents.get(key).ok_or_else(|| Problem::unknown("responder", "agent", key, self.agents.keys()))?;
                agent.check_fits("responder", &Limits::default())
            }
            _ => Ok(()),
        }
    }
}

fn each<'a, T>(
    section: &str,
    items: &'a BTreeMap<String, T>,
    mut check: impl FnMut(&'a str, &'a T) -> Result<(), Problem>,
) -> Result<(), Problem> {
    items.iter().try_for_each(|(key, item)| {
        check_key(key)
            .map_err(|message| Problem { path: Vec::new(), message })
            .and_then(|()| check(key, item))
            .map_err(|problem| problem.within(section, key))
    })
}

/// Keys and slugs stand in URLs.
pub fn check_key(key: &str) -> Result<(), String> {
    let plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    (plain && (1..=64).contains(&key.len()))
        .then_some(())
        .ok_or_else(|| format!("`{key}` can't be a name here; use 1 to 64 letters, digits, `-` and `_`"))
}

/// A key that is made from `name`, and that `is_taken` lets through.
pub fn new_key(name: &str, otherwise: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let name = deunicode::deunicode(name);
    let words = name.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(48).collect();
    let stem = if stem.is_empty() { otherwise } else { &stem };
    let numbered = (2_u64..).map(|number| format!("{stem}-{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|key| !is_taken(key)).unwrap_or_default()
}
