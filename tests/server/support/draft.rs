//! Editing, releasing and replaying the team `support`.

use super::prelude::*;
use super::staff::Staff;

pub const TEAM: &str = "/teams/support";

impl TestApp {
    /// Each agent's usual answer is its instructions, so a reply shows which release gave it.
    pub async fn protected() -> Self {
        let app = Self::start_with(&team(&["billing", "shipping"], "protected = true"), &["--tests-per-minute=100"]).await;
        app.echo_instructions();
        app
    }

    pub fn echo_instructions(&self) {
        self.model.usually(|call| {
            if call.topic.is_empty() { Answer::new(404, "") } else { say(call.said_by("system")[0].lines().next().unwrap()) }
        });
    }

    pub fn staff_as(&self, role: &str) -> Staff {
        Staff { token: self.home.token("acme", role), ..self.staff.clone() }
    }

    pub async fn instruct(&self, agent: &str, instructions: &str) {
        let input = json!({ "name": agent, "model": format!("main/{agent}"), "instructions": instructions });
        self.staff.call("PUT", &format!("/agents/{agent}"), input).await.ok();
    }

    pub async fn draft(&self) -> Value {
        self.staff.get(&format!("{TEAM}/draft")).await.json
    }

    pub async fn release(&self) {
        self.staff.post(&format!("{TEAM}/releases"), json!({ "draft": self.draft().await["draft"] })).await.ok();
    }

    pub async fn releases(&self) -> Value {
        self.staff.get(&format!("{TEAM}/releases")).await.ok()["items"].take()
    }

    pub async fn roll_back(&self, number: usize) {
        self.staff.post(&format!("{TEAM}/releases/{number}/roll-back"), json!({})).await.ok();
    }

    pub async fn case(&self, message: &str, expect: Value) {
        self.staff.post(&format!("{TEAM}/cases"), json!({ "messages": [message], "expect": expect })).await.ok();
    }

    /// Returns it and its results, once it has ended.
    pub async fn replay(&self, options: Value) -> (Value, Value) {
        let id = self.staff.post(&format!("{TEAM}/replays"), options).await.ok()["id"].take();
        self.settle().await;
        self.replayed(&id).await
    }

    pub async fn replayed(&self, id: &Value) -> (Value, Value) {
        let path = format!("{TEAM}/replays/{}", id.as_str().unwrap());
        (self.staff.get(&path).await.ok(), self.staff.get(&format!("{path}/results")).await.ok()["items"].take())
    }
}
