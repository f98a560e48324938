//! A token of Instagram's own login lasts 60 days, and is exchanged for a new one each week.

use reqwest::Method;
use serde_json::{Value, json};

use super::Messenger;
use super::settings::Variant;
use crate::json::Fields;
use crate::{Secret, SendError};

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1_000;
const RENEW_AFTER_MILLIS: i64 = 7 * DAY_MILLIS;
/// Meta renews none that is less than a day old, so a refusal means nothing at first.
const YOUNG_MILLIS: i64 = 2 * DAY_MILLIS;

impl Messenger {
    pub(super) async fn token(&self) -> Result<Secret, SendError> {
        Ok(self.last_renewal().await?.text("token").map_or_else(|| self.settings.access_token.clone(), Secret::from))
    }

    pub(super) async fn renew_token(&self) -> Result<(), SendError> {
        let (host, last) = (&self.graph.host, self.last_renewal().await?);
        let (renewed_at, first_try) = (last.number("at"), last.number("first_try"));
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
            Err(error) if renewed_at.is_some() || first_try.is_some_and(|at| host.now() - at > YOUNG_MILLIS) => Err(error),
            Err(_) if first_try.is_none() => {
                host.remember(&self.memory_key(), &json!({ "first_try": host.now() }).to_string()).await
            }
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
