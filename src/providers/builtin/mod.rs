//! The answerer that needs no model. It finds the passages that match a question and sends them as written.

mod manners;
mod matching;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use self::manners::{asks_for_person, pleasantry};
use self::matching::{Match, matches};
use super::{Completion, Failure, Message, Provider, Request, ToolCall};
use crate::domain::receipt::Usage;
use crate::knowledge::{Index, terms};

const MORE_DETAIL: &str = "I couldn't find an answer to that. Could you tell me a little more, or put it another way?";
const WORDS_ONLY: &str = "I can't open attachments. Could you put your question into words?";
const NOTHING_KNOWN: &str = "My knowledge has nothing on this.";

/// A specialist. It answers with the passages of its own that match.
pub struct Specialist {
    pub agent: String,
    pub index: Option<Arc<Index>>,
}

/// A coordinator, or an agent on its own.
pub struct Coordinator {
    pub agent: String,
    /// The agent's key and the alias of each specialist that it may consult.
    pub aliases: Vec<(String, String)>,
    pub index: Option<Arc<Index>>,
}

#[async_trait]
impl Provider for Specialist {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let found = self.index.iter().flat_map(|index| matches(index, request.question, Some(&self.agent))).collect::<Vec<_>>();
        Ok(if found.is_empty() { say(NOTHING_KNOWN) } else { quote(&found) })
    }
}

#[async_trait]
impl Provider for Coordinator {
    async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let question = request.question;
        let found = self.index.iter().flat_map(|index| matches(index, question, None)).collect::<Vec<_>>();
        if asks_for_person(question) {
            return Ok(hand_off(request, "The customer asked for a person."));
        }
        if found.is_empty() {
            return Ok(without_match(request));
        }
        let (known, unknown): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| self.may_quote(found, request));
        let consultations = self.consultations(&unknown, request);
        Ok(if !consultations.is_empty() {
            call(consultations)
        } else if unknown.is_empty() || (!known.is_empty() && request.tools.is_empty()) {
            quote(&known)
        } else {
            hand_off(request, "A specialist knows the answer, but could not be consulted.")
        })
    }
}

impl Coordinator {
    /// A passage is sent only if it is the coordinator's own, or its specialist has answered. The note
    /// itself is never sent, since a specialist with a real model wrote it for private use.
    fn may_quote(&self, found: &Match<'_>, request: &Request<'_>) -> bool {
        let (owner, text) = (found.hit.owner, &found.hit.passage.text);
        let answered = |message: &Message| match message {
            Message::ToolResult { call_id, is_error: false, .. } => *call_id == Self::call_id(owner, request.question),
            _ => false,
        };
        let in_notes = || request.system.contains(Value::from(text.as_str()).to_string().trim_matches('"'));
        owner == self.agent || request.messages.iter().any(answered) || in_notes()
    }

    /// One for each specialist that has a matching passage and has not been asked yet.
    fn consultations(&self, wanted: &[Match<'_>], request: &Request<'_>) -> Vec<ToolCall> {
        let offered = request.tools.iter().any(|tool| tool.name == "consult");
        let consultations = self.aliases.iter().filter(|_| offered).filter_map(|(agent, alias)| {
            let id = Self::call_id(agent, request.question);
            let asked =
                request.messages.iter().any(|message| matches!(message, Message::ToolResult { call_id, .. } if *call_id == id));
            let parts: Vec<_> = wanted.iter().filter(|found| found.hit.owner == agent).map(|found| found.part).collect();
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
    say(&found.iter().map(|found| found.hit.passage.text.as_str()).collect::<Vec<_>>().join("\n\n"))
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
