//! The coordinator's loop.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use tokio::time::Instant;

use super::budget::{Budget, Hold};
use super::call::{Caller, Miss};
use super::crew::Seat;
use super::prompt::{self, Room, Stance};
use super::transcript::{MESSAGE_TOKENS, PICTURE_TOKENS, Transcript};
use super::{Case, Crew, Draft, Sink, Suspended, briefing, tools};
use crate::domain::care::Purpose;
use crate::domain::clock::Clock;
use crate::domain::limits::{COORDINATOR_CALLS, Limits, MOST_PICTURES, REDRAFTS, REVIEW_ROUNDS};
use crate::domain::message::Message;
use crate::domain::receipt::{Ending, Limit, Outcome, Round, Step, Usage, Work};
use crate::domain::reply::{Reply, Unusable};
use crate::knowledge::Hit;
use crate::providers::{Completion, Message as Said, Stop, Tool, ToolCall};

pub struct Turn<'a> {
    pub(super) crew: &'a Crew,
    pub(super) case: Case,
    pub(super) limits: Limits,
    pub(super) sink: &'a dyn Sink,
    pub(super) clock: &'a Clock,
    pub(super) consulting_ends: Instant,
    pub(super) budget: Budget,
    /// The first limit that the turn ran into.
    pub(super) limit: Option<Limit>,
    pub(super) caller: Caller<'a>,
    /// The last call's share of the budget.
    last_share: Hold,
    reviewer_share: Hold,
    /// Calls to the reviewer.
    pub(super) rounds: usize,
    stance: Stance,
    /// None where the next call needs a new opening.
    pub(super) transcript: Option<Transcript<'a>>,
    /// The coordinator's own passages, and the last message that they were looked up for.
    pub(super) hits: (Vec<Hit<'a>>, Option<i64>),
    /// What the contact wrote since the transcript's last message.
    news: Vec<String>,
    /// The largest opening that the provider may take, as far as we have learned.
    most_input: usize,
    calls: usize,
    blanks: usize,
    redrafts: usize,
}

impl<'a> Turn<'a> {
    /// Starts the turn's clock. `steps` are those of a turn that was suspended: its rounds are replayed, and
    /// the consultations that it left open are run.
    pub async fn start(
        crew: &'a Crew,
        case: Case,
        steps: Vec<Step>,
        sink: &'a dyn Sink,
        clock: &'a Clock,
    ) -> Result<Self, Suspended> {
        let (limits, now) = (case.limits.unwrap_or(crew.plan.limits), clock.instant());
        let budget = Budget::new(limits.tokens, steps.iter().map(|step| step.tokens).sum());
        let used_before = case.consultations_used.saturating_sub(steps.iter().map(Step::granted).sum());
        let is_out = !crew.specialists.is_empty() && used_before >= limits.consultations;
        let mut turn = Self {
            caller: Caller::new(&crew.coordinator, clock, now + limits.turn_time(), limits.output_tokens()),
            consulting_ends: now + limits.consulting_time(),
            last_share: budget.hold(),
            reviewer_share: budget.hold(),
            rounds: steps.iter().filter_map(Step::inspection).count(),
            limit: is_out.then_some(Limit::Consultations).or(steps.iter().find_map(Step::limit)),
            stance: if is_out { Stance::OutOfConsultations } else { Stance::Usual },
            calls: steps.iter().filter(|step| step.is_coordinator_call()).count(),
            transcript: None,
            hits: (Vec::new(), None),
            news: Vec::new(),
            most_input: usize::MAX,
            blanks: 0,
            redrafts: 0,
            crew,
            case,
            limits,
            sink,
            clock,
            budget,
        };
        turn.case.sent_back = steps.iter().filter_map(Step::inspection).filter(|it| it.objection.is_some()).cloned().collect();
        turn.set_aside(0);
        turn.route_quickly(&steps).await?;
        turn.look_up().await;
        turn.transcript = turn.open(turn.budget.free());
        let had_switched = steps.iter().any(|step| step.is_coordinator_call() && step.model != crew.coordinator.full_model);
        for step in &steps {
            if let Work::Delegate(round) = &step.work {
                let results = turn.carry_out(&round.rulings, &steps).await?;
                turn.append(round.raw.clone(), None, results);
            }
        }
        if had_switched && turn.caller.switch() {
            turn.transcript = None;
        }
        Ok(turn)
    }

