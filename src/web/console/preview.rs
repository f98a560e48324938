//! What the holder of a preview link sees: a chat with the team's draft.

use maud::{Html, html};

use super::Page;
use super::form::Form;
use super::layout::bare;
use super::parts::markdown;
use super::visit::{Visit, redirect};
use crate::actions::preview::{Chat, Guest};
use crate::domain::id::ConversationId;
use crate::domain::message::Author;
use crate::store::preview::Feedback;
use crate::web::error::{HttpError, HttpResult};

pub(super) async fn show(visit: Visit) -> Page {
    page(&visit, &Guest::admit(&visit.gateway, &visit.key("secret")).await?, &Form::default()).await
}

pub(super) async fn submit(visit: Visit, form: Form) -> Page {
    let (guest, earlier) = (Guest::admit(&visit.gateway, &visit.key("secret")).await?, chat(&visit)?);
    let done = async {
        let id = match (earlier, form.optional("seq")?) {
            (Some(id), Some(seq)) => {
                guest.comment(&visit.gateway, id, seq, form.is_on("good"), form.text("remark")).await.map(|()| id)?
            }
            _ => guest.say(&visit.gateway, earlier, form.text("text")).await?,
        };
        Ok(redirect(&format!("{}?chat={id}#end", visit.request.path())))
    };
    let done = done.await;
    form.conclude(done, async |form| page(&visit, &guest, form).await).await
}

fn chat(visit: &Visit) -> HttpResult<Option<ConversationId>> {
    visit.query("chat").map(|id| id.parse().ok().ok_or_else(HttpError::not_found)).transpose()
}

async fn page(visit: &Visit, guest: &Guest, form: &Form) -> Page {
    let chat = match chat(visit)? {
        Some(id) => guest.chat(&visit.gateway, id).await?,
        None => Chat::default(),
    };
    let content = html! {
        p.muted { "This is a preview for " (guest.link.name) ". No customer sees it, and nothing that you ask for is carried out." }
        div.facts.guest #chat role="log" data-follow=[chat.is_answering.then_some(500)] {
            @for it in &chat.messages {
                @if it.author == Author::Contact { p.bubble.words dir="auto" { (it.text) } }
                @else {
                    p.bubble.words.theirs dir="auto" { (markdown(&it.text)) }
                    (feedback(it.seq, chat.feedback.iter().find(|given| given.seq == it.seq)))
                }
            }
            @if chat.is_answering { p.caption { "The team is answering…" } }
        }
        form.composer #end method="post" {
            (form.alert())
            div.entry {
                textarea name="text" rows="1" required dir="auto" data-enter-sends data-resume aria-label="Your message" placeholder="Write as a customer would…" { (form.get("text")) }
                button.primary { "Send" }
            }
        }
        @if !chat.messages.is_empty() { a href=(visit.request.path()) { "Start again" } }
    };
    Ok(bare(&visit.request, &format!("{}, {}", guest.workspace.setup.team_name(&guest.link.team), guest.workspace.name), content))
}

fn feedback(seq: i64, given: Option<&Feedback>) -> Html {
    html! {
        details.stack #{ "feedback-" (seq) } {
            summary.caption { @match given { Some(it) if it.is_good => "You said: good", Some(_) => "You said: not good", None => "Leave feedback" } }
            form.stack method="post" {
                input type="hidden" name="seq" value=(seq);
                textarea name="remark" rows="2" dir="auto" aria-label="What you think of this reply" { @if let Some(it) = given { (it.text) } }
                div.actions { button name="good" value="true" { "Good" } button { "Not good" } }
            }
        }
    }
}
