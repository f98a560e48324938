//! The review queue.

use maud::{Html, html};

use super::Page;
use super::form::Form;
use super::parts::{ago, alert, badge, capital, cut, empty, heading, markdown};
use super::visit::Desk;
use crate::actions::Error;
use crate::actions::review::{self as action, Context, Decision};
use crate::domain::id::ConversationId;
use crate::domain::message::Author;
use crate::domain::review::{Matter, Review, ReviewState};
use crate::domain::text::clip_middle;

const OPEN: usize = 30;
const RECENT: usize = 20;
const MESSAGE_BYTES: usize = 600;

pub(super) async fn show(desk: Desk) -> Page {
    let before = desk.parsed("before");
    let (mut open, recent) = (
        action::page(&desk.gateway, &desk.actor, true, before, OPEN + 1).await?,
        action::page(&desk.gateway, &desk.actor, false, None, RECENT).await?,
    );
    let (older, mut cards) = (cut(&mut open, OPEN).map(|oldest| oldest.id), Vec::new());
    for review in open.iter().rev() {
        match action::context(&desk.gateway, &desk.actor, review).await {
            // Its contact has just been erased.
            Err(Error::NotFound(_)) => {}
            context => cards.push(card(&desk, review, &context?)),
        }
    }
    let content = html! {
        (heading("Review queue", "What agents may not settle alone. The team tells the customer the outcome, or calls a person to do so.", ""))
        div.stack #reviews data-follow="3000" {
            @if open.is_empty() { (empty("check", "Nothing waits", "Calls that need sign-off, and agents' questions, appear here.", html! {})) }
            @for card in &cards { (card) }
            @if let Some(oldest) = older { a href={ "?before=" (oldest) } { "Older ones that wait" } }
            @if !recent.is_empty() {
                h2 { "Recently" }
                ul.card.rows #recent { @for review in &recent { (row(&desk, review)) } }
            }
        }
    };
    desk.page("Review queue", content)
}

pub(super) async fn decide(desk: Desk, form: Form) -> Page {
    let id = desk.id()?;
    let decided = async {
        let decision = Decision { verdict: form.parse("verdict")?, text: form.text("text"), state: form.optional("state")? };
        action::decide(&desk.gateway, &desk.actor, id, decision).await
    };
    let page = form.optional::<ConversationId>("work").ok().flatten().map_or("reviews".to_owned(), |id| format!("work/{id}"));
    desk.report(decided.await, &desk.url(page), "Decided")
}

pub(super) fn card(desk: &Desk, review: &Review, context: &Context) -> Html {
    let (agent, now) = (desk.setup().agent_name(&review.agent), desk.gateway.clock.now());
    let who = context.contact.as_ref().map_or("A chat of staff, or a schedule".to_owned(), |profile| profile.title());
    html! {
        section.card.split.even #(review.id) {
            form.stack method="post" action=(desk.url(format!("reviews/{}", review.id))) {
                div {
                    h2 { (agent) @match review.matter.tool() { Some(tool) => { " wants to call " code { (tool) } }, None => " has a question" } }
                    p.muted {
                        (ago(review.created_at, now))
                        @if review.state == ReviewState::Waiting { " · expires in " (review.expires_at().since(now).as_secs().div_ceil(3_600)) " h" }
                    }
                }
                @match &review.matter {
                    Matter::Question { question } => p.words dir="auto" { (question) },
                    Matter::Call { tool, arguments, .. } => {
                        @if let Some(tool) = desk.setup().toolbox.tools.get(tool) { p.muted { (tool.description) } }
                        dl.arguments { @for (name, value) in arguments { dt { (name) } dd { bdi.mono { (value.to_string()) } } } }
                    },
                }
                @for other in &context.others { p.caption { "Also asked: " bdi { (clip_middle(&other.matter.summary(), MESSAGE_BYTES)) } " " (other.standing()) "." } }
                input type="hidden" name="state" value=(review.state);
                @if desk.part("id").is_some() { input type="hidden" name="work" value=(review.conversation); }
                (choices(review))
            }
            div.facts {
                div.spread {
                    h3 { bdi { (who) } }
                    @if context.contact.is_some() { a href=(desk.url(format!("inbox/{}", review.conversation))) { "Open the conversation" } }
                }
                @if let Some(email) = &context.verified_email { (badge("good", format!("Verified: {email}"))) }
                @else if context.contact.is_some() && !context.messages.iter().any(|it| it.verified) { (badge("waiting", "Identity not verified")) }
                @for message in &context.messages {
                    @let text = clip_middle(&message.text, MESSAGE_BYTES);
                    p.bubble.words.theirs[message.author == Author::Contact] dir="auto" { @if message.author == Author::Contact { (text) } @else { (markdown(&text)) } }
                }
            }
        }
    }
}

fn choices(review: &Review) -> Html {
    let is_call = review.matter.tool().is_some();
    html! {
        @if review.state == ReviewState::Unknown {
            (alert("failed", html! { "The call left, and nobody knows whether it took effect. Look in your own system first. " (review.result) }))
            div.actions {
                button name="verdict" value="happened" { "It happened" }
                button name="verdict" value="did_not_happen" { "It did not happen" }
                button.danger name="verdict" value="approve" { "Send it again" }
            }
        } @else {
            label.field {
                span.label { @if is_call { "Reason, if you decline" } @else { "Answer" } }
                textarea name="text" rows="2" dir="auto" required[!is_call] {}
                span.about { "The team may pass this on to the customer." }
            }
            div.actions {
                @if is_call { button.primary name="verdict" value="approve" { "Approve" } } @else { button.primary name="verdict" value="answer" { "Answer" } }
                button name="verdict" value="decline" formnovalidate { "Decline" }
            }
        }
    }
}

fn row(desk: &Desk, review: &Review) -> Html {
    let tone = match review.state {
        ReviewState::Done | ReviewState::Answered => "good",
        ReviewState::Failed => "failed",
        _ => "plain",
    };
    html! {
        li {
            div.grow {
                a.line href=(desk.url(format!("inbox/{}", review.conversation))) { span.asked { (review.matter.summary()) } }
                @if !review.result.is_empty() { p.asked.muted { (clip_middle(&review.result, MESSAGE_BYTES)) } }
            }
            span.caption { @if let Some(name) = &review.decided_by { (name) " · " } (ago(review.created_at, desk.gateway.clock.now())) }
            (badge(tone, capital(review.state.into())))
        }
    }
}
