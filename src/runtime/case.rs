use std::borrow::Cow;

use crate::domain::message::{Author, Message};
use crate::domain::receipt::Consultation;

/// What a turn knows of its conversation. It holds no private note of staff.
#[derive(Debug, Default)]
pub struct Case {
    /// The end of the contact's conversation before this one.
    pub previous: Vec<Message>,
    pub history: Vec<Message>,
    /// The contact's messages that this turn is to answer.
    pub unanswered: Vec<Message>,
    /// Of earlier turns, and then of this one.
    pub consultations: Vec<Consultation>,
    /// As the conversation's row counts them, so with those that gave no note.
    pub consultations_used: usize,
}

impl Case {
    pub fn new(messages: Vec<Message>, covered_seq: i64) -> Self {
        let (unanswered, history) =
            messages.into_iter().partition(|each| each.author == Author::Contact && each.seq > covered_seq);
        Self { history, unanswered, ..Self::default() }
    }

    pub(super) fn seen_seq(&self) -> i64 {
        self.unanswered.last().map_or(0, |message| message.seq)
    }

    /// Adds those that are new, and returns their words.
    pub(super) fn join(&mut self, mut news: Vec<Message>) -> Option<String> {
        news.retain(|message| message.seq > self.seen_seq());
        let words = (!news.is_empty()).then(|| joined(&news));
        self.unanswered.append(&mut news);
        words
    }

    pub(super) fn question(&self) -> String {
        joined(&self.unanswered)
    }

    /// The alias, the question and the note of each consultation that gave one.
    pub(super) fn notes(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        let consultations = self.consultations.iter();
        consultations
            .filter_map(|each| Some((each.question.specialist.as_str(), each.question.text.as_str(), each.note.as_ref()?.text())))
    }
}

/// A message as a model reads it.
pub(super) fn words(message: &Message) -> Cow<'_, str> {
    match message.edited_at {
        Some(_) => format!("[Corrects an earlier message to:] {}", message.text).into(),
        None => message.text.as_str().into(),
    }
}

fn joined(messages: &[Message]) -> String {
    messages.iter().map(words).collect::<Vec<_>>().join("\n\n")
}
