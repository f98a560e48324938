use maud::{DOCTYPE, Html, html};

use crate::domain::conversation::Conversation;
use crate::domain::plan::{Model, Plan};
use crate::domain::receipt::{Outcome, Receipt};
use crate::gateway::catalog::Workspace;

const QUESTIONS: [&str; 3] = ["I was charged twice and my parcel is late", "Do you ship abroad?", "I'd like to talk to a person"];

pub(super) fn whole(workspace: &Workspace, channel: &str, plan: &Plan) -> Html {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (workspace.name) " · Sotto" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="../page.css";
                script src="../page.js" type="module" {}
            }
            body {
                header {
                    h1 { "Sotto" }
                    p { (model_line(&plan.coordinator.model)) }
                    button #restart type="button" { "New conversation" }
                }
                main {
                    section.customer aria-labelledby="customer" {
                        h2 #customer { "What the customer sees" }
                        script src={ "../../chat/" (workspace.slug) "/" (channel) "/widget.js" } data-inline data-title=(workspace.name) {}
                        div.questions role="group" aria-label="Questions to try" {
                            @for question in QUESTIONS { button type="button" { (question) } }
                        }
                    }
                    section.staff aria-labelledby="staff" {
                        h2 #staff { "What only staff see" }
                        div #activity { (activity(workspace, plan, None)) }
                    }
                }
            }
        }
    }
}

fn model_line(model: &Model) -> Html {
    html! {
        @match model {
            Model::Builtin => {
                "This team uses the built-in answerer, which quotes its knowledge. For a real model, set "
                code { "OPENAI_API_KEY" } ", " code { "ANTHROPIC_API_KEY" } ", " code { "GEMINI_API_KEY" } " or " code { "OLLAMA_HOST" } " and start Sotto again."
            }
            Model::Hosted { name, .. } => { "This team uses the model " code { (name) } "." }
        }
    }
}

/// The team, with those lit who had a part in the last turn, and then each turn's receipt, newest first.
pub(super) fn activity(workspace: &Workspace, plan: &Plan, found: Option<(&Conversation, &[Receipt])>) -> Html {
    let receipts = found.map_or(&[][..], |(_, receipts)| receipts);
    let name = |agent: &str| workspace.setup.agents.get(agent).map_or(agent, |agent| &agent.name).to_owned();
    let took_part = |agent: &str| receipts.first().is_some_and(|last| last.steps.iter().any(|step| step.agent == agent));
    html! {
        div.team {
            div.member.lit[took_part(&plan.coordinator.agent)] { strong { (name(&plan.coordinator.agent)) } span { "Leads & replies" } }
            ul {
                @for specialist in &plan.specialists {
                    @let asked = took_part(&specialist.member.agent);
                    li.member.lit[asked] { strong { (name(&specialist.member.agent)) } span { @if asked { "Consulted" } @else { "Answers when asked" } } }
                }
            }
            p.caption { (found.map_or(0, |(conversation, _)| conversation.consultations)) " of " (plan.limits.consultations) " consultations used in this conversation" }
        }
        @if receipts.is_empty() { p.empty { "Ask a question, and its receipt appears here: who was asked what, and what they said." } }
        @for receipt in receipts { (turn(receipt, &name)) }
    }
}

fn turn(receipt: &Receipt, name: &dyn Fn(&str) -> String) -> Html {
    let turn = &receipt.turn;
    let outcome = match turn.outcome {
        None => "Working…",
        Some(Outcome::Answered) if receipt.consultations().next().is_none() => "Answered alone",
        Some(Outcome::Answered) => "Answered",
        Some(Outcome::HandedOff) => "Handed off to a person",
        Some(Outcome::Fallback) => "Sent the fallback reply, and called a person",
        Some(Outcome::Cancelled) => "Cancelled",
        Some(Outcome::Drafted) => "Drafted a reply for a person",
    };
    html! {
        article.receipt {
            h3 { (outcome) span.caption { "Turn " (turn.number) " · " (receipt.summary()) } }
            @if let Some(reason) = &turn.reason { p.reason dir="auto" { (reason) } }
            @if turn.outcome == Some(Outcome::HandedOff) { p.caption { "The team now leaves this conversation to staff. Start a new one to go on." } }
            @for (step, consultation) in receipt.consultations() {
                div.consultation {
                    h4 { (name(&step.agent)) }
                    p.question dir="auto" { (consultation.question.text) }
                    @match &consultation.note {
                        Some(note) => p.note dir="auto" { (note.text()) },
                        None => p.reason { "No note: " (step.error.as_deref().unwrap_or_default()) },
                    }
                }
            }
        }
    }
}
