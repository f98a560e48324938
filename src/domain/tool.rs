//! The calls that an owner lets agents make: to an HTTP address, or to one tool of an MCP server.

use std::collections::BTreeMap;

use channels::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::problem::Problem;
use super::text::web_address;
use super::verified::Handle;

/// These need no set-up: an agent has them by naming them among its tools.
pub const MEMORY: &str = "memory";
pub const ASK_STAFF: &str = "ask_staff";
pub const OPEN_TICKET: &str = "open_ticket";
/// As models call them.
pub const OWN_TOOLS: [&str; 6] = [ASK_STAFF, OPEN_TICKET, "remember", "forget", "search_knowledge", "send_code"];
const RESERVED: &[&str] = &[
    MEMORY,
    "consult",
    "hand_off",
    "update_board",
    "create_schedule",
    "list_schedules",
    "cancel_schedule",
    "record_decision",
    "set_status",
];
/// The sample shop's made-up orders answer at such an address.
pub const SAMPLE_SCHEME: &str = "sample:";
const MOST_DEFINITION_BYTES: usize = 16_000;

pub type Headers = BTreeMap<String, Secret>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Toolbox {
    pub tools: BTreeMap<String, Tool>,
    pub servers: BTreeMap<String, Server>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Method {
    #[default]
    #[serde(alias = "get")]
    Get,
    #[serde(alias = "post")]
    Post,
    #[serde(alias = "put")]
    Put,
    #[serde(alias = "patch")]
    Patch,
    #[serde(alias = "delete")]
    Delete,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Tool {
    /// Tells the model when to use it.
    pub description: String,
    pub method: Option<Method>,
    /// `{NAME}` stands for an argument.
    pub url: Option<String>,
    /// In place of `url`: the key of an MCP server.
    pub server: Option<String>,
    /// What that server calls it, if not by its key.
    pub name: Option<String>,
    /// A JSON Schema of the type `object`.
    pub parameters: Option<Value>,
    /// Arguments that come from the contact's verified identity, and never from the model.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bind: BTreeMap<String, Handle>,
    /// Any customer may use it, with any arguments. A tool with no `bind` and no sign-off must say so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub public: bool,
    /// Left out, everything but a GET counts as changing something.
    pub changes: Option<bool>,
    /// Only an owner can switch it off.
    pub sign_off: Option<bool>,
    /// Words by which `builtin` knows to use it. It sends the tool's answer to the customer as it is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    /// Secret. Left out, the stored ones stay.
    #[serde(default, skip_serializing)]
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub headers: Option<Headers>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Server {
    pub url: String,
    /// Secret. Left out, the stored ones stay.
    #[serde(default, skip_serializing)]
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub headers: Option<Headers>,
}

impl Tool {
    pub fn changes(&self) -> bool {
        self.changes.unwrap_or_else(|| self.may_change())
    }

    pub fn needs_sign_off(&self) -> bool {
        self.changes() && self.sign_off != Some(false)
    }

    /// Whether it runs with no person's yes only because someone says that it may.
    pub fn is_vouched_for(&self) -> bool {
        (self.changes() || self.may_change()) && !self.needs_sign_off()
    }

    fn may_change(&self) -> bool {
        self.server.is_some() || self.method.unwrap_or_default() != Method::Get
    }

    /// Going back, or staying in production, never takes a safeguard off.
    pub(super) fn keep_safeguards_of(&mut self, today: &Self) {
        if today.changes() && !self.changes() {
            self.changes = today.changes.or(Some(true));
        }
        if today.needs_sign_off() && !self.needs_sign_off() {
            self.sign_off = today.sign_off;
        }
        self.bind.extend(today.bind.clone());
    }

    /// Its parameters, less those that are bound.
    pub fn offered_schema(&self) -> Value {
        let mut schema = self.parameters.clone().unwrap_or_else(|| json!({ "type": "object" }));
        if let Some(schema) = schema.as_object_mut() {
            schema.remove("$schema");
            if let Some(properties) = schema.entry("properties").or_insert_with(|| json!({})).as_object_mut() {
                properties.retain(|name, _| !self.bind.contains_key(name));
            }
            if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
                required.retain(|name| name.as_str().is_none_or(|name| !self.bind.contains_key(name)));
            }
        }
        schema
    }

    /// The arguments that the model must give.
    pub fn required(&self) -> Vec<String> {
        let names = self.offered_schema().get_mut("required").map(Value::take);
        names.and_then(|names| serde_json::from_value(names).ok()).unwrap_or_default()
    }

    pub(super) fn check(&self, key: &str, servers: &BTreeMap<String, Server>) -> Result<(), Problem> {
        if RESERVED.contains(&key) || OWN_TOOLS.contains(&key) || !key.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return Err(Problem::at(
                "key",
                format!("`{key}` can't be a tool's name; start with a letter, and avoid Sotto's own tools"),
            ));
        }
        if self.description.trim().is_empty() {
            return Err(Problem::at("description", "say what it does, so that a model knows when to use it"));
        }
        let schema = self.offered_schema();
        if schema.get("type").is_none_or(|kind| kind != "object") {
            return Err(Problem::at("parameters", "write a JSON Schema whose `type` is \"object\""));
        }
        if schema.to_string().len() + self.description.len() > MOST_DEFINITION_BYTES {
            return Err(Problem::at("parameters", format!("with the description, this may have {MOST_DEFINITION_BYTES} bytes")));
        }
        jsonschema::validator_for(&schema)
            .map_err(|error| Problem::at("parameters", format!("this is no JSON Schema: {error}")))?;
        if let Some(name) = self.required().iter().find(|name| schema.get("properties").and_then(|all| all.get(name)).is_none()) {
            return Err(Problem::at("parameters", format!("`{name}` is required, and is not among the `properties`; add it")));
        }
        match (&self.url, &self.server) {
            (Some(template), None) => self.check_template(template).map_err(|why| Problem::at("url", why))?,
            (None, Some(server)) => self.check_remote(server, servers)?,
            _ => return Err(Problem::at("url", "give either a `url`, or the key of an MCP `server`")),
        }
        let is_made_up = self.url.as_ref().is_some_and(|url| url.starts_with(SAMPLE_SCHEME));
        if self.bind.is_empty() && !self.needs_sign_off() && !self.public && !is_made_up {
            let mend = "bind an argument to their verified identity, or mark the tool as `public` if that does no harm";
            return Err(Problem::at("bind", format!("any customer could use this with another's details; {mend}")));
        }
        check_headers(self.headers.as_ref())
    }

    fn check_remote(&self, server: &str, servers: &BTreeMap<String, Server>) -> Result<(), Problem> {
        if !servers.contains_key(server) {
            return Err(Problem::at("server", format!("there is no MCP server `{server}`; add [mcp.{server}]")));
        }
        if self.method.is_some() || self.headers.iter().flatten().next().is_some() {
            return Err(Problem::at("server", "an MCP tool has no `method`, and its `headers` belong to its server"));
        }
        let missing =
            || Problem::at("parameters", "write the tool's JSON Schema, or allow the tool in the console, which copies it");
        self.parameters.as_ref().map(drop).ok_or_else(missing)
    }

    fn check_template(&self, template: &str) -> Result<(), String> {
        let required = self.required();
        let filled = |value: &str| {
            fill(template, |name, _| {
                let is_known = self.bind.contains_key(name) || required.iter().any(|each| each == name);
                is_known.then(|| value.to_owned()).ok_or_else(|| format!("`{name}` must be a required parameter, or a bound one"))
            })
        };
        let (one, other) = (filled("1")?, filled("2")?);
        if template.starts_with(SAMPLE_SCHEME) || web_address(&one)?.origin() == web_address(&other)?.origin() {
            return Ok(());
        }
        Err("an argument can stand only in the path or the query, not in the host".to_owned())
    }
}

impl Server {
    pub(super) fn check(&self) -> Result<(), Problem> {
        web_address(&self.url).map_err(|why| Problem::at("url", why))?;
        check_headers(self.headers.as_ref())
    }
}

impl Toolbox {
    /// Where a tool's calls go.
    pub fn target(&self, key: &str, tool: &Tool) -> String {
        match tool.server.as_ref().and_then(|server| self.servers.get(server)) {
            Some(server) => format!("{} at {}", tool.name.as_deref().unwrap_or(key), server.url),
            None => format!("{} {}", tool.method.unwrap_or_default(), tool.url.as_deref().unwrap_or_default()),
        }
    }

    /// Whether the tool `key` still goes where `tool` does.
    pub fn has(&self, key: &str, tool: &Tool) -> bool {
        self.tools.get(key).is_some_and(|today| self.target(key, today) == self.target(key, tool))
    }

    /// Each tool's and each server's, by a name of its own.
    pub fn headers_mut(&mut self) -> impl Iterator<Item = (String, &mut Option<Headers>)> {
        let tools = self.tools.iter_mut().map(|(key, tool)| (format!("tools.{key}"), &mut tool.headers));
        tools.chain(self.servers.iter_mut().map(|(key, server)| (format!("mcp.{key}"), &mut server.headers)))
    }
}

/// Replaces each `{NAME}`. `value` is also told whether the place is in the path.
pub fn fill(template: &str, mut value: impl FnMut(&str, bool) -> Result<String, String>) -> Result<String, String> {
    let mut stretches = template.trim().split('{');
    let mut filled = stretches.next().unwrap_or_default().to_owned();
    for stretch in stretches {
        let (name, rest) = stretch.split_once('}').ok_or("a `{` is never closed")?;
        let text = value(name, !filled.contains('?'))?;
        filled.extend([&text, rest]);
    }
    Ok(filled)
}

/// No message quotes a value.
fn check_headers(headers: Option<&Headers>) -> Result<(), Problem> {
    for (name, value) in headers.into_iter().flatten() {
        let is_ours = ["host", "content-length", "transfer-encoding", "idempotency-key"].contains(&name.to_lowercase().as_str());
        if is_ours || name.parse::<reqwest::header::HeaderName>().is_err() {
            return Err(Problem::at("headers", "one of these can't be a header's name; write each as Name: value"));
        }
        if !value.expose().bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Err(Problem::at("headers", format!("the value of `{name}` holds an unusual character; copy it again")));
        }
    }
    Ok(())
}
