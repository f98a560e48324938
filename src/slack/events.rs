//! A message in a linked channel, or to the app itself.

use serde_json::Value;

use super::{Link, Result, field, text};
use crate::actions::room::{self, Saying};
use crate::domain::room::post::SlackPlace;
use crate::domain::room::venue::Venue;
use crate::domain::room::{RoomKey, mention};
use crate::domain::setup::Setup;
use crate::domain::text::storable;
use crate::store::{self, Conn};

/// By a person, and no edit.
pub(super) fn is_said(payload: &Value) -> bool {
    ["message", "app_mention"].contains(&field(payload, "/event/type"))
        && ["", "file_share", "thread_broadcast"].contains(&field(payload, "/event/subtype"))
        && field(payload, "/event/bot_id").is_empty()
        && payload.get("is_ext_shared_channel") != Some(&true.into())
}

pub(super) fn is_direct(payload: &Value) -> bool {
    field(payload, "/event/channel_type") == "im"
}

/// A mention comes twice, and both copies give the same result.
pub(super) async fn message(link: &Link<'_>, payload: &Value) -> Result<()> {
    let [channel, user, raw, ts, first] =
        ["channel", "user", "text", "ts", "thread_ts"].map(|key| field(payload, &format!("/event/{key}")));
    let (own, id, setup) = (link.api.identity().await?, link.workspace.id, &link.workspace.setup);
    let [here, first] = [ts, first].map(|ts| SlackPlace { channel: storable(channel.to_owned()), ts: storable(ts.to_owned()) });
    let place = here.clone();
    let load = move |c: &mut Conn| Ok((store::room::in_slack(c, id, &place)?, store::room::in_slack(c, id, &first)?));
    let (stored, thread) = link.gateway.store.read(load).await?;
    let is_asked =
        is_direct(payload) || raw.contains(&format!("<@{}>", own.bot_user)) || raw.contains(&format!("<@{}|", own.bot_user));
    if stored.is_some() || field(payload, "/team_id") != own.team || (!is_asked && thread.is_none()) {
        return Ok(());
    }
    let Some(actor) = (if is_direct(payload) || field(payload, "/event/type") == "app_mention" {
        link.linked(channel, user).await?
    } else {
        link.actor(user).await?
    }) else {
        return Ok(());
    };
    let files = payload.pointer("/event/files").and_then(Value::as_array).into_iter().flatten();
    let words = files.fold(text::typed(raw, &own.bot_user), |words, file| {
        format!("{words}\n[The file {} stays in Slack]", Value::from(field(file, "/name")))
    });
    let words = if words.is_empty() { "Hello".to_owned() } else { words };
    let name = match (thread, setup.linked_to(channel)) {
        (Some((room, ..)), _) => Some(room.to_string()),
        (None, Some(team)) => Some(RoomKey::Team(team.clone()).to_string()),
        (None, None) => direct_chat(setup, &words).map(|agent| RoomKey::Agent(agent.clone()).to_string()),
    };
    let Some(name) = name else { return link.whisper(channel, user, "Begin with an agent's name and a colon.").await };
    // Slack's threads have one level, so a thread that began without us is answered at its own start.
    let said = async {
        let venue = room::visit(link.gateway, &actor, &name).await?.venue;
        let text = text::with_mentions(&words, &venue.as_ref().map(Venue::names).unwrap_or_default());
        let mut thread = thread.map(|(_, seq, _)| seq);
        if let Some(start) =
            Some(field(payload, "/event/thread_ts")).filter(|start| thread.is_none() && !start.is_empty() && *start != ts)
        {
            let slack = Some(SlackPlace { ts: storable(start.to_owned()), ..here.clone() });
            thread = Some(
                room::say(
                    link.gateway,
                    &actor,
                    &name,
                    Saying { text: "[A thread in Slack]".to_owned(), slack, is_aside: true, ..Saying::default() },
                )
                .await?,
            );
        }
        room::say(
            link.gateway,
            &actor,
            &name,
            Saying { text, thread, slack: Some(here), is_aside: !is_asked, ..Saying::default() },
        )
        .await
    };
    link.settle(channel, user, said.await).await
}

/// The agent that it names first, or else the first team's lead, or else the only agent.
fn direct_chat<'a>(setup: &'a Setup, words: &str) -> Option<&'a String> {
    let names = Vec::from_iter(setup.agents.values().map(|agent| agent.name.as_str()));
    let named =
        mention::addressed(&text::with_mentions(words, &names), &names).first().and_then(|place| setup.agents.keys().nth(*place));
    named.or(setup.teams.values().map(|team| &team.coordinator).next()).or(setup
        .agents
        .keys()
        .next()
        .filter(|_| names.len() == 1))
}
