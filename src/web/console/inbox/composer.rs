//! Where a person writes.

use std::time::Duration;

use actix_web::HttpResponse;
use channels::Settings;
use maud::{Html, html};

use super::{Open, address, page, selection, templates};
use crate::actions::compose::{self, Writing};
use crate::actions::conversation;
use crate::domain::conversation::Status;
use crate::domain::id::ConversationId;
use crate::domain::message::Message;
use crate::store::saved_reply::SavedReply;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, icon};
use crate::web::console::visit::{Desk, redirect};
use crate::web::upload::Uploaded;

const WARN_BEFORE: Duration = Duration::from_hours(4);

pub async fn send(desk: Desk, Uploaded { fields, files }: Uploaded) -> Page {
    let (id, form) = (desk.id::<ConversationId>()?, Form::typed(fields));
    let writing = Writing { text: form.text("text"), files, template: templates::chosen(&form), seen: form.optional("seen")? };
    let sent = match form.get("kind") {
        "reply" => compose::reply(&desk.gateway, &desk.actor, id, writing).await,
        _ => compose::add_note(&desk.gateway, &desk.actor, id, writing).await,
    };
    let done = sent.map(|_| redirect(&address(&desk, &id.to_string(), &selection(&desk))));
    form.conclude(done, async |form| page(&desk, form).await).await
}

pub async fn typing(desk: Desk) -> Page {
    conversation::show_typing(&desk.gateway, &desk.actor, desk.id()?).await?;
    Ok(HttpResponse::NoContent().finish())
}

pub(super) fn form(open: &Open<'_>, form: &Form, saved: &[SavedReply]) -> Html {
    let (desk, it) = (open.desk, &open.thread.conversation);
    let draft: Option<&Message> = open.thread.messages.iter().find(|message| Some(message.seq) == it.care.draft_seq);
    let text = if form.has("text") { form.get("text") } else { draft.map_or("", |draft| &draft.text) };
    let (is_note, path) = (form.get("kind") == "note", |end: &str| address(desk, &format!("{}/{end}", it.id), &selection(desk)));
    html! {
        footer #foot {
            p.caption #activity role="status" { (activity(open)) }
            form #ask method="post" action=(open.url) { input type="hidden" name="do" value="draft"; }
            form.writer #writer method="post" action=(path("messages")) enctype="multipart/form-data" data-conversation=(it.id) data-typing=(path("typing")) {
                input #seen type="hidden" name="seen" value=(it.last_seq);
                div.kinds #kinds role="radiogroup" aria-label="What to write" {
                    label { input type="radio" name="kind" value="reply" checked[!is_note] data-key="r"; "Reply" }
                    label { input type="radio" name="kind" value="note" checked[is_note] data-key="n"; "Note" }
                }
                div.for-reply.stack #window { (window(open)) }
                textarea #text name="text" rows="3" dir="auto" aria-label="Your message" data-draft=[draft.map(|draft| draft.seq)] data-keep
                    placeholder="Write in Markdown. Ctrl Enter sends." { @if !text.is_empty() { "\n" (text) } }
                (form.alert())
                div.actions #tools {
                    label.button.attach { (icon("clip")) span #attached data-keep { "Attach" } input.unseen type="file" name="file" multiple; }
                    @if !saved.is_empty() {
                        input #saved list="saved-replies" placeholder="Saved reply…" aria-label="Insert a saved reply" autocomplete="off";
                        datalist #saved-replies { @for reply in saved { option value=(reply.title) data-text=(reply.text) {} } }
                    }
                    button.for-reply #ask-team form="ask" { (icon("team")) "Ask the team" }
                    button.primary #send { span.for-reply { "Send" } span.for-note { "Add note" } }
                }
            }
        }
    }
}

fn activity(open: &Open<'_>) -> Html {
    let it = &open.thread.conversation;
    html! {
        @for person in open.thread.typists.iter().filter(|person| Some(**person) != open.desk.actor.in_person()) {
            strong { (open.colleague(*person)) " is typing… " }
        }
        @if it.turn_open && it.node.is_some() {
            @if it.stored_status == Status::WithPerson { "The team is drafting…" } @else { "The team is answering…" }
        }
    }
}

/// Explains a closing window before anyone types.
fn window(open: &Open<'_>) -> Html {
    let Some((channel, window)) = open.channel.and_then(|channel| Some((channel, channel.window()?))) else { return html! {} };
    let (wrote_at, now) =
        (open.thread.contact.as_ref().and_then(|(identity, _)| identity.wrote_at), open.desk.gateway.clock.now());
    let minutes = wrote_at.map_or(0, |time| (time + window.for_people).since(now).as_secs().div_ceil(60));
    html! {
        @if minutes == 0 && matches!(channel.settings, Settings::WhatsApp(_)) {
            (alert("waiting", "WhatsApp's 24 hours are over. Send a template: what you write below is held until the customer answers it."))
            (templates::slot(open.desk, &channel.key))
        } @else if minutes == 0 {
            (alert("waiting", "The platform takes no more replies until the customer writes again."))
        } @else if minutes <= WARN_BEFORE.as_secs() / 60 {
            (alert("waiting", html! { "The window for replies closes in " @if minutes >= 60 { (minutes / 60) " h " } (minutes % 60) " min." }))
        }
    }
}
