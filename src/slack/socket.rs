//! Socket Mode. Slack gives each event to just one socket, so every node opens its own.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use channels::SendError;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message as Frame;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, client_async_tls_with_config};
use tokio_util::task::AbortOnDropHandle;

use super::api::Api;
use super::{Result, field, inbound};
use crate::domain::id::WorkspaceId;
use crate::domain::setup::Settings;
use crate::gateway::Gateway;

const LOOK_EVERY: Duration = Duration::from_millis(500);
const PING_AFTER: Duration = Duration::from_secs(30);
const CONNECT_TIME: Duration = Duration::from_secs(20);
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A question that is older than this is not answered out of the blue.
const CATCH_UP: Duration = Duration::from_hours(12);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// Keeps a socket open for each workspace that has an app token.
pub async fn run(gateway: Arc<Gateway>) {
    let mut open = HashMap::<WorkspaceId, (Settings, AbortOnDropHandle<()>)>::new();
    while !gateway.stopping.is_cancelled() {
        let all = gateway.catalog.all();
        let wanted: HashMap<_, _> = all
            .iter()
            .filter_map(|it| Some((it.id, it.setup.slack.as_ref().filter(|it| it.secrets.contains_key("app_token"))?)))
            .collect();
        open.retain(|id, (settings, _)| wanted.get(id) == Some(&&*settings));
        for (id, settings) in wanted {
            open.entry(id)
                .or_insert_with(|| (settings.clone(), AbortOnDropHandle::new(tokio::spawn(keep_open(gateway.clone(), id)))));
        }
        gateway.clock.sleep(LOOK_EVERY).await;
    }
}

async fn keep_open(gateway: Arc<Gateway>, id: WorkspaceId) {
    let Some(api) = gateway.catalog.get(id).and_then(|workspace| Api::of(&gateway, &workspace.setup)) else { return };
    let (mut wait, mut retiring) = (FIRST_WAIT, JoinSet::new());
    loop {
        let since = gateway.clock.instant();
        let ended = async {
            let mut socket = connect(&gateway, &api).await?;
            let _catching_up = AbortOnDropHandle::new(tokio::spawn(keep_catching_up(gateway.clone(), id)));
            listen(&gateway, id, &mut socket).await.map(|()| socket)
        };
        let ended = ended.await;
        if gateway.clock.instant() - since > LONGEST_WAIT {
            wait = FIRST_WAIT;
        }
        match ended {
            // The old socket serves until Slack closes it.
            Ok(mut socket) => {
                let reader = gateway.clone();
                while retiring.try_join_next().is_some() {}
                retiring.spawn(async move { while listen(&reader, id, &mut socket).await.is_ok() {} });
                gateway.clock.sleep(wait - FIRST_WAIT).await;
            }
            Err(SendError::CredentialsDead(why)) => {
                return tracing::error!(workspace = %id, why, "Slack's socket is given up until its settings change");
            }
            Err(error) => {
                tracing::warn!(workspace = %id, %error, "Slack's socket is lost, and will be opened again");
                gateway.clock.sleep(wait).await;
            }
        }
        wait = (wait * 2).min(LONGEST_WAIT);
    }
}

async fn connect(gateway: &Gateway, api: &Api) -> Result<Socket, SendError> {
    let url = api
        .socket_address(api.app.app_token.as_ref().ok_or_else(|| SendError::CredentialsDead("there is no app token".to_owned()))?)
        .await?;
    let peer = gateway.net.resolve(url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(443)).await?;
    if peer.is_public && url.scheme() != "wss" {
        return Err(SendError::retry("the socket would have no TLS"));
    }
    let opening = async {
        let stream = TcpStream::connect(peer.addresses.as_slice()).await.map_err(SendError::retry)?;
        let opened =
            client_async_tls_with_config(url.as_str(), stream, None, Some(Connector::Rustls(gateway.net.tls.clone()))).await;
        opened.map(|(socket, _)| socket).map_err(SendError::retry)
    };
    tokio::time::timeout(CONNECT_TIME, opening).await.map_err(SendError::retry)?
}

