//! A token of Instagram's own login lasts 60 days, and is exchanged for a new one each week.

use reqwest::Method;
use serde_json::{Value, json};

use super::Messenger;
use super::settings::Variant;
use crate::json::Fields;
use crate::{Secret, SendError};

const RENEW_AFTER_MILLIS: i64 = 7 * 24 * 60 * 60 * 1_000;

impl Messenger {
    pub(super) async fn token(&self) -> Result<Secret, SendError> {
        Ok(self.last_renewal().await?.text("token").map_or_else(|| self.settings.access_token.clone(), Secret::from))
    }

    pub(super) async fn renew_token(&self) -> Result<(), SendError> {
        let (host, renewed_at) = (&self.graph.host, self.last_renewal().await?.number("at"));
        if self.settings.variant != Variant::InstagramLogin || renewed_at > Some(host.now() - RENEW_AFTER_MILLIS) {
            return Ok(());
        }
        let token = self.token().await?;
        let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("access_token", token.expose()).finish();
        let answer = self
            .graph
            .call(
                Method::GET,
                &token,
                &format!("refresh_access_token?grant_type=ig_refresh_token&{query}"),
                std::convert::identity,
            )
            .await;
        match answer.map(|answer| answer.text("access_token")) {
            Ok(Some(token)) => host.remember(&self.memory_key(), &json!({ "token": token, "at": host.now() }).to_string()).await,
            Err(error) if renewed_at.is_some() => Err(error),
            // One that the owner has just made must be a day old first.
            _ => Ok(()),
        }
    }

    async fn last_renewal(&self) -> Result<Value, SendError> {
        if self.settings.variant != Variant::InstagramLogin {
            return Ok(Value::Null);
        }
        Ok(self.graph.host.recall(&self.memory_key()).await?.and_then(|stored| stored.parse().ok()).unwrap_or_default())
    }

    /// A token that the owner puts in starts afresh.
    fn memory_key(&self) -> String {
        format!("token {}", self.settings.access_token.fingerprint())
    }
}
