use std::sync::Arc;

use serde_json::{Map, Value};

use super::file::merge_settings;
use super::setup::edit;
use super::{Actor, Result};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::slack::SlackApp;
use crate::gateway::Gateway;

/// `settings` are as in the workspace file. With none, Slack is disconnected.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, settings: Option<Map<String, Value>>) -> Result<()> {
    // Whoever chooses the app vouches for who is who in it, and an admin must not pass for an owner.
    edit(gateway, actor, Role::Owner, move |_, setup| Ok(put(setup, settings)?)).await
}

pub(super) fn put(setup: &mut Setup, settings: Option<Map<String, Value>>) -> Result<(), Problem> {
    let merged = settings.map(|given| merge_settings(given, setup.slack.as_ref(), SlackApp::SECRETS, SlackApp::ADDRESSES));
    setup.slack = merged.transpose().map_err(|problem| problem.under("slack"))?;
    Ok(())
}
