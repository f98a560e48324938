//! The workspace itself, and its API tokens.

use maud::html;

use super::form::Form;
use super::parts::{ago, alert, confirm, copyable, empty, heading, icon};
use super::visit::Desk;
use super::{Page, people};
use crate::actions;

pub(super) async fn show(desk: Desk) -> Page {
    let (form, slug) = (Form::of([("name", &desk.workspace.name)]), &desk.workspace.slug);
    let content = html! {
        (heading("Settings", "", ""))
        div.split.even {
            form.card.stack method="post" {
                h2 { "This workspace" }
                (form.field("name", "Name").help(&format!("Its addresses keep `{slug}`, so that webhooks and widgets go on working.")))
                (form.submit("Rename"))
            }
            form.card.stack method="post" action=(desk.url("new-workspace")) {
                h2 { "Another workspace" }
                (form.field("workspace", "Its name").help("For another brand or client. It shares no people, agents or conversations with this one."))
                div { button { "Create workspace" } }
            }
        }
    };
    desk.page("Settings", content)
}

pub(super) async fn rename(desk: Desk, form: Form) -> Page {
    desk.report(actions::workspace::rename(&desk.gateway, &desk.actor, form.get("name")).await, &desk.url("settings"), "Saved")
}

pub(super) async fn create_workspace(desk: Desk, form: Form) -> Page {
    let created = actions::workspace::create(&desk.gateway, &desk.actor, form.get("workspace")).await;
    let next = created.as_ref().map_or_else(|_| desk.url("settings"), |slug| format!("/app/{slug}"));
    desk.report(created, &next, "The workspace is created")
}

pub(super) async fn tokens(desk: Desk) -> Page {
    tokens_page(&desk, &Form::default()).await
}

pub(super) async fn create_token(desk: Desk, form: Form) -> Page {
    match async { actions::token::create(&desk.gateway, &desk.actor, form.parse("role")?, form.get("name")).await }.await {
        Ok(secret) => desk.reveal(&secret),
        Err(error) => form.conclude(Err(error), async |form| tokens_page(&desk, form).await).await,
    }
}

pub(super) async fn revoke_token(desk: Desk) -> Page {
    desk.report(actions::token::revoke(&desk.gateway, &desk.actor, desk.id()?).await, &desk.url("tokens"), "The token is revoked")
}

async fn tokens_page(desk: &Desk, form: &Form) -> Page {
    let tokens = actions::token::list(&desk.gateway, &desk.actor).await?;
    let document = html! { a.button href="/api/v1/openapi.json" { "OpenAPI document" } };
    let content = html! {
        (heading("API tokens", "With one, a program can do all that the console can.", document))
        @if let Some(secret) = &desk.revealed() { section.card.stack { (alert("good", "Copy it now. It is not shown again.")) (copyable("The new token", secret)) } }
        div.split {
            @if tokens.is_empty() { (empty("key", "No tokens", "Create one for each program, so that you can revoke it alone.", html! {})) }
            @else {
                ul.card.rows {
                    @for token in &tokens {
                        li {
                            span.avatar { (icon("key")) }
                            div.grow { strong { (token.name) } p.muted { "As " (token.role) " · " (ago(token.created_at, desk.gateway.clock.now())) } }
                            @if desk.actor.is(token.role) {
                                (confirm(&desk.url(format!("tokens/{}/revoke", token.id)), "Revoke", &format!("Revoke {}?", token.name), "Programs that use it stop working at once."))
                            }
                        }
                    }
                }
            }
            form.card.stack method="post" action=(desk.url("tokens")) {
                h2 { "New token" }
                (form.field("name", "Name").help("The audit log shows it."))
                (form.field("role", "Role").choices(people::roles(desk)))
                (form.submit("Create token"))
            }
        }
    };
    desk.page("API tokens", content)
}
