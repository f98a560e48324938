//! One team: its plan, its chart, and its tests.

use maud::{Html, html};

use super::chart::{Member, chart};
use super::{Named, review, routing};
use crate::actions;
use crate::domain::limits::MOST_SPECIALISTS;
use crate::domain::team::Connection;
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, back, badge, icon};
use crate::web::console::visit::{Desk, redirect};
use crate::web::console::{Page, watch};

pub async fn show(desk: Desk) -> Page {
    if desk.setup().gates.early_access && !desk.setup().gates.teams_in_plan {
        return Ok(redirect(&desk.url("teams")));
    }
    page(&desk, &Form::default()).await
}

pub async fn test(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let started = watch::start(&desk, named.responder(), &form).await;
    form.conclude(started, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let named = Named::in_path(desk)?;
    let (team, url) = (named.team, &named.url);
    let playback = watch::asked_for(desk, &named.responder(), form).await?;
    let recent = actions::playback::recent(&desk.gateway, &desk.actor, named.responder()).await?;
    let can_test = desk.manages() && team.approved() > 0;
    let content = html! {
        (back(&desk.url("teams"), "Teams"))
        header.heading {
            div.actions { h1 { (named.name) } @if desk.manages() { (rename(desk, &named)) } (named.badges(desk)) }
            @if desk.manages() {
                div.actions {
                    a.button href={ (url) "/settings" } { "Settings" }
                    @if team.specialists.len() < MOST_SPECIALISTS {
                        a.button.primary[team.specialists.is_empty()] href={ (url) "/teammate" } { (icon("plus")) "Add teammate" }
                    } @else { span.muted { (MOST_SPECIALISTS) " of " (MOST_SPECIALISTS) " specialists" } }
                    @if can_test && named.live_on.is_empty() {
                        a.button.primary[!recent.is_empty()] href=(desk.url(format!("channels?responder={}", named.responder()))) { "Go live" }
                    }
                }
            }
        }
        (named.tabs(desk, "", html! { span.muted { "Customers get v" (named.release) } a.button href=(desk.url(format!("chats/team:{}", named.key))) { "Team chat" } }))
        (super::releases::reminders(desk))
        (warnings(desk, &named))
        @if team.pending().next().is_some() { (review::plan(desk, &named).await?) }
        div.stack #stage {
            section.card.canvas { (team_chart(desk, &named)) }
            div.split {
                @if can_test || playback.is_some() {
                    (watch::pane(desk, &named.responder(), playback.as_ref(), can_test.then_some(form)))
                } @else {
                    section.card.stack {
                        h2 { "Test & watch" }
                        (form.alert())
                        p.muted { @if desk.manages() { "Once a teammate is approved, you can test the team here." } @else { "Choose a run to watch it again." } }
                    }
                }
                (watch::recent(desk, url, &recent, playback.as_ref()))
            }
            (routing::card(desk, &named).await?)
        }
    };
    desk.page(named.name, content)
}

fn rename(desk: &Desk, named: &Named<'_>) -> Html {
    let form = Form::of(named.team.name.iter().map(|name| ("name", name)));
    html! {
        button.quiet popovertarget="rename" aria-label="Rename team" title="Rename team" { (icon("pencil")) }
        form.sheet #rename popover method="post" action={ (named.url) "/name" } role="dialog" aria-label="Rename team" {
            (form.field("name", "Team name").optional().placeholder(desk.setup().agent_name(&named.team.coordinator)).help("Without one, the team has its coordinator's name."))
            (form.submit("Rename"))
        }
    }
}

fn warnings(desk: &Desk, named: &Named<'_>) -> Html {
    html! {
        @for agent in named.team.members().filter(|agent| !desk.workspace.is_active(agent)) {
            (alert("waiting", html! {
                strong { (desk.setup().agent_name(agent)) } " is switched off, so "
                @if *agent == named.team.coordinator { "people answer this team's channels. Tests still run. " } @else { "it is not asked. " }
                @if desk.manages() { a href=(desk.url(format!("agents/{agent}"))) { "Open the agent" } }
            }))
        }
    }
}

fn team_chart(desk: &Desk, named: &Named<'_>) -> Html {
    let off = |agent: &str| html! { @if !desk.workspace.is_active(agent) { (badge("waiting", "Switched off")) } };
    let specialist = |connection: &Connection| {
        let Connection { agent, alias, hint, approved } = connection;
        html! {
            p.hint title=(hint) dir="auto" { (hint) }
            div.actions {
                code { (alias) }
                @if !approved { (badge("waiting", "Pending")) }
                (off(agent))
                @if desk.manages() {
                    a.button.quiet href={ (named.url) "/teammate?agent=" (agent) } aria-label={ "Edit " (desk.setup().agent_name(agent)) } { (icon("pencil")) }
                }
            }
        }
    };
    let member = |key, is_pending, details| Member { key, name: desk.setup().agent_name(key), is_pending, details };
    let specialists: Vec<_> = named.team.specialists.iter().map(|it| member(&it.agent, !it.approved, specialist(it))).collect();
    chart(&member(&named.team.coordinator, false, off(&named.team.coordinator)), &specialists)
}
