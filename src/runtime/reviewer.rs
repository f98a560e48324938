//! A second model checks the coordinator's reply. Only one that it has approved can end a turn as answered.

use std::ops::ControlFlow::{self, Break, Continue};

use super::call::{Caller, Miss};
use super::crew::Seat;
use super::turn::Turn;
use super::{Draft, Suspended, prompt};
use crate::domain::limits::REVIEW_ROUNDS;
use crate::domain::receipt::{Ending, Inspection, Limit, Outcome, Work};
use crate::domain::reply::{Note, Reply};
use crate::domain::text::clip;
use crate::domain::verdict::{is_only, opens_with};
use crate::providers::Stop;

const YES: &[&str] = &["approve", "approved"];
const INSISTING: &str = "Answer either with the one word APPROVE and nothing after it, or only with what must change.";
const REASON_BYTES: usize = 1_000;

impl Turn<'_> {
    /// `draft` is an answer. It goes on where the coordinator is to write another.
    pub(super) async fn inspect(&mut self, seat: &Seat, mut draft: Draft) -> Result<ControlFlow<Draft>, Suspended> {
        if let Some(step) = draft.step.take() {
            self.record(step).await?;
        }
        let limits = self.limits;
        let mut caller = Caller::new(seat, self.clock, self.caller.deadline, limits.output_tokens());
        self.release_shares();
        let (mut room, mut was_unclear) = (usize::MAX, false);
        while self.rounds < REVIEW_ROUNDS && !caller.is_late() {
            let mut hold = self.budget.hold();
            let opening = prompt::reviewer(
                [seat, &self.crew.coordinator],
                if was_unclear { INSISTING } else { "" },
                &self.case,
                &self.hits.0,
                draft.reply.text(),
                hold.reach().saturating_sub(caller.output_limit).min(room),
            );
            let Some(transcript) = opening.filter(|transcript| hold.set(caller.cost(transcript))) else {
                return Ok(Break(self.withhold(draft, Some(Limit::Tokens))));
            };
            let (mut step, result) = caller.call(&transcript, ("", &[]), &mut hold).await;
            drop(hold);
            self.rounds += 1;
            let words = result.as_ref().ok().filter(|it| it.stop == Stop::Finished && it.calls.is_empty());
            let words = words.and_then(|it| Note::from_answer(&it.text).ok());
            // A yes that goes on may hold a condition.
            let words = words.filter(|it| is_only(it.text(), YES) || !opens_with(it.text(), YES));
            was_unclear = words.is_none();
            if was_unclear {
                step.error.get_or_insert_with(|| "the reviewer gave no clear verdict".to_owned());
            }
            let approved = words.as_ref().is_some_and(|words| is_only(words.text(), YES));
            let objection = words.filter(|_| !approved).map(|words| clip(words.text(), REASON_BYTES).into_owned());
            let inspection = Inspection { reply: draft.reply.text().to_owned(), approved, objection };
            step.work = Work::Inspection(inspection.clone());
            if approved {
                return Ok(Break(Draft { step: Some(step), ..draft }));
            }
            self.record(step).await?;
            if inspection.objection.is_some() {
                self.case.sent_back.push(inspection);
                self.transcript = None;
                return Ok(if self.rounds < REVIEW_ROUNDS { Continue(()) } else { Break(self.withhold(draft, None)) });
            }
            match result {
                Err(Miss::Retry(at)) if self.rounds < REVIEW_ROUNDS => self.clock.sleep_until(at).await,
                Err(Miss::TooLong) => room = transcript.bytes() / 2,
                Err(Miss::Final(limit)) => return Ok(Break(self.withhold(draft, limit))),
                _ => {}
            }
        }
        Ok(Break(self.withhold(draft, caller.is_late().then_some(Limit::Time))))
    }

    /// An objection hands the conversation off. A reviewer that is merely away does not silence the team.
    fn withhold(&self, draft: Draft, limit: Option<Limit>) -> Draft {
        let (limit, plan) = (limit.or(self.limit), &self.crew.plan);
        let objection =
            self.case.sent_back.last().filter(|last| last.reply == draft.reply.text()).and_then(|last| last.objection.as_ref());
        let instead = match objection {
            Some(why) => {
                let reason = Some(format!("The reviewer did not approve the reply: {why}"));
                Draft {
                    reply: Reply::hand_off(plan),
                    ending: Ending { outcome: Outcome::HandedOff, limit, reason, urgent: false },
                    ..draft.clone()
                }
            }
            None => Draft::fallback(plan, draft.covered_seq, limit, "The reviewer could not check the reply.".to_owned()),
        };
        Draft { unapproved: Some(draft.reply.text().to_owned()), ..instead }
    }
}
