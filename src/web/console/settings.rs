//! The workspace itself.

use maud::html;

use super::Page;
use super::form::Form;
use super::parts::heading;
use super::visit::Desk;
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
