//! The frame around every page.

use std::time::Duration;

use actix_web::{HttpRequest, HttpResponse};
use maud::{DOCTYPE, Html, html};

use super::assets::{LOGO, SCRIPT, STYLE};
use super::parts::{alert, avatar, icon, sentence};
use super::visit::Desk;
use super::{Page, commands, cookies, teams};

pub const POLL: &str = "sotto-poll";

impl Desk {
    pub fn page(&self, title: &str, content: Html) -> Page {
        let me = self.me()?;
        let workspaces = me.roles.iter().filter_map(|(id, _)| self.gateway.catalog.get(*id));
        let is_edited_here =
            commands::places(self).any(|it| ["agents", "knowledge", "tools"].contains(&it.path) && it.is_current(self));
        let body = html! {
            a.skip href="#main" { "Skip to the content" }
            div.shell {
                header.rail {
                    details.menu {
                        summary { img src=(LOGO.url()) alt="" width="24" height="24"; strong { (self.workspace.name) } (icon("down")) }
                        div.floating {
                            @for workspace in workspaces {
                                a href={ "/app/" (workspace.slug) } { span { (workspace.name) } @if workspace.id == self.workspace.id { (icon("check")) } }
                            }
                            hr;
                            a href="/account" { "Account" }
                            form method="post" action="/sign-out" { button { "Sign out" } }
                        }
                    }
                    button.search #open-commands type="button" { (icon("search")) span { "Search" } kbd { "Ctrl K" } }
                    nav aria-label="Workspace" {
                        @for place in commands::places(self) {
                            a href=(self.url(place.path)) title=(place.label) data-calls=[(place.path == "inbox").then(|| self.url("calls"))]
                                aria-current=[place.is_current(self).then_some("page")] { (icon(place.icon)) (place.label) }
                        }
                    }
                    a.me href="/account" { (avatar(&me.person.name)) span { (me.person.name) } }
                }
                main #main { (notice(&self.request)) @if is_edited_here { (teams::releases::reminders(self)) } (content) }
            }
            (commands::bar(self))
        };
        Ok(document(&self.request, &format!("{title} · {}", self.workspace.name), body))
    }
}

/// A page outside any workspace.
pub fn bare(request: &HttpRequest, title: &str, content: Html) -> HttpResponse {
    let body = html! {
        main.bare {
            p.brand { img src=(LOGO.url()) alt="" width="28" height="28"; "Sotto" }
            div.card.stack { h1 { (title) } (notice(request)) (content) }
        }
    };
    document(request, title, body)
}

/// A page that looks for news by itself must not take a notice that is meant for another tab.
fn is_poll(request: &HttpRequest) -> bool {
    request.headers().contains_key(POLL)
}

fn notice(request: &HttpRequest) -> Html {
    let stored = cookies::read(request, cookies::NOTICE).filter(|_| !is_poll(request)).unwrap_or_default();
    html! { @if let Some((tone @ ("good" | "failed"), text)) = stored.split_once(':') { div.notice { (alert(tone, sentence(text))) } } }
}

fn document(request: &HttpRequest, title: &str, body: Html) -> HttpResponse {
    let page = html! {
        (DOCTYPE)
        html lang="en" data-theme=[cookies::read(request, cookies::THEME)] data-single-keys=[cookies::read(request, cookies::KEYS)] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Sotto" }
                link rel="icon" href=(LOGO.url());
                link rel="stylesheet" href=(STYLE.url());
                script type="module" src=(SCRIPT.url()) {}
            }
            body { (body) }
        }
    };
    let response = HttpResponse::Ok().content_type("text/html; charset=utf-8").body(page.into_string());
    let shown =
        [cookies::NOTICE, cookies::FRESH].into_iter().filter(|name| cookies::read(request, name).is_some() && !is_poll(request));
    shown.fold(response, |response, name| cookies::with(response, request, name, "", Duration::ZERO))
}
