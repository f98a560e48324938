//! Staff writing in rooms.

use super::prelude::*;

pub const ROOM: &str = "team:support";
pub const LIMIT_REACHED: &str = "Stopped after 3 handoffs between agents. Reply in the chat to continue.";

impl TestApp {
    /// Returns at once, with its `seq`.
    pub async fn post_in(&self, room: &str, text: &str) -> Value {
        self.staff.post(&format!("/rooms/{room}/messages"), json!({ "text": text })).await.ok()["seq"].take()
    }

    /// All that follows it, as in [`Self::said_in`].
    pub async fn chat(&self, room: &str, text: &str) -> Vec<String> {
        let seq = self.post_in(room, text).await.as_i64().unwrap();
        self.settle().await;
        self.said_in(room, seq).await
    }

    /// Oldest first.
    pub async fn posts(&self, room: &str) -> Vec<Value> {
        let page = self.staff.get(&format!("/rooms/{room}/messages?limit=200")).await.ok();
        page["items"].as_array().unwrap().iter().rev().cloned().collect()
    }

    /// What agents and notices have said after a message.
    pub async fn said_in(&self, room: &str, after: i64) -> Vec<String> {
        let is_wanted = |it: &Value| it["seq"].as_i64().unwrap() > after && it["author"] != "person";
        column(&self.posts(room).await.into_iter().filter(is_wanted).collect(), "text")
    }

    pub async fn set_chat(&self, chat: Value) {
        self.staff.call("PATCH", "/teams/support", json!({ "chat": chat })).await.ok();
    }

    /// Of each member, in order.
    pub async fn activities(&self) -> Vec<String> {
        column(&self.staff.get(&format!("/rooms/{ROOM}")).await.ok()["members"], "activity")
    }
}
