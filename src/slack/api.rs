//! Slack's Web API.

use std::time::Duration;

use channels::{Secret, SendError};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use super::field;
use crate::domain::clock::Clock;
use crate::domain::setup::Setup;
use crate::domain::slack::SlackApp;
use crate::gateway::Gateway;
use crate::net::{Net, cause, named_wait, read_body};

const USUAL_BASE: &str = "https://slack.com";
const TIMEOUT: Duration = Duration::from_secs(20);
const MOST_ANSWER_BYTES: usize = 4 << 20;
/// A rate limit is waited out this often, and this long at most, before the job is put off.
const WAITS: (usize, Duration) = (5, Duration::from_secs(60));

pub(super) struct Api {
    pub app: SlackApp,
    net: Net,
    clock: Clock,
    identity: OnceCell<Identity>,
}

pub(super) struct Identity {
    pub team: String,
    pub team_name: String,
    pub bot_user: String,
    pub scopes: Vec<String>,
}

impl Api {
    pub fn of(gateway: &Gateway, setup: &Setup) -> Option<Self> {
        Some(Self { app: setup.slack_app()?, net: gateway.net.clone(), clock: gateway.clock.clone(), identity: OnceCell::new() })
    }

    pub async fn identity(&self) -> Result<&Identity, SendError> {
        let ask = async || {
            let (it, scopes) = self.call("auth.test", &self.app.bot_token, |request| request).await.map_err(repeatable)?;
            let [team, team_name, bot_user] = ["/team_id", "/team", "/user_id"].map(|key| field(&it, key).to_owned());
            Ok(Identity { team, team_name, bot_user, scopes: scopes.split(',').map(|scope| scope.trim().to_owned()).collect() })
        };
        self.identity.get_or_try_init(ask).await
    }

    pub async fn read(&self, method: &str, fields: &[(&str, &str)]) -> Result<Value, SendError> {
        Ok(self.call(method, &self.app.bot_token, |request| request.form(fields)).await.map_err(repeatable)?.0)
    }

    pub async fn write(&self, method: &str, body: &Value) -> Result<Value, SendError> {
        let json =
            |request: RequestBuilder| request.header("content-type", "application/json; charset=utf-8").body(body.to_string());
        Ok(self.call(method, &self.app.bot_token, json).await?.0)
    }

    /// Returns its `ts`.
    pub async fn post(&self, mut message: Value) -> Result<String, SendError> {
        message.as_object_mut().into_iter().for_each(|fields| {
            fields.retain(|_, value| !value.is_null());
            fields.extend(["unfurl_links", "unfurl_media"].map(|key| (key.to_owned(), false.into())));
        });
        Ok(field(&self.write("chat.postMessage", &message).await?, "/ts").to_owned())
    }

    /// What staff say, and what customers do, is not for another company.
    pub async fn check_own(&self, channel: &str) -> Result<(), SendError> {
        let about = self.read("conversations.info", &[("channel", channel)]).await?;
        let is_shared = ["is_ext_shared", "is_pending_ext_shared"]
            .iter()
            .any(|flag| about.pointer(&format!("/channel/{flag}")) == Some(&true.into()));
        if is_shared { Err(SendError::Refused("the channel is shared with another company".to_owned())) } else { Ok(()) }
    }

    pub async fn socket_address(&self, token: &Secret) -> Result<Url, SendError> {
        let (answer, _) = self.call("apps.connections.open", token, |request| request).await.map_err(repeatable)?;
        field(&answer, "/url").parse().map_err(SendError::retry)
    }

    /// With the granted scopes.
    async fn call(
        &self,
        method: &str,
        token: &Secret,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<(Value, String), SendError> {
        let base = self.app.api_base.as_ref().map_or(USUAL_BASE, |base| base.as_str().trim_end_matches('/'));
        let url: Url = format!("{base}/api/{method}").parse().map_err(SendError::retry)?;
        let client = self.net.guarded_client(&url).map_err(|blocked| SendError::CredentialsDead(blocked.to_string()))?;
        for _ in 0..WAITS.0 {
            match send(fill(client.post(url.clone()).bearer_auth(token.expose()).timeout(TIMEOUT))).await {
                Err(SendError::Retry { after: Some(wait), .. }) if wait <= WAITS.1 => self.clock.sleep(wait).await,
                other => return other,
            }
        }
        Err(SendError::retry("Slack is limiting the rate"))
    }
}

async fn send(request: RequestBuilder) -> Result<(Value, String), SendError> {
    let lost = |error: reqwest::Error| match cause(&error).to_string() {
        why if error.is_connect() => SendError::retry(why),
        why => SendError::OutcomeUnknown(why),
    };
    let mut response = request.send().await.map_err(lost)?;
    let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned();
    let (status, scopes, wait) = (response.status(), header("x-oauth-scopes"), named_wait(response.headers()));
    if !status.is_success() {
        let after = (status == StatusCode::TOO_MANY_REQUESTS).then(|| wait.unwrap_or(Duration::from_secs(1)));
        return Err(SendError::Retry { after, reason: format!("Slack answered {status}") });
    }
    let (body, _) = read_body(&mut response, MOST_ANSWER_BYTES).await.map_err(lost)?;
    let answer: Value = serde_json::from_slice(&body).map_err(|error| SendError::OutcomeUnknown(error.to_string()))?;
    Err(match field(&answer, "/error") {
        _ if answer.get("ok") == Some(&true.into()) => return Ok((answer, scopes)),
        "missing_scope" => SendError::CredentialsDead(format!(
            "the app lacks the scope {}; add it, and reinstall the app",
            field(&answer, "/needed")
        )),
        error @ ("invalid_auth" | "not_authed" | "token_revoked" | "account_inactive") => {
            SendError::CredentialsDead(format!("Slack refuses the token ({error})"))
        }
        error @ ("ratelimited" | "internal_error" | "service_unavailable") => SendError::retry(error),
        "not_in_channel" => SendError::Refused("the app is not in the channel; invite it there".to_owned()),
        error => SendError::Refused(format!("Slack answered `{error}`")),
    })
}

/// For a call that changes nothing.
fn repeatable(error: SendError) -> SendError {
    if let SendError::OutcomeUnknown(why) = error { SendError::retry(why) } else { error }
}
