use maud::{Html, html};

use super::VISIBILITY;
use crate::actions::gap::{self as action, Filling, Group};
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, badge, counted, empty, heading};
use crate::web::console::visit::Desk;

pub async fn show(desk: Desk) -> Page {
    let groups = action::list(&desk.gateway, &desk.actor).await?;
    let content = html! {
        (back(&desk.url("knowledge"), "Knowledge"))
        (heading("Gaps", "Questions that no knowledge answered, the most frequent first.", ""))
        @if groups.is_empty() { (empty("check", "No gaps", "A question appears here when no passage fits it, or when the team hands it off.", html! {})) }
        @for group in &groups { (card(&desk, group)) }
    };
    desk.page("Gaps", content)
}

pub async fn close(desk: Desk, form: Form) -> Page {
    let (id, here) = (desk.id()?, desk.url("gaps"));
    if form.has("dismiss") {
        return desk.report(action::dismiss(&desk.gateway, &desk.actor, id).await, &here, "Dismissed");
    }
    let filling = Filling {
        agent: form.text("agent"),
        question: form.text("question"),
        text: form.text("text"),
        internal: form.is_on("internal"),
    };
    desk.report(
        action::fill(&desk.gateway, &desk.actor, id, filling).await,
        &here,
        "The article is saved, and answers from now on",
    )
}

fn card(desk: &Desk, Group { id, count, questions, reply }: &Group) -> Html {
    let Some(newest) = questions.first() else { return html! {} };
    let agents = desk.setup().agents.iter().map(|(key, agent)| (key, &agent.name));
    html! {
        section.card.split.even {
            div.facts {
                (badge("waiting", format!("Asked {}", counted(*count, "time"))))
                @for gap in questions { a.line href=(desk.url(format!("inbox/{}", gap.conversation_id))) { bdi { (gap.question) } } }
            }
            form.stack method="post" action=(desk.url(format!("gaps/{id}"))) {
                label.field { span.label { "Question" } input name="question" value=(newest.question.replace('\n', " ")) required dir="auto"; }
                label.field {
                    span.label { "Answer" }
                    textarea name="text" rows="3" required dir="auto" { (reply.as_deref().unwrap_or_default()) }
                    @if reply.is_some() { span.about { "A colleague wrote this to one customer. Take out names and anything else that is theirs." } }
                }
                div.actions {
                    select name="agent" aria-label="The agent that gets it" { (Form::of([("agent", &newest.agent)]).options("agent", agents)) }
                    select name="internal" required aria-label="Who may read it" { option value="" { "Who may read it?" } (Form::default().options("internal", VISIBILITY)) }
                    button.primary { "Make it an article" }
                    button name="dismiss" formnovalidate { "Dismiss" }
                }
            }
        }
    }
}
