//! Connecting Slack.

use channels::Finding;
use maud::html;

use super::Page;
use super::form::Form;
use super::parts::{alert, back, confirm, copyable, heading, prose};
use super::visit::{Desk, redirect};
use crate::actions;
use crate::domain::role::Role;
use crate::domain::slack::SlackApp;
use crate::slack::setup;

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let mut settings = desk.setup().slack.as_ref().map(|stored| stored.open.clone()).unwrap_or_default();
    settings.extend(
        SlackApp::SECRETS
            .iter()
            .filter(|key| !form.get(key).trim().is_empty())
            .map(|key| ((*key).to_owned(), form.get(key).into())),
    );
    let saved = actions::slack::save(&desk.gateway, &desk.actor, Some(settings)).await;
    form.conclude(saved.map(|()| redirect(&desk.url("slack?check"))), async |form| page(&desk, form).await).await
}

pub(super) async fn remove(desk: Desk) -> Page {
    desk.report(actions::slack::save(&desk.gateway, &desk.actor, None).await, &desk.url("slack"), "Slack is disconnected")
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let stored = desk.setup().slack.as_ref();
    let (has, uses_events) = (|key| stored.is_some_and(|it| it.secrets.contains_key(key)), desk.query("events").is_some());
    let findings = if stored.is_some() && desk.query("check").is_some() {
        setup::check(&desk.gateway, &desk.actor).await?
    } else {
        Vec::new()
    };
    let manifest = setup::manifest(uses_events.then_some(&desk.link_to(&setup::hook_path(&desk.workspace.slug))));
    let actions = html! {
        @if stored.is_some() {
            a.button href=(desk.url("slack?check")) { "Check" }
            @if desk.actor.is(Role::Owner) { (confirm(&desk.url("slack/remove"), "Disconnect", "Disconnect Slack?", "Its tokens are forgotten. The chats stay.")) }
        }
    };
    let content = html! {
        (back(&desk.url("chats"), "Chats"))
        (heading("Slack", "Work with your teams from a channel.", actions))
        @for finding in &findings {
            @match finding { Finding::Good(text) => (alert("good", prose(text))), Finding::Advice(text) | Finding::Fault(text) => (alert("failed", prose(text))) }
        }
        div.split.even {
            section.card.stack {
                ol.steps {
                    li { "At " a href="https://api.slack.com/apps" rel="noreferrer" { "api.slack.com/apps" } ", create an app from this manifest, and install it." }
                    li { @if uses_events { "Copy its bot token and its signing secret." } @else { (prose("Copy its bot token. Under Basic Information, make an app-level token with `connections:write`.")) } }
                    li { "Invite the app to a channel, and enter the channel's id in a team's chat settings." }
                }
                nav.tabs aria-label="How Slack delivers" {
                    a href="?" aria-current=[(!uses_events).then_some("true")] { "Socket Mode" }
                    a href="?events" aria-current=[uses_events.then_some("true")] { "Events API" }
                }
                details.stack { summary { "The manifest" } div.words { (copyable("Paste it as JSON", &manifest)) } }
            }
            @if desk.actor.is(Role::Owner) {
                form.card.stack method="post" {
                    (form.field("bot_token", "Bot token").secret(has("bot_token")))
                    (form.field("app_token", "App-level token").optional().secret(has("app_token")).help("For Socket Mode, which needs no public address."))
                    (form.field("signing_secret", "Signing secret").optional().secret(has("signing_secret")).help("For the Events API."))
                    (form.submit("Save and check"))
                }
            } @else { p.muted { "An owner enters the tokens." } }
        }
    };
    desk.page("Slack", content)
}
