//! What the adapters' HTTP calls have in common.

use std::error::Error;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

use crate::{Download, Host, Secret, SendError};

const CALL_TIMEOUT: Duration = Duration::from_secs(40);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);
const MOST_ANSWER_BYTES: usize = 1 << 20;
const MOST_REDIRECTS: usize = 3;

/// The answer is null where it is no JSON.
pub(crate) async fn call(request: RequestBuilder) -> Result<(StatusCode, Value), SendError> {
    let response = request.timeout(CALL_TIMEOUT).send().await.map_err(failure)?;
    let status = response.status();
    let body = collect(response.bytes_stream().map_err(failure), MOST_ANSWER_BYTES).await?;
    Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
}

/// `token_for` says which of the addresses on the way may see a token.
pub(crate) async fn download(
    host: &dyn Host,
    address: &str,
    token_for: impl Fn(&Url) -> Option<Secret>,
) -> Result<Download, SendError> {
    let refused = |error| SendError::Refused(format!("its address can't be read: {error}"));
    let mut url = Url::parse(address).map_err(refused)?;
    for _ in 0..=MOST_REDIRECTS {
        let mut request = host.client(&url).map_err(SendError::Refused)?.get(url.clone()).timeout(DOWNLOAD_TIMEOUT);
        if let Some(token) = token_for(&url) {
            request = request.bearer_auth(token.expose());
        }
        let response = request.send().await.map_err(failure)?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let (status, mime) = (response.status(), header(CONTENT_TYPE));
        match header(LOCATION).filter(|_| status.is_redirection()) {
            Some(next) => url = url.join(&next).map_err(refused)?,
            None if status.is_success() => {
                let bytes = collect(response.bytes_stream().map_err(failure), host.most_attachment_bytes()).await?;
                return Ok(Download { bytes, mime });
            }
            None => return Err(SendError::retry(format!("the platform answered {status}"))),
        }
    }
    Err(SendError::Refused("its address leads in circles".to_owned()))
}

pub(crate) async fn collect(
    chunks: impl Stream<Item = Result<impl AsRef<[u8]>, SendError>>,
    most: usize,
) -> Result<Vec<u8>, SendError> {
    let (mut chunks, mut bytes) = (pin!(chunks), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        if bytes.len() + chunk.as_ref().len() > most {
            return Err(SendError::Refused(format!("it is larger than {most} bytes")));
        }
        bytes.extend_from_slice(chunk.as_ref());
    }
    Ok(bytes)
}

fn failure(error: reqwest::Error) -> SendError {
    network_failure(&error, error.is_connect() || error.is_builder())
}

pub(crate) fn network_failure(error: &dyn Error, never_left: bool) -> SendError {
    // The outermost error quotes the URL, which may hold a token.
    let cause = std::iter::successors(error.source(), |&error| error.source()).last();
    let cause = cause.map_or_else(|| "unknown cause".to_owned(), ToString::to_string);
    if never_left {
        SendError::retry(format!("no connection: {cause}"))
    } else {
        SendError::OutcomeUnknown(format!("no answer: {cause}"))
    }
}
