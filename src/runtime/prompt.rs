//! Opens a transcript that fits a given room. The stable text comes first, for providers' caches.
//!
//! What customers and other models wrote is quoted as JSON wherever it stands among our own words, so
//! that it can't pass for them.

use std::borrow::Cow;

use serde_json::Value;

use super::briefing;
use super::case::{Case, words};
use super::crew::Seat;
use super::transcript::{MESSAGE_TOKENS, Transcript};
use crate::domain::care::Purpose;
use crate::domain::knowledge::Citation;
use crate::domain::message::{Author, Message};
use crate::domain::receipt::ToolUse;
use crate::domain::text::{clip, clip_middle};
use crate::knowledge::Hit;
use crate::providers::{Message as Said, Tool};

const TO_COORDINATOR: &str =
    "Reply to the customer in their language. State only what you were told. Never mention tools or specialists.";
const TO_WORKER: &str =
    "This is a scheduled task from staff, with no customer. Your text is its result. State only what you were told.";
const TO_PUPIL: &str =
    "A member of staff is telling you about the company. Remember each new fact, forget what it outdates, and confirm briefly.";
const TO_COLLEAGUE: &str =
    "You are in a chat with staff, and no customer reads it. Answer the last request. State only what you were told.";
const TO_ASSISTANT: &str = "You are the assistant in the console of Sotto, a customer-support gateway. Explain it from its docs alone, and set up \
    agents and teams as you are asked to. Give each specialist one subject. You can't approve anything: say where the person does that.";
const TO_REVIEWER: &str = "You check a support reply before the customer gets it. It must keep to the policy, and state nothing that the notes, \
    the knowledge and the conversation don't bear out. If it does, answer with the one word APPROVE. If not, say briefly what must change.";
const NO_CONSULTATIONS: &str = " No specialist can be asked any more: hand off whatever your notes and knowledge don't cover.";
const HANDED_OFF: &str = " A person is called already and will follow. Answer what you can meanwhile.";
const NO_TOOLS: &str = " Reply now, with what you know.";
const TO_SPECIALIST: &str = "Answer a colleague briefly, or say you don't know.";

/// Less of a question than this is not worth a call.
pub(super) const LEAST_QUESTION_BYTES: usize = 200;
const NOTED_QUESTION_BYTES: usize = 200;
const WROTE_FIRST: &str = "[Support wrote first.]";
const RECENT_BYTES: usize = 4_000;
const QUOTED_MESSAGE_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stance {
    Usual,
    OutOfConsultations,
    /// The last call, which has no tools.
    Last,
}

/// How many tokens each part of a coordinator's opening may take.
pub(super) struct Room {
    pub all: usize,
    /// Kept for each note, even from a long question.
    pub note: usize,
    pub history: usize,
}

pub(super) fn coordinator_frame(seat: &Seat, stance: Stance, purpose: Purpose) -> String {
    let role = match purpose {
        Purpose::Support => TO_COORDINATOR,
        Purpose::Task => TO_WORKER,
        Purpose::Teaching => TO_PUPIL,
        Purpose::Room => TO_COLLEAGUE,
        Purpose::Assisting => TO_ASSISTANT,
    };
    let more = match stance {
        Stance::Usual => "",
        Stance::OutOfConsultations => NO_CONSULTATIONS,
        Stance::Last => NO_TOOLS,
    };
    format!("{}\n\n{role}{more}", seat.instructions)
}

