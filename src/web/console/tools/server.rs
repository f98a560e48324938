//! One MCP server, and the tools that it offers.

use maud::{Html, html};

use super::{header_fields, headers, key, manner};
use crate::actions::tool as action;
use crate::domain::tool::Server;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, back, confirm, heading, sentence, with_query};
use crate::web::console::visit::Desk;
use crate::web::error::{HttpError, HttpResult};

fn stored(desk: &Desk) -> HttpResult<Option<&Server>> {
    desk.part("key").map(|key| desk.setup().toolbox.servers.get(key).ok_or_else(HttpError::not_found)).transpose()
}

pub async fn show(desk: Desk) -> Page {
    page(&desk, &Form::of(stored(&desk)?.map(|server| ("url", &server.url)))).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    stored(&desk)?;
    let saved = async {
        let key = key(&desk, &form, |key| desk.setup().toolbox.servers.contains_key(key))?;
        action::save_server(
            &desk.gateway,
            &desk.actor,
            key.clone(),
            Server { url: form.parse("url")?, headers: headers(&form)? },
        )
        .await?;
        Ok(desk.go(&desk.url(format!("mcp/{key}")), "Saved"))
    };
    let saved = saved.await;
    form.conclude(saved, async |form| page(&desk, form).await).await
}

pub async fn remove(desk: Desk) -> Page {
    desk.report(
        action::remove_server(&desk.gateway, &desk.actor, desk.key("key")).await,
        &desk.url("tools"),
        "The server is removed",
    )
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (stored, title) = (stored(desk)?, desk.part("key").unwrap_or("New MCP server"));
    let remove = stored
        .map(|_| confirm(&desk.url(format!("mcp/{title}/remove")), "Remove", &format!("Remove {title}?"), "Its headers go too."));
    let content = html! {
        (back(&desk.url("tools"), "Tools"))
        (heading(title, "No agent gets a tool of this server until you allow it.", remove.unwrap_or_default()))
        div.split {
            @if stored.is_some() { (offers(desk, title).await) }
            form.card.stack method="post" {
                @if stored.is_none() { (form.field("key", "Name").placeholder("crm")) }
                (form.field("url", "Address").input("url", "off").help("Of its Streamable HTTP endpoint, which often ends in `/mcp`."))
                (header_fields(form, stored.and_then(|server| server.headers.as_ref())))
                (form.submit("Save"))
            }
        }
    };
    desk.page(title, content)
}

async fn offers(desk: &Desk, server: &str) -> Html {
    let offers = match action::offers(&desk.gateway, &desk.actor, server).await {
        Ok(offers) => offers,
        Err(error) => return alert("failed", sentence(&error.to_string())),
    };
    let own = || desk.setup().toolbox.tools.iter().filter(|(_, tool)| tool.server.as_deref() == Some(server));
    html! {
        ul.card.rows {
            @if offers.is_empty() { li.muted { "It offers no tools." } }
            @for offer in &offers {
                li {
                    div.grow { strong { (offer.name) } p.muted { (offer.description) } }
                    @match own().find(|(key, tool)| *tool.name.as_ref().unwrap_or(key) == offer.name) {
                        Some((key, tool)) => { (manner(tool)) a.button href=(desk.url(format!("tools/{key}"))) { "Allowed" } },
                        None => a.button href=(with_query(&desk.url("new-tool"), [("server", Some(server)), ("name", Some(&offer.name))])) aria-label={ "Allow " (offer.name) } { "Allow…" },
                    }
                }
            }
        }
    }
}
