//! The admin API, as a member of staff calls it.

use serde_json::{Value, json};

use super::http::{CLIENT, Response, send};

#[derive(Default, Clone)]
pub struct Staff {
    pub url: String,
    pub token: String,
}

impl Staff {
    pub async fn get(&self, path: &str) -> Response {
        send(CLIENT.get(format!("{}{path}", self.url)).bearer_auth(&self.token)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Response {
        send(CLIENT.post(format!("{}{path}", self.url)).bearer_auth(&self.token).json(&body)).await
    }

    pub async fn call(&self, method: &str, path: &str, body: Value) -> Response {
        send(CLIENT.request(method.parse().unwrap(), format!("{}{path}", self.url)).bearer_auth(&self.token).json(&body)).await
    }

    pub async fn upload(&self, path: &str, form: reqwest::multipart::Form) -> Response {
        send(CLIENT.post(format!("{}{path}", self.url)).bearer_auth(&self.token).multipart(form)).await
    }

    pub async fn set_inbox(&self, settings: Value) {
        self.call("PUT", "/inbox/settings", settings).await.ok();
    }

    /// One field of each conversation in a list of the inbox.
    pub async fn listed(&self, query: &str, field: &str) -> Vec<String> {
        super::column(&self.get(&format!("/inbox?{query}")).await.ok()["items"], field)
    }

    /// Newest first.
    pub async fn conversations(&self) -> Value {
        self.get("/conversations").await.ok()["items"].take()
    }

    /// The path of the newest conversation, which the functions below are about.
    pub async fn newest(&self) -> String {
        format!("/conversations/{}", self.conversations().await[0]["id"].as_str().unwrap())
    }

    pub async fn status(&self) -> String {
        self.conversations().await[0]["status"].as_str().unwrap().to_owned()
    }

    /// Oldest first.
    pub async fn messages(&self) -> Value {
        let mut items = self.get(&format!("{}/messages?limit=200", self.newest().await)).await.ok()["items"].take();
        items.as_array_mut().unwrap().reverse();
        items
    }

    /// The parts of the last message that is no notice.
    pub async fn parts(&self) -> Value {
        self.messages().await.as_array().unwrap().iter().rfind(|it| it["author"] != "gateway").unwrap()["parts"].clone()
    }

    pub async fn attachment(&self, seq: u32, index: u32) -> Response {
        self.get(&format!("{}/messages/{seq}/attachments/{index}", self.newest().await)).await
    }

    pub async fn held(&self) -> Value {
        self.get("/held?limit=200").await.ok()["items"].take()
    }

    /// That of the last turn.
    pub async fn receipt(&self) -> Value {
        self.get(&format!("{}/receipts", self.newest().await)).await.ok()["items"][0].take()
    }

    pub async fn act(&self, action: &str) {
        self.post(&format!("{}/{action}", self.newest().await), json!({})).await.ok();
    }

    pub async fn write(&self, text: &str, private: bool) {
        self.post(&format!("{}/messages", self.newest().await), json!({ "text": text, "private": private })).await.ok();
    }
}
