//! Everyone who has written, or was imported.

pub mod page;

use maud::{Html, html};

use super::Page;
use super::parts::{avatar, badge, cut, empty, heading, import_card, with_query};
use super::visit::Desk;
use crate::actions;
use crate::store::directory::Profile;
use crate::web::upload::Uploaded;

const ROWS: usize = 50;

pub(super) async fn list(desk: Desk) -> Page {
    let (text, before) = (desk.query("q").unwrap_or_default(), desk.parsed("before"));
    let mut found = actions::contact::list(&desk.gateway, &desk.actor, &text, before, ROWS + 1).await?;
    let last = cut(&mut found, ROWS).map(|last| last.id);
    let content = html! {
        (heading("Contacts", "", search("q", &text)))
        div.split {
            div.stack {
                @if found.is_empty() { (empty("contacts", "No contacts here", "Whoever writes on any channel becomes one.", html! {})) }
                @else { ul.card.rows { @for it in &found { li { (row(&desk, it)) } } } }
                @if let Some(last) = last {
                    div { a.button href=(with_query("", [("q", Some(text.as_str())), ("before", Some(&last.to_string()))])) { "More" } }
                }
            }
            @if desk.manages() { (import_card(&desk.url("contacts"), "With the columns `name`, `email` and `phone`. A known address or number updates its contact.")) }
        }
    };
    desk.page("Contacts", content)
}

pub(super) async fn import(desk: Desk, form: Uploaded) -> Page {
    let imported = actions::import::contacts(&desk.gateway, &desk.actor, form.only_file()?).await;
    desk.report_import(imported, &desk.url("contacts"))
}

fn search(name: &str, text: &str) -> Html {
    html! { form.entry { input type="search" name=(name) value=(text) placeholder="Name, address or number" aria-label="Search contacts"; button { "Search" } } }
}

fn row(desk: &Desk, it: &Profile) -> Html {
    let handles: Vec<_> =
        [&it.email, &it.phone].into_iter().flatten().filter(|each| **each != it.title()).map(String::as_str).collect();
    html! {
        (avatar(&it.title()))
        div.grow { a.title href=(desk.url(format!("contacts/{}", it.id))) { bdi { (it.title()) } } p.muted { (handles.join(" · ")) } }
        @if it.blocked { (badge("failed", "Blocked")) }
    }
}
