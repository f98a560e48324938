//! A conversation's messages.

use maud::{Html, html};

use super::{Open, receipt};
use crate::domain::attachment::{Attachment, MediaKind};
use crate::domain::clock::Timestamp;
use crate::domain::message::{Author, Delivery, Message};
use crate::domain::receipt::Outcome;
use crate::web::console::parts::{icon, markdown, sentence};
use crate::web::console::visit::Desk;
use crate::web::download::HARMLESS;

pub(super) fn log(open: &Open<'_>) -> Html {
    let messages = &open.thread.messages;
    let joint = if open.url.contains('?') { '&' } else { '?' };
    html! {
        div.messages #messages role="log" aria-label="Messages" tabindex="0" {
            ol {
                @if let Some(first) = messages.first().filter(|first| first.seq > 1) {
                    li.event #earlier { a href={ (open.url) (joint) "before=" (first.seq) } { "Earlier messages" } }
                }
                @for each in messages { (message(open, each)) }
                @if open.desk.query("before").is_some() { li.event #later { a href=(open.url) { "The newest messages" } } }
            }
        }
    }
}

fn message(open: &Open<'_>, it: &Message) -> Html {
    let (id, time) = (it.author_id.as_deref().unwrap_or_default(), time(open.desk, it.created_at));
    let receipt = open.thread.receipts.iter().find(|receipt| receipt.turn.reply == Some(it.seq));
    let was_cancelled = open.thread.parts.iter().any(|part| part.seq == it.seq && part.delivery == Delivery::Cancelled);
    let (side, name) = match it.author {
        Author::Contact => ("customer", open.title()),
        Author::Gateway if it.private && !was_cancelled => {
            return html! { li.event #{ "message-" (it.seq) } { p { bdi { (it.text) } " " (time) } (receipt::details(open.desk, receipt)) } };
        }
        Author::Gateway => ("support", "Sotto".to_owned()),
        Author::Agent if it.private => ("draft", format!("{} · AI · not sent", open.desk.setup().agent_name(id))),
        Author::Agent => ("support", format!("{} · AI", open.desk.setup().agent_name(id))),
        Author::Person => {
            let name = id
                .parse()
                .map_or(if id.is_empty() { "A person, outside Sotto" } else { "Through the API" }, |id| open.colleague(id));
            if it.private { ("note", format!("{name} · private note")) } else { ("support", name.to_owned()) }
        }
    };
    html! {
        li.(side) #{ "message-" (it.seq) } {
            p.caption { bdi { (name) } " · " (time) @if it.edited_at.is_some() { " · corrects an earlier message" } }
            div.bubble {
                @if !it.text.is_empty() { p.words dir="auto" { @if it.author == Author::Contact { (it.text) } @else { (markdown(&it.text)) } } }
                @for (index, each) in it.attachments.0.iter().enumerate() { (attachment(&open.desk.url(format!("inbox/{}/files/{}/{index}", open.thread.conversation.id, it.seq)), each)) }
                @if side == "draft" { button type="button" data-insert=(it.text) { "Use this draft" } }
            }
            (delivery(open, it.seq))
            @if open.desk.manages() && receipt.is_some_and(|it| matches!(it.turn.outcome, Some(Outcome::Answered | Outcome::Drafted))) {
                a.caption.wrong href=(open.desk.url(format!("corrections/{}/{}", open.thread.conversation.id, it.seq))) { "Wrong answer" }
            }
            (receipt::details(open.desk, receipt))
        }
    }
}

pub fn time(desk: &Desk, time: Timestamp) -> Html {
    let hours = &desk.setup().inbox.hours;
    let (time, today) = (hours.zoned(time), hours.zoned(desk.gateway.clock.now()).date());
    html! { span.when title=(hours.time_zone) { (time.strftime(if time.date() == today { "%H:%M" } else { "%-d %b %Y, %H:%M" })) } }
}

pub fn attachment(url: &str, it: &Attachment) -> Html {
    let name = if it.kind == MediaKind::Original { "The mail as it came" } else { it.name.as_deref().unwrap_or("Attachment") };
    let is_playable = it.bytes.is_some()
        && it.mime.as_deref().and_then(|mime| mime.split(';').next()).is_some_and(|mime| HARMLESS.contains(&mime));
    html! {
        div.file {
            @if is_playable && it.kind == MediaKind::Image { img src=(url) alt="" loading="lazy"; }
            @if is_playable && it.kind == MediaKind::Audio { audio src=(url) controls preload="none" {} }
            @match it.bytes {
                Some(bytes) => a.line href=(url) download { (icon("clip")) bdi { (name) } span.caption { (bytes.div_ceil(1_024)) " KB" } },
                None => p.line.muted { (icon("clip")) bdi { (name) } @if it.is_pending { ", on its way" } },
            }
            @if let Some(words) = &it.transcript { p.italic dir="auto" { (words) } }
            @if let Some(problem) = &it.problem { p.caption { (problem) } }
        }
    }
}

/// A reply stands where its worst part does.
fn delivery(open: &Open<'_>, seq: i64) -> Html {
    let parts = || open.thread.parts.iter().filter(|part| part.seq == seq);
    let troubled = parts().find(|part| matches!(part.delivery, Delivery::Failed | Delivery::Unconfirmed));
    let Some(part) = troubled.or(parts().min_by_key(|part| part.delivery)) else { return html! {} };
    html! {
        form.delivery.caption.error[troubled.is_some()] method="post" action=(open.url) {
            span {
                @match part.delivery {
                    Delivery::Queued => "Sending…",
                    Delivery::Cancelled => "Called back before it left",
                    Delivery::Held => "Held until the customer answers",
                    Delivery::Unconfirmed => "It may not have arrived",
                    Delivery::Failed => "Not delivered",
                    Delivery::Sent => "Sent",
                    Delivery::Delivered => "Delivered",
                    Delivery::Read => "Read",
                }
                @if let Some(why) = part.error.as_ref().filter(|_| troubled.is_some() || part.delivery == Delivery::Queued) { " · " (sentence(why)) }
            }
            @if troubled.is_some() { input type="hidden" name="seq" value=(seq); button name="do" value="retry" { "Retry" } }
        }
    }
}
