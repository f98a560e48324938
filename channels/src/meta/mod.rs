//! What WhatsApp, Messenger and Instagram share.

pub(crate) mod graph;
pub(crate) mod hook;

use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{BadSetting, Secret};

pub(crate) const SECRETS: &[&str] = &["access_token", "app_secret", "verify_token"];
pub(crate) const WINDOW: Duration = Duration::from_hours(24);
pub(crate) const STANDBY: &str = "Another app holds this conversation on the platform.";

/// An id, with or without quotes. It stands in paths.
pub(crate) fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let id = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit());
    is_id.then_some(id).ok_or_else(|| Error::custom("this is not an id; copy its digits from Meta's dashboard"))
}

pub(crate) fn check_token(token: &Secret) -> Result<(), BadSetting> {
    let is_plain = token.expose().bytes().all(|byte| byte.is_ascii_graphic());
    is_plain
        .then_some(())
        .ok_or_else(|| BadSetting::new("access_token", "the token holds a space or an unusual character; copy it again"))
}
