//! What a mail server is shown: a password, or an OAuth2 token that is renewed as it runs out.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::server::Server;
use super::settings::OAuth;
use crate::json::Fields;
use crate::{Host, Secret, SendError, http};

const RENEW_EARLY_MILLIS: i64 = 60_000;
const USUAL_SECONDS: i64 = 3_600;

pub(super) struct Logins {
    host: Arc<dyn Host>,
    address: String,
    oauth: Option<OAuth>,
    /// With the time at which it is renewed.
    token: Mutex<Option<(Secret, i64)>>,
}

pub(super) struct Login {
    pub user: String,
    pub secret: Secret,
    pub is_token: bool,
}

impl Logins {
    pub fn new(host: Arc<dyn Host>, address: String, oauth: Option<OAuth>) -> Self {
        Self { host, address, oauth, token: Mutex::default() }
    }

    /// Runs `attempt`, and once more with a new token if the server refuses one that we had kept.
    pub async fn sign_in<T, F>(&self, server: &Server, attempt: impl Fn(Option<Login>) -> F) -> Result<T, SendError>
    where
        F: Future<Output = Result<T, SendError>>,
    {
        let login =
            |secret, is_token| Login { user: server.user.clone().unwrap_or_else(|| self.address.clone()), secret, is_token };
        let Some(oauth) = self.oauth.as_ref().filter(|_| server.password.is_none()) else {
            return attempt(server.password.clone().map(|password| login(password, false))).await;
        };
        let (token, was_kept) = self.token(oauth, None).await?;
        match attempt(Some(login(token.clone(), true))).await {
            Err(SendError::CredentialsDead(_)) if was_kept => {
                attempt(Some(login(self.token(oauth, Some(&token)).await?.0, true))).await
            }
            outcome => outcome,
        }
    }

    async fn token(&self, oauth: &OAuth, refused: Option<&Secret>) -> Result<(Secret, bool), SendError> {
        let mut kept = self.token.lock().await;
        if let Some((token, _)) = kept.as_ref().filter(|(token, until)| self.host.now() < *until && Some(token) != refused) {
            return Ok((token.clone(), true));
        }
        // No mail has left, whatever became of this request.
        let fresh = self.request_token(oauth).await.map_err(|error| match error {
            SendError::CredentialsDead(_) => error,
            other => SendError::retry(format!("no OAuth2 token: {other}")),
        })?;
        Ok((kept.insert(fresh).0.clone(), false))
    }

    async fn request_token(&self, oauth: &OAuth) -> Result<(Secret, i64), SendError> {
        // Microsoft hands out a new refresh token each time, and lets the first one run out.
        let memory_key = oauth.refresh_token.as_ref().map(|first| format!("refresh token {}", first.fingerprint()));
        let newest = match &memory_key {
            Some(key) => self.host.recall(key).await?,
            None => None,
        };
        let refresh_token = newest.as_deref().or(oauth.refresh_token.as_ref().map(Secret::expose));
        let form = [
            ("grant_type", Some(if refresh_token.is_some() { "refresh_token" } else { "client_credentials" })),
            ("client_id", Some(&oauth.client_id)),
            ("client_secret", oauth.client_secret.as_ref().map(Secret::expose)),
            ("refresh_token", refresh_token),
            ("scope", oauth.scope.as_deref()),
        ];
        let client = self.host.client(&oauth.token_url).map_err(SendError::CredentialsDead)?;
        let (status, answer) = http::call(client.post(oauth.token_url.clone()).form(&form)).await?;
        let Some(token) = answer.text("access_token") else {
            let reason = format!("the token server answered {status} {}", answer.word("error"));
            let lasts = status.is_client_error() && status.as_u16() != 429;
            return Err(if lasts { SendError::CredentialsDead(reason) } else { SendError::retry(reason) });
        };
        if let Some((key, next)) = memory_key.zip(answer.text("refresh_token")) {
            self.host.remember(&key, &next).await?;
        }
        let millis = answer.number("expires_in").unwrap_or(USUAL_SECONDS).saturating_mul(1_000);
        Ok((token.into(), self.host.now().saturating_add(millis) - RENEW_EARLY_MILLIS))
    }
}
