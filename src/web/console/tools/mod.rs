//! What agents can call.

pub mod server;
pub mod tool;

use maud::{Html, html};

use super::Page;
use super::form::Form;
use super::parts::{badge, empty, heading};
use super::visit::Desk;
use crate::domain::problem::Problem;
use crate::domain::tool::{Headers, Tool};

pub(super) async fn list(desk: Desk) -> Page {
    let (setup, toolbox) = (desk.setup(), &desk.setup().toolbox);
    let new = html! { a.button href=(desk.url("new-mcp")) { "Add MCP server" } a.button.primary href=(desk.url("new-tool")) { "New HTTP tool" } };
    let content = html! {
        (heading("Tools", "A tool lets an agent look something up in your systems, or change it.", html! { @if !toolbox.tools.is_empty() { (new) } }))
        @if toolbox.tools.is_empty() { (empty("tool", "No tools yet", "Start with one that looks up an order.", new)) }
        @else {
            ul.card.rows {
                @for (key, tool) in &toolbox.tools {
                    @let users = Vec::from_iter(setup.agents.values().filter(|it| it.tools.contains(key)).map(|it| it.name.as_str()));
                    li {
                        div.grow { a.title href=(desk.url(format!("tools/{key}"))) { (key) } p.asked.muted { (tool.description) } }
                        span.muted { @if users.is_empty() { "No agent has it yet" } @else { (users.join(", ")) } }
                        (manner(tool))
                    }
                }
            }
        }
        @if !toolbox.servers.is_empty() {
            h2 { "MCP servers" }
            ul.card.rows { @for (key, server) in &toolbox.servers { li { a.title.grow href=(desk.url(format!("mcp/{key}"))) { (key) } span.muted { (server.url) } } } }
        }
    };
    desk.page("Tools", content)
}

fn manner(tool: &Tool) -> Html {
    match (tool.changes(), tool.needs_sign_off()) {
        (false, _) => badge("plain", "Only reads"),
        (_, true) => badge("accent", "Needs sign-off"),
        _ => badge("waiting", "Changes things unchecked"),
    }
}

/// What was typed is never sent back, not even with an error.
fn header_fields(form: &Form, stored: Option<&Headers>) -> Html {
    let names = stored.map(|all| Vec::from_iter(all.keys().cloned()).join(", "));
    let help = names.as_ref().map_or("Stored encrypted, and never shown again.".to_owned(), |names| {
        format!("Set: {names}. What you type replaces them all.")
    });
    html! {
        (form.field("headers", "Secret headers").secret_lines().placeholder("Authorization: Bearer …").help(&help))
        @if names.is_some() { (form.field("no_headers", "Remove the stored headers").switch()) }
    }
}

/// None keeps the stored ones.
fn headers(form: &Form) -> Result<Option<Headers>, Problem> {
    let lines = form.get("headers").lines().filter(|line| !line.trim().is_empty());
    let pairs =
        lines.map(|line| line.split_once(':').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned().into())));
    let headers: Headers =
        pairs.collect::<Option<_>>().ok_or_else(|| Problem::at("headers", "write each on a line, as Name: value"))?;
    Ok((!headers.is_empty() || form.is_on("no_headers")).then_some(headers))
}

/// That of the path, or else a typed one that is still free.
fn key(desk: &Desk, form: &Form, is_taken: impl Fn(&str) -> bool) -> Result<String, Problem> {
    let typed = form.get("key").trim();
    match desk.part("key") {
        Some(key) => Ok(key.to_owned()),
        None if is_taken(typed) => Err(Problem::at("key", "this name is taken; choose another")),
        None => crate::domain::setup::check_key(typed).map(|()| typed.to_owned()).map_err(|why| Problem::at("key", why)),
    }
}