/// Ends well when Slack asks for a new socket.
async fn listen(gateway: &Arc<Gateway>, id: WorkspaceId, socket: &mut Socket) -> Result<(), SendError> {
    let mut was_silent = false;
    loop {
        let Some(frame) = gateway.clock.before(gateway.clock.instant() + PING_AFTER, socket.next()).await else {
            if std::mem::replace(&mut was_silent, true) {
                return Err(SendError::retry("it fell silent"));
            }
            socket.send(Frame::Ping(Default::default())).await.map_err(SendError::retry)?;
            continue;
        };
        was_silent = false;
        let Frame::Text(text) = frame.ok_or_else(|| SendError::retry("it was closed"))?.map_err(SendError::retry)? else {
            continue;
        };
        let mut frame: Value = serde_json::from_str(&text).unwrap_or_default();
        match (field(&frame, "/type"), field(&frame, "/reason")) {
            ("disconnect", "warning" | "refresh_requested") => return Ok(()),
            ("disconnect", reason) => return Err(SendError::retry(reason)),
            _ => {}
        }
        let Some((payload, workspace)) = frame.get_mut("payload").map(Value::take).zip(gateway.catalog.get(id)) else { continue };
        // What is not acknowledged comes again.
        let Ok(answer) = inbound::accept(gateway, &workspace, payload).await else { continue };
        let envelope = [("envelope_id", frame.get("envelope_id").cloned()), ("payload", answer)]
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)));
        socket.send(Frame::text(Value::from_iter(envelope).to_string())).await.map_err(SendError::retry)?;
    }
}

async fn keep_catching_up(gateway: Arc<Gateway>, id: WorkspaceId) {
    let mut wait = FIRST_WAIT;
    while let Err(error) = catch_up(&gateway, id).await {
        tracing::warn!(workspace = %id, %error, "what was said in Slack meanwhile could not be read yet");
        gateway.clock.sleep(wait).await;
        wait = (wait * 2).min(LONGEST_WAIT);
    }
}

/// Slack may drop what was said while no socket was open. What is stored already is not answered again.
async fn catch_up(gateway: &Arc<Gateway>, id: WorkspaceId) -> Result<()> {
    let Some(workspace) = gateway.catalog.get(id) else { return Ok(()) };
    let Some(api) = &Api::of(gateway, &workspace.setup) else { return Ok(()) };
    let (own, oldest) = (api.identity().await?, gateway.clock.now().minus(CATCH_UP).millis() / 1_000);
    for channel in workspace.setup.open_teams().filter_map(|(_, team)| team.chat.slack_channel.as_ref()) {
        let said = match history(api, channel, &oldest.to_string()).await {
            // The app is not in that channel, or may not read it.
            Err(SendError::Refused(_)) => continue,
            said => said?,
        };
        for mut event in said.into_iter().rev().filter(|it| field(it, "/text").contains(&own.bot_user)) {
            event
                .as_object_mut()
                .into_iter()
                .for_each(|fields| drop(fields.insert("channel".to_owned(), channel.as_str().into())));
            inbound::accept(gateway, &workspace, json!({ "type": "event_callback", "team_id": own.team, "event": event }))
                .await?;
        }
    }
    Ok(())
}

/// Newest first.
async fn history(api: &Api, channel: &str, oldest: &str) -> Result<Vec<Value>, SendError> {
    const MOST_PAGES: usize = 20;
    api.check_own(channel).await?;
    let (mut said, mut cursor) = (Vec::new(), String::new());
    for _ in 0..MOST_PAGES {
        let page = api.read("conversations.history", &[("channel", channel), ("oldest", oldest), ("cursor", &cursor)]).await?;
        said.extend(page.get("messages").and_then(Value::as_array).into_iter().flatten().cloned());
        field(&page, "/response_metadata/next_cursor").clone_into(&mut cursor);
        if cursor.is_empty() {
            break;
        }
    }
    Ok(said)
}
