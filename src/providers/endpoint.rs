//! One provider's address, key and limit on concurrent calls.

use channels::Secret;
use reqwest::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use url::Url;

use super::Failure;
use crate::domain::receipt::Usage;
use crate::domain::setup::{Dialect, Provider};
use crate::net::{Blocked, Net, cause, read_body};

/// A full answer with its encrypted reasoning is some tens of kilobytes.
const MOST_ANSWER_BYTES: usize = 1 << 20;
const ANTHROPIC_VERSION: &str = "2023-06-01";

pub(super) struct Endpoint {
    /// Or why the address may not be called.
    route: Result<(reqwest::Client, Url), String>,
    dialect: Dialect,
    key: Option<Secret>,
    slots: Option<Semaphore>,
    pub most_bytes: usize,
}

impl Endpoint {
    pub fn new(settings: &Provider, path: &str, net: &Net) -> Self {
        let base = settings.base_url.clone().map_or_else(|| Url::parse(settings.kind.usual_url()), Ok);
        let route = base.map_err(|error| error.to_string()).and_then(|mut url| {
            url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
            Ok((net.provider_client(&url).map_err(|blocked| blocked.to_string())?, url))
        });
        let slots = settings.max_concurrent.and_then(|most| usize::try_from(most.get()).ok());
        Self {
            route,
            most_bytes: MOST_ANSWER_BYTES,
            dialect: settings.kind,
            key: settings.api_key.clone(),
            slots: slots.map(|most| Semaphore::new(most.min(Semaphore::MAX_PERMITS))),
        }
    }

    pub fn is_at(&self, domain: &str) -> bool {
        self.route
            .as_ref()
            .is_ok_and(|(_, url)| url.domain().and_then(|host| host.strip_suffix(domain)).is_some_and(|sub| sub.ends_with('.')))
    }

    pub fn route(&self) -> Result<(reqwest::Client, Url), Failure> {
        self.route.clone().map_err(Failure::Rejected)
    }

    pub async fn post(&self, body: &impl Serialize) -> Result<Vec<u8>, Failure> {
        self.post_below(None, body).await
    }

    /// `segment` is escaped, and added to the path.
    pub async fn post_below(&self, segment: Option<&str>, body: &impl Serialize) -> Result<Vec<u8>, Failure> {
        let (client, mut url) = self.route()?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(segment);
        }
        let body = serde_json::to_vec(body).map_err(|error| Failure::Rejected(error.to_string()))?;
        let _slot = match &self.slots {
            Some(slots) => slots.acquire().await.ok(),
            None => None,
        };
        self.send(client.post(url).header(CONTENT_TYPE, "application/json").body(body)).await
    }

    pub async fn send(&self, mut request: reqwest::RequestBuilder) -> Result<Vec<u8>, Failure> {
        if let Some(key) = &self.key {
            request = match self.dialect {
                Dialect::ChatCompletions | Dialect::Responses => request.bearer_auth(key.expose()),
                Dialect::Anthropic => request.header("x-api-key", key.expose()),
                Dialect::Gemini => request.header("x-goog-api-key", key.expose()),
            };
        }
        if self.dialect == Dialect::Anthropic {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        let mut response = request.send().await.map_err(|error| network_failure(&error))?;
        let (body, is_whole) = read_body(&mut response, self.most_bytes).await.map_err(|error| network_failure(&error))?;
        if !is_whole {
            return Err(Failure::Lost(format!("the provider's answer is larger than {} bytes", self.most_bytes)));
        }
        if response.status().is_success() {
            return Ok(body);
        }
        Err(Failure::from_answer(response.status().as_u16(), response.headers(), &self.scrub(&String::from_utf8_lossy(&body))))
    }

    /// Some providers quote the key in their errors.
    pub fn scrub(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key.expose(), "[key]"))
    }

    pub fn embedded_failure(&self, error: &serde_json::Value) -> Failure {
        Failure::from_embedded(&serde_json::from_str(&self.scrub(&error.to_string())).unwrap_or_default())
    }
}

fn network_failure(error: &reqwest::Error) -> Failure {
    let cause = cause(error);
    if cause.is::<Blocked>() {
        Failure::Rejected(cause.to_string())
    } else if error.is_connect() {
        Failure::Passing { wait: None, detail: format!("no connection to the provider: {cause}") }
    } else {
        Failure::Lost(format!("no answer from the provider: {cause}"))
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Failure> {
    // serde's own message may quote the answer.
    serde_json::from_slice(json)
        .ok()
        .ok_or_else(|| Failure::Lost("the provider's answer is not in the shape of its API".to_owned()))
}

/// Token counts, under either of OpenAI's sets of names.
#[derive(Deserialize)]
pub(super) struct ReportedUsage {
    prompt_tokens: Option<u32>,
    input_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    output_tokens: Option<u32>,
    total_tokens: Option<u32>,
    /// DeepSeek's name.
    prompt_cache_hit_tokens: Option<u32>,
    prompt_tokens_details: Option<InputDetails>,
    input_tokens_details: Option<InputDetails>,
}

#[derive(Default, Deserialize)]
struct InputDetails {
    cached_tokens: Option<u32>,
    cache_write_tokens: Option<u32>,
}

impl ReportedUsage {
    pub fn read(self) -> Option<Usage> {
        let input = count(self.prompt_tokens.or(self.input_tokens));
        // Some servers leave reasoning out of the output, but not out of the total.
        let output = count(self.completion_tokens.or(self.output_tokens)).max(count(self.total_tokens).saturating_sub(input));
        let details = self.prompt_tokens_details.or(self.input_tokens_details).unwrap_or_default();
        let (cached, cache_written) =
            (count(details.cached_tokens.or(self.prompt_cache_hit_tokens)), count(details.cache_write_tokens));
        (input > 0).then_some(Usage { input, output, cached, cache_written })
    }
}

pub(super) fn count(tokens: Option<u32>) -> usize {
    tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or_default()
}
