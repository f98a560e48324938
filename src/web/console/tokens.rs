//! API tokens.

use maud::html;

use super::form::Form;
use super::parts::{ago, alert, confirm, copyable, empty, heading, icon};
use super::visit::Desk;
use super::{Page, people};
use crate::actions;

pub(super) async fn list(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub(super) async fn create(desk: Desk, form: Form) -> Page {
    match async { actions::token::create(&desk.gateway, &desk.actor, form.parse("role")?, form.get("name")).await }.await {
        Ok(secret) => desk.reveal(&secret),
        Err(error) => form.conclude(Err(error), async |form| page(&desk, form).await).await,
    }
}

pub(super) async fn revoke(desk: Desk) -> Page {
    desk.report(actions::token::revoke(&desk.gateway, &desk.actor, desk.id()?).await, &desk.url("tokens"), "The token is revoked")
}

async fn page(desk: &Desk, form: &Form) -> Page {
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
