//! Tools of an MCP server.

use std::process::{Child, Command, Stdio};

use crate::support::fake::Fake;
use crate::support::free_port;
use crate::support::prelude::*;
use crate::support::shop::{strings, use_tool};

struct Reference(Child);

impl Drop for Reference {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[tokio::test]
#[ignore = "needs `npm ci`"]
async fn one_tool_of_the_reference_server_is_allowed_and_called() {
    let (app, port) = (TestApp::usual().await, free_port());
    let mut node = Command::new("node");
    node.args([
        concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/@modelcontextprotocol/server-everything/dist/index.js"),
        "streamableHttp",
    ]);
    // One of its tools prints the environment.
    node.env_clear().env("PATH", std::env::var("PATH").unwrap()).env("PORT", port.to_string());
    let _server = Reference(node.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the server", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;

    let owner = app.person("owner").await;
    let page =
        owner.fill("new-mcp", &[("key", "everything"), ("url", &format!("http://127.0.0.1:{port}/mcp"))]).await.says("echo");
    owner
        .fill(&page.attributes("a[aria-label='Allow get-sum']", "href")[0], &[("sign_off", "reads"), ("public", "true")])
        .await
        .says("Only reads");
    app.give("front", &["get-sum"]).await;
    app.model.script("front", [tool_calls(&[("get-sum", r#"{"a": 19, "b": 23}"#), ("echo", r#"{"message": "x"}"#)])]);
    app.ask("Add it up").await;
    let results = app.results("front");
    assert!(results[0].contains("42") && results[1] == "There is no tool `echo`.", "{results:?}");
}

#[tokio::test]
async fn on_a_stateless_server_a_tool_needs_sign_off_and_gets_the_headers() {
    let server = Fake::start(
        |call| call.body["method"].as_str().unwrap_or_default().to_owned(),
        |call| {
            let result = match call.topic.as_str() {
                "server/discover" => {
                    json!({ "resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} }, "ttlMs": 0, "cacheScope": "private" })
                }
                _ => {
                    json!({ "resultType": "complete", "content": [{ "type": "text", "text": "No such order" }], "isError": true })
                }
            };
            Answer::json(200, json!({ "jsonrpc": "2.0", "id": call.body["id"], "result": result }))
        },
    );
    let app = TestApp::usual().await;
    app.staff
        .call("PUT", "/mcp/crm", json!({ "url": server.url, "headers": { "Authorization": "Bearer crm-secret" } }))
        .await
        .ok();
    app.tool("cancel", json!({ "server": "crm", "name": "orders.cancel", "parameters": strings(&["order"]), "headers": {} }))
        .await;
    app.give("front", &["cancel"]).await;
    app.model.script("front", [use_tool("cancel", json!({ "order": "7" }))]);
    app.ask("Cancel it").await;
    assert!(server.all_calls().is_empty());
    app.decide(json!({ "verdict": "approve" })).await;
    let review = app.staff.get("/reviews/history").await.ok()["items"][0].take();
    assert_eq!([&review["state"], &review["result"]], ["failed", "No such order"]);
    let call = server.calls("tools/call").remove(0);
    assert_eq!([&call.headers["mcp-name"], &call.headers["authorization"]], ["orders.cancel", "Bearer crm-secret"]);
    assert!(review["id"] == call.headers["idempotency-key"] && call.body["params"]["arguments"] == json!({ "order": "7" }));
    assert_eq!(app.staff.call("DELETE", "/mcp/crm", json!({})).await.status, 409);
}

#[tokio::test]
async fn an_argument_goes_into_its_header_and_an_embedded_text_is_read() {
    let schema = json!({ "type": "object", "properties": { "region": { "type": "string", "x-mcp-header": "Region" } } });
    let tools = json!([{ "name": "stock", "inputSchema": schema }]);
    let server = Fake::start(
        |call| call.body["method"].as_str().unwrap_or_default().to_owned(),
        move |call| {
            let content = json!([{ "type": "resource", "resource": { "uri": "stock://eu", "text": "7 are left" } }]);
            let result = json!({ "resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} }, "ttlMs": 0, "cacheScope": "private" });
            let result = match call.topic.as_str() {
                "server/discover" => result,
                "tools/list" => json!({ "resultType": "complete", "tools": tools, "ttlMs": 0, "cacheScope": "private" }),
                _ => json!({ "resultType": "complete", "content": content }),
            };
            Answer::json(200, json!({ "jsonrpc": "2.0", "id": call.body["id"], "result": result }))
        },
    );
    let app = TestApp::usual().await;
    app.staff.call("PUT", "/mcp/crm", json!({ "url": server.url })).await.ok();
    app.tool("stock", json!({ "server": "crm", "parameters": schema, "changes": false, "headers": {} })).await;
    app.give("front", &["stock"]).await;
    app.model.script("front", [use_tool("stock", json!({ "region": "eu" }))]);
    app.ask("Any left?").await;
    assert_eq!([&app.results("front")[0], &server.calls("tools/call")[0].headers["mcp-param-region"]], ["7 are left", "eu"]);
}
