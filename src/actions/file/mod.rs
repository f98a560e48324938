//! The workspace file: its shape, and how it is read.

mod knowledge;
mod locate;
mod secrets;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::knowledge::{Known, SourceEntry};
pub use self::locate::describe;
use self::secrets::resolve_headers;
pub(super) use self::secrets::{merge_headers, merge_settings, resolve_env};
use super::team::ReviewerInput;
use crate::domain::limits::Limits;
use crate::domain::plan::{Model, Responder};
use crate::domain::problem::Problem;
use crate::domain::room::chat::TeamChat;
use crate::domain::setup::{Channel, Provider, check_key};
use crate::domain::slack::SlackApp;
use crate::domain::ticket::team::TeamTickets;
use crate::domain::tool::{Server, Tool};
use crate::knowledge::read::Document;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub workspace: String,
    pub name: Option<String>,
    /// Without the key, the stored one stays. An empty one names none.
    pub embedding_model: Option<String>,
    pub slack: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub providers: BTreeMap<String, Map<String, Value>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, AgentEntry>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub teams: BTreeMap<String, TeamEntry>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub channels: BTreeMap<String, ChannelEntry>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub mcp: BTreeMap<String, Server>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tools: BTreeMap<String, Tool>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct AgentEntry {
    pub name: Option<String>,
    #[serde(default)]
    pub model: Model,
    pub second_model: Option<Model>,
    #[serde(default)]
    pub instructions: String,
    pub active: Option<bool>,
    pub voice_only: Option<bool>,
    /// Without the key, the stored ones stay. So does the knowledge.
    pub tools: Option<Vec<String>>,
    pub knowledge: Option<Vec<SourceEntry>>,
    /// What those entries hold.
    #[serde(skip)]
    pub known: Vec<Known>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TeamEntry {
    pub name: Option<String>,
    pub coordinator: String,
    pub fallback_reply: Option<String>,
    pub hand_off_reply: Option<String>,
    #[serde(default)]
    pub quick_routing: bool,
    /// Without the key, it stays as it is. So does the reviewer, which an empty model takes away.
    pub protected: Option<bool>,
    pub reviewer: Option<ReviewerInput>,
    /// Without the key, it stays as it is.
    pub chat: Option<TeamChat>,
    /// The same.
    pub tickets: Option<TeamTickets>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub specialists: Vec<ConnectionEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `agent`, `alias` and `hint`")]
pub struct ConnectionEntry {
    pub agent: String,
    pub alias: Option<String>,
    pub hint: String,
}

/// The other keys are those of its kind. A secret that is left out stays as it is.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(expecting = "a table")]
pub struct ChannelEntry {
    pub kind: String,
    pub responder: Responder,
    pub drafts: Option<bool>,
    pub active: Option<bool>,
    pub sends_per_second: Option<NonZeroU32>,
    pub disclosure: Option<String>,
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

/// What a file may refer to.
pub trait Surroundings {
    fn variable(&self, name: &str) -> Option<String>;
    fn document(&self, path: &str) -> Result<Document, String>;
}

#[derive(Debug)]
pub enum Fault {
    Syntax(toml::de::Error),
    Content(Problem),
}

impl File {
    /// Reads the file and all that it refers to. The rules across a workspace are checked when it is applied.
    pub fn read(text: &str, surroundings: &dyn Surroundings) -> Result<Self, Fault> {
        let value: Value = toml::from_str(text).map_err(Fault::Syntax)?;
        Self::from_value(value, surroundings).map_err(Fault::Content)
    }

    fn from_value(mut value: Value, surroundings: &dyn Surroundings) -> Result<Self, Problem> {
        for section in ["tools", "mcp"] {
            for (key, entry) in value.get_mut(section).and_then(Value::as_object_mut).into_iter().flatten() {
                let resolved = entry.get_mut("headers").map_or(Ok(()), |headers| resolve_headers(headers, surroundings));
                resolved.map_err(|problem| problem.within(section, key))?;
            }
        }
        let mut file: Self = typed(value)?;
        check_key(&file.workspace).map_err(|message| Problem::at("workspace", message))?;
        for (key, schema) in file.tools.iter_mut().filter_map(|(key, tool)| Some((key, tool.parameters.as_mut()?))) {
            if let Some(text) = schema.as_str() {
                let fault = |error| Problem::at("parameters", format!("this is no JSON: {error}")).within("tools", key);
                *schema = serde_json::from_str(text).map_err(fault)?;
            }
        }
        for (key, settings) in &mut file.providers {
            resolve_env(settings, Provider::SECRETS, surroundings).map_err(|problem| problem.within("providers", key))?;
        }
        if let Some(settings) = &mut file.slack {
            resolve_env(settings, SlackApp::SECRETS, surroundings).map_err(|problem| problem.under("slack"))?;
        }
        for (key, channel) in &mut file.channels {
            let resolved =
                Channel::kind(&channel.kind).and_then(|kind| resolve_env(&mut channel.settings, kind.secrets, surroundings));
            resolved.map_err(|problem| problem.within("channels", key))?;
        }
        for (key, agent) in &mut file.agents {
            for (position, entry) in agent.knowledge.iter().flatten().enumerate() {
                let problem = |why| Problem::at(position, why).under("knowledge").within("agents", key);
                agent.known.push(entry.read(surroundings).map_err(problem)?);
            }
        }
        Ok(file)
    }
}

/// Reads a value into its type, and names the key at fault.
pub fn typed<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, Problem> {
    refuse_nul(&value)?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().iter().map(|segment| segment.to_string().trim_matches(['[', ']']).to_owned()).collect();
        Problem { path, message: error.inner().to_string() }
    })
}

/// PostgreSQL can't store it.
fn refuse_nul(value: &Value) -> Result<(), Problem> {
    match value {
        Value::String(text) if text.contains('\0') => {
            Err(Problem { path: Vec::new(), message: "this holds \\u0000; take it out".to_owned() })
        }
        Value::Array(items) => {
            items.iter().enumerate().try_for_each(|(at, item)| refuse_nul(item).map_err(|problem| problem.under(&at.to_string())))
        }
        Value::Object(table) => table.iter().try_for_each(|(key, item)| refuse_nul(item).map_err(|problem| problem.under(key))),
        _ => Ok(()),
    }
}
