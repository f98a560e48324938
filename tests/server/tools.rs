//! HTTP tools that only read.

use crate::support::prelude::*;
use crate::support::shop::{SHOP_KEY, backend, strings, use_tool};

#[tokio::test]
async fn a_specialist_calls_a_tool_from_the_workspace_file_and_its_secret_goes_nowhere_else() {
    let (app, shop) = (TestApp::usual().await, backend());
    let tool = format!(
        r#"[tools.order]
description = "Look up an order"
url = "{}/orders/{{order}}"
public = true
headers = {{ Authorization = {{ env = "SHOP_KEY" }} }}
parameters = {{ type = "object", properties = {{ order = {{ type = "string" }} }}, required = ["order"] }}"#,
        shop.url
    );
    app.home.write(
        "tools.toml",
        format!("workspace = \"acme\"\n[agents.billing]\nmodel = \"main/billing\"\ntools = [\"order\"]\n{tool}"),
    );
    assert!(
        app.home
            .command(&["apply", app.home.path("tools.toml").to_str().unwrap()])
            .env("SHOP_KEY", SHOP_KEY)
            .status()
            .unwrap()
            .success()
    );
    let exported = app.home.export();
    app.apply(&exported, &[]).await;
    shop.script("/orders/7", [Answer::new(200, format!("Shipped. You sent {SHOP_KEY}"))]);
    app.model.script("front", [consult(&["billing"])]);
    app.model.script("billing", [use_tool("order", json!({ "order": "7" }))]);
    assert_eq!(app.ask("Where is order 7?").await, ["Words of front."]);
    assert_eq!(shop.all_calls()[0].headers["authorization"], SHOP_KEY);
    assert_eq!(app.results("billing"), ["Shipped. You sent [secret]"]);
    assert_eq!(app.model.calls("front")[0].tools(), ["hand_off", "consult"]);
    let receipt = app.staff.receipt().await;
    assert_eq!(receipt["steps"][2]["tool"]["arguments"], json!({ "order": "7" }));
    let page = app.person("admin").await.get("tools/order").await.says("Set: Authorization");
    assert!(
        [exported, receipt.to_string(), app.staff.get("/tools").await.text, page.html]
            .iter()
            .all(|text| !text.contains(SHOP_KEY))
    );
    let moved =
        app.staff.call("PUT", "/tools/order", json!({ "description": "x", "url": format!("{}/orders", app.model.url) })).await;
    assert!(moved.status == 422 && moved.text.contains("not sent to a new host"), "{}", moved.text);
}

