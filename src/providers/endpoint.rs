//! One provider's address, key and limit on concurrent calls.

use std::time::Duration;

use channels::Secret;
use reqwest::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use url::Url;

use super::Failure;
use crate::domain::receipt::Usage;
use crate::domain::setup::Provider;
use crate::net::{Blocked, Net};

pub const OPENAI: &str = "https://api.openai.com/v1";
/// A full answer with its encrypted reasoning is some tens of kilobytes.
const MOST_ANSWER_BYTES: usize = 1 << 20;
const LISTING_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Endpoint {
    /// Or why the address may not be called.
    route: Result<(reqwest::Client, Url), String>,
    key: Option<Secret>,
    slots: Option<Semaphore>,
}

impl Endpoint {
    pub fn new(settings: &Provider, path: &str, net: &Net) -> Self {
        let base = settings.base_url.clone().map_or_else(|| Url::parse(OPENAI), Ok);
        let route = base.map_err(|error| error.to_string()).and_then(|mut url| {
            url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
            Ok((net.client(&url).map_err(|blocked| blocked.to_string())?, url))
        });
        let slots = settings.max_concurrent.and_then(|most| usize::try_from(most.get()).ok());
        Self { route, key: settings.api_key.clone(), slots: slots.map(|most| Semaphore::new(most.min(Semaphore::MAX_PERMITS))) }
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
        let (client, url) = self.route()?;
        let body = serde_json::to_vec(body).map_err(|error| Failure::Rejected(error.to_string()))?;
        let _slot = match &self.slots {
            Some(slots) => slots.acquire().await.ok(),
            None => None,
        };
        self.send(client.post(url).header(CONTENT_TYPE, "application/json").body(body)).await
    }

    pub async fn send(&self, mut request: reqwest::RequestBuilder) -> Result<Vec<u8>, Failure> {
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose());
        }
        let mut response = request.send().await.map_err(|error| network_failure(&error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| network_failure(&error))? {
            if body.len() + chunk.len() > MOST_ANSWER_BYTES {
                return Err(Failure::Lost(format!("the provider's answer is larger than {MOST_ANSWER_BYTES} bytes")));
            }
            body.extend_from_slice(&chunk);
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
    let outer: &(dyn std::error::Error + 'static) = error;
    let cause = std::iter::successors(outer.source(), |error| error.source()).last().unwrap_or(outer);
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
    prompt_tokens_details: Option<InputDetails>,
    input_tokens_details: Option<InputDetails>,
}

#[derive(Deserialize)]
struct InputDetails {
    cached_tokens: Option<u32>,
}

impl ReportedUsage {
    pub fn read(self) -> Option<Usage> {
        let count = |tokens: Option<u32>| usize::try_from(tokens.unwrap_or(0)).unwrap_or_default();
        let input = count(self.prompt_tokens.or(self.input_tokens));
        // Some servers leave reasoning out of the output, but not out of the total.
        let output = count(self.completion_tokens.or(self.output_tokens)).max(count(self.total_tokens).saturating_sub(input));
        let cached = count(self.prompt_tokens_details.or(self.input_tokens_details).and_then(|details| details.cached_tokens));
        (input > 0).then_some(Usage { input, output, cached })
    }
}

/// The names of the models that a provider serves.
pub async fn list_models(settings: &Provider, net: &Net) -> Result<Vec<String>, Failure> {
    #[derive(Deserialize)]
    struct List {
        data: Option<Vec<Entry>>,
    }
    #[derive(Deserialize)]
    struct Entry {
        id: String,
    }
    let endpoint = Endpoint::new(settings, "models", net);
    let (client, url) = endpoint.route()?;
    let list: List = parse(&endpoint.send(client.get(url).timeout(LISTING_TIMEOUT)).await?)?;
    Ok(list.data.into_iter().flatten().map(|entry| entry.id).collect())
}
