//! One contact.

use maud::{Html, html};

use crate::actions::contact::{self as action, Card, Details};
use crate::store::directory::Profile;
use crate::web::console::form::Form;
use crate::web::console::inbox::{list, start};
use crate::web::console::parts::{ago, back, confirm, empty, heading};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, memory};
use crate::web::error::HttpError;

const CANDIDATES: usize = 10;

pub async fn show(desk: Desk) -> Page {
    page(&desk, None).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let [name, email, phone] = ["name", "email", "phone"].map(|key| Some(form.text(key)));
    let saved = action::edit(&desk.gateway, &desk.actor, desk.id()?, Details { name, email, phone }).await;
    form.conclude(saved.map(|()| desk.go(&own(&desk, ""), "Saved")), async |form| page(&desk, Some(form)).await).await
}

pub async fn block(desk: Desk, form: Form) -> Page {
    let notice =
        if form.is_on("blocked") { "Blocked. What they write is kept as resolved, and nobody answers" } else { "Unblocked" };
    desk.report(action::block(&desk.gateway, &desk.actor, desk.id()?, form.is_on("blocked")).await, &own(&desk, ""), notice)
}

pub async fn merge(desk: Desk) -> Page {
    let other = desk.parsed("other").ok_or_else(HttpError::not_found)?;
    desk.report(action::merge(&desk.gateway, &desk.actor, desk.id()?, other).await, &own(&desk, ""), "Merged")
}

pub async fn erase(desk: Desk) -> Page {
    desk.report(action::erase(&desk.gateway, &desk.actor, desk.id()?).await, &desk.url("contacts"), "The contact is erased")
}

fn own(desk: &Desk, end: &str) -> String {
    desk.url(format!("contacts/{}/{end}", desk.key("id")))
}

async fn page(desk: &Desk, typed: Option<&Form>) -> Page {
    let Card { profile, conversations, .. } = action::show(&desk.gateway, &desk.actor, desk.id()?).await?;
    let stored = Form::of(
        [("name", &profile.name), ("email", &profile.email), ("phone", &profile.phone)]
            .map(|(key, it)| (key, it.as_deref().unwrap_or_default())),
    );
    let (form, title, now) = (typed.unwrap_or(&stored), profile.title(), desk.gateway.clock.now());
    let wanted = desk.query("merge").filter(|text| !text.trim().is_empty());
    let candidates = match &wanted {
        Some(text) => action::list(&desk.gateway, &desk.actor, text, None, CANDIDATES).await?,
        None => Vec::new(),
    };
    let content = html! {
        (back(&desk.url("contacts"), "Contacts"))
        (heading(&title, if profile.blocked { "Blocked" } else { "" }, actions(desk, &profile)))
        div.split {
            div.stack {
                @if conversations.is_empty() { (empty("inbox", "No conversations", "Those on every channel appear here.", html! {})) }
                @else {
                    ul.card.rows {
                        @for row in &conversations {
                            @let it = &row.conversation;
                            li {
                                a.line.grow href=(desk.url(format!("inbox/{}", it.id))) { (list::channel_icon(desk, it)) (list::preview(row.message.as_ref())) }
                                (list::status(it, now)) span.caption { (ago(it.created_at, now)) }
                            }
                        }
                    }
                }
                (memory::card(desk, Some(profile.id)).await?)
            }
            div.stack {
                form.card.stack method="post" action=(own(desk, "")) {
                    (form.field("name", "Name").optional())
                    (form.field("email", "Mail address").input("email", "off").optional())
                    (form.field("phone", "Phone number").input("tel", "off").optional())
                    (form.submit("Save"))
                }
                section.card.stack {
                    h2 { "Merge another contact into this one" }
                    (super::search("merge", wanted.as_deref().unwrap_or_default()))
                    @for other in candidates.iter().filter(|other| other.id != profile.id) {
                        div.actions {
                            (super::row(desk, other))
                            (confirm(&own(desk, &format!("merge?other={}", other.id)), "Merge", &format!("Merge {} into {title}?", other.title()), "Their conversations move here. This can't be undone."))
                        }
                    }
                    @if wanted.is_some() && candidates.iter().all(|other| other.id == profile.id) { p.muted { "No other contact matches." } }
                }
            }
        }
    };
    desk.page(&title, content)
}

fn actions(desk: &Desk, profile: &Profile) -> Html {
    html! {
        @for channel in start::channels(desk).filter(|_| !profile.blocked) {
            @if let Some(to) = if channel.is_mail() { &profile.email } else { &profile.phone } {
                a.button href=(start::address(desk, channel, Some(to))) { "Write on " (channel.key) }
            }
        }
        form method="post" action=(own(desk, "block")) { button name="blocked" value=(!profile.blocked) { @if profile.blocked { "Unblock" } @else { "Block" } } }
        @if desk.manages() {
            a.button href=(own(desk, "export")) { "Export" }
            (confirm(&own(desk, "erase"), "Erase", &format!("Erase {}?", profile.title()), "Their messages, notes and attachments go for good, on every channel."))
        }
    }
}
