use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::domain::attachment::{Attachment, MediaKind};
use crate::domain::care::Purpose;
use crate::domain::clock::DAY;
use crate::domain::limits::Limits;
use crate::domain::memory::Fact;
use crate::domain::message::{Author, Message};
use crate::domain::receipt::{Consultation, Inspection, ToolUse};
use crate::domain::review::Review;
use crate::domain::verified::Verified;
use crate::knowledge::is_greeting;

const ONLY_NEWS: &str = "[They have written nothing new. Tell them the outcome that they have not heard yet.]";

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
    /// A hand-off has called a person, who has not come yet.
    pub is_handed_off: bool,
    pub purpose: Purpose,
    /// For a scheduled task or a room.
    pub local_time: Option<String>,
    /// Nothing that it does may have an effect.
    pub is_test: bool,
    /// The last message that an earlier reply dealt with.
    pub covered_seq: i64,
    /// What the channel says of the contact. It holds only for messages that are verified.
    pub vouched: Verified,
    /// By a one-time code.
    pub verified_email: Option<String>,
    /// The address that a code was mailed to, while it has not been typed.
    pub challenged: Option<String>,
    pub can_mail: bool,
    pub contact_facts: Vec<Fact>,
    pub workspace_facts: Vec<Fact>,
    /// Those whose outcome the customer has not heard are in `news` instead.
    pub reviews: Vec<Review>,
    pub news: Vec<Review>,
    /// The coordinator's own, in this turn.
    pub tool_uses: Vec<ToolUse>,
    /// The alias that quick routing is sure of.
    pub guess: Option<String>,
    /// The same, once it was asked and gave no note.
    pub asked_in_vain: Option<String>,
    /// This turn's replies that the reviewer objected to.
    pub sent_back: Vec<Inspection>,
    /// In a room: those of its team, in place of the plan's.
    pub limits: Option<Limits>,
    /// What the agent is told of its room.
    pub setting: Vec<String>,
    /// Tools that the sink runs.
    pub powers: Vec<crate::providers::Tool>,
}

impl Case {
    pub fn new(messages: Vec<Message>, covered_seq: i64) -> Self {
        let (unanswered, history) =
            messages.into_iter().partition(|each| each.author == Author::Contact && each.seq > covered_seq);
        Self { history, unanswered, covered_seq, ..Self::default() }
    }

    pub(super) fn seen_seq(&self) -> i64 {
        self.unanswered.last().map_or(self.covered_seq, |message| message.seq)
    }

    /// Adds those that are new, and returns their words.
    pub(super) fn join(&mut self, mut news: Vec<Message>) -> Option<String> {
        news.retain(|message| message.seq > self.seen_seq());
        let words = (!news.is_empty()).then(|| joined(&news));
        self.unanswered.append(&mut news);
        words
    }

    pub(super) fn question(&self) -> String {
        if self.is_only_news() { ONLY_NEWS.to_owned() } else { joined(&self.unanswered) }
    }

    pub(super) fn is_only_news(&self) -> bool {
        self.unanswered.is_empty() && !self.news.is_empty()
    }

    pub(super) fn verified(&self) -> Verified {
        let is_vouched = self.unanswered.iter().all(|message| message.verified);
        let vouched = if is_vouched { self.vouched.clone() } else { Verified::default() };
        Verified { email: self.verified_email.clone().or(vouched.email), ..vouched }
    }

    /// Those that an agent may add to and forget.
    pub(super) fn own_facts(&self) -> &[Fact] {
        if self.purpose == Purpose::Teaching { &self.workspace_facts } else { &self.contact_facts }
    }

    /// The question as the contact typed or spoke it.
    pub(super) fn own_words(&self) -> String {
        let spoken = |attachment: &Attachment| attachment.transcript.clone();
        let words = self.unanswered.iter().flat_map(|it| it.attachments.0.iter().filter_map(spoken).chain([it.text.clone()]));
        words.collect::<Vec<_>>().join("\n\n")
    }

    /// Its words, unless they may need what came before them or what came with them.
    pub fn opening_question(&self) -> Option<String> {
        let is_greeting = |message: &Message| message.attachments.0.is_empty() && is_greeting(&message.text);
        let is_return = self
            .previous
            .last()
            .zip(self.unanswered.first())
            .is_some_and(|(last, new)| new.created_at.since(last.created_at) < DAY);
        let is_opening = !is_return
            && self.history.first().is_none_or(|first| first.author == Author::Contact)
            && self.history.iter().filter(|message| message.author == Author::Contact).all(is_greeting);
        let has_more = self
            .unanswered
            .iter()
            .flat_map(|it| &it.attachments.0)
            .any(|it| it.kind != MediaKind::Original && it.transcript.is_none());
        (is_opening && !has_more && self.consultations_used == 0 && self.news.is_empty() && self.purpose == Purpose::Support)
            .then(|| self.own_words())
    }

    /// Gives up all but the newest pictures, and returns those, oldest first.
    pub(super) fn keep_pictures(&mut self, most: usize) -> Vec<Arc<str>> {
        let attachments = self.history.iter_mut().chain(&mut self.unanswered).flat_map(|message| &mut message.attachments.0);
        let mut kept = Vec::new();
        for attachment in attachments.rev() {
            attachment.picture.take_if(|_| kept.len() == most);
            kept.extend(attachment.picture.clone());
        }
        kept.reverse();
        kept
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
    let attachments: Vec<_> = message.attachments.0.iter().filter_map(described).collect();
    match (message.edited_at, message.text.as_str()) {
        (Some(_), text) => format!("[Corrects an earlier message to:] {text}").into(),
        (None, "") if attachments.is_empty() => "[An empty message]".into(),
        (None, text) if attachments.is_empty() => text.into(),
        (None, text) => format!("{text}\n{}", attachments.join("\n")).trim_start().to_owned().into(),
    }
}

/// It says what the model does not get, so that the model can say so.
fn described(attachment: &Attachment) -> Option<String> {
    let name = attachment.name.as_ref().map(|name| format!(" {}", Value::from(name.as_str()))).unwrap_or_default();
    Some(match (attachment.kind, &attachment.transcript) {
        (_, Some(transcript)) => format!("[Voice note, transcribed:] {transcript}"),
        (MediaKind::Image, _) if attachment.picture.is_some() => format!("[Image{name}]"),
        (MediaKind::Image, _) => format!("[Image{name}, which you can't see]"),
        (MediaKind::Audio, _) => format!("[Voice note{name}, which you can't hear]"),
        (MediaKind::Video, _) => format!("[Video{name}, which you can't watch]"),
        (MediaKind::File, _) => format!("[File{name}, which you can't open]"),
        (MediaKind::Missing, _) => "[A message whose content has not arrived]".to_owned(),
        (MediaKind::Original, _) => return None,
    })
}

fn joined(messages: &[Message]) -> String {
    messages.iter().map(words).collect::<Vec<_>>().join("\n\n")
}
