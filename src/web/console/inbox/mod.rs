//! The inbox. Each address is a whole page; the script asks for it again each second, and shows what has changed.

pub mod composer;
pub mod deeds;
mod details;
mod head;
pub mod list;
pub mod messages;
pub mod receipt;
pub mod start;
pub mod templates;

use std::sync::Arc;

use actix_web::HttpResponse;
use actix_web::body::MessageBody;
use actix_web::http::header;
use maud::html;
use serde_json::json;

use super::Page;
use super::form::Form;
use super::layout::POLL;
use super::parts::with_query;
use super::visit::Desk;
use crate::actions::conversation::{self, Change};
use crate::actions::inbox::{self as action, Selection, Thread};
use crate::actions::{self, saved_reply};
use crate::domain::id::PersonId;
use crate::domain::vault::digest;
use crate::gateway::channel::Channel;
use crate::web::error::HttpError;
use crate::web::request;

const NOTIFIED_CALLS: usize = 200;

/// The open conversation, with what its panes share.
struct Open<'a> {
    desk: &'a Desk,
    thread: Thread,
    channel: Option<&'a Arc<Channel>>,
    colleagues: Vec<(PersonId, String)>,
    /// Its address, with the list's query.
    url: String,
}

impl Open<'_> {
    fn colleague(&self, id: PersonId) -> &str {
        self.colleagues.iter().find(|(each, _)| *each == id).map_or("A former colleague", |(_, name)| name)
    }

    fn title(&self) -> String {
        self.thread.contact.as_ref().map_or_else(|| "A test".to_owned(), |(_, profile)| profile.title())
    }
}

fn selection(desk: &Desk) -> Selection {
    let [view, channel, label, search, after] =
        ["view", "channel", "label", "q", "after"].map(|name| desk.query(name).filter(|it| !it.trim().is_empty()));
    Selection { view: view.and_then(|view| view.parse().ok()).unwrap_or_default(), channel, label, search, after }
}

/// Of the inbox or of something in it, with a list beside it.
fn address(desk: &Desk, path: &str, Selection { view, channel, label, search, after }: &Selection) -> String {
    let view = (*view != Default::default()).then(|| <&str>::from(view));
    let pairs = [
        ("view", view),
        ("channel", channel.as_deref()),
        ("label", label.as_deref()),
        ("q", search.as_deref()),
        ("after", after.as_deref()),
    ];
    with_query(&desk.url(format!("inbox/{path}")), pairs)
}

pub(super) async fn show(desk: Desk) -> Page {
    // The review queue's links lead here, also for what an agent asked in a room.
    if let Ok(id) = desk.id()
        && !desk.request.headers().contains_key(POLL)
        && action::find(&desk.gateway, &desk.actor, id).await?.care.room.is_some()
    {
        return Ok(super::visit::redirect(&desk.url(format!("work/{id}"))));
    }
    unless_known(&desk, page(&desk, &Form::default()).await?)
}

/// Answers 304 where the script has this page already.
pub(super) fn unless_known(desk: &Desk, page: HttpResponse) -> Page {
    let (mut response, body) = page.into_parts();
    let body = body.try_into_bytes().ok().ok_or_else(|| HttpError::internal("a page is no text"))?;
    let tag = format!("\"{:.32}\"", hex::encode(digest(&body)));
    if request::header(&desk.request, header::IF_NONE_MATCH) == Some(&tag) {
        return Ok(HttpResponse::NotModified().finish());
    }
    response.headers_mut().insert(header::ETAG, tag.try_into().map_err(HttpError::internal)?);
    Ok(response.set_body(body).map_into_boxed_body())
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let open = match desk.part("id") {
        Some(_) => Some(open(desk).await?),
        None => None,
    };
    let saved = if open.is_some() { saved_reply::list(&desk.gateway, &desk.actor).await? } else { Vec::new() };
    let content = html! {
        div #inbox.reading[open.is_some()] {
            (list::pane(desk, open.as_ref().map(|open| open.thread.conversation.id)).await?)
            @match &open {
                Some(open) => {
                    section.thread #{ "thread-" (open.thread.conversation.id) } aria-label="Conversation" {
                        (head::bar(open)) (messages::log(open)) (composer::form(open, form, &saved))
                    }
                    (details::pane(open, &crate::actions::ticket::list::of_customer(&desk.gateway, &desk.actor, &open.thread.conversation).await?))
                }
                None => section.thread.unchosen #unchosen { p.muted { "Choose a conversation, or press " kbd { "j" } "." } },
            }
        }
    };
    desk.page("Inbox", content)
}

async fn open(desk: &Desk) -> Result<Open<'_>, HttpError> {
    let (id, before) = (desk.id()?, desk.parsed("before"));
    let thread = action::open(&desk.gateway, &desk.actor, id, before).await?;
    let conversation = &thread.conversation;
    if conversation.is_test {
        return Err(HttpError::not_found());
    }
    if conversation.is_unread() && before.is_none() && request::header(&desk.request, POLL) != Some("hidden") {
        conversation::apply(&desk.gateway, &desk.actor, id, Change::Read(conversation.last_seq)).await?;
    }
    let (channel, url) =
        (conversation.channel.and_then(|id| desk.workspace.channel(id)), address(desk, &id.to_string(), &selection(desk)));
    Ok(Open { desk, channel, url, colleagues: actions::staffing::staff(&desk.gateway, &desk.actor).await?, thread })
}

/// For notifications. A call's key changes with each reminder, and its assignee hears of it first.
pub(super) async fn calls(desk: Desk) -> Page {
    crate::actions::staffing::be_present(&desk.gateway, &desk.actor).await?;
    let waiting = action::select(&desk.gateway, &desk.actor, Selection::default(), NOTIFIED_CALLS).await?;
    let calls = waiting.iter().filter_map(|(it, _)| {
        let is_mine = it.assignee.is_none() || it.assignee == desk.actor.in_person();
        let call = it.care.call.as_ref().filter(|call| call.rings > u32::from(!is_mine))?;
        let title = match (call.urgent, call.rings) {
            (true, _) => "Urgent: a customer needs a person",
            (_, 1) => "A customer needs a person",
            _ => "A customer is still waiting",
        };
        let key = format!("{} {} {}", it.id, call.since.millis(), call.rings);
        Some(json!({ "key": key, "title": title, "body": call.reason, "url": desk.url(format!("inbox/{}", it.id)) }))
    });
    let reviews = crate::actions::review::page(&desk.gateway, &desk.actor, true, None, NOTIFIED_CALLS).await?;
    let asked = reviews.iter().map(|it| {
        json!({ "key": it.id, "title": "Something waits for a review", "body": it.matter.tool().unwrap_or("A question"), "url": desk.url("reviews") })
    });
    let released = super::teams::releases::news(&desk)
        .map(|(title, it, url)| json!({ "key": title, "title": title, "body": it.note, "url": url }));
    Ok(HttpResponse::Ok()
        .json(json!({ "waiting": waiting.len(), "reviews": reviews.len(), "calls": Vec::from_iter(calls.chain(asked).chain(released)) })))
}
