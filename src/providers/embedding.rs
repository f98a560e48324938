//! Texts to vectors, through OpenAI's embeddings API, a server that copies it, or Gemini's.

use serde::Deserialize;
use serde_json::json;

use super::Failure;
use super::endpoint::{Endpoint, parse};
use crate::domain::setup::{Dialect, Provider};
use crate::domain::text::clip;
use crate::knowledge::Vector;
use crate::net::Net;

/// Within the input limit of the usual models.
const TEXT_BYTES: usize = 2_000;
const MOST_ANSWER_BYTES: usize = 32 << 20;
const MOST_DIMENSIONS: usize = 16_384;

pub struct Embedder {
    endpoint: Endpoint,
    model: String,
    is_gemini: bool,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(alias = "embeddings")]
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: Option<usize>,
    #[serde(alias = "values")]
    embedding: Vec<f32>,
}

impl Embedder {
    /// Texts in one request.
    pub const BATCH: usize = 32;

    pub fn new(settings: &Provider, model: &str, net: &Net) -> Self {
        let is_gemini = settings.kind == Dialect::Gemini;
        let mut endpoint = Endpoint::new(settings, if is_gemini { "models" } else { "embeddings" }, net);
        endpoint.most_bytes = MOST_ANSWER_BYTES;
        let model = if is_gemini { model.trim_start_matches("models/") } else { model };
        Self { endpoint, model: model.to_owned(), is_gemini }
    }

    /// One for each text, in order.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vector>, Failure> {
        let (Self { endpoint, model, .. }, input) = (self, Vec::from_iter(texts.iter().map(|text| clip(text, TEXT_BYTES))));
        let body = if self.is_gemini {
            let request = |text| json!({ "model": format!("models/{model}"), "content": { "parts": [{ "text": text }] } });
            let requests = json!({ "requests": Vec::from_iter(input.iter().map(request)) });
            endpoint.post_below(Some(&format!("{model}:batchEmbedContents")), &requests).await?
        } else {
            endpoint.post(&json!({ "model": model, "input": input })).await?
        };
        let Answer { mut data } = parse(&body)?;
        if data.len() != texts.len() || data.iter().any(|item| !(1..=MOST_DIMENSIONS).contains(&item.embedding.len())) {
            return Err(Failure::Lost("the provider did not give one vector for each text".to_owned()));
        }
        data.sort_by_key(|item| item.index);
        Ok(data.iter().map(|item| Vector::of(&item.embedding)).collect())
    }
}
