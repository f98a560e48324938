//! "Wrong answer".

use maud::{Html, html};

use crate::actions::correction::{self as action, Correction, Used};
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{ago, back, badge, heading, markdown};
use crate::web::console::visit::Desk;
use crate::web::error::{HttpError, HttpResult};

fn seq(desk: &Desk) -> HttpResult<i64> {
    desk.key("seq").parse().ok().ok_or_else(HttpError::not_found)
}

pub async fn show(desk: Desk) -> Page {
    let grounds = action::grounds(&desk.gateway, &desk.actor, desk.id()?, seq(&desk)?).await?;
    let content = html! {
        (back(&desk.url(format!("inbox/{}", desk.key("id"))), "Conversation"))
        (heading("Wrong answer", "A correction counts from the next turn. Customers who got the old answer are not told.", ""))
        section.card.facts { p.words.muted dir="auto" { (grounds.question) } p.words dir="auto" { (markdown(&grounds.reply)) } }
        @for used in &grounds.passages { (passage(&desk, used)) }
        details.card.stack open[grounds.passages.is_empty()] {
            summary { @if grounds.passages.is_empty() { "It used no passage. Write the right answer" } @else { "The right answer is missing" } }
            form.stack method="post" {
                label.field { span.label { "Question" } input name="question" value=(grounds.question.replace('\n', " ")) required dir="auto"; }
                label.field { span.label { "Answer" } textarea name="text" rows="4" required dir="auto" {} }
                div { button.primary { "Add it, as public, to " (desk.setup().agent_name(&grounds.agent)) } }
            }
        }
    };
    desk.page("Wrong answer", content)
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let (id, seq) = (desk.id()?, seq(&desk)?);
    let saved = async {
        let correction =
            Correction { passage: form.optional("passage")?, question: form.optional("question")?, text: form.text("text") };
        action::correct(&desk.gateway, &desk.actor, id, seq, correction).await
    };
    desk.report(saved.await, desk.request.path(), "The correction is saved")
}

fn passage(desk: &Desk, Used { citation, content, others }: &Used) -> Html {
    let mut sources = desk.setup().agents.get(&citation.agent).into_iter().flat_map(|agent| &agent.knowledge);
    let correction =
        sources.find(|source| source.shelf.corrects == Some(citation.passage)).and_then(|source| source.text.as_deref());
    let text = correction.and_then(|text| text.split_once("\n\n")).map_or(content.text.as_str(), |(_, answer)| answer);
    html! {
        section.card.split {
            form.stack method="post" {
                div {
                    h2 { bdi { (citation.title) } " " @if correction.is_some() { (badge("good", "Corrected")) } }
                    p.muted { bdi { (citation.source) } " · " (desk.setup().agent_name(&citation.agent)) }
                }
                textarea name="text" rows="6" required dir="auto" aria-label={ "The right text for: " (citation.title) } { (text) }
                div { button.primary name="passage" value=(citation.passage) { "Save the correction" } }
            }
            div.facts {
                h3 { "Other replies that used it" }
                @if others.is_empty() { p.muted { "None." } }
                @for other in others {
                    a.line href=(desk.url(format!("inbox/{}#message-{}", other.conversation, other.seq))) { span.asked.grow dir="auto" { (other.text) } span.caption { (ago(other.created_at, desk.gateway.clock.now())) } }
                }
            }
        }
    }
}