#[tokio::test]
async fn arguments_are_validated_and_escaped_for_their_place() {
    let (app, shop) = TestApp::with_shop().await;
    app.model.script("front", [use_tool("order", json!({ "order": "a/b?c=d#e f%", "view": "x&admin=1" }))]);
    app.ask("Hello").await;
    assert_eq!(shop.take_calls()[0].path, "/orders/a%2Fb%3Fc%3Dd%23e%20f%25?view=x%26admin%3D1");
    for (arguments, fault) in [
        (r#"{"order": 7}"#, "/order"),
        ("{}", "required"),
        (r#"{"order": ".."}"#, "another path"),
        (r#"{"order": "../admin"}"#, "another path"),
        (r#"{"order": ""}"#, "empty"),
        (r#"{"order": "7", "customer": "other"}"#, "`customer` is not an argument"),
        ("[]", "JSON object"),
    ] {
        app.model.script("front", [tool_calls(&[("order", arguments)])]);
        assert_eq!(app.ask("Hello").await, ["Words of front."]);
        assert!(app.results("front")[0].contains(fault), "{arguments}: {:?}", app.results("front"));
    }
    app.model.script("front", [consult(&["shipping"])]);
    app.model.script("shipping", [use_tool("order", json!({ "order": "7" }))]);
    app.ask("Hello").await;
    assert!(shop.all_calls().is_empty());
}

#[tokio::test]
async fn a_faulty_definition_names_its_key() {
    let app = TestApp::usual().await;
    for (fields, fault) in [
        (json!({ "url": "https://{order}.example/" }), "not in the host"),
        (json!({ "url": "https://shop.example/{other}" }), "`other` must be a required parameter"),
        (json!({ "url": "file:///orders" }), "https://"),
        (
            json!({ "url": "https://shop.example/", "parameters": { "type": "object", "properties": { "a": { "type": "text" } } } }),
            "no JSON Schema",
        ),
        (json!({ "url": "https://shop.example/", "headers": { "A": "b\r\nC: d" } }), "unusual character"),
        (json!({ "server": "nowhere" }), "no MCP server"),
    ] {
        let tool =
            crate::support::meta::with(json!({ "description": "x", "public": true, "parameters": strings(&["order"]) }), fields);
        let answer = app.staff.call("PUT", "/tools/order", tool).await;
        assert!(answer.status == 422 && answer.text.contains(fault), "{fault}: {}", answer.text);
    }
}

#[tokio::test]
async fn results_are_bounded_and_count_against_tokens_calls_and_time() {
    let (app, shop) = TestApp::with_shop().await;
    shop.usually(|_| Answer::new(200, "x".repeat(2_000_000)));
    app.model.script("front", [consult(&["billing"])]);
    let many = || tool_calls(&[("order", r#"{"order": "7"}"#); 3]);
    app.model.script("billing", [many(), many(), many()]);
    assert_eq!(app.ask("Hello").await, ["Words of front."]);
    let calls = app.model.calls("billing");
    assert!(calls[1].said_by("tool").iter().all(|result| result.len() == 8_000));
    let last = calls.last().unwrap();
    assert!(
        calls.len() <= 4 && last.tools().is_empty() && last.mentions("You called order") && last.body.to_string().len() < 60_000
    );
    assert_eq!(app.results("front"), ["Words of billing."]);

    shop.take_calls();
    shop.usually(|_| Answer::never());
    app.model.script("front", [use_tool("order", json!({ "order": "7" }))]);
    let visitor = app.visitor().await;
    visitor.says("Hello").await;
    shop.called("/orders/7", 1).await;
    app.skip(61);
    assert_eq!(visitor.answered(1).await, ["Words of front."]);
    assert_eq!(app.results("front"), ["The tool did not answer in time."]);
}

#[tokio::test]
async fn a_tool_is_defined_tried_and_given_to_an_agent_in_the_console() {
    let (app, shop) = (TestApp::usual().await, backend());
    let (admin, url, schema) =
        (app.person("admin").await, format!("{}/orders/{{order}}", shop.url), strings(&["order"]).to_string());
    let fields =
        [("key", "order"), ("description", "Look up"), ("url", &url), ("parameters", &schema), ("headers", "X-Key: long-enough")];
    assert!(
        !admin
            .fill("new-tool", &[&fields[..], &[("bind", "what")]].concat())
            .await
            .says("customer = email")
            .html
            .contains("long-enough")
    );
    admin.fill("new-tool", &fields).await.says("Any customer could use this");
    let page = admin.fill("new-tool", &[&fields[..], &[("public", "true")]].concat()).await.says("Only reads");
    admin.submit(&page, "form[action$=try]", &[("arguments", r#"{"order": "7"}"#)]).await.says("It worked").says("shipped");
    admin.fill("tools/order", &[("description", "Look up an order")]).await.says("Set: X-Key");
    admin.fill("agents/front", &[("tool order", "true")]).await.says("Saved");
    assert_eq!(app.staff.get("/agents/front").await.ok()["tools"], json!(["order"]));
    admin.post("tools/order/remove", &[]).await.says("removed");
    assert_eq!(app.staff.get("/agents/front").await.ok()["tools"], json!([]));
}

#[tokio::test]
async fn a_tool_cannot_reach_a_private_address_that_the_operator_has_not_allowed() {
    let (app, shop) = (TestApp::start_with(&team(&[], ""), &["--allow-networks="]).await, backend());
    app.tool("order", json!({ "url": shop.url })).await;
    assert_eq!(app.staff.post("/tools/order/try", json!({ "arguments": {} })).await.ok()["worked"], false);
    app.staff.call("PUT", "/mcp/crm", json!({ "url": shop.url })).await.ok();
    assert_eq!(app.staff.get("/mcp/crm/tools").await.status, 422);
    assert!(shop.all_calls().is_empty());
}

#[tokio::test]
async fn an_answer_is_read_in_the_character_set_that_it_names() {
    let (app, shop) = TestApp::with_shop().await;
    shop.usually(|_| Answer::new(200, b"Sent to K\xf6ln".to_vec()).header("content-type", "text/plain; Charset=ISO-8859-1"));
    app.model.script("front", [use_tool("order", json!({ "order": "7" }))]);
    app.ask("Hello").await;
    assert_eq!(app.results("front"), ["Sent to Köln"]);
}
