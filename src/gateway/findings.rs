//! What a turn shows about the knowledge: which passages its reply rests on, or that none answered.

use super::Tx;
use crate::domain::conversation::Conversation;
use crate::domain::id::{GapId, PassageId};
use crate::domain::receipt::{Outcome, Step, ToolState};
use crate::domain::text::{clip, clip_middle};
use crate::knowledge::terms_in_own_language;
use crate::providers::builtin::asks_for_person;
use crate::store::gap::Gap;
use crate::store::{self, Result};

const QUESTION_BYTES: usize = 600;

#[derive(Clone, Default)]
pub(super) struct Findings {
    /// Without any, every question would be a gap.
    pub has_knowledge: bool,
    /// The notes of earlier turns may answer a follow-up.
    pub has_notes: bool,
    passages: Vec<PassageId>,
    has_answer: bool,
    last_asked: Option<String>,
}

impl Findings {
    pub fn add(&mut self, step: &Step) {
        self.passages.extend(step.passages.iter().map(|citation| citation.passage));
        let is_tool_answer =
            step.tool_use().is_some_and(|used| used.state != ToolState::Failed && used.call.name != "search_knowledge");
        self.has_answer |= is_tool_answer || step.passages.iter().any(|citation| citation.is_close);
        if step.consultation().is_some() {
            self.last_asked = Some(step.agent.clone());
        }
    }

    /// `asked` are the messages that the turn took up: those after the first number, up to the second.
    pub fn store(
        mut self,
        tx: &mut Tx<'_>,
        conversation: &Conversation,
        lead: &str,
        outcome: Outcome,
        reply: Option<i64>,
        asked: (i64, i64),
    ) -> Result<()> {
        if conversation.is_test || !self.has_knowledge {
            return Ok(());
        }
        let is_answered = matches!(outcome, Outcome::Answered | Outcome::Drafted);
        if let Some(reply) = reply.filter(|_| is_answered) {
            self.passages.sort_unstable();
            self.passages.dedup();
            self.passages.iter().try_for_each(|passage| store::knowledge::cite(tx.c, conversation, reply, *passage))?;
        }
        let is_follow_up = self.has_notes && self.last_asked.is_none();
        if outcome != Outcome::HandedOff && (!is_answered || self.has_answer || is_follow_up) {
            return Ok(());
        }
        let messages = store::message::from_contact(tx.c, conversation.id, asked.0)?;
        let texts: Vec<_> = messages.iter().filter(|it| it.seq <= asked.1).map(|it| it.text.as_str()).collect();
        let question = clip_middle(texts.join("\n").trim(), QUESTION_BYTES).into_owned();
        // An order's number says nothing of the subject.
        let terms: Vec<_> =
            terms_in_own_language(&question).into_iter().filter(|term| !term.contains(char::is_numeric)).collect();
        if terms.is_empty() || asks_for_person(&question) {
            return Ok(());
        }
        let (agent, terms) =
            (self.last_asked.unwrap_or_else(|| lead.to_owned()), clip(&terms.join(" "), QUESTION_BYTES).into_owned());
        let (id, workspace_id) = (GapId::generate(), conversation.workspace);
        store::gap::insert(
            tx.c,
            &Gap { id, workspace_id, conversation_id: conversation.id, seq: asked.1, agent, question, terms },
        )
    }
}
