//! What a model is sent, with a bound on its size in tokens. A token covers at least one byte.

use std::borrow::Cow;
use std::sync::Arc;

use crate::domain::knowledge::Citation;
use crate::domain::receipt::Usage;
use crate::providers::{Message, Tool};

/// For a message's role and markers.
pub(super) const MESSAGE_TOKENS: usize = 16;
/// No provider charges more for a picture of our size.
pub(super) const PICTURE_TOKENS: usize = 5_000;
/// For the instructions that providers add, unseen, when there are tools.
const TOOL_PREAMBLE_TOKENS: usize = 1_000;

/// It only grows: some providers refuse a request in which anything earlier has changed.
pub(super) struct Transcript<'a> {
    pub system: String,
    pub tools: Cow<'a, [Tool]>,
    /// The passages in the system text.
    pub cited: Vec<Citation>,
    pub messages: Vec<Message>,
    bytes: usize,
    bound: usize,
}

impl<'a> Transcript<'a> {
    pub fn new(system: String, tools: Cow<'a, [Tool]>, cited: Vec<Citation>) -> Self {
        let bytes = Self::least(&system, &tools);
        Self { bytes, bound: bytes, system, tools, cited, messages: Vec::new() }
    }

    /// The bound with no messages.
    pub fn least(system: &str, tools: &[Tool]) -> usize {
        let schemas =
            tools.iter().map(|tool| tool.name.len() + tool.description.len() + tool.parameters.get().len() + 3 * MESSAGE_TOKENS);
        system.len() + MESSAGE_TOKENS + schemas.sum::<usize>() + if tools.is_empty() { 0 } else { TOOL_PREAMBLE_TOKENS }
    }

    pub fn bound(&self) -> usize {
        self.bound
    }

    /// The bound as it would be if no call had reported.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Neighbours of one role are merged, since some chat templates insist that roles alternate.
    pub fn push(&mut self, message: Message) {
        let size = MESSAGE_TOKENS
            + match &message {
                Message::User(text) | Message::Pictured(text, _) | Message::Assistant(text) | Message::Calls(text) => text.len(),
                Message::ToolResult { call_id, text, .. } => 2 * call_id.len() + text.len() + MESSAGE_TOKENS,
            };
        (self.bytes, self.bound) = (self.bytes + size, self.bound + size);
        match (self.messages.last_mut(), message) {
            (Some(Message::User(last) | Message::Pictured(last, _)), Message::User(text))
            | (Some(Message::Assistant(last)), Message::Assistant(text)) => {
                last.extend(["\n\n", &text]);
            }
            (_, message) => self.messages.push(message),
        }
    }

    /// Adds them to the opening's last message.
    pub fn show(&mut self, pictures: Vec<Arc<str>>) {
        if let Some(Message::User(text)) = self.messages.last_mut().filter(|_| !pictures.is_empty()) {
            let text = std::mem::take(text);
            self.bound += pictures.len() * PICTURE_TOKENS;
            self.messages.pop();
            self.messages.push(Message::Pictured(text, pictures));
        }
    }

    /// Adds the model's turn. What its call reported replaces the bound, which overstates English fourfold.
    pub fn push_calls(&mut self, raw: String, usage: Option<Usage>) {
        self.push(Message::Calls(raw));
        self.bound = usage.map_or(self.bound, |usage| usage.total() + MESSAGE_TOKENS);
    }
}
