//! The answerer that needs no model. It finds the passages that match a question and sends them as written.

mod errand;
mod manners;
mod matching;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

pub use self::errand::Errands;
pub use self::manners::asks_for_person;
use self::manners::pleasantry;
pub use self::matching::Library;
use self::matching::Match;
use super::{Completion, Failure, Message, Provider, Request, ToolCall};
use crate::domain::receipt::Usage;
use crate::knowledge::terms;

const MORE_DETAIL: &str = "I couldn't find an answer to that. Could you tell me a little more, or put it another way?";
const WORDS_ONLY: &str = "I can't open attachments. Could you put your question into words?";
const NOT_CONSULTED: &str = "A specialist knows the answer, but could not give it.";
const NOTHING_KNOWN: &str = "My knowledge has nothing on this.";

/// A specialist. It answers with the passages of its own that match.
pub struct Specialist {
    pub agent: String,
    pub library: Option<Arc<Library>>,
    pub errands: Errands,
}

/// A coordinator, or an agent on its own.
pub struct Coordinator {
    pub agent: String,
    /// The agent's key and the alias of each specialist that it may consult.
    pub aliases: Vec<(String, String)>,
    pub library: Option<Arc<Library>>,
    pub errands: Errands,
}

#[async_trait]
impl Provider for Specialist {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        if let Some(completion) = self.errands.find(request.question, Some(&self.agent)).and_then(|errand| errand.run(request)) {
            return Ok(completion);
        }
        let found = self.library.iter().flat_map(|it| it.matches(request.question, Some(&self.agent))).collect::<Vec<_>>();
        Ok(if found.is_empty() { say(NOTHING_KNOWN) } else { quote(&found) })
    }
}

#[async_trait]
impl Provider for Coordinator {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let mut told: Vec<_> = request.news.iter().map(|review| self.errands.tell(review)).collect();
        let mut completion = if told.is_empty() || !request.question.is_empty() { self.answer(request) } else { say("") };
        if completion.calls.is_empty() && !told.is_empty() {
            told.push(completion.text);
            completion.text = told.join("\n\n");
        }
        Ok(completion)
    }
}

impl Coordinator {
    fn answer(&self, request: &Request<'_>) -> Completion {
        let question = request.question;
        if asks_for_person(question) {
            return hand_off(request, "The customer asked for a person.");
        }
        if let Some(completion) = self.run_errand(request) {
            return completion;
        }
        let found = self.library.iter().flat_map(|library| library.matches(question, None)).collect::<Vec<_>>();
        if found.is_empty() {
            return without_match(request);
        }
        let (known, unknown): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| self.may_quote(found, request));
        let consultations = self.consultations(&Vec::from_iter(unknown.iter().map(|it| (it.hit.owner, it.part))), request);
        if !consultations.is_empty() {
            call(consultations)
        } else if unknown.is_empty() || (!known.is_empty() && request.tools.is_empty()) {
            quote(&known)
        } else {
            hand_off(request, NOT_CONSULTED)
        }
    }

    /// A specialist's errand is that of another `builtin`, so its note is fit to be sent.
    fn run_errand(&self, request: &Request<'_>) -> Option<Completion> {
        if self.errands.lacks_number(request.question) {
            return Some(say(errand::NUMBER_PLEASE));
        }
        let asked = errand::with_number(request).unwrap_or_else(|| request.question.to_owned());
        let errand = self.errands.find(&asked, None)?;
        if errand.agent == self.agent {
            return errand.run(request);
        }
        let consultations = self.consultations(&[(errand.agent, &asked)], request);
        Some(match errand::result(request, &Self::call_id(errand.agent, request.question)) {
            Some(Ok(note)) if note != NOTHING_KNOWN => say(note),
            None if !consultations.is_empty() => call(consultations),
            _ => hand_off(request, NOT_CONSULTED),
        })
    }

    /// A passage is sent only if it is the coordinator's own, or its specialist has answered. The note
    /// itself is never sent, since a specialist with a real model wrote it for private use.
    fn may_quote(&self, found: &Match<'_>, request: &Request<'_>) -> bool {
        let (owner, text) = (found.hit.owner, &found.hit.passage.text);
        let has_answered = errand::result(request, &Self::call_id(owner, request.question)).is_some_and(|note| note.is_ok());
        let in_notes = || request.system.contains(Value::from(text.as_str()).to_string().trim_matches('"'));
        owner == self.agent || has_answered || in_notes()
    }

    /// One for each specialist that has not been asked yet. `wanted` are agents, each with a part of the message.
    fn consultations(&self, wanted: &[(&str, &str)], request: &Request<'_>) -> Vec<ToolCall> {
        let offered = request.tools.iter().any(|tool| tool.name == "consult");
        let consultations = self.aliases.iter().filter(|_| offered).filter_map(|(agent, alias)| {
            let id = Self::call_id(agent, request.question);
            let asked = errand::result(request, &id).is_some();
            let parts: Vec<_> = wanted.iter().filter(|(owner, _)| owner == agent).map(|(_, part)| *part).collect();
            (!asked && !parts.is_empty())
                .then(|| tool_call(id, "consult", json!({ "specialist": alias, "question": parts.join("\n") })))
        });
        consultations.collect()
    }

    /// The question grows when a message joins the turn, and may then be put to the specialist again.
    fn call_id(agent: &str, question: &str) -> String {
        format!("{agent}/{}", question.len())
    }
}

fn without_match(request: &Request<'_>) -> Completion {
    let last_reply = request.messages.iter().rev().find_map(|message| match message {
        Message::Assistant(reply) => Some(reply),
        _ => None,
    });
    if request.question.trim().is_empty() {
        say(WORDS_ONLY)
    } else if terms(request.question).is_empty() {
        say(pleasantry(request.question, last_reply.is_some()))
    } else if last_reply.is_some_and(|reply| reply.starts_with(MORE_DETAIL)) {
        hand_off(request, "No knowledge matches the question, even with more detail.")
    } else {
        say(MORE_DETAIL)
    }
}

/// Without the tool it says nothing, which ends the turn in the fallback and calls a person too.
fn hand_off(request: &Request<'_>, reason: &str) -> Completion {
    if request.tools.is_empty() {
        say("")
    } else {
        call(vec![tool_call("hand_off".to_owned(), "hand_off", json!({ "reason": reason }))])
    }
}

fn quote(found: &[Match<'_>]) -> Completion {
    let texts = found.iter().flat_map(|found| [Some(found.hit.passage.text.as_str()), found.hit.link()]).flatten();
    Completion {
        quoted: found.iter().map(|found| found.hit.citation()).collect(),
        ..say(&texts.collect::<Vec<_>>().join("\n\n"))
    }
}

fn say(text: &str) -> Completion {
    Completion { text: text.to_owned(), usage: Some(Usage::default()), ..Completion::default() }
}

fn call(calls: Vec<ToolCall>) -> Completion {
    Completion { calls, ..say("") }
}

fn tool_call(id: String, name: &str, arguments: Value) -> ToolCall {
    ToolCall { id, name: name.to_owned(), arguments: arguments.as_object().cloned() }
}
