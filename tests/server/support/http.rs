use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use reqwest::multipart::{Form, Part};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;

/// Tests share it, and a pooled connection would die with the runtime of the test that opened it.
pub static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0).build().unwrap()
});

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub text: String,
    /// Null where the body is no JSON.
    pub json: Value,
}

pub async fn send(request: RequestBuilder) -> Response {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let bytes = response.bytes().await.unwrap().to_vec();
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Response { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text, bytes }
}

impl Response {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.json
    }
}

/// With these fields and one file.
pub fn file_form(fields: &[(&'static str, &str)], name: &str, mime: &str, bytes: impl Into<Vec<u8>>) -> Form {
    let file = Part::bytes(bytes.into()).file_name(name.to_owned()).mime_str(mime).unwrap();
    fields
        .iter()
        .fold(Form::new().percent_encode_noop(), |form, (name, value)| form.text(*name, (*value).to_owned()))
        .part("file", file)
}
