//! Tickets, through the API.

use super::meta::with;
use super::prelude::*;

impl TestApp {
    /// `support` (ACME) answers web chat, and `legal` leads a second team, `claims`.
    pub async fn with_tickets() -> Self {
        let tickets = "tickets = { identifier = \"ACME\", default = true, instructions = \"Money goes to billing.\", roles = { billing = \"Refunds\" } }";
        let claims = "[agents.legal]\nmodel = \"main/legal\"\ninstructions = \"You are legal.\"\n[teams.claims]\nname = \"Claims\"\ncoordinator = \"legal\"";
        Self::start(&format!("{}feedback = true\n{claims}", team(&["billing", "shipping"], tickets))).await
    }

    /// Returns its key, once all that follows has ended.
    pub async fn ticket(&self, fields: Value) -> String {
        let opened = self.staff.post("/tickets", with(json!({ "title": "A broken button" }), fields)).await.ok();
        self.settle().await;
        opened["key"].as_str().unwrap().to_owned()
    }

    pub async fn set_ticket(&self, key: &str, fields: Value) -> Value {
        let changed = self.staff.call("PATCH", &format!("/tickets/{key}"), fields).await.ok();
        self.settle().await;
        changed
    }

    pub async fn shown(&self, key: &str) -> Value {
        self.staff.get(&format!("/tickets/{key}")).await.ok()
    }

    pub async fn tickets(&self, query: &str) -> Vec<String> {
        column(&self.staff.get(&format!("/tickets?{query}")).await.ok()["items"], "key")
    }

    /// The agents that have been called since the last look, in order.
    pub fn speakers(&self) -> Vec<String> {
        self.model.take_calls().into_iter().map(|call| call.topic).collect()
    }
}
