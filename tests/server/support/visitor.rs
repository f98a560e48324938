//! Web chat's API, as the widget calls it.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::http::{CLIENT, Response, send};
use super::{PATIENCE, eventually};

#[derive(Clone)]
pub struct Visitor {
    pub url: String,
    pub token: String,
}

pub struct Events {
    response: reqwest::Response,
    unread: String,
}

impl Visitor {
    pub async fn arrive(url: &str) -> Self {
        let made = send(CLIENT.post(format!("{url}/visitors")).json(&json!({}))).await.ok();
        Self { url: url.to_owned(), token: made["token"].as_str().unwrap().to_owned() }
    }

    pub fn message(&self, id: &str, text: &str) -> RequestBuilder {
        CLIENT.post(format!("{}/messages", self.url)).bearer_auth(&self.token).json(&json!({ "id": id, "text": text }))
    }

    pub async fn says(&self, text: &str) {
        assert_eq!(send(self.message(&fastrand::u64(..).to_string(), text)).await.status, 202);
    }

    pub async fn post(&self, path: &str, body: Value) -> Response {
        send(CLIENT.post(format!("{}/{path}", self.url)).bearer_auth(&self.token).json(&body)).await
    }

    pub async fn asks_for_a_person(&self) {
        self.post("messages", json!({ "id": fastrand::u64(..).to_string(), "text": "Talk to a person", "person": true }))
            .await
            .ok();
    }

    pub async fn sends_file(&self, name: &str, bytes: &[u8]) -> Response {
        let message = json!({ "id": fastrand::u64(..).to_string(), "text": "" }).to_string();
        let form = super::http::file_form(&[("message", &message)], name, "text/html", bytes);
        send(CLIENT.post(format!("{}/files", self.url)).bearer_auth(&self.token).multipart(form)).await
    }

    pub async fn history(&self) -> Response {
        send(CLIENT.get(format!("{}/messages", self.url)).bearer_auth(&self.token)).await
    }

    pub async fn replies(&self) -> Vec<String> {
        let history = self.history().await.ok();
        let replies = history["items"].as_array().unwrap().iter().filter(|item| item["from"] == "support");
        replies.map(|item| item["text"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn answered(&self, times: usize) -> Vec<String> {
        eventually(&format!("{times} replies"), async || self.replies().await.len() >= times).await;
        self.replies().await
    }

    pub async fn events(&self, last_id: Option<&str>) -> Events {
        let request = CLIENT.get(format!("{}/events", self.url)).bearer_auth(&self.token).timeout(PATIENCE);
        let request = last_id.into_iter().fold(request, |request, id| request.header("last-event-id", id));
        Events { response: request.send().await.unwrap(), unread: String::new() }
    }
}

impl Events {
    /// The data of the next event of this name.
    pub async fn next(&mut self, name: &str) -> Value {
        loop {
            let Some((event, rest)) = self.unread.split_once("\n\n") else {
                self.unread += str::from_utf8(&self.response.chunk().await.unwrap().unwrap()).unwrap();
                continue;
            };
            let field = |name: &str| event.lines().find_map(|line| line.strip_prefix(name));
            let data = field("data: ").filter(|_| field("event: ") == Some(name)).map(|data| serde_json::from_str(data).unwrap());
            self.unread = rest.to_owned();
            if let Some(data) = data {
                return data;
            }
        }
    }
}
