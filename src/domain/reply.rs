//! The only thing that can be sent to a customer, and the specialist's note, which can't.

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::text::{clip, storable};

/// Far above what the output limit allows, so only a server that ignores the limit gets here.
const MOST_REPLY_BYTES: usize = 64 << 10;
const MOST_NOTE_BYTES: usize = 16 << 10;

const REASONING_MARKERS: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<analysis>", "</analysis>"),
    ("<seed:think>", "</seed:think>"),
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
];
/// Each of those begins with one of these, which few answers hold.
const MARKER_STARTS: [char; 3] = ['<', '[', '◁'];

/// In lower case.
const TOOL_SYNTAX: &[&str] = &[
    "<tool_call",
    "</tool_call",
    "<tool_use",
    "<tool_response",
    "[tool_calls]",
    "<function=",
    "<function_call",
    "<invoke name=",
    "```tool_code",
    "<|",
    "<｜",
    "dsml｜",
    "<consult",
    "<hand_off",
    "assistantfinal",
    "assistantcommentary",
];

/// A call that a model wrote out as JSON or code, in lower case and without white space.
const WRITTEN_CALLS: &[&str] = &[
    ":\"consult\"",
    ":\"hand_off\"",
    "{\"consult\":",
    "{\"hand_off\":",
    "{\"specialist\":",
    "consult(specialist",
    "consult(question",
    "consult(\"",
    "consult({",
    "consult{",
    "hand_off(",
    "hand_off{",
    "\",\"arguments\":{",
    "\",\"parameters\":{",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply(String);

/// A specialist's private answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error("the model's answer was empty")]
    Empty,
    #[error("the model wrote a tool call as text")]
    ToolSyntax,
    #[error("the model's answer was longer than its limit")]
    TooLong,
    #[error("the model called tools where it was to answer")]
    Calls,
    #[error("the model refused to answer")]
    Refused,
}

impl Reply {
    /// The coordinator's last words.
    pub fn from_answer(text: &str) -> Result<Self, Unusable> {
        let answer = final_answer(text)?;
        if answer.len() > MOST_REPLY_BYTES { Err(Unusable::TooLong) } else { Ok(Self(answer)) }
    }

    pub fn from_person(text: String) -> Self {
        Self(storable(text))
    }

    /// One of the sentences that owners word.
    pub fn standing(sentence: &str) -> Self {
        Self(sentence.to_owned())
    }

    pub fn fallback(plan: &Plan) -> Self {
        Self(plan.fallback_reply.clone())
    }

    pub fn hand_off(plan: &Plan) -> Self {
        Self(plan.hand_off_reply.clone())
    }

    pub fn with_line(self, line: &str) -> Self {
        Self(format!("{}\n\n{line}", self.0))
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

impl Note {
    pub fn from_answer(text: &str) -> Result<Self, Unusable> {
        Ok(Self(clip(&final_answer(text)?, MOST_NOTE_BYTES).into_owned()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

/// What a model wrote, less its reasoning.
fn final_answer(text: &str) -> Result<String, Unusable> {
    let answer = without_reasoning(text);
    let lower = answer.to_ascii_lowercase();
    let solid: String = lower.split_whitespace().flat_map(str::chars).map(|each| if each == '\'' { '"' } else { each }).collect();
    // Cutting one block out can join the halves of another marker.
    let has_marker = REASONING_MARKERS.iter().any(|(open, close)| lower.contains(open) || lower.contains(close));
    if has_marker
        || TOOL_SYNTAX.iter().any(|syntax| lower.contains(syntax))
        || WRITTEN_CALLS.iter().any(|call| solid.contains(call))
    {
        return Err(Unusable::ToolSyntax);
    }
    if !answer.contains(is_visible) {
        return Err(Unusable::Empty);
    }
    Ok(storable(answer.trim().to_owned()))
}

fn without_reasoning(text: &str) -> String {
    if !text.contains(MARKER_STARTS) {
        return text.to_owned();
    }
    let closed = |text: String, (open, close): &(&str, &str)| {
        let (reasoned, rest) = text.split_at(text.to_ascii_lowercase().rfind(close).map_or(0, |at| at + close.len()));
        outside(reasoned, open, close) + rest
    };
    let text = &REASONING_MARKERS.iter().fold(text.to_owned(), closed);
    // A `<final>` block ends reasoning that was never closed.
    let text = match text.to_ascii_lowercase().rfind("<final>") {
        Some(start) => text.get(start + "<final>".len()..).unwrap_or_default(),
        None => text,
    };
    let (text, _) = text.split_at(text.to_ascii_lowercase().find("</final>").unwrap_or(text.len()));
    REASONING_MARKERS.iter().fold(text.to_owned(), |text, (open, close)| outside(&text, open, close))
}

fn is_visible(character: char) -> bool {
    !character.is_whitespace()
        && !character.is_control()
        && !matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Drops each marked block, all that precedes a lone `close`, and all that follows a lone `open`.
fn outside(text: &str, open: &str, close: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let (mut kept, mut start) = (String::new(), 0);
    for stretch in lower.split_inclusive(close) {
        match stretch.find(open) {
            None if stretch.ends_with(close) => kept.clear(),
            opened => kept.push_str(text.get(start..start + opened.unwrap_or(stretch.len())).unwrap_or_default()),
        }
        start += stretch.len();
    }
    kept
}
