//! Rules on a coordinator's tool calls, and runs those that it grants.

use futures_util::future::{try_join, try_join_all};

use super::budget::Hold;
use super::call::Caller;
use super::consultation::consult;
use super::tool_use::{self, Bench};
use super::turn::Turn;
use super::{Suspended, prompt, tools};
use crate::domain::message::Message;
use crate::domain::receipt::{Consultation, Limit, Question, Ruling, Step, ToolUse, Work};
use crate::providers::{Message as Said, ToolCall};

/// For passages and the recent conversation.
const MOST_SPARE_TOKENS: usize = 12_000;
const NO_NOTE: &str = "The specialist gave no answer. Reply without it, or hand off.";

impl Turn<'_> {
    /// One ruling for each call, in order. Each grant is counted, and has room in the budget and in the last call.
    pub(super) fn rule(&mut self, calls: &[ToolCall]) -> Vec<Ruling> {
        let (mut rulings, mut free) = (Vec::new(), self.budget.free());
        for call in calls {
            let ruling = self.grant(call, &mut free);
            rulings.push(ruling.unwrap_or_else(|(why, limit)| Ruling::Refused { call_id: call.id.clone(), why, limit }));
        }
        let grants: Vec<_> = rulings.iter_mut().filter_map(Ruling::reserved_mut).collect();
        let spare = free.checked_div(grants.len()).unwrap_or(0).min(MOST_SPARE_TOKENS);
        grants.into_iter().for_each(|reserved| *reserved += spare);
        rulings
    }

    fn grant(&mut self, call: &ToolCall, free: &mut usize) -> Result<Ruling, (String, Option<Limit>)> {
        let limits = self.limits;
        let refusal = |what: &str, limit| (format!("{what} Reply with what you have, or hand off."), Some(limit));
        if self.crew.coordinator.kit.find(&call.name, &self.case).is_some() {
            return Ok(Ruling::Tool(tools::invocation(call)));
        }
        if call.name != tools::CONSULT || self.case.is_only_news() {
            return Err((tools::unknown(&call.name), None));
        }
        let (alias, text) = tools::consult(call).map_err(|why| (why, None))?;
        let (alias, seat) =
            self.crew.specialist(&alias).ok_or(("`specialist` names nobody who can be asked.".to_owned(), None))?;
        if self.case.consultations_used >= limits.consultations {
            return Err(refusal("This conversation has no consultations left.", Limit::Consultations));
        }
        if self.clock.instant() >= self.consulting_ends {
            return Err(refusal("There is no time left to consult.", Limit::Time));
        }
        let reserved = prompt::least_for_specialist(seat, &text, &self.case) + limits.output_tokens();
        let left = free.checked_sub(reserved + limits.note_tokens());
        *free = left.ok_or_else(|| refusal("There are no tokens left to consult.", Limit::Tokens))?;
        self.case.consultations_used += 1;
        Ok(Ruling::Granted { question: Question { call_id: call.id.clone(), specialist: alias.clone(), text }, reserved })
    }

    /// Runs the granted consultations and tools side by side, but for those in `done`. Returns each call's result, in order.
    pub(super) async fn carry_out(&mut self, rulings: &[Ruling], done: &[Step]) -> Result<Vec<Said>, Suspended> {
        let grants: Vec<_> = rulings.iter().filter_map(Ruling::grant).collect();
        self.set_aside(grants.len());
        let (turn, mut running) = (&*self, Vec::new());
        for (question, reserved) in grants {
            let earlier =
                done.iter().filter_map(Step::consultation).find(|consultation| consultation.question == *question).cloned();
            let mut hold = turn.budget.hold();
            let hold = (earlier.is_none() && hold.set(reserved)).then_some(hold);
            running.push(async move {
                match earlier {
                    Some(consultation) => Ok((consultation, Vec::new())),
                    None => turn.ask(question.clone(), hold).await,
                }
            });
        }
        let (seat, case, deadline) = (&turn.crew.coordinator, &turn.case, turn.consulting_ends);
        let bench = Bench { seat, case, sink: turn.sink, clock: turn.clock, deadline };
        let calls = rulings.iter().filter_map(|ruling| if let Ruling::Tool(call) = ruling { Some(call) } else { None });
        let using = calls.map(|call| async move {
            let mut own = done.iter().filter(|step| step.agent == seat.agent).filter_map(Step::tool_use);
            match own.find(|used| used.call.call_id == call.call_id) {
                Some(used) => Ok((used.clone(), Vec::new())),
                None => bench.run(call.clone()).await,
            }
        });
        let (consulted, used) = try_join(try_join_all(running), try_join_all(using)).await?;
        let ((consultations, news), (uses, more_news)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
            (consulted.into_iter().unzip(), used.into_iter().unzip());
        let results = rulings.iter().filter_map(|ruling| result(ruling, &consultations, &uses)).collect();
        self.case.tool_uses.extend(uses);
        self.limit = self.limit.or(consultations.iter().find_map(|consultation| consultation.limit));
        self.case.consultations.extend(consultations);
        news.into_iter().chain(more_news).for_each(|news| self.hear(news));
        Ok(results)
    }

    async fn ask(&self, question: Question, hold: Option<Hold>) -> Result<(Consultation, Vec<Message>), Suspended> {
        let seat = self.crew.specialist(&question.specialist).map(|(_, seat)| seat);
        let (limit, error) = match (seat, hold) {
            (Some(seat), Some(hold)) => {
                let caller = Caller::new(seat, self.clock, self.consulting_ends, self.limits.output_tokens());
                return consult(caller, question, &self.case, hold, self.sink).await;
            }
            // Both can happen only in a turn that was resumed.
            (None, _) => (None, "the specialist was switched off"),
            (_, None) => (Some(Limit::Tokens), "no tokens were left"),
        };
        let agent = seat.map_or(&question.specialist, |seat| &seat.agent).clone();
        let consultation = Consultation { question, note: None, limit };
        let step = Step { error: Some(error.to_owned()), ..Step::free(agent, Work::Consultation(consultation.clone())) };
        Ok((consultation, self.sink.record(step, self.case.seen_seq()).await?))
    }
}

/// A provider's error is for staff, so the coordinator hears only that there is no note.
fn result(ruling: &Ruling, consultations: &[Consultation], uses: &[ToolUse]) -> Option<Said> {
    let (call_id, text) = match ruling {
        Ruling::Tool(call) => return uses.iter().find(|used| used.call.call_id == call.call_id).map(tool_use::result),
        Ruling::Refused { call_id, why, .. } => (call_id, Err(why.as_str())),
        Ruling::Granted { question, .. } => {
            let note = consultations.iter().find(|each| each.question == *question).and_then(|each| each.note.as_ref());
            (&question.call_id, note.map(|note| note.text()).ok_or(NO_NOTE))
        }
    };
    Some(Said::ToolResult { call_id: call_id.clone(), is_error: text.is_err(), text: text.unwrap_or_else(|why| why).to_owned() })
}
