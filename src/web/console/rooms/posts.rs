//! A room's messages, and the box to write in.

use maud::{Html, html};
use serde_json::json;

use super::Open;
use crate::domain::message::Author;
use crate::domain::room::mention;
use crate::domain::room::post::Post;
use crate::domain::room::venue::Venue;
use crate::domain::ticket::RunDecision;
use crate::web::console::form::Form;
use crate::web::console::inbox::messages::{attachment, time};
use crate::web::console::parts::{badge, icon, marked_markdown, with_query};

pub(super) fn log(open: &Open<'_>, opening: Html, posts: &[Post], has_earlier: bool) -> Html {
    let earliest = posts.get(usize::from(open.thread.is_some())).filter(|_| has_earlier).map(|it| it.message.seq.to_string());
    html! {
        div.messages #messages role="log" aria-label="Messages" tabindex="0" {
            ol {
                (opening)
                @if let Some(seq) = &earliest {
                    li.event #earlier { a href=(with_query(&open.url, [("thread", open.desk.query("thread").as_deref()), ("before", Some(seq))])) { "Earlier messages" } }
                }
                @for it in posts { @if it.message.author == Author::Gateway { (notice(open, it)) } @else { (post(open, it)) } }
                @if open.desk.query("before").is_some() { li.event #later { a href=(open.address("")) { "The newest messages" } } }
            }
        }
    }
}

fn post(open: &Open<'_>, it @ Post { message, extras, .. }: &Post) -> Html {
    let (desk, venue) = (open.desk, open.visited.venue.as_ref());
    let speaker = venue.and_then(|venue| venue.member(message.author_id.as_deref()?));
    html! {
        li.post.customer[message.author == Author::Agent] #{ "message-" (message.seq) } {
            p.caption {
                @if let Some(emoji) = speaker.and_then(|it| it.avatar.as_ref()) { span aria-hidden="true" { (emoji) " " } }
                strong { bdi { (extras.name) } }
                @if let Some(title) = speaker.and_then(|it| it.title.as_ref()) { " · " (title) }
                " · " (time(desk, message.created_at))
            }
            div.bubble {
                @if !message.text.is_empty() { p.words dir="auto" { (with_mentions(&message.text, &venue.map(Venue::names).unwrap_or_default())) } }
                @for (index, file) in message.attachments.0.iter().enumerate() { (attachment(&format!("{}/files/{}/{index}", open.url, message.seq), file)) }
            }
            (links(open, it))
        }
    }
}

fn notice(open: &Open<'_>, it @ Post { message, extras, .. }: &Post) -> Html {
    html! {
        li.event.question[extras.deed.is_some()] #{ "message-" (message.seq) } {
            p.words { bdi { (message.text) } }
            @if extras.deed.is_some() {
                form.actions method="post" action=(open.address("")) {
                    input type="hidden" name="seq" value=(message.seq);
                    button.danger name="do" value="yes" { "Yes, do it" }
                    button name="do" value="no" { "No" }
                }
            }
            @if extras.work.is_some() { (links(open, it)) }
        }
    }
}

fn links(open: &Open<'_>, Post { message, extras, replies, .. }: &Post) -> Html {
    html! {
        p.caption.actions.links {
            @if let Some(id) = extras.review { a href={ (open.desk.url("reviews")) "#" (id) } { "Review queue" } }
            @if let Some(id) = extras.work { a href=(open.desk.url(format!("work/{id}"))) { "Work thread" } }
            @if let Some(room) = &extras.said_in { a href=(open.desk.url(format!("chats/{room}"))) { "Said in its direct chat" } }
            @if let Some(why) = &extras.slack_fault { span.error { "Slack may not have this: " (why) } }
            @match extras.decision {
                Some(RunDecision::Acted) => (badge("good", "Acted")),
                Some(RunDecision::ChoseNotTo) => (badge("plain", "Chose not to act")),
                Some(RunDecision::Failed) => (badge("failed", "Failed")),
                None => {}
            }
            @if open.thread.is_none() && !open.is_ticket() && (*replies > 0 || message.author != Author::Gateway) {
                a href={ (open.url) "?thread=" (message.seq) } { @match replies { 0 => "Reply", 1 => strong { "1 reply" }, _ => strong { (replies) " replies" } } }
            }
        }
    }
}

fn with_mentions(text: &str, names: &[&str]) -> Html {
    marked_markdown(text, |words| {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for it in mention::all(words, names) {
            pieces.push((words.get(end..it.span.start).unwrap_or_default(), words.get(it.span.clone()).unwrap_or_default()));
            end = it.span.end;
        }
        html! { @for (before, name) in pieces { (before) strong.mention { (name) } } (words.split_at(end).1) }
    })
}

pub(super) fn composer(open: &Open<'_>, form: &Form) -> Html {
    let Some(venue) = &open.visited.venue else { return html! {} };
    let mut names = venue.names();
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(mention::folded(name)));
    let placeholder = if open.is_ticket() {
        "Comment. @ picks a person, an agent or a team."
    } else if venue.members.len() > 1 {
        "Write to the team. @ picks a member."
    } else {
        "Write a message."
    };
    html! {
        footer #foot {
            form.writer #writer method="post" action=(open.address("messages")) enctype="multipart/form-data" data-conversation=(open.address("")) {
                input type="hidden" name="kind" value="reply";
                div.mentions #mentions data-keep data-names=(json!(names).to_string()) {}
                textarea #text name="text" rows="2" dir="auto" aria-label="Your message" data-keep data-enter-sends placeholder=(placeholder) { (form.get("text")) }
                (form.alert())
                div.actions #tools {
                    label.button.attach { (icon("clip")) span #attached data-keep { "Attach" } input.unseen type="file" name="file" multiple; }
                    button #record type="button" data-keep { "Record" }
                    button.primary #send { "Send" }
                }
            }
        }
    }
}
