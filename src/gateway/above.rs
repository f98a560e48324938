//! What the gateway is handed by the layers above it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value};

use super::Gateway;
use super::catalog::Workspace;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::room::floor::Cue;
use crate::domain::room::venue::Venue;
use crate::domain::setup::Setup;
use crate::domain::slack::SlackTask;
use crate::providers::Tool;
use crate::store::Result;

pub use super::jobs::Finish;

/// One agent's work in a room.
#[derive(Clone)]
pub struct Errand {
    pub workspace: WorkspaceId,
    pub room: ConversationId,
    pub work: ConversationId,
}

/// Tools that change Sotto itself.
#[async_trait]
pub trait Powers: Send + Sync {
    fn offer(&self, setup: &Setup, venue: &Venue, cue: &Cue) -> Vec<Tool>;

    /// Either text is for the model.
    async fn call(
        &self,
        gateway: &Arc<Gateway>,
        errand: &Errand,
        name: &str,
        arguments: Map<String, Value>,
    ) -> std::result::Result<String, String>;
}

#[async_trait]
pub trait Slack: Send + Sync {
    async fn work(&self, gateway: &Arc<Gateway>, workspace: Arc<Workspace>, task: SlackTask) -> Result<Finish>;
}
