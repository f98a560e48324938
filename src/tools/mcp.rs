//! MCP over Streamable HTTP. Each call has a connection of its own, so that no session joins two customers.

use reqwest::header::HeaderMap;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService, ServiceError};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{Answer, Arguments, TIMEOUT, header_map, scrub};
use crate::domain::text::clip;
use crate::domain::tool::{Server, Tool};
use crate::net::Net;

const MOST_MESSAGE_BYTES: usize = 4 << 20;
const MOST_PAGES: usize = 20;
const LATE: &str = "the MCP server did not answer in time";

/// A tool as its server describes it.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Offer {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    /// The server's own claim.
    pub read_only: bool,
}

pub async fn list(net: &Net, server: &Server) -> Result<Vec<Offer>, String> {
    let (secrets, deadline) = (server.headers.clone().unwrap_or_default(), Instant::now() + TIMEOUT);
    let listed = async {
        let client = connect(net, &server.url, header_map(&secrets), deadline).await?;
        let listed = timeout_at(deadline, client.peer().list_all_tools_with_max_pages(MOST_PAGES)).await;
        listed.ok().ok_or(LATE)?.map_err(|error| error.to_string())
    };
    let offer = |tool: rmcp::model::Tool| Offer {
        name: tool.name.into_owned(),
        description: tool.description.unwrap_or_default().into_owned(),
        parameters: Value::Object((*tool.input_schema).clone()),
        read_only: tool.annotations.and_then(|it| it.read_only_hint).unwrap_or(false),
    };
    Ok(listed.await.map_err(|why: String| clip(&scrub(&why, &secrets), 400).into_owned())?.items.into_iter().map(offer).collect())
}

pub(super) async fn call(net: &Net, url: &str, headers: HeaderMap, (name, tool): (&str, &Tool), arguments: Arguments) -> Answer {
    let deadline = Instant::now() + TIMEOUT;
    let client = match connect(net, url, headers, deadline).await {
        Ok(client) => client,
        Err(why) => return Answer::Failed(why),
    };
    // The library copies arguments into headers only for a tool that it has seen listed on this connection.
    if tool.parameters.as_ref().is_some_and(|schema| schema.to_string().contains("x-mcp-header")) {
        drop(timeout_at(deadline, client.peer().list_all_tools_with_max_pages(MOST_PAGES)).await);
    }
    let request = CallToolRequestParams::new(name.to_owned()).with_arguments(arguments);
    match timeout_at(deadline, client.call_tool_once(request)).await {
        Ok(Ok(CallToolResponse::Complete(result))) => {
            let texts: Vec<_> = result.content.iter().filter_map(words).collect();
            let structured = result.structured_content.filter(|_| texts.is_empty());
            let text = structured.map_or_else(|| texts.join("\n"), |content| content.to_string());
            let text = if text.is_empty() { "The answer holds no text.".to_owned() } else { text };
            if result.is_error == Some(true) { Answer::Failed(text) } else { Answer::Done(text) }
        }
        Ok(Ok(CallToolResponse::InputRequired(_))) => {
            Answer::Failed("The tool asks for more input, which can't be given.".to_owned())
        }
        Ok(Ok(_)) => Answer::Unknown("The tool goes on in the background.".to_owned()),
        Ok(Err(ServiceError::McpError(error))) if error.code != rmcp::model::ErrorCode::INTERNAL_ERROR => {
            Answer::Failed(error.message.into_owned())
        }
        Ok(Err(error)) => Answer::Unknown(without_address(&error, url)),
        Err(_) => Answer::Unknown(LATE.to_owned()),
    }
}

async fn connect(net: &Net, url: &str, headers: HeaderMap, deadline: Instant) -> Result<RunningService<RoleClient, ()>, String> {
    let address = url::Url::parse(url).map_err(|error| error.to_string())?;
    let client = net.guarded_client(&address).map_err(|blocked| blocked.to_string())?;
    let config = StreamableHttpClientTransportConfig::with_uri(address.as_str())
        .custom_headers(headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect())
        .max_sse_event_size(MOST_MESSAGE_BYTES)
        .max_json_response_size(MOST_MESSAGE_BYTES)
        .reinit_on_expired_session(false);
    let lifecycle = ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
    let connecting = ().serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, config), lifecycle);
    timeout_at(deadline, connecting).await.ok().ok_or(LATE)?.map_err(|error| without_address(&error, address.as_str()))
}

/// Some hosts put a key into the address.
fn without_address(error: &(dyn std::error::Error + 'static), url: &str) -> String {
    format!("the MCP server failed: {}", crate::net::cause(error)).replace(url, "its address")
}

/// Of a text, an embedded text or a link.
fn words(block: &impl serde::Serialize) -> Option<String> {
    let block = serde_json::to_value(block).ok()?;
    ["/text", "/resource/text", "/uri"].iter().find_map(|path| block.pointer(path)?.as_str().map(str::to_owned))
}
