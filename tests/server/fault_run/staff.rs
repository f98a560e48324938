//! People who approve refunds, and take conversations over for a moment. Neither ever ends.

use std::time::Duration;

use super::customers::Front;
use super::world::{World, mentioned};
use crate::support::prelude::*;

pub async fn review(front: &Front, world: &World) {
    loop {
        for review in front.api("/reviews", None).await.1["items"].as_array().unwrap() {
            let is_paid = world.record.lock().refunds.iter().any(|(_, key)| review["id"] == *key);
            let verdict = if is_paid { "happened" } else { "approve" };
            let path = format!("/reviews/{}/decision", review["id"].as_str().unwrap());
            front.api(&path, Some(json!({ "verdict": verdict, "state": review["state"] }))).await;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

pub async fn take_over(front: &Front, world: &World, seed: u64, done: &Gate) {
    let mut random = fastrand::Rng::with_seed(seed);
    while !done.is_cancelled() {
        tokio::time::sleep(Duration::from_millis(random.u64(..2_000))).await;
        let (_, newest) = front.api("/conversations", None).await;
        let Some(conversation) = random.choice(newest["items"].as_array().unwrap()) else { continue };
        let path = format!("/conversations/{}", conversation["id"].as_str().unwrap());
        let texts = column(&front.api(&format!("{path}/messages"), None).await.1["items"], "text");
        world.record.lock().taken_over.insert(mentioned(&texts.join(" "))[0].0);
        for deed in ["take-over", "hand-back"] {
            front.api(&format!("{path}/{deed}"), Some(json!({}))).await;
            tokio::time::sleep(Duration::from_millis(random.u64(..500))).await;
        }
    }
    std::future::pending().await
}