/// History is shortened first, then notes, passages and the question. None if even that is too much.
pub(super) fn coordinator<'a>(
    seat: &Seat,
    stance: Stance,
    tools: Cow<'a, [Tool]>,
    case: &Case,
    hits: &[Hit<'_>],
    room: &Room,
) -> Option<Transcript<'a>> {
    let (mut system, question) = (coordinator_frame(seat, stance, case.purpose), case.question());
    if case.is_handed_off && stance != Stance::Last {
        system.push_str(HANDED_OFF);
    }
    let mut free = room.all.checked_sub(Transcript::least(&system, &tools) + MESSAGE_TOKENS)?;
    let least_question = question.len().min(LEAST_QUESTION_BYTES);
    let notes: Vec<_> = case.notes().map(note_line).chain(briefing::lines(seat, case, &case.tool_uses, true)).collect();
    let kept_for_notes = notes.iter().map(|line| line.len().min(room.note)).sum::<usize>().min(free.checked_sub(least_question)?);
    free -= kept_for_notes;
    let shown = clip_middle(&question, free);
    free -= shown.len();
    let cited = add_passages(&mut system, hits, &mut free);
    system.push_str(&briefing::memory(seat, case, &mut free));
    free += kept_for_notes;
    add_notes(&mut system, &notes, &mut free);

    free = free.min(room.history);
    let history = fitting_history(&case.history, &mut free);
    let is_whole = history.len() == case.history.len();
    // Some chat templates insist that the user speaks first.
    let opener = (is_whole && matches!(history.first(), Some(Said::Assistant(_))))
        .then(|| free.checked_sub(WROTE_FIRST.len() + MESSAGE_TOKENS))
        .flatten();
    free = opener.unwrap_or(free);
    if is_whole {
        system.push_str(&quoted_tail(
            "\n\nThe end of this customer's previous conversation:",
            &case.previous,
            free.min(RECENT_BYTES),
        ));
    }
    let mut transcript = Transcript::new(system, tools, cited);
    let history = opener.map(|_| Said::User(WROTE_FIRST.to_owned())).into_iter().chain(history);
    history.skip_while(|said| matches!(said, Said::Assistant(_))).for_each(|said| transcript.push(said));
    transcript.push(Said::User(shown.into_owned()));
    Some(transcript)
}

/// The bound of a specialist's opening with all of its tools, and no passage or conversation.
pub(super) fn least_for_specialist(seat: &Seat, question: &str, case: &Case) -> usize {
    specialist(seat, question, case, seat.kit.offer(case, true), (&[], &[]), 0).bound()
}

