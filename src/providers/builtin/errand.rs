//! Using a tool with no model: for a message that has the words of one of the tool's examples, and a number that fits.

use std::sync::Arc;

use serde_json::Value;

use super::{Completion, Message, Request, call, say, tool_call};
use crate::domain::review::{Review, ReviewState, WAITS, WITHHELD};
use crate::domain::verified::Verified;
use crate::knowledge::terms;
use crate::tools::{Arguments, Prepared};

const PASSED_ON: &str = "Thank you, I have passed your request on.";
const FAILED: &str = "That didn't work. Please check the number, or ask for a person.";
pub(super) const NUMBER_PLEASE: &str = "Could you send me its number?";
const MOST_WORDS: usize = 200;
/// A clause with one of these speaks of a change, and does not ask for it.
const NOT_ASKING: &str = "not no never don dont didn did has was already when where why what how thanks thank";
/// A number after one of these is a date or an amount.
const BEFORE_OTHER_NUMBERS: [&str; 5] = ["in", "since", "from", "at", "paid"];

pub(super) struct Errand<'a> {
    pub agent: &'a str,
    tool: &'a Prepared,
    arguments: Arguments,
}

/// The tools that have examples, each with its agent.
#[derive(Clone, Default)]
pub struct Errands(pub Vec<(String, Arc<Prepared>)>);

impl Errands {
    /// The one whose example has most to say.
    pub(super) fn find(&self, message: &str, owner: Option<&str>) -> Option<Errand<'_>> {
        let found = self.0.iter().filter(|(agent, _)| owner.is_none_or(|owner| owner == agent)).filter_map(|(agent, tool)| {
            let parts = if tool.tool.changes() { requests(message) } else { vec![message] };
            let (parts, examples) = (Vec::from_iter(parts.into_iter().map(terms)), tool.tool.examples.iter().map(|it| terms(it)));
            let is_said = |example: &Vec<String>| parts.iter().any(|part| example.iter().all(|term| part.contains(term)));
            let fit = examples.filter(is_said).map(|example| example.len()).max()?;
            (fit > 0).then_some((fit, Errand { agent, tool, arguments: arguments(tool, message)? }))
        });
        found.max_by_key(|(fit, _)| *fit).map(|(_, errand)| errand)
    }

    /// Whether a message says an example word for word, and lacks the number for it.
    pub(super) fn lacks_number(&self, message: &str) -> bool {
        let is_example = |tool: &Prepared| {
            let parts = if tool.tool.changes() { requests(message) } else { vec![message] };
            let examples = tool.tool.examples.iter().map(|example| words(example)).filter(|example| !example.is_empty());
            examples.into_iter().any(|example| parts.iter().any(|part| words(part).ends_with(&example)))
        };
        !message.contains(char::is_numeric) && self.0.iter().any(|(_, tool)| tool.tool.required().len() == 1 && is_example(tool))
    }

    /// Only a tool that has examples is known to answer in words for customers.
    pub(super) fn tell(&self, review: &Review) -> String {
        let is_worded = self.0.iter().any(|(_, tool)| review.matter.tool() == Some(&tool.key));
        let sentence = match review.state {
            ReviewState::Done if is_worded && !review.result.is_empty() => &review.result,
            ReviewState::Done => "Your request has been carried out.",
            ReviewState::Declined => "Sorry, a colleague has checked your request and could not approve it.",
            _ => "Sorry, your request could not be carried out. Ask for a person if you still need it.",
        };
        let reason = if review.state == ReviewState::Declined { review.result.as_str() } else { "" };
        format!("{sentence} {reason}").trim().to_owned()
    }
}

impl Errand<'_> {
    /// The call, or else what its result comes to. None where the tool is not offered.
    pub fn run(&self, request: &Request<'_>) -> Option<Completion> {
        let id = format!("{}/{}", self.tool.key, request.question.len());
        Some(match result(request, &id) {
            Some(Ok(WAITS | WITHHELD)) => say(PASSED_ON),
            Some(Ok(text)) => say(text),
            Some(Err(())) => say(FAILED),
            None => {
                request.tools.iter().find(|tool| tool.name == self.tool.key)?;
                call(vec![tool_call(id, &self.tool.key, self.arguments.clone().into())])
            }
        })
    }
}

pub(super) fn result<'a>(request: &Request<'a>, id: &str) -> Option<Result<&'a str, ()>> {
    request.messages.iter().find_map(|message| match message {
        Message::ToolResult { call_id, text, is_error } if call_id == id => {
            Some(if *is_error { Err(()) } else { Ok(text.as_str()) })
        }
        _ => None,
    })
}

/// It can fill in one argument, where exactly one word with a digit fits the schema.
fn arguments(tool: &Prepared, message: &str) -> Option<Arguments> {
    let required = tool.tool.required();
    let [name] = required.as_slice() else { return required.is_empty().then(Arguments::new) };
    // The runtime binds the real identity.
    let anyone = Verified { email: Some("-".to_owned()), phone: Some("-".to_owned()), user_id: Some("-".to_owned()) };
    let words = message.split_whitespace().take(MOST_WORDS).map(|word| word.trim_matches(|each: char| !each.is_alphanumeric()));
    let is_candidate = |(before, word): &(&str, &str)| word.contains(char::is_numeric) && !BEFORE_OTHER_NUMBERS.contains(before);
    let mut fitting = [""].into_iter().chain(words.clone()).zip(words).filter(is_candidate).filter_map(|(_, word)| {
        let values = [Some(Value::from(word)), word.parse::<i64>().ok().map(Value::from)].into_iter().flatten();
        values.map(|value| Arguments::from_iter([(name.clone(), value)])).find(|it| tool.arguments(it.clone(), &anyone).is_ok())
    });
    let first = fitting.next()?;
    fitting.all(|other| other == first).then_some(first)
}

/// What the customer asked before they were asked for a number, with the number that they have sent now.
pub(super) fn with_number(request: &Request<'_>) -> Option<String> {
    let last_reply = request.messages.iter().rposition(|message| matches!(message, Message::Assistant(_)))?;
    let [.., Message::User(asked), Message::Assistant(reply)] = request.messages.get(..=last_reply)? else { return None };
    let numbers = Vec::from_iter(request.question.split_whitespace().filter(|word| word.contains(char::is_numeric)));
    (reply.starts_with(NUMBER_PLEASE) && !numbers.is_empty()).then(|| format!("{asked} {}", numbers.join(" ")))
}

/// The clauses that may ask for something to be done.
fn requests(message: &str) -> Vec<&str> {
    let is_asking = |clause: &&str| !words(clause).iter().any(|word| NOT_ASKING.split(' ').any(|other| other == word));
    message.split(['.', ',', ';', '!', '?', '\n']).take(MOST_WORDS).filter(is_asking).collect()
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|each: char| !each.is_alphanumeric()).take(MOST_WORDS).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && word != "please").collect()
}
