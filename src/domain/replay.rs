//! A replay plays cases against production and the draft, side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::{Check, TestCase};
use super::clock::Timestamp;
use super::column::named_enum;
use super::id::{ConversationId, ReplayId};
use super::money::Money;
use super::plan::Model;
use super::receipt::Outcome;

/// One that has not moved for this long died with the command that ran it.
const LONGEST_SILENCE: Duration = Duration::from_hours(1);

named_enum! {
    pub enum ReplayState { Running, Done, OutOfTokens, Stopped }
}

named_enum! {
    /// How the draft did, the worst first.
    #[derive(PartialOrd, Ord)]
    pub enum Finding {
        /// It fails a check that production passes.
        Regressed,
        /// Production fails the same checks.
        Failing,
        /// A check or a customer needed a model, and had none.
        Unjudged,
        Improved,
        Changed,
        Same,
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub id: ReplayId,
    pub team: String,
    pub started_by: String,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    pub state: ReplayState,
    /// Whether it plays real conversations, and not the cases.
    pub of_conversations: bool,
    /// Production's number.
    pub release: i64,
    /// Without a draft, production plays alone and stands for both sides.
    pub has_draft: bool,
    /// It judges criteria, and plays the customers that have a goal.
    pub judge: Option<Model>,
    pub at_once: usize,
    pub token_budget: usize,
    pub tokens: usize,
    pub cases: usize,
    /// How many cases have ended in each.
    pub findings: BTreeMap<Finding, usize>,
    pub production: Effort,
    pub draft: Effort,
}

/// What the team spent, without the judge.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Effort {
    pub turns: usize,
    pub tokens: usize,
    pub cost: Money,
    pub duration_ms: usize,
}

/// One turn of a case.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    pub asked: String,
    pub reply: String,
    pub outcome: Outcome,
    /// Why it handed off or fell back.
    pub reason: Option<String>,
    pub specialists: Vec<String>,
    pub tools: Vec<String>,
}

/// What one side made of a case.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Performance {
    pub exchanges: Vec<Exchange>,
    pub checks: Vec<Check>,
    #[serde(flatten)]
    pub effort: Effort,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub case: TestCase,
    /// The one that it came from.
    pub conversation: Option<ConversationId>,
    /// None until it is played.
    pub finding: Option<Finding>,
    pub production: Performance,
    pub draft: Performance,
}

impl Replay {
    pub fn as_of(mut self, now: Timestamp) -> Self {
        if self.state == ReplayState::Running && now.since(self.updated_at) > LONGEST_SILENCE {
            self.state = ReplayState::Stopped;
        }
        self
    }

    pub fn played(&self) -> usize {
        self.findings.values().sum()
    }

    pub fn count(&self, finding: Finding) -> usize {
        self.findings.get(&finding).copied().unwrap_or(0)
    }

    pub fn add(&mut self, result: &CaseResult) {
        result.finding.into_iter().for_each(|finding| *self.findings.entry(finding).or_default() += 1);
        self.production.add(result.production.effort);
        self.draft.add(result.draft.effort);
    }
}

impl Effort {
    /// Tokens that cost nothing are more likely unpriced than free.
    pub fn written_cost(&self, currency: &str) -> String {
        if self.tokens > 0 && self.cost == Money(0) {
            "no price".to_owned()
        } else {
            format!("{} {currency}", self.cost.rounded())
        }
    }

    pub fn add(&mut self, more: Self) {
        (self.turns, self.tokens) = (self.turns + more.turns, self.tokens + more.tokens);
        (self.cost, self.duration_ms) = (self.cost.plus(more.cost), self.duration_ms + more.duration_ms);
    }

    pub fn ms_per_turn(&self) -> i64 {
        self.duration_ms.checked_div(self.turns).unwrap_or(0).try_into().unwrap_or(i64::MAX)
    }
}

impl Performance {
    pub fn failed(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.passed == Some(false))
    }

    pub fn replies(&self) -> Vec<&str> {
        self.exchanges.iter().map(|it| it.reply.as_str()).collect()
    }

    pub fn routing(&self) -> BTreeSet<&str> {
        self.exchanges.iter().flat_map(|it| it.specialists.iter().chain(&it.tools)).map(String::as_str).collect()
    }
}

impl Finding {
    pub fn of(production: &Performance, draft: &Performance) -> Self {
        let fails = |side: &Performance, check: &Check| side.failed().any(|failed| failed.expected == check.expected);
        match () {
            () if draft.failed().any(|check| !fails(production, check)) => Self::Regressed,
            () if draft.failed().next().is_some() => Self::Failing,
            () if draft.checks.iter().any(|check| check.passed.is_none()) => Self::Unjudged,
            () if production.failed().next().is_some() => Self::Improved,
            () if (draft.replies(), draft.routing()) != (production.replies(), production.routing()) => Self::Changed,
            () => Self::Same,
        }
    }
}
