//! Learning from what went wrong: gaps, and wrong answers.

use crate::support::prelude::*;

const ARTICLE: &str = "## Opening hours\nFrom 8.\n## Parking\nBehind the depot.";

#[tokio::test]
async fn unanswered_questions_are_grouped_and_a_persons_reply_becomes_an_article() {
    let app = TestApp::on_builtin().await;
    app.article("front", "Help", ARTICLE).await;
    for text in [
        "Opening hours?",
        "Hello!",
        "I want a human",
        "Is there a student discount?",
        "Do you rent canoes?",
        "Can I rent a canoe today?",
    ] {
        app.ask(text).await;
    }
    app.staff.write("Yes, from May.", false).await;
    app.staff.post("/agents/front/tests", json!({ "text": "Only a test of zebras" })).await.ok();
    let gaps = app.staff.get("/gaps").await.ok()["items"].take();
    assert_eq!(Vec::from_iter(gaps.as_array().unwrap().iter().map(|it| &it["count"])), [2, 1]);

    let admin = app.person("admin").await;
    let page = admin.submit(&admin.get("gaps").await.says("Asked 2 times"), "form[action*=gaps]", &[]).await.says("is saved");
    assert_eq!(app.ask("Do you rent canoes?").await, ["Yes, from May."]);
    admin.submit(&page, "form[action*=gaps]", &[("dismiss", "1")]).await.says("No gaps");
}

#[tokio::test]
async fn with_a_model_a_gap_is_a_turn_with_no_close_passage_or_a_hand_off_and_goes_with_its_contact() {
    let app = TestApp::usual().await;
    app.article("front", "Help", ARTICLE).await;
    app.ask("Where is the parking?").await;
    app.ask("Do you rent canoes?").await;
    app.model.script("front", [hand_off("Unknown")]);
    app.ask("Opening hours?").await;
    let questions = async || {
        Vec::from_iter(
            app.staff.get("/gaps").await.ok()["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["questions"][0]["question"].clone()),
        )
    };
    assert_eq!(questions().await, ["Opening hours?", "Do you rent canoes?"]);
    let contact = app.staff.conversations().await[0]["contact"].take();
    app.staff.call("DELETE", &format!("/contacts/{}", contact.as_str().unwrap()), json!({})).await.ok();
    assert_eq!(questions().await, ["Do you rent canoes?"]);
}

#[tokio::test]
async fn a_wrong_answer_opens_its_passage_and_the_correction_outranks_it_even_after_a_new_import() {
    let app = TestApp::on_builtin().await;
    app.import("help.md", ARTICLE).await;
    for text in ["Opening hours?", "Parking?", "What are your opening hours?"] {
        app.ask(text).await;
    }
    let admin = app.person("admin").await;
    let page = admin.get(&admin.get(&app.thread().await).await.attributes("a.wrong", "href")[0]).await;
    assert_eq!((page.texts("textarea")[0].as_str(), page.texts("a[href*='#message']").len()), ("From 8.", 1));
    let passage = &page.attributes("button[name=passage]", "value")[0];
    admin.post(page.url.path(), &[("passage", passage), ("text", "From 10.")]).await.says("Corrected");
    assert_eq!(app.ask("Opening hours?").await, ["From 10."]);
    app.import("help.md", ARTICLE.replace("From 8.", "From 8 on.")).await;
    assert_eq!([app.ask("Opening hours?").await, app.ask("Parking?").await], [["From 10."], ["Behind the depot."]]);
    assert!(!app.person("agent").await.get(&app.thread().await).await.has("Wrong answer"));
}

#[tokio::test]
async fn a_correction_keeps_to_its_question_and_follows_its_source() {
    let app = TestApp::on_builtin().await;
    let article = "## Can I return sale items?\nNo.\n## Can I return opened items?\nFor a fee.\n## Can I return items without a receipt?\nAsk.";
    app.article("front", "Returns", article).await;
    app.ask("Can I return sale items?").await;
    let admin = app.person("admin").await;
    let page = admin.get(&admin.get(&app.thread().await).await.attributes("a.wrong", "href")[0]).await;
    admin.post(page.url.path(), &[("passage", &page.attributes("button[name=passage]", "value")[0]), ("text", "Yes.")]).await;
    assert_eq!(
        [app.ask("Can I return sale items?").await, app.ask("Can I return opened items?").await],
        [["Yes."], ["For a fee."]]
    );
    let page = admin.get("agents/front/article?name=Returns").await;
    admin.submit(&page, "form:has(textarea)", &[("internal", "true")]).await.says("is saved");
    assert_ne!(app.ask("Can I return sale items?").await, ["Yes."]);
    app.staff.call("DELETE", "/agents/front/knowledge?name=Returns", json!({})).await.ok();
    assert_ne!(app.ask("Can I return sale items?").await, ["Yes."]);
}

#[tokio::test]
async fn gaps_in_another_language_are_not_grouped_by_its_small_words() {
    let app = TestApp::on_builtin().await;
    app.article("front", "Help", ARTICLE).await;
    app.ask("¿Cuál es el horario de la tienda para el fin de semana?").await;
    app.ask("¿Cuál es el precio de la entrega para el centro de Madrid?").await;
    assert_eq!(app.staff.get("/gaps").await.ok()["items"].as_array().unwrap().len(), 2);
}