/// `spare` is the room beyond [`least_for_specialist`].
pub(super) fn specialist(
    seat: &Seat,
    question: &str,
    case: &Case,
    tools: Vec<Tool>,
    (hits, uses): (&[Hit<'_>], &[ToolUse]),
    mut spare: usize,
) -> Transcript<'static> {
    let (mut system, mut cited, mut recent) = (format!("{}\n\n{TO_SPECIALIST}", seat.instructions), Vec::new(), String::new());
    if spare > 0 {
        add_notes(&mut system, &briefing::lines(seat, case, uses, false), &mut spare);
        cited = add_passages(&mut system, hits, &mut spare);
        system.push_str(&briefing::memory(seat, case, &mut spare));
        recent = quoted_tail("So far:", case.history.iter().chain(&case.unanswered), spare.min(RECENT_BYTES));
    }
    let mut transcript = Transcript::new(system, tools.into(), cited);
    transcript.push(Said::User(format!("{recent}\n\nQuestion: {question}")));
    transcript
}

pub(super) fn reviewer_frame(seat: &Seat) -> String {
    format!("{}\n\n{TO_REVIEWER}", seat.instructions).trim_start().to_owned()
}

/// The reply is never shortened, so it is None where that does not fit in `room`.
pub(super) fn reviewer(
    [seat, lead]: [&Seat; 2],
    last_words: &str,
    case: &Case,
    hits: &[Hit<'_>],
    reply: &str,
    room: usize,
) -> Option<Transcript<'static>> {
    let (mut system, reply, question) =
        (reviewer_frame(seat), format!("\n\nThe reply to check: {}\n\n{last_words}", Value::from(reply)), case.question());
    let mut free = room.checked_sub(Transcript::least(&system, &[]) + MESSAGE_TOKENS + reply.len())?;
    let question = clip_middle(&format!("\nCustomer: {}", Value::from(question)), free / 3).into_owned();
    free -= question.len();
    let notes = Vec::from_iter(case.notes().map(note_line).chain(briefing::events(case, &case.tool_uses, |_| true)));
    add_notes(&mut system, &notes, &mut free);
    add_passages(&mut system, hits, &mut free);
    system.push_str(&briefing::memory(lead, case, &mut free));
    let earlier = quoted_tail("So far:", &case.history, free.min(RECENT_BYTES));
    let mut transcript = Transcript::new(system, Vec::new().into(), Vec::new());
    transcript.push(Said::User(format!("{earlier}{question}{reply}")));
    Some(transcript)
}

pub(super) fn passage(hit: &Hit<'_>) -> String {
    let correction = if hit.shelf.corrects.is_some() { " (a correction, which overrides the rest)" } else { "" };
    let internal = if hit.shelf.internal { " (internal: go by it, and don't quote it)" } else { "" };
    let link = hit.link().map(|url| format!("\nLink for the customer: {url}")).unwrap_or_default();
    // A heading such as "Cost" says little without those above it.
    let title = Some(hit.passage.title()).filter(|whole| whole.ends_with(hit.title)).unwrap_or(hit.title);
    format!("\n\n## {title}{correction}{internal}\n{}{link}", hit.text())
}

fn add_passages(system: &mut String, hits: &[Hit<'_>], free: &mut usize) -> Vec<Citation> {
    let mut cited = Vec::new();
    for hit in hits {
        let text = format!("{}{}", if cited.is_empty() { "\n\nFrom your knowledge:" } else { "" }, passage(hit));
        if let Some(left) = free.checked_sub(text.len()) {
            system.push_str(&text);
            cited.push(hit.citation());
            *free = left;
        }
    }
    cited
}

fn note_line((alias, question, note): (&str, &str, &str)) -> String {
    format!("\n\nPrivate note from {alias}, asked {}: {}", Value::from(clip(question, NOTED_QUESTION_BYTES)), Value::from(note))
}

/// Short notes stay whole, and long ones share the rest evenly.
fn add_notes(system: &mut String, lines: &[String], free: &mut usize) {
    let mut lengths: Vec<_> = lines.iter().map(String::len).collect();
    lengths.sort_unstable();
    let (mut left, mut most) = (*free, 0);
    for (length, sharers) in lengths.into_iter().zip((1..=lines.len()).rev()) {
        most = most.max(length.min(left / sharers));
        left -= length.min(left / sharers);
    }
    for line in lines {
        let line = clip(line, most.min(*free));
        system.push_str(&line);
        *free -= line.len();
    }
}

/// The last messages that fit, oldest first. The oldest of them may be shortened.
fn fitting_history(history: &[Message], free: &mut usize) -> Vec<Said> {
    let mut fitting = Vec::new();
    for message in history.iter().rev() {
        let words = words(message);
        let Some(most) = free.checked_sub(MESSAGE_TOKENS).filter(|most| *most >= words.len().min(LEAST_QUESTION_BYTES)) else {
            break;
        };
        let text = clip_middle(&words, most).into_owned();
        *free = most - text.len();
        fitting.push(if message.author == Author::Contact { Said::User(text) } else { Said::Assistant(text) });
    }
    fitting.reverse();
    fitting
}

/// The heading and the last messages that fit in `most` bytes, or nothing.
fn quoted_tail<'a>(
    heading: &str,
    messages: impl IntoIterator<Item = &'a Message, IntoIter: DoubleEndedIterator>,
    most: usize,
) -> String {
    let (mut lines, mut free) = (Vec::new(), most.saturating_sub(heading.len()));
    for message in messages.into_iter().rev() {
        let speaker = if message.author == Author::Contact { "Customer" } else { "Support" };
        let line = format!("\n{speaker}: {}", Value::from(clip_middle(&words(message), QUOTED_MESSAGE_BYTES)));
        let Some(left) = free.checked_sub(line.len()) else { break };
        lines.push(line);
        free = left;
    }
    if lines.is_empty() { String::new() } else { lines.into_iter().chain([heading.to_owned()]).rev().collect() }
}
