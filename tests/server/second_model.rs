//! An agent's second model answers when its first fails.

use crate::support::dialect::{Said, answer};
use crate::support::model::failure;
use crate::support::prelude::*;

async fn app() -> TestApp {
    let second = |file: String, agent: &str| {
        file.replace(&format!("\"main/{agent}\""), &format!("\"main/{agent}\"\nsecond_model = \"other/{agent}-2\""))
    };
    let file = ["front", "billing"].into_iter().fold(team(&["billing"], ""), second);
    let app = TestApp::start(&(file + "[providers.other]\nkind = \"anthropic\"\nbase_url = \"$MODEL/v1\"")).await;
    app.model.script("front-2", [answer("anthropic", Said::Text("From the second."))]);
    app.model.script("billing-2", [answer("anthropic", Said::Text("PAID"))]);
    app
}

#[tokio::test]
async fn it_gets_the_notes_as_text_and_none_of_the_first_ones_calls() {
    let app = app().await;
    app.model.script("front", [consult(&["billing"]), failure(503, "Down")]);
    app.model.script("billing", [failure(402, "Out of money")]);
    assert_eq!(app.ask("Hello").await, ["From the second."]);
    let call = app.model.calls("front-2").remove(0);
    assert!(call.mentions("PAID") && call.body["messages"] == json!([{ "role": "user", "content": "Hello" }]), "{}", call.body);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    assert_eq!(app.staff.call("DELETE", "/providers/other", json!({})).await.status, 409);
    assert!(
        app.person("admin").await.fill("agents/front", &[]).await.has("Saved") && app.home.export().contains("other/front-2")
    );
}

#[tokio::test]
async fn a_first_model_that_hangs_leaves_it_half_of_the_time() {
    let app = app().await;
    app.model.script("front", [Answer::never()]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    app.model.called("front", 1).await;
    app.skip(46);
    assert_eq!(visitor.answered(1).await, ["From the second."]);
}

#[tokio::test]
async fn a_refusal_or_a_content_filter_is_not_got_around() {
    let app = app().await;
    for refusal in [answer("openai", Said::Refusal), Answer::json(400, json!({ "error": { "code": "content_filter" } }))] {
        app.model.script("front", [refusal]);
        assert_eq!(app.ask("Hello").await, [FALLBACK]);
    }
}
