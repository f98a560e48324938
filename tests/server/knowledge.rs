//! Finding passages, and who gets to see them.

use crate::support::prelude::*;
use crate::support::shop::use_tool;

const ENGLISH: &str = "## Refunds\nWe pay the money back within five working days of getting your parcel.\n\n## Invoices\nThey are in your account.";

#[tokio::test]
async fn search_works_in_languages_without_spaces_and_with_endings() {
    for (article, question, answer) in [
        ("## 如何退货？\n收到商品后七天内可以退货。\n## 运费是多少？\n满九十九元包邮。", "请问运费多少钱", "满九十九元包邮。"),
        (
            "## 返品について\n到着後7日以内に返品できます。\n## ポイントの有効期限\n購入から1年間です。",
            "ポイントの期限はいつまでですか",
            "購入から1年間です。",
        ),
        (
            "## 배송비 안내\n배송비는 3000원입니다.\n## 환불 규정\n환불은 7일 이내 가능합니다.",
            "환불 규정은?",
            "환불은 7일 이내 가능합니다.",
        ),
        (
            "## Возврат товара\nТовар можно вернуть в течение месяца.\n## Стоимость доставки\nМы доставляем заказы бесплатно.",
            "Сколько по стоимости доставка?",
            "Мы доставляем заказы бесплатно.",
        ),
        (
            "## Gastos de envío\nLos pedidos se entregan gratis en toda la península.\n## Facturas\nLas encontrarás en tu cuenta.",
            "gasto de envio",
            "Los pedidos se entregan gratis en toda la península.",
        ),
    ] {
        let app = TestApp::on_builtin().await;
        app.article("front", "Help", article).await;
        assert_eq!(app.ask(question).await, [answer]);
    }
}

#[tokio::test]
async fn a_specialist_is_asked_in_the_language_of_its_knowledge_and_gets_the_passages_in_its_first_call() {
    let app = TestApp::usual().await;
    app.article("billing", "Money", ENGLISH).await;
    app.article(
        "shipping",
        "Versand",
        "## Lieferzeit\nWir liefern innerhalb von drei Werktagen, und der Versand ist für Sie immer kostenlos.",
    )
    .await;
    app.model.script("front", [use_tool("consult", json!({ "specialist": "billing", "question": "When is a refund paid?" }))]);
    app.ask("¿Cuándo me devuelven el dinero?").await;
    let (front, billing) = (app.model.calls("front").remove(0), app.model.calls("billing"));
    assert!(front.mentions("All about billing (ask in English)") && front.mentions("All about shipping (ask in German)"));
    assert!(billing.len() == 1 && billing[0].mentions("five working days") && !billing[0].mentions("Werktagen"));
    let passage = app.staff.receipt().await["steps"][1]["passages"][0].take();
    assert_eq!([&passage["title"], &passage["source"]], ["Refunds", "Money"]);
    app.person("agent").await.get(&app.thread().await).await.says("Passage: Refunds · Money");
}

#[tokio::test]
async fn an_agent_that_finds_nothing_close_can_search_in_other_words() {
    let app = TestApp::usual().await;
    app.article("front", "Money", ENGLISH).await;
    app.ask("Where are my invoices?").await;
    assert_eq!(app.model.take_calls()[0].tools(), ["hand_off", "consult"]);
    app.model.script("front", [use_tool("search_knowledge", json!({ "query": "refund" }))]);
    app.ask("¿Cuándo me devuelven el dinero?").await;
    assert!(app.model.calls("front")[0].mentions("in English") && app.results("front")[0].contains("five working days"));
}

#[tokio::test]
async fn builtin_sends_only_public_sources_and_a_file_replaces_only_what_files_named() {
    let app = TestApp::on_builtin().await;
    app.home.write("open.md", "## Opening hours\nFrom 8.");
    app.home.write("margins.md", "## Profit margins\nForty percent.");
    let file = |list: &str| team(&[], "").replace("model = \"main/front\"", &format!("knowledge = [{list}]"));
    app.apply(&file(r#""open.md", { file = "margins.md", internal = true }"#), &[]).await;
    app.article("front", "Typed", "## Parking\nBehind the depot.").await;
    assert_eq!(app.ask("Opening hours?").await, ["From 8."]);
    assert!(app.ask("Profit margins?").await[0].starts_with("I couldn't find"));
    app.apply(&file(r#""margins.md""#), &[]).await;
    assert_eq!(column(&app.staff.get("/agents/front").await.ok()["knowledge"], "name"), ["margins.md", "Typed"]);
    let error = app.home.apply(file(r#"{ file = "open.md", intenral = true }"#).replace("$MODEL", &app.model.url), &[]).error();
    assert!(error.contains("knowledge.0") && error.contains("intenral"), "{error}");
}