    /// The note goes into the coordinator's opening, which has all of its tools still.
    async fn route_quickly(&mut self, done: &[Step]) -> Result<(), Suspended> {
        let rulings = match (done.first(), self.case.guess.take()) {
            (Some(first), _) if first.is_quick_routing() => first.rulings().to_vec(),
            (None, Some(alias))
                if self.crew.specialist(&alias).is_some_and(|(_, seat)| seat.can_look_up(&self.case.own_words())) =>
            {
                self.rule(&[tools::consulting(&alias, &self.case.own_words())])
            }
            _ => Vec::new(),
        };
        if !rulings.iter().any(|ruling| ruling.grant().is_some()) {
            return Ok(());
        }
        if done.is_empty() {
            self.record(Step::free(self.crew.coordinator.agent.clone(), Work::QuickRouting(rulings.clone()))).await?;
        }
        self.carry_out(&rulings, done).await?;
        self.case.asked_in_vain =
            self.case.consultations.last().filter(|it| it.note.is_none()).map(|it| it.question.specialist.clone());
        // What came meanwhile is in the opening.
        self.news.clear();
        Ok(())
    }

    pub async fn compose(&mut self) -> Result<Draft, Suspended> {
        loop {
            let mut draft = self.write().await?;
            match (self.reviewer(), draft.ending.outcome) {
                (Some(seat), Outcome::Answered) => {
                    if let Break(draft) = self.inspect(seat, draft).await? {
                        return Ok(draft);
                    }
                }
                _ => {
                    draft.unapproved = self.case.sent_back.last().map(|it| it.reply.clone());
                    return Ok(draft);
                }
            }
        }
    }

