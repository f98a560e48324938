//! The sample shop, and its page.

use crate::support::http::{CLIENT, send};
use crate::support::model;
use crate::support::prelude::*;
use crate::support::visitor::Visitor;

#[tokio::test]
async fn a_first_run_prints_a_page_that_needs_its_key_and_shows_who_was_consulted() {
    let home = Home::new().await;
    let process = home.serve(&[], true);
    let page = process.sample_page.clone().unwrap();
    let (path, key) = page.split_once('?').unwrap();
    assert_eq!(send(CLIENT.get(&page)).await.status, 200);
    for url in [path.to_owned(), format!("{page}x")] {
        assert!((400..500).contains(&send(CLIENT.get(url)).await.status));
    }

    let visitor = Visitor::arrive(&format!("{}/chat/shop/web", process.url)).await;
    visitor.says("I was charged twice and my parcel is late").await;
    let replies = visitor.answered(1).await;
    assert!(replies.len() == 1 && replies[0].contains("second charge") && replies[0].contains("tracking"), "{replies:?}");
    let receipts = |query: &str| send(CLIENT.get(format!("{path}/receipts?{query}")).bearer_auth(&visitor.token));
    let shown = receipts(key).await.text;
    assert!(shown.contains("Billing") && shown.contains("Shipping"), "{shown}");
    assert!((400..500).contains(&receipts("key=guess").await.status));
}

#[tokio::test]
async fn the_sample_uses_the_environments_model_until_there_is_a_real_workspace() {
    let server = model::start();
    server.usually(|call| match call.path.as_str() {
        "/v1/models" => Answer::json(200, json!({ "data": [{ "id": "embedder" }, { "id": "talker" }] })),
        _ => say(&format!("I am {}, with the key {:?}.", call.topic, call.headers.get("authorization"))),
    });
    let base = format!("{}/v1", server.url);
    for (variables, reply) in [
        (vec![("OLLAMA_HOST", server.url.as_str())], "I am talker, with the key None."),
        (vec![("OPENAI_API_KEY", "k"), ("OPENAI_BASE_URL", &base)], "I am talker, with the key Some(\"Bearer k\")."),
    ] {
        let home = Home::new().await;
        let process = home.serve(&variables, true);
        let visitor = Visitor::arrive(&format!("{}/chat/shop/web", process.url)).await;
        visitor.says("Hello").await;
        assert_eq!(visitor.answered(1).await, [reply]);

        home.apply("workspace = \"acme\"", &[]).ok();
        assert!(home.run(&["ask", "--workspace=shop", "What is your return policy?"]).ok().contains("free within 30 days"));
    }
}

#[tokio::test]
async fn a_database_with_a_workspace_gets_no_sample() {
    let app = TestApp::usual().await;
    assert!(app.home.run(&["export", "--workspace=shop"]).error().contains("no workspace `shop`"));
}

#[tokio::test]
async fn the_samples_files_are_a_valid_workspace() {
    let report =
        Home::new().await.run(&["apply", concat!(env!("CARGO_MANIFEST_DIR"), "/sample/workspace.toml"), "--approve"]).ok();
    assert!(report.starts_with("Applied the workspace `shop`.\nIt is new") && report.lines().count() == 2, "{report}");
}

#[tokio::test]
async fn at_a_public_address_the_sample_spends_no_key() {
    let (server, home) = (model::start(), Home::new().await);
    let variables =
        [("OLLAMA_HOST", server.url.as_str()), ("SOTTO_SAMPLE_MODEL", "talker"), ("SOTTO_PUBLIC_URL", "https://help.example")];
    let _process = home.serve(&variables, true);
    assert!(home.run(&["ask", "--workspace=shop", "What is your return policy?"]).ok().contains("free within 30 days"));
    assert!(server.calls("talker").is_empty());
}
