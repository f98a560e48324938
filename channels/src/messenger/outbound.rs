//! One message to a customer: its text, or a file.

use reqwest::multipart::Form;
use serde_json::{Map, Value, json};

use super::Messenger;
use super::settings::Variant;
use crate::{MediaKind, Outbound, RichText, SendError};

const PICTURE_BYTES: usize = 8_000_000;
const NO_ADDRESS: &str = "Instagram fetches a file from the gateway, which has no public address";

impl Messenger {
    pub(super) async fn deliver(&self, outbound: &Outbound<'_>, part: &RichText) -> Result<Value, SendError> {
        let (is_page, file) = (self.settings.variant == Variant::Messenger, outbound.files.first());
        let mut message = Map::new();
        match file {
            None => message.insert("text".to_owned(), part.plain().into()),
            Some(file) => {
                let kind = match MediaKind::of(Some(&file.mime)) {
                    _ if file.is_picture(PICTURE_BYTES) => "image",
                    MediaKind::Video => "video",
                    MediaKind::Audio => "audio",
                    _ => "file",
                };
                let url = || file.url.as_ref().ok_or_else(|| SendError::Refused(NO_ADDRESS.to_owned()));
                let payload = if is_page { json!({}) } else { json!({ "url": url()? }) };
                message.insert("attachment".to_owned(), json!({ "type": kind, "payload": payload }))
            }
        };
        message.extend(is_page.then(|| ("metadata".to_owned(), outbound.reference.into())));
        let mut fields = vec![("recipient", json!({ "id": outbound.to })), ("message", message.into())];
        match (outbound.is_late && !outbound.automated, is_page) {
            (true, _) => fields.extend([("messaging_type", "MESSAGE_TAG".into()), ("tag", "HUMAN_AGENT".into())]),
            (false, true) => fields.push(("messaging_type", "RESPONSE".into())),
            (false, false) => {}
        }
        let Some(file) = file.filter(|_| is_page) else { return self.post("me/messages", &Value::from_iter(fields)).await };
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let form = fields.into_iter().fold(Form::new(), |form, (name, value)| form.text(name, text(value)));
        self.graph.upload(&self.token().await?, "me/messages", form.part("filedata", file.upload()?)).await
    }
}
