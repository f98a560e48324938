//! The names of the models that a provider serves.

use std::time::Duration;

use serde::Deserialize;

use super::Failure;
use super::endpoint::{Endpoint, parse};
use crate::domain::setup::{Dialect, Provider};
use crate::net::Net;

const TIMEOUT: Duration = Duration::from_secs(5);
/// The most that either of those that page allows.
const PAGE: usize = 1_000;
/// A router describes each of hundreds of models.
const MOST_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
struct List {
    data: Option<Vec<Entry>>,
    models: Option<Vec<GeminiEntry>>,
}

#[derive(Deserialize)]
struct Entry {
    id: String,
}

#[derive(Deserialize)]
struct GeminiEntry {
    name: String,
}

pub async fn list_models(settings: &Provider, net: &Net) -> Result<Vec<String>, Failure> {
    let mut endpoint = Endpoint::new(settings, "models", net);
    endpoint.most_bytes = MOST_BYTES;
    let (client, url) = endpoint.route()?;
    let request = match settings.kind {
        Dialect::Anthropic => client.get(url).query(&[("limit", PAGE)]),
        Dialect::Gemini => client.get(url).query(&[("pageSize", PAGE)]),
        _ => client.get(url),
    };
    let List { data, models } = parse(&endpoint.send(request.timeout(TIMEOUT)).await?)?;
    Ok(match data {
        Some(entries) => entries.into_iter().map(|entry| entry.id).collect(),
        None => models.iter().flatten().map(|entry| entry.name.trim_start_matches("models/").to_owned()).collect(),
    })
}
