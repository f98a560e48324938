//! A team's preview links, and what their holders said.

use maud::{Html, html};

use super::Named;
use crate::actions::preview::{self as action, NewPreview, Remark};
use crate::domain::text::clip_middle;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{ago, badge, confirm, copyable, empty, in_utc, markdown};
use crate::web::console::visit::Desk;

pub async fn show(desk: Desk) -> Page {
    page(&desk, &Form::of([("days", 7)])).await
}

pub async fn create(desk: Desk, form: Form) -> Page {
    let new = async {
        action::create(
            &desk.gateway,
            &desk.actor,
            &desk.key("team"),
            NewPreview { name: form.text("name"), days: form.optional("days")? },
        )
        .await
    };
    match new.await {
        Ok((_, path)) => desk.reveal(&desk.link_to(&path)),
        Err(error) => form.conclude(Err(error), async |form| page(&desk, form).await).await,
    }
}

pub async fn revoke(desk: Desk) -> Page {
    let named = Named::in_path(&desk)?;
    desk.report(
        action::revoke(&desk.gateway, &desk.actor, named.key, desk.id()?).await,
        &format!("{}/previews", named.url),
        "The link is revoked",
    )
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let named = Named::in_path(desk)?;
    let (links, remarks) = (
        action::list(&desk.gateway, &desk.actor, named.key).await?,
        action::feedback(&desk.gateway, &desk.actor, named.key).await?,
    );
    let content = html! {
        (named.head(desk, "previews", html! {}))
        @if let Some(link) = desk.revealed() { div.card { (copyable("The link. It is shown only now.", &link)) } }
        div.split {
            @if remarks.is_empty() {
                (empty("contacts", "No feedback yet", "A colleague with a link chats with the draft, and says what they think of each reply.", html! {}))
            } @else {
                ul.card.rows { @for it in &remarks { (remark(desk, &named, it)) } }
            }
            div.stack {
                form.card.stack method="post" {
                    h2 { "New link" }
                    (form.field("name", "Who it is for").help("They need no account. They see replies, and no notes."))
                    (form.field("days", "Days until it expires").number())
                    (form.submit("Make link"))
                }
                @if !links.is_empty() {
                    ul.card.rows {
                        @for link in &links {
                            li {
                                div.grow { strong { (link.name) } p.caption { "Until " (in_utc(link.expires_at)) } }
                                (confirm(&format!("{}/previews/{}/revoke", named.url, link.id), "Revoke", &format!("Revoke the link for {}?", link.name), "It stops working at once. Their feedback stays."))
                            }
                        }
                    }
                }
            }
        }
    };
    desk.page(&format!("Previews of {}", named.name), content)
}

fn remark(desk: &Desk, named: &Named<'_>, Remark { feedback, asked, reply }: &Remark) -> Html {
    html! {
        li {
            div.grow.facts {
                p { @if feedback.is_good { (badge("good", "Good")) } @else { (badge("failed", "Not good")) } " " strong.words dir="auto" { (feedback.text) } }
                p.bubble.words.theirs dir="auto" { (clip_middle(asked, 400)) }
                p.bubble.words dir="auto" { (markdown(&clip_middle(reply, 800))) }
                p.caption {
                    (feedback.author) " · " (ago(feedback.created_at, desk.gateway.clock.now())) " · "
                    a href={ (named.url) "?run=" (feedback.conversation_id) "#stage" } { "Watch it" } " · "
                    a href={ (named.url) "/case?conversation=" (feedback.conversation_id) } { "Save as a case" }
                }
            }
        }
    }
}
