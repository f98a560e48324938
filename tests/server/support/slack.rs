//! Slack's Web API and its side of Socket Mode, and what it sends to the Events API.

use futures_util::{SinkExt, StreamExt};
use hmac::{Hmac, KeyInit, Mac};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use super::PATIENCE;
use super::fake::{Call, Fake};
use super::http::{CLIENT, Response, send};
use super::meta::with;
use super::prelude::*;

pub const CHANNEL: &str = "C0TEAM";
pub const POST: &str = "chat.postMessage";
pub const WHISPER: &str = "chat.postEphemeral";
const SECRET: &str = "the-signing-secret";

pub struct Slack {
    pub api: Fake,
    sockets: TcpListener,
}

pub struct Socket(pub WebSocketStream<TcpStream>);

pub fn ok(fields: Value) -> Answer {
    Answer::json(200, with(json!({ "ok": true }), fields))
}

/// A user's id is the start of their address, and one that begins with `guest` is a guest's.
fn answer(call: &Call, socket: &str, ts: u32) -> Answer {
    let token = if call.topic == "apps.connections.open" { "Bearer xapp-1" } else { "Bearer xoxb-1" };
    let user = url::form_urlencoded::parse(&call.bytes).find(|(key, _)| key == "user").unwrap_or_default().1;
    match call.topic.as_str() {
        _ if call.headers["authorization"] != token => ok(json!({ "ok": false, "error": "invalid_auth" })),
        "auth.test" => {
            ok(json!({ "team": "Acme", "team_id": "T1", "user_id": "UBOT" })).header("x-oauth-scopes", "chat:write,commands")
        }
        "apps.connections.open" => ok(json!({ "url": socket })),
        "users.info" => {
            let profile = json!({ "email": format!("{}@acme.example", user.trim_start_matches("guest")) });
            ok(json!({ "user": { "team_id": "T1", "is_restricted": user.starts_with("guest"), "profile": profile } }))
        }
        "conversations.info" => ok(json!({ "channel": { "is_ext_shared": false } })),
        "conversations.history" => ok(json!({ "messages": [] })),
        _ => ok(json!({ "ts": format!("1700000000.{ts:06}") })),
    }
}

/// A mention of the app by `agent`, less what `fields` change.
pub fn event(ts: &str, text: &str, fields: Value) -> Value {
    let event = json!({ "type": "app_mention", "channel": CHANNEL, "user": "agent", "ts": ts, "text": text });
    json!({ "type": "event_callback", "team_id": "T1", "event_id": format!("Ev{ts}"), "event": with(event, fields) })
}

impl Slack {
    /// `support` is linked to [`CHANNEL`], and `agent` is on the staff.
    pub async fn connect(app: &TestApp, by_socket: bool) -> Self {
        let sockets = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (socket, mut ts) = (format!("ws://{}/link", sockets.local_addr().unwrap()), 0);
        let api = Fake::start(
            |call| call.path.trim_start_matches("/api/").to_owned(),
            move |call| {
                ts += 1;
                answer(call, &socket, ts)
            },
        );
        app.person("agent").await;
        app.set_chat(json!({ "slack_channel": CHANNEL, "members": { "billing": { "title": "Accounts", "avatar": "🚚" } } }))
            .await;
        let way = if by_socket { json!({ "app_token": "xapp-1" }) } else { json!({ "signing_secret": SECRET }) };
        app.staff.call("PUT", "/slack", with(json!({ "bot_token": "xoxb-1", "api_base": api.url }), way)).await.ok();
        Self { api, sockets }
    }

    /// The next one that Sotto opens.
    pub async fn socket(&self, app: &TestApp) -> Socket {
        let mut stream = None;
        let has_come = async || {
            stream = futures_util::FutureExt::now_or_never(self.sockets.accept());
            stream.is_some()
        };
        app.hurry("a socket", has_come).await;
        let mut socket = Socket(tokio_tungstenite::accept_async(stream.unwrap().unwrap().0).await.unwrap());
        socket.send(json!({ "type": "hello", "num_connections": 1 })).await;
        socket
    }

    /// The bodies of the calls to one method.
    pub fn got(&self, method: &str) -> Value {
        self.api.calls(method).into_iter().map(|call| call.body).collect()
    }
}

impl Socket {
    pub async fn send(&mut self, frame: Value) {
        self.0.send(Message::text(frame.to_string())).await.unwrap();
    }

    /// Waits for its acknowledgement.
    pub async fn deliver(&mut self, id: &str, payload: Value) {
        self.send(json!({ "type": "events_api", "envelope_id": id, "payload": payload })).await;
        loop {
            if let Message::Text(text) = tokio::time::timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap() {
                return assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["envelope_id"], id);
            }
        }
    }
}

impl TestApp {
    /// Signed `age` seconds ago, over `signed`.
    pub async fn slack_posts(&self, body: &str, signed: &str, age: i64) -> Response {
        let time = self.now() / 1_000 - age;
        let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(format!("v0:{time}:{signed}"));
        let request = CLIENT.post(format!("{}/slack/acme", self.url)).body(body.to_owned());
        let request = request
            .header("content-type", if body.starts_with('{') { "application/json" } else { "application/x-www-form-urlencoded" });
        send(
            request
                .header("x-slack-request-timestamp", time)
                .header("x-slack-signature", format!("v0={}", hex::encode(mac.finalize().into_bytes()))),
        )
        .await
    }

    /// Waits for all that follows.
    pub async fn slack_sends(&self, event: Value) {
        self.slack_posts(&event.to_string(), &event.to_string(), 0).await.ok();
        self.settle().await;
    }

    /// A command or a click.
    pub async fn slack_submits(&self, fields: &[(&str, &str)]) -> Value {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let answer = self.slack_posts(&body, &body, 0).await.ok();
        self.settle().await;
        answer
    }
}
