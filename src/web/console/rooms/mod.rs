//! Rooms. They have the inbox's frame and its script.

mod members;
mod posts;
pub mod work;

use maud::{Html, html};

use super::Page;
use super::form::Form;
use super::inbox::unless_known;
use super::parts::{avatar, icon, with_query};
use super::visit::{Desk, redirect};
use crate::actions::room::{self as action, Saying, Visited};
use crate::domain::room::RoomKey;
use crate::domain::room::floor::Floor;
use crate::domain::room::venue::Venue;
use crate::web::error::HttpResult;
use crate::web::upload::Uploaded;

const POSTS: usize = 50;

/// A room on screen, with what its panes share.
pub(super) struct Open<'a> {
    desk: &'a Desk,
    pub visited: Visited,
    thread: Option<i64>,
    /// Without its thread.
    url: String,
}

impl<'a> Open<'a> {
    pub async fn new(desk: &'a Desk, name: &str) -> HttpResult<Self> {
        let visited = action::visit(&desk.gateway, &desk.actor, name).await?;
        Ok(Self { desk, url: desk.url(format!("chats/{}", visited.name)), thread: number(desk, "thread"), visited })
    }

    fn is_ticket(&self) -> bool {
        matches!(self.visited.venue, Some(Venue { key: RoomKey::Ticket(_), .. }))
    }

    fn floor(&self) -> Option<&Floor> {
        self.visited.room.as_ref().map(|room| &room.floor)
    }

    /// Of this page, or of something to send from it.
    fn address(&self, end: &str) -> String {
        here(self.desk, &self.visited.name, end)
    }
}

fn here(desk: &Desk, room: &str, end: &str) -> String {
    with_query(&desk.url(format!("chats/{room}/{end}")), [("thread", desk.query("thread").as_deref())])
}

pub(super) async fn show(desk: Desk) -> Page {
    unless_known(&desk, page(&desk, &Form::default()).await?)
}

pub(super) async fn send(desk: Desk, Uploaded { fields, files }: Uploaded) -> Page {
    let (room, form) = (desk.key("room"), Form::typed(fields));
    let said = action::say(
        &desk.gateway,
        &desk.actor,
        &room,
        Saying { text: form.text("text"), files, thread: number(&desk, "thread"), ..Saying::default() },
    )
    .await;
    form.conclude(said.map(|_| redirect(&here(&desk, &room, ""))), async |form| page(&desk, form).await).await
}

/// The room's buttons.
pub(super) async fn change(desk: Desk, form: Form) -> Page {
    let room = desk.key("room");
    let done = async {
        match form.get("do") {
            answer @ ("yes" | "no") => {
                action::decide(&desk.gateway, &desk.actor, &room, form.parse("seq")?, answer == "yes").await
            }
            "model" => action::set_assistant_model(&desk.gateway, &desk.actor, form.optional("model")?).await,
            _ => action::stop(&desk.gateway, &desk.actor, &room, form.optional("work")?).await,
        }
    };
    match done.await {
        Ok(()) => Ok(redirect(&here(&desk, &room, ""))),
        refused => desk.report(refused, &here(&desk, &room, ""), ""),
    }
}

fn number(desk: &Desk, name: &str) -> Option<i64> {
    desk.query(name).and_then(|seq| seq.parse().ok())
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let open = match desk.part("room") {
        Some(name) => Some(Open::new(desk, name).await?),
        None => None,
    };
    if let Some(ticket) = open.as_ref().filter(|open| open.is_ticket() && !form.has_error()) {
        let key = ticket.visited.title().split(' ').next().unwrap_or_default();
        return Ok(redirect(&with_query(&desk.url(format!("tickets/{key}")), [("before", desk.query("before").as_deref())])));
    }
    let content = html! {
        div #inbox.rooms.reading[open.is_some()] {
            (list(desk, open.as_ref().map(|open| open.visited.name.as_str())).await?)
            @match &open {
                Some(open) => {
                    (thread(open, form, html! {}).await?)
                    @if !open.is_ticket() { (members::pane(open)) }
                }
                None => section.thread.unchosen #unchosen { p.muted { "Choose a chat. No customer reads these." } },
            }
        }
    };
    desk.page(open.as_ref().map_or("Chats", |open| open.visited.title()), content)
}

/// `opening` stands above the messages.
pub(super) async fn thread(open: &Open<'_>, form: &Form, opening: Html) -> HttpResult<Html> {
    let posts = action::recent(&open.desk.gateway, &open.visited, open.thread, number(open.desk, "before"), POSTS).await?;
    Ok(html! {
        section.thread #{ "thread-" (open.visited.name) "-" (open.thread.unwrap_or(0)) } aria-label="Chat" {
            (members::head(open))
            (posts::log(open, opening, &posts, posts.len() >= POSTS))
            (posts::composer(open, form))
        }
    })
}

async fn list(desk: &Desk, current: Option<&str>) -> HttpResult<Html> {
    let (open, closed) = action::list(&desk.gateway, &desk.actor).await?;
    let row = |name: String, title: &str, face: Html, about: &str| {
        html! { li #{ "row-" (name) } { a.who href=(desk.url(format!("chats/{name}"))) aria-current=[(current == Some(&name)).then_some("true")] { (face) span { bdi.top { (title) } span.caption { (about) } } } } }
    };
    Ok(html! {
        section.queue #queue aria-label="Chats" {
            header.spread { h1 { "Chats" } @if desk.manages() { a.button href=(desk.url("slack")) { "Slack" } } }
            div.rows #rows {
                ul {
                    @for venue in &open {
                        @let (face, about) = match (&venue.key, venue.lead()) {
                            (RoomKey::Agent(_), Some(it)) => (members::face(it), it.title.as_deref().unwrap_or("Direct chat")),
                            (RoomKey::Assistant(_), _) => (html! { span.avatar { (icon("book")) } }, "Explains and sets up Sotto"),
                            _ => (html! { span.avatar { (icon("team")) } }, "Team chat"),
                        };
                        (row(action::name_of(&venue.key), &venue.title, face, about))
                    }
                    @for (id, title) in &closed { (row(id.to_string(), title, avatar(title), "Closed")) }
                }
            }
        }
    })
}
