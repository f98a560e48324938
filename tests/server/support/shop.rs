//! Giving agents knowledge and tools.

use super::fake::Fake;
use super::prelude::*;

pub const SHOP_KEY: &str = "the-shops-secret-key";

/// A company's own system. Scripts are filed under the path.
pub fn backend() -> Fake {
    Fake::start(|call| call.path.split('?').next().unwrap().to_owned(), |_| Answer::json(200, json!({ "status": "shipped" })))
}

pub fn strings(names: &[&str]) -> Value {
    let properties: serde_json::Map<_, _> = names.iter().map(|name| (name.to_string(), json!({ "type": "string" }))).collect();
    json!({ "type": "object", "properties": properties, "required": names[..1] })
}

pub fn use_tool(name: &str, arguments: Value) -> Answer {
    tool_calls(&[(name, &arguments.to_string())])
}

impl TestApp {
    /// One agent, `front`, on `builtin`.
    pub async fn on_builtin() -> Self {
        Self::start(&team(&[], "").replace("main/front", "builtin")).await
    }

    /// `front` has `order` and `refund`, and so has `billing`.
    pub async fn with_shop() -> (Self, Fake) {
        let (app, shop) = (Self::usual().await, backend());
        app.tool("order", json!({ "url": format!("{}/orders/{{order}}", shop.url), "parameters": strings(&["order", "view"]) }))
            .await;
        app.tool(
            "refund",
            json!({ "method": "POST", "url": format!("{}/refunds", shop.url), "parameters": strings(&["order"]) }),
        )
        .await;
        for agent in ["front", "billing"] {
            app.give(agent, &["order", "refund"]).await;
        }
        (app, shop)
    }

    pub async fn tool(&self, key: &str, fields: Value) {
        let usual = json!({ "description": format!("About {key}"), "public": true, "headers": { "Authorization": format!("Bearer {SHOP_KEY}") } });
        self.staff.call("PUT", &format!("/tools/{key}"), super::meta::with(usual, fields)).await.ok();
    }

    pub async fn give(&self, agent: &str, tools: &[&str]) {
        let input = json!({ "name": agent, "model": format!("main/{agent}"), "instructions": format!("You are {agent}."), "tools": tools });
        self.staff.call("PUT", &format!("/agents/{agent}"), input).await.ok();
    }

    /// The tool results in an agent's last call.
    pub fn results(&self, agent: &str) -> Vec<String> {
        self.model.calls(agent).last().unwrap().said_by("tool")
    }

    pub async fn article(&self, agent: &str, name: &str, text: &str) {
        self.staff.post(&format!("/agents/{agent}/knowledge"), json!({ "name": name, "text": text })).await.ok();
    }

    /// A public file of `front`'s. Returns how its import ended.
    pub async fn import(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Value {
        self.staff
            .upload("/agents/front/files", file_form(&[("internal", "false")], name, "application/octet-stream", bytes))
            .await
            .ok();
        self.settle().await;
        self.last_import().await
    }

    pub async fn last_import(&self) -> Value {
        self.staff.get("/imports").await.ok()["items"][0].take()
    }

    pub async fn reviews(&self) -> Value {
        self.staff.get("/reviews").await.ok()["items"].take()
    }

    /// The newest open one, and then waits for all that follows.
    pub async fn decide(&self, decision: Value) {
        let path = format!("/reviews/{}/decision", self.reviews().await[0]["id"].as_str().unwrap());
        self.staff.post(&path, decision).await.ok();
        self.settle().await;
    }
}
