//! The Bot API. Its topics are method names in lower case.

use serde_json::{Value, json};

use super::app::{TestApp, team};
use super::fake::{Answer, Call, Fake};
use super::http::{CLIENT, Response, send};

pub const TOKEN: &str = "42:bot-secret";
pub const SEND: &str = "sendmessage";

pub fn start() -> Fake {
    Fake::start(|call| call.path.rsplit('/').next().unwrap().to_lowercase(), usual)
}

pub fn usual(call: &Call) -> Answer {
    match call.topic.as_str() {
        SEND => sent(),
        "getupdates" => Answer::never(),
        _ => result(true.into()),
    }
}

pub fn result(result: Value) -> Answer {
    Answer::json(200, json!({ "ok": true, "result": result }))
}

pub fn sent() -> Answer {
    result(update(1, json!({ "text": "sent" }))["message"].take())
}

pub fn refusal(code: u16, description: &str) -> Answer {
    Answer::json(code, json!({ "ok": false, "error_code": code, "description": description }))
}

/// The usual team, also on a Telegram channel with these keys.
pub fn workspace(keys: &str) -> String {
    let channel =
        format!("kind = \"telegram\"\nresponder = \"team:support\"\ntoken = \"{TOKEN}\"\napi_base = \"$TELEGRAM\"\n{keys}");
    format!("{}\n[channels.telegram]\n{channel}\n", team(&["billing"], ""))
}

pub fn hooked_workspace(keys: &str) -> String {
    workspace(&format!("mode = \"webhook\"\nwebhook_secret = \"hook-secret\"\n{keys}"))
}

/// A message from the chat 7, with these fields.
pub fn update(id: u32, fields: Value) -> Value {
    let from = json!({ "id": 7, "is_bot": false, "first_name": "Customer" });
    let mut message = json!({ "message_id": id, "date": 1_800_000_000, "from": from, "chat": { "id": 7, "type": "private" } });
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({ "update_id": id, "message": message })
}

impl TestApp {
    pub async fn on_telegram() -> Self {
        Self::start(&hooked_workspace("")).await
    }

    pub async fn telegram_hook(&self, secret: &str, body: String) -> Response {
        send(
            CLIENT.post(format!("{}/hooks/acme/telegram", self.url)).header("x-telegram-bot-api-secret-token", secret).body(body),
        )
        .await
    }

    pub async fn telegram_delivers(&self, update: &Value) {
        self.telegram_hook("hook-secret", update.to_string()).await.ok();
    }

    pub async fn telegram_says(&self, text: &str) {
        self.telegram_delivers(&update(fastrand::u32(1..1 << 30), json!({ "text": text }))).await;
    }

    /// The text of each attempt to send.
    pub fn telegram_texts(&self) -> Vec<String> {
        self.telegram.calls(SEND).iter().map(|call| call.body["text"].as_str().unwrap().to_owned()).collect()
    }
}
