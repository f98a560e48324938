//! A workspace's Slack app.

use channels::Secret;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::id::{ConversationId, ReviewId};
use super::problem::Problem;
use super::setup::{Settings, Setup};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SlackApp {
    pub bot_token: Secret,
    /// For Socket Mode.
    pub app_token: Option<Secret>,
    /// For the Events API.
    pub signing_secret: Option<Secret>,
    #[serde(default, deserialize_with = "channels::base_url")]
    pub api_base: Option<Url>,
}

/// Work for the job that speaks with Slack.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SlackTask {
    /// An event, a command or a click, as it came.
    Inbound(Value),
    /// Sends what this room has for Slack.
    Mirror(ConversationId),
    /// A customer's conversation needs a person.
    Call(ConversationId),
    /// One of a customer's conversation.
    Review(ReviewId),
}

impl SlackApp {
    pub const SECRETS: &[&str] = &["bot_token", "app_token", "signing_secret"];
    pub const ADDRESSES: &[&str] = &["api_base"];

    pub fn parse(settings: &Settings) -> Result<Self, Problem> {
        let app: Self = channels::read(settings.whole())?;
        for (key, token, start) in [("bot_token", Some(&app.bot_token), "xoxb-"), ("app_token", app.app_token.as_ref(), "xapp-")]
        {
            if token.is_some_and(|it| !it.expose().starts_with(start) || !it.expose().bytes().all(|byte| byte.is_ascii_graphic()))
            {
                return Err(Problem::at(key, format!("this token starts with `{start}`; copy it again")));
            }
        }
        if app.app_token.is_none() && app.signing_secret.is_none() {
            return Err(Problem::at(
                "app_token",
                "give an `app_token` for Socket Mode, or a `signing_secret` for the Events API",
            ));
        }
        Ok(app)
    }
}

impl Setup {
    pub fn slack_app(&self) -> Option<SlackApp> {
        SlackApp::parse(self.slack.as_ref()?).ok()
    }

    /// The key of the team whose room is linked to this channel.
    pub fn linked_to(&self, channel: &str) -> Option<&String> {
        self.teams.iter().find(|(_, team)| team.chat.slack_channel.as_deref() == Some(channel)).map(|(key, _)| key)
    }
}
