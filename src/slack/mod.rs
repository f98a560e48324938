//! Slack: a team's room in a channel, with its commands and buttons.

mod api;
mod buttons;
mod cards;
mod command;
mod events;
pub mod inbound;
mod mirror;
pub mod setup;
pub mod socket;
mod text;

use std::sync::Arc;

use async_trait::async_trait;
use channels::SendError;
use serde_json::{Value, json};

use self::api::Api;
use crate::actions::{self, Actor};
use crate::domain::slack::SlackTask;
use crate::gateway::Gateway;
use crate::gateway::above::{self, Finish};
use crate::gateway::catalog::Workspace;
use crate::store;

pub struct Bridge;

/// What is needed to act for one workspace.
struct Link<'a> {
    gateway: &'a Arc<Gateway>,
    workspace: Arc<Workspace>,
    api: Api,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Slack(#[from] SendError),
    #[error(transparent)]
    Store(#[from] store::Error),
}

type Result<T, E = Fault> = std::result::Result<T, E>;

#[async_trait]
impl above::Slack for Bridge {
    async fn work(&self, gateway: &Arc<Gateway>, workspace: Arc<Workspace>, task: SlackTask) -> store::Result<Finish> {
        let Some(api) = Api::of(gateway, &workspace.setup) else {
            return if let SlackTask::Mirror(room) = task {
                mirror::give_up(gateway, workspace.id, room).await
            } else {
                Ok(Finish::Done)
            };
        };
        let link = Link { gateway, workspace, api };
        // A click or a command must not take effect hours later.
        let outlasts_dead_token = !matches!(&task, SlackTask::Inbound(payload) if field(payload, "/type") != "event_callback");
        let done = match task {
            SlackTask::Inbound(payload) => inbound::handle(&link, &payload).await,
            SlackTask::Mirror(room) => mirror::run(&link, room).await,
            SlackTask::Call(conversation) => cards::call(&link, conversation).await,
            SlackTask::Review(id) => cards::review(&link, id).await,
        };
        match done {
            Ok(()) => Ok(Finish::Done),
            Err(Fault::Store(error)) => Err(error),
            Err(Fault::Slack(error)) => {
                tracing::warn!(workspace = link.workspace.slug, %error, "a call to Slack failed");
                Ok(match error {
                    SendError::Retry { after: Some(wait), .. } => Finish::TryAfter(wait),
                    SendError::Retry { .. } => Finish::TryAgain,
                    SendError::CredentialsDead(_) if outlasts_dead_token => Finish::TryAgain,
                    _ => Finish::Done,
                })
            }
        }
    }
}

impl Link<'_> {
    /// A Slack user is linked to the member of staff who has the same address. Guests and people of other companies never are.
    async fn actor(&self, user: &str) -> Result<Option<Actor>> {
        let (own, found) = (self.api.identity().await?, self.api.read("users.info", &[("user", user)]).await?);
        let is = |flag: &str| found.pointer(&format!("/user/{flag}")).and_then(Value::as_bool);
        let is_outsider = ["is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted"]
            .into_iter()
            .any(|flag| is(flag) == Some(true));
        if is_outsider || is("is_email_confirmed") == Some(false) || field(&found, "/user/team_id") != own.team {
            return Ok(None);
        }
        Ok(Actor::with_email(self.gateway, self.workspace.id, field(&found, "/user/profile/email")).await?)
    }

    /// As [`Self::actor`], and tells someone who is not linked so.
    async fn linked(&self, channel: &str, user: &str) -> Result<Option<Actor>> {
        let actor = self.actor(user).await?;
        if actor.is_none() {
            self.whisper(
                channel,
                user,
                "Only staff of this Sotto workspace can do that. Ask an admin to invite the address that you use in Slack.",
            )
            .await?;
        }
        Ok(actor)
    }

    async fn whisper(&self, channel: &str, user: &str, words: &str) -> Result<()> {
        Ok(self
            .api
            .write("chat.postEphemeral", &json!({ "channel": channel, "user": user, "text": text::escaped(words) }))
            .await
            .map(drop)?)
    }

    /// Tells the person why an action was refused.
    async fn settle<T>(&self, channel: &str, user: &str, result: actions::Result<T>) -> Result<()> {
        match result {
            Ok(_) => Ok(()),
            Err(actions::Error::Store(error)) => Err(error.into()),
            Err(why) => self.whisper(channel, user, &format!("That did not work: {why}.")).await,
        }
    }

    /// None without a public address.
    fn page(&self, path: &str) -> Option<String> {
        self.gateway.public_url.as_ref().map(|_| self.gateway.link_to(&format!("app/{}/{path}", self.workspace.slug)))
    }
}

/// Empty where it is missing.
fn field<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}