    /// Only what a customer is to get is checked.
    fn reviewer(&self) -> Option<&'a Seat> {
        self.crew.reviewer.as_ref().filter(|_| self.case.purpose == Purpose::Support)
    }

    /// For the reviewer's call, which comes last.
    pub(super) fn release_shares(&mut self) {
        (self.last_share, self.reviewer_share) = (self.budget.hold(), self.budget.hold());
    }

    async fn write(&mut self) -> Result<Draft, Suspended> {
        loop {
            if self.transcript.is_none() || self.stance == Stance::Last {
                self.look_up().await;
            }
            let (transcript, mut hold) = match self.prepare() {
                Ok(call) => call,
                Err((limit, reason)) => return Ok(self.fall_back(Some(limit), reason.to_owned(), None)),
            };
            let (step, result) = self.caller.call(&transcript, (&self.case.own_words(), &self.case.news), &mut hold).await;
            drop(hold);
            (self.calls, self.transcript) = (self.calls + 1, Some(transcript));
            let step = Step { work: Work::Compose, ..step };
            let flow = match result {
                Ok(completion) => self.on_completion(step, completion).await?,
                Err(miss) => self.on_miss(step, miss).await?,
            };
            if let Break(draft) = flow {
                return Ok(draft);
            }
        }
    }

    /// Whether there is enough of everything left to compose `draft` again, should new messages outdate it.
    pub fn may_redraft(&mut self, draft: &Draft) -> bool {
        draft.ending.outcome == Outcome::Answered
            && self.redrafts < REDRAFTS
            && self.rounds < REVIEW_ROUNDS
            && self.calls + 1 < COORDINATOR_CALLS
            && self.clock.instant() < self.consulting_ends
            && self.set_aside(0)
    }

    pub fn outdate(&mut self, news: Vec<Message>) {
        self.redrafts += 1;
        self.hear(news);
    }

    pub(super) fn hear(&mut self, news: Vec<Message>) {
        // Pictures go only into an opening, and so do the tools that a message brings back.
        if (self.case.is_only_news() && !news.is_empty())
            || news.iter().flat_map(|message| &message.attachments.0).any(|attachment| attachment.picture.is_some())
        {
            self.transcript = None;
        }
        self.news.extend(self.case.join(news));
    }

    /// Holds what the last call needs, with `coming` more notes. Where that is too much, what is held stays.
    pub(super) fn set_aside(&mut self, coming: usize) -> bool {
        let limits = self.limits;
        let frame = prompt::coordinator_frame(&self.crew.coordinator, Stance::Last, self.case.purpose).len() + 2 * MESSAGE_TOKENS;
        let question = self.case.question().len().min(limits.tokens / 5);
        let notes = (self.case.notes().count() + coming) * limits.note_tokens();
        let lines = briefing::lines(&self.crew.coordinator, &self.case, &self.case.tool_uses, true);
        let briefing = lines.iter().map(String::len).sum::<usize>().min(limits.tokens / 5);
        let checking = self.reviewer().map_or(0, |seat| prompt::reviewer_frame(seat).len() + notes + 2 * limits.output_tokens());
        self.last_share.set(frame + question + notes + briefing + limits.output_tokens()) && self.reviewer_share.set(checking)
    }

    /// The next call and the hold that pays for it. It is the last call unless that one stays possible too.
    fn prepare(&mut self) -> Result<(Transcript<'a>, Hold), (Limit, &'static str)> {
        if self.calls >= COORDINATOR_CALLS {
            return Err((Limit::Calls, "The coordinator gave no reply in all of its calls."));
        }
        if self.caller.is_late() {
            return Err((Limit::Time, "The turn ran out of time."));
        }
        if self.calls + 1 == COORDINATOR_CALLS {
            self.go_last(Some(Limit::Calls));
        }
        let (news, mut hold) = (std::mem::take(&mut self.news), self.budget.hold());
        if self.stance != Stance::Last {
            self.set_aside(0);
            let continued = self.transcript.take().map(|mut transcript| {
                news.into_iter().for_each(|words| transcript.push(Said::User(words)));
                transcript
            });
            match continued.or_else(|| self.open(self.budget.free())) {
                Some(transcript) if hold.set(self.caller.cost(&transcript)) => return Ok((transcript, hold)),
                _ => self.go_last(Some(Limit::Tokens)),
            }
        }
        self.last_share = self.budget.hold();
        let transcript = self.open(hold.reach()).filter(|transcript| hold.set(self.caller.cost(transcript)));
        Ok((transcript.ok_or((Limit::Tokens, "The question does not fit the tokens that are left, or the model."))?, hold))
    }

    /// A new opening, with the notes so far as text, for a call that costs `tokens` at most.
    fn open(&mut self, tokens: usize) -> Option<Transcript<'a>> {
        let limits = self.limits;
        let all = tokens.checked_sub(limits.output_tokens())?.min(self.most_input);
        // Pictures take half at most, so that instructions, the question and notes fit beside them.
        let pictures = self.case.keep_pictures((all / 2 / PICTURE_TOKENS).min(MOST_PICTURES));
        let room = Room { all: all - pictures.len() * PICTURE_TOKENS, note: limits.note_tokens(), history: limits.tokens / 3 };
        match prompt::coordinator(&self.crew.coordinator, self.stance, self.tools(), &self.case, &self.hits.0, &room) {
            Some(mut transcript) => {
                transcript.show(pictures);
                Some(transcript)
            }
            None if self.give_up_pictures() => self.open(tokens),
            None => None,
        }
    }

    fn tools(&self) -> Cow<'a, [Tool]> {
        if self.stance == Stance::Last {
            return Cow::default();
        }
        let usual = self.crew.tools(self.stance == Stance::Usual && !self.case.is_only_news());
        let usual = if matches!(self.case.purpose, Purpose::Room | Purpose::Assisting) { &[] } else { usual };
        let own = self.crew.coordinator.kit.offer(&self.case, !self.hits.0.iter().any(|hit| hit.is_close));
        if own.is_empty() { usual.into() } else { usual.iter().cloned().chain(own).collect() }
    }

    async fn look_up(&mut self) {
        let seen = Some(self.case.seen_seq());
        if self.hits.1 != seen {
            self.hits = (self.crew.coordinator.look_up(&self.case.own_words(), self.clock, self.consulting_ends).await, seen);
        }
    }

    /// Returns whether there were any.
    fn give_up_pictures(&mut self) -> bool {
        let had_any = !self.case.keep_pictures(MOST_PICTURES).is_empty();
        self.case.keep_pictures(0);
        had_any
    }

    /// Models ignore "no more tools", so the last call starts afresh without any.
    fn go_last(&mut self, limit: Option<Limit>) {
        (self.stance, self.limit) = (Stance::Last, self.limit.or(limit));
    }

    fn append(&mut self, raw: String, usage: Option<Usage>, results: Vec<Said>) {
        if let Some(transcript) = &mut self.transcript {
            transcript.push_calls(raw, usage);
            results.into_iter().for_each(|result| transcript.push(result));
        }
    }

    async fn on_completion(&mut self, mut step: Step, completion: Completion) -> Result<ControlFlow<Draft>, Suspended> {
        let Completion { text, calls, raw, usage, stop, .. } = completion;
        let answer = match (stop, tools::hand_off(&calls)) {
            (Stop::Refused, _) => Err(Unusable::Refused),
            (_, Some(tools::HandOff { reason, urgent })) => {
                let ending = Ending { outcome: Outcome::HandedOff, limit: self.limit, reason: Some(reason), urgent };
                return Ok(Break(self.draft(Reply::hand_off(&self.crew.plan), ending, step)));
            }
            (Stop::CutOff, _) => Err(Unusable::TooLong),
            _ if calls.is_empty() => Reply::from_answer(&text),
            _ if self.stance == Stance::Last || calls.len() > ToolCall::MOST_AT_ONCE => Err(Unusable::Calls),
            _ => {
                let rulings = self.rule(&calls);
                step.work = Work::Delegate(Round { raw: raw.clone(), rulings: rulings.clone() });
                self.record(step).await?;
                let results = self.carry_out(&rulings, &[]).await?;
                self.append(raw, usage, results);
                if rulings.iter().any(|ruling| ruling.limit() == Some(Limit::Time)) {
                    self.go_last(None);
                }
                return Ok(Continue(()));
            }
        };
        let why = match answer {
            Ok(reply) => {
                let ending = Ending { outcome: Outcome::Answered, limit: self.limit, reason: None, urgent: false };
                return Ok(Break(self.draft(reply, ending, step)));
            }
            Err(why) => why,
        };
        let limit = (why == Unusable::TooLong).then_some(Limit::Tokens);
        (step.error, self.blanks) = (Some(why.to_string()), self.blanks + 1);
        if why == Unusable::Refused || self.blanks > 1 {
            return Ok(Break(self.fall_back(limit, why.to_string(), Some(step))));
        }
        self.go_last(limit);
        self.record(step).await.map(Continue)
    }

    async fn on_miss(&mut self, step: Step, miss: Miss) -> Result<ControlFlow<Draft>, Suspended> {
        match miss {
            // No provider says plainly that a model takes no images.
            Miss::Final(None) | Miss::TooLong if self.give_up_pictures() => {
                self.transcript = None;
                self.record(step).await?;
            }
            Miss::Final(limit) => return Ok(Break(self.fall_back(limit, step.error.clone().unwrap_or_default(), Some(step)))),
            Miss::Reopen => {
                self.transcript = None;
                self.record(step).await?;
            }
            Miss::Retry(at) => {
                self.record(step).await?;
                self.clock.sleep_until(at).await;
            }
            Miss::TooLong => {
                if let Some(transcript) = self.transcript.take() {
                    let frame = prompt::coordinator_frame(&self.crew.coordinator, self.stance, self.case.purpose);
                    let least = Transcript::least(&frame, &transcript.tools);
                    self.most_input = least + transcript.bytes().saturating_sub(least) / 2;
                }
                self.record(step).await?;
            }
        }
        Ok(Continue(()))
    }

    pub(super) async fn record(&mut self, step: Step) -> Result<(), Suspended> {
        self.limit = self.limit.or(step.limit());
        let news = self.sink.record(step, self.case.seen_seq()).await?;
        self.hear(news);
        Ok(())
    }

    fn draft(&self, reply: Reply, ending: Ending, step: Step) -> Draft {
        Draft { reply, ending, covered_seq: self.case.seen_seq(), step: Some(step), unapproved: None }
    }

    fn fall_back(&self, limit: Option<Limit>, reason: String, step: Option<Step>) -> Draft {
        Draft { step, ..Draft::fallback(&self.crew.plan, self.case.seen_seq(), limit.or(self.limit), reason) }
    }
}
