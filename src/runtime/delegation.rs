//! Rules on a coordinator's tool calls, and runs the consultations that it grants.

use futures_util::future::try_join_all;

use super::budget::Hold;
use super::call::Caller;
use super::consultation::consult;
use super::turn::Turn;
use super::{Suspended, prompt, tools};
use crate::domain::message::Message;
use crate::domain::receipt::{Consultation, Limit, Question, Ruling, Step, Work};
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
        let limits = self.crew.plan.limits;
        let refusal = |what: &str, limit| (format!("{what} Reply with what you have, or hand off."), Some(limit));
        let (alias, text) = tools::consult(call).map_err(|why| (why, None))?;
        let (alias, seat) =
            self.crew.specialist(&alias).ok_or(("`specialist` names nobody who can be asked.".to_owned(), None))?;
        if self.case.consultations_used >= limits.consultations {
            return Err(refusal("This conversation has no consultations left.", Limit::Consultations));
        }
        if self.clock.instant() >= self.consulting_ends {
            return Err(refusal("There is no time left to consult.", Limit::Time));
        }
        let reserved = prompt::least_for_specialist(seat, &text) + limits.output_tokens();
        let left = free.checked_sub(reserved + limits.note_tokens());
        *free = left.ok_or_else(|| refusal("There are no tokens left to consult.", Limit::Tokens))?;
        self.case.consultations_used += 1;
        Ok(Ruling::Granted { question: Question { call_id: call.id.clone(), specialist: alias.clone(), text }, reserved })
    }

    /// Runs the granted consultations side by side, but for those in `done`. Returns each call's result, in order.
    pub(super) async fn carry_out(&mut self, rulings: &[Ruling], done: &[Consultation]) -> Result<Vec<Said>, Suspended> {
        let grants: Vec<_> = rulings.iter().filter_map(Ruling::grant).collect();
        self.set_aside(grants.len());
        let (turn, mut running) = (&*self, Vec::new());
        for (question, reserved) in grants {
            let earlier = done.iter().find(|consultation| consultation.question == *question).cloned();
            let mut hold = turn.budget.hold();
            let hold = (earlier.is_none() && hold.set(reserved)).then_some(hold);
            running.push(async move {
                match earlier {
                    Some(consultation) => Ok((consultation, Vec::new())),
                    None => turn.ask(question.clone(), hold).await,
                }
            });
        }
        let (consultations, news): (Vec<_>, Vec<_>) = try_join_all(running).await?.into_iter().unzip();
        let results = rulings.iter().map(|ruling| result(ruling, &consultations)).collect();
        self.limit = self.limit.or(consultations.iter().find_map(|consultation| consultation.limit));
        self.case.consultations.extend(consultations);
        news.into_iter().for_each(|news| self.hear(news));
        Ok(results)
    }

    async fn ask(&self, question: Question, hold: Option<Hold>) -> Result<(Consultation, Vec<Message>), Suspended> {
        let seat = self.crew.specialist(&question.specialist).map(|(_, seat)| seat);
        let (limit, error) = match (seat, hold) {
            (Some(seat), Some(hold)) => {
                let caller = Caller::new(seat, self.clock, self.consulting_ends, self.crew.plan.limits.output_tokens());
                return consult(caller, question, &self.case, hold, self.sink).await;
            }
            // Both can happen only in a turn that was resumed.
            (None, _) => (None, "the specialist was switched off"),
            (_, None) => (Some(Limit::Tokens), "no tokens were left"),
        };
        let agent = seat.map_or(&question.specialist, |seat| &seat.agent).clone();
        let consultation = Consultation { question, note: None, passages: Vec::new(), limit };
        let work = Work::Consultation(consultation.clone());
        let step =
            Step { agent, model: String::new(), tokens: 0, usage: None, duration_ms: 0, error: Some(error.to_owned()), work };
        Ok((consultation, self.sink.record(step, self.case.seen_seq()).await?))
    }
}

/// A provider's error is for staff, so the coordinator hears only that there is no note.
fn result(ruling: &Ruling, consultations: &[Consultation]) -> Said {
    let (call_id, text) = match ruling {
        Ruling::Refused { call_id, why, .. } => (call_id, Err(why.as_str())),
        Ruling::Granted { question, .. } => {
            let note = consultations.iter().find(|each| each.question == *question).and_then(|each| each.note.as_ref());
            (&question.call_id, note.map(|note| note.text()).ok_or(NO_NOTE))
        }
    };
    Said::ToolResult { call_id: call_id.clone(), is_error: text.is_err(), text: text.unwrap_or_else(|why| why).to_owned() }
}
