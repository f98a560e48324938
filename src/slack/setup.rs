//! The app's manifest, and a check of what was made from it.

use channels::Finding;
use serde_json::{Value, json};

use super::api::Api;
use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::gateway::Gateway;

/// Each with what needs it.
const SCOPES: &[(&str, &str)] = &[
    ("app_mentions:read", "mentions"),
    ("channels:history", "threads in public channels"),
    ("groups:history", "threads in private channels"),
    ("im:history", "direct messages"),
    ("channels:read", "telling whether a public channel is shared"),
    ("groups:read", "telling whether a private channel is shared"),
    ("chat:write", "answers"),
    ("chat:write.customize", "agents' own names and avatars"),
    ("reactions:write", "the marks for seen and done"),
    ("commands", "/team"),
    ("users:read", "knowing who writes"),
    ("users:read.email", "linking people by their address"),
];

/// For the Events API at `hook`, or else for Socket Mode.
pub fn manifest(hook: Option<&str>) -> String {
    let with = |key: &str, mut part: Value| {
        part.as_object_mut().zip(hook).into_iter().for_each(|(fields, url)| drop(fields.insert(key.to_owned(), url.into())));
        part
    };
    let manifest = json!({
        "display_information": { "name": "Sotto" },
        "features": {
            "bot_user": { "display_name": "Sotto", "always_online": true },
            "app_home": { "messages_tab_enabled": true, "messages_tab_read_only_enabled": false },
            "slash_commands": [with("url", json!({ "command": "/team", "description": "Pick members of the team, and ask them", "should_escape": true }))],
        },
        "oauth_config": { "scopes": { "bot": Vec::from_iter(SCOPES.iter().map(|(scope, _)| scope)) } },
        "settings": {
            "socket_mode_enabled": hook.is_none(),
            "token_rotation_enabled": false,
            "interactivity": with("request_url", json!({ "is_enabled": true })),
            "event_subscriptions": with("request_url", json!({ "bot_events": ["app_mention", "message.channels", "message.groups", "message.im"] })),
        },
    });
    format!("{manifest:#}\n")
}

/// Without the first slash.
pub fn hook_path(slug: &str) -> String {
    format!("slack/{slug}")
}

pub async fn check(gateway: &Gateway, actor: &Actor) -> actions::Result<Vec<Finding>> {
    let setup = &actor.workspace(gateway, Role::Admin)?.setup;
    let api = Api::of(gateway, setup).ok_or_else(|| actions::Error::Conflict("Slack is not connected".to_owned()))?;
    let own = match api.identity().await {
        Ok(own) => own,
        Err(error) => return Ok(vec![Finding::Fault(format!("The bot token does not work: {error}."))]),
    };
    let mut findings = vec![Finding::Good(format!("The app is installed in {}.", own.team_name))];
    let missing = SCOPES.iter().filter(|(scope, _)| own.scopes.iter().all(|granted| granted != scope));
    findings.extend(missing.map(|(scope, need)| {
        Finding::Fault(format!("The scope `{scope}` is missing, which is for {need}. Add it, and reinstall the app."))
    }));
    if let Some(token) = &api.app.app_token {
        findings.extend(
            api.socket_address(token).await.err().map(|error| Finding::Fault(format!("The app token does not work: {error}."))),
        );
    }
    for (key, channel) in setup.teams.iter().filter_map(|(key, team)| Some((key, team.chat.slack_channel.as_ref()?))) {
        let (name, history) =
            (setup.team_name(key), api.read("conversations.history", &[("channel", channel), ("limit", "1")]).await);
        findings.push(match api.check_own(channel).await.and(history) {
            Ok(_) => Finding::Good(format!("{name} is linked to {channel}.")),
            Err(error) => Finding::Fault(format!("{name} can't use {channel}: {error}.")),
        });
    }
    Ok(findings)
}
