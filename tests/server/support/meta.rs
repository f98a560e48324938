//! The Graph API, and webhooks as WhatsApp, Messenger and Instagram sign them.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::app::{TestApp, team};
use super::fake::{Answer, Call, Fake};
use super::http::{CLIENT, Response, send};

pub const SEND: &str = "send";
pub const PHONE: &str = "4915100000001";
/// The id of the number, of the Page and of the Instagram account.
pub const ACCOUNT: &str = "1000";
pub const CUSTOMER: &str = "77";

pub fn start() -> Fake {
    Fake::start(topic, usual)
}

fn topic(call: &Call) -> String {
    let last = call.path.split('?').next().unwrap().rsplit('/').next().unwrap();
    match last {
        "messages" if call.body.get("sender_action").or(call.body.get("status")).is_some() => "typing",
        "messages" => SEND,
        "subscribed_apps" if call.body.is_object() => "subscribe",
        _ if call.path.starts_with("/files/") => "file",
        _ if last.starts_with("media") => "media",
        ACCOUNT => "me",
        other => other,
    }
    .to_owned()
}

fn usual(call: &Call) -> Answer {
    let body = match call.topic.as_str() {
        SEND => return sent(&format!("sent-{}", fastrand::u64(..))),
        "file" => return Answer::new(200, png(40, 30)),
        "media" => json!({ "url": format!("http://{}/files/1", call.headers["host"]) }),
        "subscribed_apps" => json!({ "data": [{ "id": "1" }] }),
        _ => json!({ "id": ACCOUNT, "name": "Acme", "verified_name": "Acme" }),
    };
    Answer::json(200, body)
}

pub fn sent(id: &str) -> Answer {
    Answer::json(200, json!({ "messages": [{ "id": id }], "message_id": id }))
}

pub fn error(code: u32, subcode: Option<u32>) -> Answer {
    Answer::json(400, json!({ "error": { "message": "No", "code": code, "error_subcode": subcode } }))
}

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A channel named after its kind.
pub fn channel(kind: &str, keys: &str) -> String {
    let id = match kind {
        "whatsapp" => "phone_number_id",
        "messenger" => "page_id",
        _ => "account_id",
    };
    format!(
        "\n[channels.{kind}]\nkind = \"{kind}\"\nresponder = \"team:support\"\n{id} = \"{ACCOUNT}\"\naccess_token = \"graph-token\"\n\
         app_secret = \"app-secret\"\nverify_token = \"verify\"\napi_base = \"$GRAPH\"\n{keys}\n"
    )
}

pub fn workspace(kind: &str, keys: &str) -> String {
    team(&["billing"], "") + &channel(kind, keys)
}

/// One change of a WhatsApp entry.
pub fn change(field: &str, mut value: Value) -> Value {
    value["metadata"] = json!({ "phone_number_id": ACCOUNT });
    json!({ "field": field, "value": value })
}

/// A WhatsApp message from [`PHONE`].
pub fn message(kind: &str, content: Value) -> Value {
    json!({ "id": format!("wamid.{}", fastrand::u64(..)), "from": PHONE, "type": kind, kind: content })
}

pub fn text(words: &str) -> Value {
    message("text", json!({ "body": words }))
}

/// `value` with these fields set, and those that are null taken out.
pub fn with(mut value: Value, fields: Value) -> Value {
    let object = value.as_object_mut().unwrap();
    object.extend(fields.as_object().unwrap().clone());
    object.retain(|_, value| !value.is_null());
    value
}

pub fn signature(secret: &str, body: &str) -> String {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(body);
    format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
}

impl TestApp {
    pub async fn on_meta(kind: &str, keys: &str) -> Self {
        Self::start(&workspace(kind, keys)).await
    }

    pub async fn meta_hook(&self, channel: &str, secret: &str, body: String) -> Response {
        let request = CLIENT.post(format!("{}/hooks/acme/{channel}", self.url));
        send(request.header("x-hub-signature-256", signature(secret, &body)).body(body)).await
    }

    pub async fn meta_delivers(&self, channel: &str, entries: Value) {
        self.meta_hook(channel, "app-secret", json!({ "entry": entries }).to_string()).await.ok();
    }

    pub async fn whatsapp_delivers(&self, field: &str, value: Value) {
        self.meta_delivers("whatsapp", json!([{ "changes": [change(field, value)] }])).await;
    }

    /// Returns once it is dealt with.
    pub async fn whatsapp_gets(&self, message: &Value) {
        self.whatsapp_delivers("messages", json!({ "messages": [message] })).await;
        self.settle().await;
    }

    /// `fields` are those of one event from [`CUSTOMER`].
    pub async fn page_delivers(&self, channel: &str, fields: Value) {
        let event =
            with(json!({ "sender": { "id": CUSTOMER }, "recipient": { "id": ACCOUNT }, "timestamp": self.now() }), fields);
        self.meta_delivers(channel, json!([{ "id": ACCOUNT, "messaging": [event] }])).await;
    }

    pub async fn page_says(&self, channel: &str, text: &str) {
        self.page_delivers(channel, json!({ "message": { "mid": format!("m{}", fastrand::u64(..)), "text": text } })).await;
    }

    /// The text of each attempt to send.
    pub fn meta_texts(&self) -> Vec<String> {
        let text = |body: &Value| {
            [&body["text"]["body"], &body["message"]["text"], &body["template"]["name"]]
                .iter()
                .find_map(|it| it.as_str().map(str::to_owned))
        };
        self.graph.calls(SEND).iter().map(|call| text(&call.body).unwrap()).collect()
    }
}
