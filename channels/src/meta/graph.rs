//! Calls to the Graph API.

use std::convert::identity;
use std::sync::Arc;

use hmac::{Hmac, KeyInit, Mac};
use reqwest::multipart::Form;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;
use sha2::Sha256;
use url::Url;

use crate::json::Fields;
use crate::{Finding, Host, Secret, SendError, http};

pub(crate) const FACEBOOK: &str = "https://graph.facebook.com";
const VERSION: &str = "v26.0";

pub(crate) struct Graph {
    pub host: Arc<dyn Host>,
    /// Without the version.
    pub base: String,
    /// Each platform has its own codes.
    classify: fn(&Value, String) -> SendError,
}

impl Graph {
    pub fn new(host: Arc<dyn Host>, api_base: Option<&Url>, usual: &str, classify: fn(&Value, String) -> SendError) -> Self {
        Self { host, base: api_base.map_or(usual, Url::as_str).trim_end_matches('/').to_owned(), classify }
    }

    pub async fn get(&self, token: &Secret, path: &str) -> Result<Value, SendError> {
        self.call(Method::GET, token, &format!("{VERSION}/{path}"), identity).await
    }

    pub async fn post(&self, token: &Secret, path: &str, body: &Value) -> Result<Value, SendError> {
        self.call(Method::POST, token, &format!("{VERSION}/{path}"), |request| request.json(body)).await
    }

    /// With a wrong secret every webhook is refused. Meta says so if a call carries a proof that was made from it.
    pub async fn check_secret(&self, token: &Secret, path: &str, app_secret: &Secret) -> Option<Finding> {
        let proof = Hmac::<Sha256>::new_from_slice(app_secret.expose().as_bytes()).ok()?.chain_update(token.expose()).finalize();
        let error = self.get(token, &format!("{path}?appsecret_proof={}", hex::encode(proof.into_bytes()))).await.err()?;
        let fault = "`app_secret` is not that of the token's app, so no message can come in. Copy it again.";
        error.to_string().contains("appsecret_proof").then(|| Finding::Fault(fault.to_owned()))
    }

    pub async fn upload(&self, token: &Secret, path: &str, form: Form) -> Result<Value, SendError> {
        self.call(Method::POST, token, &format!("{VERSION}/{path}"), |request| request.multipart(form)).await
    }

    pub async fn call(
        &self,
        method: Method,
        token: &Secret,
        path: &str,
        with_body: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Value, SendError> {
        let url = Url::parse(&format!("{}/{path}", self.base)).map_err(|error| SendError::Refused(error.to_string()))?;
        let client = self.host.client(&url).map_err(SendError::CredentialsDead)?;
        let (status, answer) = http::call(with_body(client.request(method, url).bearer_auth(token.expose()))).await?;
        let (error, bare) = (answer.at("error"), format!("Meta answered {status}"));
        // Meta quotes a token that it can't read.
        let told = || reason(error).replace(token.expose(), "[token]");
        match status {
            StatusCode::TOO_MANY_REQUESTS => Err(SendError::retry(bare)),
            _ if error.has("code") => Err((self.classify)(error, told())),
            _ if status.is_success() => Ok(answer),
            _ if status.is_server_error() => Err(SendError::OutcomeUnknown(bare)),
            StatusCode::UNAUTHORIZED => Err(SendError::CredentialsDead(bare)),
            _ => Err(SendError::Refused(bare)),
        }
    }
}

/// One of Meta's errors, for staff.
pub(crate) fn reason(error: &Value) -> String {
    let words: Vec<_> =
        [error.text("message").or(error.text("title")), error.text("error_data/details")].into_iter().flatten().collect();
    let code: Vec<_> = [error.text("code"), error.text("error_subcode")].into_iter().flatten().collect();
    format!("{} (Meta's error {})", words.join(": "), code.join("/"))
}

/// An acceptance that names no message proves nothing.
pub(crate) fn message_id(id: Option<String>) -> Result<String, SendError> {
    id.ok_or_else(|| SendError::OutcomeUnknown("Meta's answer could not be read".to_owned()))
}
