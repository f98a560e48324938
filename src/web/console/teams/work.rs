//! A team as those who hand it work see it, and its settings for that.

use maud::{Html, html};

use super::Named;
use crate::actions::staffing::{self as action, Colleague, Placement};
use crate::actions::team::{self, TeamChange};
use crate::domain::text::grouped;
use crate::domain::ticket::Assignee;
use crate::domain::ticket::team::TeamTickets;
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, avatar, back, badge, capital, heading, post_button};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, tickets};
use crate::web::error::HttpResult;

const LEADS: [(&str, &str); 3] = [("", "Stays as it is"), ("true", "They take it"), ("false", "They give it up")];

pub async fn show(desk: Desk) -> Page {
    page(&desk, &stored(&desk)?).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let roles = named.team.members().map(|agent| (agent.clone(), form.get(&format!("role {agent}")).trim().to_owned()));
    let tickets = team::TicketsChange {
        identifier: Some(form.get("identifier").trim().to_owned()),
        instructions: Some(form.text("instructions")),
        default: form.is_on("default").then_some(true),
        roles: Some(roles.filter(|(_, role)| !role.is_empty()).collect()),
    };
    let saved =
        team::change(&desk.gateway, &desk.actor, named.key, TeamChange { tickets: Some(tickets), ..TeamChange::default() }).await;
    form.conclude(saved.map(|()| desk.go(desk.request.path(), "Saved")), async |form| page(&desk, form).await).await
}

pub async fn place(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let placement = (!form.has("leaves")).then(|| Placement { role: form.text("role"), leads: form.get("leads").parse().ok() });
    let placed = action::place(&desk.gateway, &desk.actor, named.key, form.parse("person")?, placement).await;
    desk.report(placed, &format!("{}/work", named.url), "Saved")
}

pub async fn show_archiving(desk: Desk) -> Page {
    let named = Named::in_path(&desk)?;
    let (newest, count) = action::orphans(&desk.gateway, &desk.actor, named.key).await?;
    let title = format!("Archive {}?", named.name);
    let content = html! {
        (back(&format!("{}/work", named.url), named.name))
        (heading(&title, "It leaves lists, pickers and mentions, takes no new tickets, and its schedules stop. Its history and its tickets stay.", ""))
        h2 { "Open tickets that would be left without an assignee: " (grouped(count)) }
        @if !newest.is_empty() { (tickets::rows(&desk, &tickets::staff(&desk).await?, &newest)) }
        @if named.live_on.is_empty() { form method="post" { button.danger.primary name="archived" value="true" { "Archive" } } }
        @else { (alert("waiting", format!("The team is live on {}. Choose who else answers there first.", named.live_on.join(", ")))) }
    };
    desk.page(&title, content)
}

pub async fn archive(desk: Desk, form: Form) -> Page {
    let (named, archived) = (Named::in_path(&desk)?, form.is_on("archived"));
    let done = action::archive(&desk.gateway, &desk.actor, named.key, archived).await;
    desk.report(done, &format!("{}/work", named.url), if archived { "The team is archived" } else { "The team is restored" })
}

fn stored(desk: &Desk) -> HttpResult<Form> {
    let TeamTickets { identifier, instructions, roles, .. } = &Named::in_path(desk)?.team.tickets;
    let mut form = Form::of(roles.iter().map(|(agent, role)| (format!("role {agent}"), role)));
    form.set("identifier", identifier);
    form.set("instructions", instructions);
    Ok(form)
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (named, staff) = (Named::in_path(desk)?, tickets::staff(desk).await?);
    let (members, active) = action::overview(&desk.gateway, &desk.actor, named.key).await?;
    let (url, can_edit) = (&named.url, desk.manages() && !named.team.archived);
    let actions = html! {
        a.button href=(desk.url(format!("tickets?team={}", named.key))) { "All its tickets" }
        @if can_edit { a.button href={ (url) "/archive" } { "Archive" } } @else if desk.manages() { (post_button(&format!("{url}/archive"), "Restore")) }
    };
    let content = html! {
        (named.head(desk, "work", actions))
        div.split.even {
            div.stack {
                h2 { "Members" }
                ul.card.rows #members { @for it in &members { (member(it, can_edit.then_some(url))) } }
                h2 { "Active tickets" }
                @if active.is_empty() { p.muted { "None is to do or in progress." } } @else { (tickets::rows(desk, &staff, &active)) }
            }
            @if can_edit {
                div.stack {
                    form.card.stack method="post" action={ (url) "/work" } {
                        (form.field("identifier", "Identifier").help("The start of its tickets' numbers. Old numbers keep working."))
                        (form.field("instructions", "Standing instructions").optional().lines(3).help("Its leader sees them on every run."))
                        @for agent in named.team.members() { (form.field(&format!("role {agent}"), &format!("Role of {}", desk.setup().agent_name(agent))).optional()) }
                        @if named.team.tickets.default { p.muted { "This is the default team: it gets the tickets and the people for whom no team is named. To change that, choose another team." } }
                        @else { (form.field("default", "Make it the default team").switch().help("It gets the tickets and the people for whom no team is named.")) }
                        (form.submit("Save"))
                    }
                    form.card.stack #place method="post" action={ (url) "/people" } {
                        h2 { "Add a person, or change their role" }
                        (form.field("person", "Person").choices(staff.iter().map(|(id, name)| (id.to_string(), name))))
                        (form.field("role", "Their role").optional())
                        (form.field("leads", "The lead").choices(LEADS).help("A team that a person leads starts nothing by itself, and answers no channel."))
                        div { button { "Place" } }
                    }
                }
            }
        }
    };
    desk.page(&format!("Members and tickets of {}", named.name), content)
}

fn member(it: &Colleague, team_url: Option<&String>) -> Html {
    html! {
        li {
            (avatar(&it.name))
            div.grow { strong { (it.name) } p.muted { (it.role) } }
            @if it.leads { (badge("accent", "Leads")) }
            (badge(if ["online", "working"].contains(&it.presence) { "good" } else { "plain" }, capital(it.presence)))
            @if let (Assignee::Person(id), Some(url), false) = (&it.member, team_url, it.leads) {
                form method="post" action={ (url) "/people" } { input type="hidden" name="person" value=(id); button name="leaves" aria-label={ "Remove " (it.name) } { "Remove" } }
            }
        }
    }
}
