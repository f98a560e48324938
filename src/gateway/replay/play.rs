//! One side plays one case. There is no conversation behind it, so nothing can reach a customer or change anything.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;

use super::allowance::Allowance;
use crate::domain::calendar::{Month, day_of};
use crate::domain::case::{Check, TestCase};
use crate::domain::memory::Fact;
use crate::domain::message::{Author, Message};
use crate::domain::money::Money;
use crate::domain::plan::{Plan, Responder};
use crate::domain::receipt::{Outcome, Step, ToolState};
use crate::domain::replay::{Effort, Exchange, Performance, Replay};
use crate::domain::review::WITHHELD;
use crate::domain::text::clip;
use crate::domain::usage::{Counts, EndedTurn, Place, Report};
use crate::domain::verdict;
use crate::gateway::catalog::Workspace;
use crate::gateway::{Gateway, routing};
use crate::runtime::{Act, Aside, Case, Crew, Draft, Sink, Suspended, Turn};
use crate::store::{self, Result};

const TO_JUDGE: &str =
    "You judge a support conversation by one criterion. Answer PASS or FAIL, and then one sentence that says why.";
const TO_CUSTOMER: &str = "You play a customer who writes to a company's support. Write the customer's next message, and nothing else. \
    Once the goal is met, or can't be, write only DONE.";
const REASON_BYTES: usize = 500;

type Used = BTreeMap<Place, Counts>;

pub(super) struct Stage<'a> {
    gateway: &'a Arc<Gateway>,
    workspace: &'a Arc<Workspace>,
    replay: &'a Replay,
    allowance: &'a Allowance,
    crew: Crew,
    facts: Vec<Fact>,
}

#[derive(Default)]
struct Steps(Mutex<Vec<Step>>);

#[async_trait]
impl Sink for Steps {
    async fn record(&self, step: Step, _: i64) -> std::result::Result<Vec<Message>, Suspended> {
        self.0.lock().push(step);
        Ok(Vec::new())
    }

    async fn act(&self, _: &str, _: Act) -> std::result::Result<(ToolState, String), Suspended> {
        Ok((ToolState::Withheld, WITHHELD.to_owned()))
    }
}

impl<'a> Stage<'a> {
    pub async fn new(
        gateway: &'a Arc<Gateway>,
        workspace: &'a Arc<Workspace>,
        replay: &'a Replay,
        plan: Plan,
        allowance: &'a Allowance,
    ) -> Result<Self> {
        let crew = workspace.crew_of(plan, gateway).await.map_err(|error| store::Error::Unavailable(error.to_string()))?;
        let id = workspace.id;
        let facts = gateway.store.read(move |c| store::memory::about(c, id, None)).await?;
        Ok(Self { gateway, workspace, replay, allowance, crew, facts })
    }

    /// None if the tokens ran out first.
    pub async fn play(&self, case: &TestCase, used: &mut Used) -> Option<Performance> {
        let (mut it, mut steps) = (Performance::default(), Vec::new());
        let mut has_customer = true;
        for turn in 0..case.turns() {
            let asked = match case.messages.get(turn) {
                Some(text) => Some(text.clone()),
                None => self.ask_judge(TO_CUSTOMER, ("goal", case.goal.as_deref()?), &it.exchanges, used).await?,
            };
            has_customer = asked.is_some();
            let Some(asked) = asked.filter(|text| turn < case.messages.len().max(1) || !verdict::is_only(text, &["done"])) else {
                break;
            };
            let work = async {
                let ended = self.turn(self.case(case, &it.exchanges, &asked, &steps)).await;
                (ended.as_ref().map_or(0, |(_, steps, _)| tokens(steps)), ended)
            };
            let (Draft { reply, ending, .. }, taken, duration_ms) =
                self.allowance.spend(self.crew.plan.limits.tokens, work).await??;
            let ended = || self.ended(ending.outcome, ending.limit.is_some(), duration_ms, taken.clone());
            ended().add_to(used);
            it.effort.add(Effort { turns: 1, tokens: tokens(&taken), cost: self.cost(ended()), duration_ms });
            it.exchanges.push(Exchange {
                asked,
                reply: reply.text().to_owned(),
                outcome: ending.outcome,
                reason: ending.reason,
                specialists: taken.iter().filter_map(|step| Some(step.consultation()?.question.specialist.clone())).collect(),
                tools: taken.iter().filter_map(|step| Some(step.tool_use()?.call.name.clone())).collect(),
            });
            steps.extend(taken);
            if ending.outcome == Outcome::HandedOff {
                break;
            }
        }
        if !has_customer {
            let expected = "A model plays the customer".to_owned();
            it.checks = vec![Check { expected, passed: None, model_judged: false, reason: None }];
            return Some(it);
        }
        it.checks = case.expect.check(&it.exchanges);
        if let Some(criterion) = &case.expect.criterion {
            let answer = self.ask_judge(TO_JUDGE, ("criterion", criterion), &it.exchanges, used).await?;
            let (passed, reason) =
                (answer.as_deref().and_then(verdict::passes), answer.map(|it| clip(&it, REASON_BYTES).into_owned()));
            it.checks.push(Check { expected: criterion.clone(), passed, model_judged: true, reason });
        }
        Some(it)
    }

