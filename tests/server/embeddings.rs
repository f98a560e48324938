//! Search by meaning, with a stand-in model that knows two subjects.

use crate::support::model::failure;
use crate::support::prelude::*;

const ARTICLE: &str =
    "## Refunds\nWe pay the money back.\n## Depot\nIt is in town.\n## Sizes\nSee the guide.\n## Gifts\nWe wrap them.";

fn vector(text: &Value) -> Value {
    let has = |words: [&str; 2]| f32::from(words.iter().any(|word| text.as_str().unwrap().contains(word)));
    json!([has(["money", "dinero"]), has(["town", "almacén"]), 0.1])
}

async fn start(kind: &str) -> TestApp {
    let file = format!(
        "embedding_model = \"vectors/embed\"\n{}\n[providers.vectors]\nkind = \"{kind}\"\nbase_url = \"$MODEL/v1\"",
        team(&[], "")
    );
    let app = TestApp::start(&file).await;
    app.model.usually(|call| match (call.body["input"].as_array(), call.body["requests"].as_array()) {
        (Some(texts), _) => {
            let items = texts.iter().enumerate().rev().map(|(index, text)| json!({ "index": index, "embedding": vector(text) }));
            Answer::json(200, json!({ "data": Value::from_iter(items) }))
        }
        (_, Some(requests)) if call.path == "/v1/models/embed:batchEmbedContents" => {
            let items = requests.iter().map(|it| json!({ "values": vector(&it["content"]["parts"][0]["text"]) }));
            Answer::json(200, json!({ "embeddings": Value::from_iter(items) }))
        }
        _ => say("Bien."),
    });
    app
}

async fn first_passage(app: &TestApp, question: &str) -> Value {
    app.ask(question).await;
    app.staff.receipt().await["steps"][0]["passages"][0]["title"].clone()
}

#[tokio::test]
async fn a_spanish_question_finds_an_english_article_and_exact_words_still_count() {
    for kind in ["openai", "gemini"] {
        let app = start(kind).await;
        app.article("front", "Help", ARTICLE).await;
        app.hurry("the vectors", async || first_passage(&app, "¿Y mi dinero?").await == "Refunds").await;
        assert_eq!(first_passage(&app, "¿Dónde está el almacén?").await, "Depot");
        assert_eq!(first_passage(&app, "Gifts").await, "Gifts");
    }
}

#[tokio::test]
async fn only_new_passages_are_embedded_and_an_outage_leaves_search_by_words() {
    let app = start("openai").await;
    app.settle().await;
    app.model.script("embed", [failure(401, "Bad key")]);
    app.article("front", "Help", ARTICLE).await;
    let trouble = async || app.staff.get("/embedding").await.ok()["trouble"].take();
    app.hurry("the trouble", async || !trouble().await.is_null()).await;
    app.hurry("the next try", async || trouble().await.is_null() && app.is_idle()).await;
    app.model.take_calls();
    app.article("front", "Help", &format!("{ARTICLE}\n## Parking\nFree.")).await;
    assert_eq!(app.model.called("embed", 1).await[0].body["input"], json!(["Parking\nFree."]));
    app.settle().await;
    app.model.script("embed", [failure(500, "Down")]);
    assert_eq!(first_passage(&app, "Refunds?").await, "Refunds");
    assert_eq!(app.staff.call("DELETE", "/providers/vectors", json!({})).await.status, 409);
}
