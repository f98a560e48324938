//! Calls to the company's own systems.

mod http;
pub mod mcp;
mod sample;

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::{Map, Value};

use crate::domain::id::ReviewId;
use crate::domain::text::{clip, storable};
use crate::domain::tool::{Headers, SAMPLE_SCHEME, Tool, Toolbox};
use crate::domain::vault::digest;
use crate::domain::verified::Verified;
use crate::net::Net;

pub const TIMEOUT: Duration = Duration::from_secs(20);
pub const MOST_RESULT_BYTES: usize = 8_000;
const MOST_ARGUMENT_BYTES: usize = 8_000;
/// Shorter values, such as a version's number, are no secret and would be found in any text.
const LEAST_SECRET_BYTES: usize = 8;

pub type Arguments = Map<String, Value>;

#[derive(Debug)]
pub enum Answer {
    Done(String),
    /// It was not sent, or was refused.
    Failed(String),
    /// It may have taken effect.
    Unknown(String),
}

/// A tool as a plan has it, with today's credentials.
pub struct Prepared {
    pub key: String,
    pub tool: Tool,
    /// What the model is offered.
    pub schema: Value,
    /// A digest of where its calls go.
    pub target: String,
    validator: Option<jsonschema::Validator>,
    /// Its address and its headers. None where it is gone, or points elsewhere by now.
    route: Option<(String, Headers)>,
    net: Net,
}

impl Prepared {
    pub fn new(key: &str, tool: &Tool, live: &Toolbox, net: &Net) -> Self {
        let (schema, target) = (tool.offered_schema(), live.target(key, tool));
        let route = live.tools.get(key).filter(|today| live.target(key, today) == target).and_then(|today| match &today.server {
            Some(server) => {
                live.servers.get(server).map(|server| (server.url.clone(), server.headers.clone().unwrap_or_default()))
            }
            None => Some((today.url.clone()?, today.headers.clone().unwrap_or_default())),
        });
        let validator = jsonschema::options().should_validate_formats(true).build(&schema).ok();
        Self {
            key: key.to_owned(),
            tool: tool.clone(),
            schema,
            target: hex::encode(digest(target)),
            validator,
            route,
            net: net.clone(),
        }
    }

    pub fn is_offered(&self, verified: &Verified) -> bool {
        self.tool.bind.values().all(|handle| verified.get(*handle).is_some())
    }

    /// Checks what a model gave, and adds the bound arguments. The error is for that model.
    pub fn arguments(&self, mut given: Arguments, verified: &Verified) -> Result<Arguments, String> {
        // Some models send null for what they mean to leave out.
        let required = self.tool.required();
        given.retain(|name, value| !self.tool.bind.contains_key(name) && (!value.is_null() || required.contains(name)));
        // Whatever the schema allows: an undeclared argument could name another customer.
        if let Some(name) = given.keys().find(|name| self.schema.get("properties").and_then(|all| all.get(name)).is_none()) {
            return Err(format!("`{}` is not an argument of this tool.", clip(name, 100)));
        }
        let whole = Value::from(given.clone());
        if whole.to_string().len() > MOST_ARGUMENT_BYTES {
            return Err(format!("The arguments may have {MOST_ARGUMENT_BYTES} bytes."));
        }
        if let Err(error) = self.validator.as_ref().ok_or("The tool's schema is broken.")?.validate(&whole) {
            return Err(format!("The arguments are wrong at `{}`: {error}", error.instance_path()));
        }
        for (name, handle) in &self.tool.bind {
            given.insert(name.clone(), verified.get(*handle).ok_or_else(|| format!("This needs a verified {handle}."))?.into());
        }
        self.tool.url.as_deref().map_or(Ok(()), |template| http::address(template, &mut given.clone()).map(drop))?;
        Ok(given)
    }

    /// Makes one request, and never a second.
    pub async fn call(&self, arguments: Arguments, once: Option<ReviewId>) -> Answer {
        let Some((url, secrets)) = &self.route else { return Answer::Failed("The tool has been changed or removed.".to_owned()) };
        let mut headers = header_map(secrets);
        if let Some(key) = once.and_then(|key| HeaderValue::try_from(key.to_string()).ok()) {
            headers.insert("idempotency-key", key);
        }
        let mut answer = match url.strip_prefix(SAMPLE_SCHEME) {
            Some(path) => sample::call(path, &arguments),
            None if self.tool.server.is_some() => {
                mcp::call(&self.net, url, headers, (self.tool.name.as_deref().unwrap_or(&self.key), &self.tool), arguments).await
            }
            None => http::call(&self.net, self.tool.method.unwrap_or_default(), url, headers, arguments).await,
        };
        let (Answer::Done(text) | Answer::Failed(text) | Answer::Unknown(text)) = &mut answer;
        *text = storable(clip(&scrub(text, secrets), MOST_RESULT_BYTES).into_owned());
        answer
    }
}

fn header_map(secrets: &Headers) -> HeaderMap {
    secrets.iter().filter_map(|(name, value)| Some((name.parse().ok()?, value.expose().parse().ok()?))).collect()
}

/// Some servers quote a credential, with or without the word before it.
fn scrub(text: &str, secrets: &Headers) -> String {
    let secrets = secrets.values().filter_map(|value| value.expose().split_whitespace().last());
    secrets
        .filter(|secret| secret.len() >= LEAST_SECRET_BYTES)
        .fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
}