    fn case(&self, case: &TestCase, earlier: &[Exchange], asked: &str, steps: &[Step]) -> Case {
        let texts = earlier.iter().flat_map(|it| [(Author::Contact, it.asked.as_str()), (Author::Agent, &it.reply)]);
        let message = |(seq, (author, text)): (i64, (Author, &str))| Message {
            verified: true,
            ..Message::new(seq, author, text.to_owned(), self.gateway.clock.now())
        };
        Case {
            is_test: true,
            can_mail: self.gateway.can_mail_from(self.workspace),
            vouched: case.verified.clone(),
            workspace_facts: self.facts.clone(),
            consultations: steps.iter().filter_map(Step::consultation).cloned().collect(),
            consultations_used: steps.iter().map(Step::granted).sum(),
            ..Case::new((1..).zip(texts.chain([(Author::Contact, asked)])).map(message).collect(), 2 * store::big(earlier.len()))
        }
    }

    /// With its steps and its milliseconds.
    async fn turn(&self, mut case: Case) -> Option<(Draft, Vec<Step>, usize)> {
        let (clock, sink) = (&self.gateway.clock, Steps::default());
        if let Some((id, _)) = self.workspace.plans.values().find(|(_, plan)| *plan == self.crew.plan) {
            case.guess = routing::guess(self.gateway, self.workspace, *id, &case).await;
        }
        let start = clock.instant();
        let mut draft = Turn::start(&self.crew, case, Vec::new(), &sink, clock).await.ok()?.compose().await.ok()?;
        let steps = sink.0.into_inner().into_iter().chain(draft.step.take()).collect();
        Some((draft, steps, clock.millis_since(start)))
    }

    /// The outer None is for tokens that ran out, and the inner for a judge that is missing or gave no answer.
    async fn ask_judge(
        &self,
        role: &str,
        (name, brief): (&str, &str),
        exchanges: &[Exchange],
        used: &mut Used,
    ) -> Option<Option<String>> {
        let Some(model) = &self.replay.judge else { return Some(None) };
        let line = |it: &Exchange| {
            format!("\nCustomer: {}\nSupport: {}", Value::from(it.asked.as_str()), Value::from(it.reply.as_str()))
        };
        let text = format!("The conversation so far:{}\n\nThe {name}: {brief}", exchanges.iter().map(line).collect::<String>());
        let aside = Aside::new("Judge", model, &self.workspace.providers, role.to_owned(), text);
        let work = async {
            let (steps, answer) = aside.ask(&self.gateway.clock).await;
            (tokens(&steps), (steps, answer))
        };
        let (steps, answer) = self.allowance.spend(aside.cost(), work).await?;
        self.ended(Outcome::Cancelled, false, 0, steps).add_to(used);
        Some(answer)
    }

    fn ended(&self, outcome: Outcome, met_limit: bool, duration_ms: usize, steps: Vec<Step>) -> EndedTurn {
        let (day, responder) = (day_of(self.gateway.clock.now()), Responder::Team(self.replay.team.clone()).to_string());
        EndedTurn {
            place: Place { day, responder, ..Place::default() },
            outcome,
            met_limit,
            duration_ms: store::big(duration_ms),
            steps,
        }
    }

    fn cost(&self, turn: EndedTurn) -> Money {
        let mut rows = Used::new();
        turn.add_to(&mut rows);
        Report::new(Month::of(self.gateway.clock.now()), rows.into_iter().collect(), &self.workspace.setup.budget).total().cost
    }
}

fn tokens(steps: &[Step]) -> usize {
    steps.iter().map(|step| step.tokens).sum()
}
