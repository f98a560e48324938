//! What a turn did. The steps are stored as they finish, and a suspended turn resumes from them.

use diesel::Queryable;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::clock::Timestamp;
use super::column::named_enum;
use super::knowledge::Citation;
use super::reply::Note;
use super::text::duration;

named_enum! {
    pub enum Outcome { Answered, HandedOff, Fallback, Cancelled, Drafted }
}

named_enum! {
    /// A limit that a turn ran into.
    pub enum Limit { Consultations, Time, Tokens, Calls, Rate, Crashes, MonthlyCap }
}

#[derive(Debug, Clone, Queryable, Serialize, schemars::JsonSchema)]
pub struct TurnRecord {
    pub number: i64,
    /// The number of the plan that it ran under.
    pub plan: i64,
    /// Whether that was a draft, which has numbers of its own.
    pub of_draft: bool,
    pub started_at: Timestamp,
    pub duration_ms: Option<i64>,
    /// None while it runs.
    pub outcome: Option<Outcome>,
    pub limit: Option<Limit>,
    /// Why it handed off or fell back, for staff.
    pub reason: Option<String>,
    pub urgent: bool,
    /// The `seq` of its reply.
    pub reply: Option<i64>,
}

#[derive(Debug, Clone)]
pub struct Ending {
    pub outcome: Outcome,
    pub limit: Option<Limit>,
    pub reason: Option<String>,
    pub urgent: bool,
}

#[derive(Debug, Clone)]
pub struct Receipt {
    pub turn: TurnRecord,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    pub agent: String,
    /// As `PROVIDER/MODEL`, which prices are filed under.
    pub model: String,
    /// What the budget was charged: the reported usage, or the whole reservation if none was reported.
    pub tokens: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    pub duration_ms: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Those that the agent had before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Citation>,
    pub work: Work,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Usage {
    pub input: usize,
    pub output: usize,
    /// The part of the input that the provider's cache held.
    pub cached: usize,
    /// The part that it wrote to its cache, which may cost more.
    pub cache_written: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Work {
    /// A call to the coordinator that was to give the reply.
    Compose,
    /// A call to the coordinator that it answered with tool calls.
    Delegate(Round),
    /// A consultation that was begun with no call to the coordinator.
    QuickRouting(Vec<Ruling>),
    /// A call to a specialist that gave no note, and was followed by another.
    Attempt,
    Consultation(Consultation),
    Tool(ToolUse),
    /// A call to the reviewer.
    Inspection(Inspection),
}

named_enum! {
    pub enum ToolState {
        Done,
        Failed,
        /// It is in the review queue.
        Waiting,
        /// It would have changed something, and this was a test.
        Withheld,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Invocation {
    pub call_id: String,
    pub name: String,
    /// None if the model's were not a JSON object.
    pub arguments: Option<Map<String, Value>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ToolUse {
    /// With the bound arguments filled in.
    #[serde(flatten)]
    pub call: Invocation,
    pub state: ToolState,
    pub result: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Inspection {
    pub reply: String,
    pub approved: bool,
    /// The reasons with which it was sent back.
    pub objection: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Round {
    /// The model's turn as the provider sent it, to be sent back unchanged.
    pub raw: String,
    pub rulings: Vec<Ruling>,
}

/// What the runtime made of one tool call.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Granted { question: Question, reserved: usize },
    Tool(Invocation),
    Refused { call_id: String, why: String, limit: Option<Limit> },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub call_id: String,
    /// The alias.
    pub specialist: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Consultation {
    pub question: Question,
    pub note: Option<Note>,
    pub limit: Option<Limit>,
}

impl TurnRecord {
    pub fn plan_name(&self) -> String {
        if self.of_draft { "Draft".to_owned() } else { format!("v{}", self.plan) }
    }
}

impl Inspection {
    pub fn verdict(&self) -> &'static str {
        match (self.approved, &self.objection) {
            (true, _) => "approves",
            (_, Some(_)) => "sends the reply back",
            _ => "gave no verdict",
        }
    }
}

impl Usage {
    pub fn total(&self) -> usize {
        self.input.saturating_add(self.output)
    }
}

impl Receipt {
    pub fn tokens(&self) -> usize {
        self.steps.iter().map(|step| step.tokens).sum()
    }

    /// Its tokens, its time and its limit, in a line.
    pub fn summary(&self) -> String {
        let time = self.turn.duration_ms.map(duration);
        let limit = self.turn.limit.map(|limit| format!("limit met: {limit}"));
        [Some(format!("{} tokens", self.tokens())), time, limit].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// A provider's own words may tell of its account, so only admins read them.
    pub fn hide_errors(&mut self) {
        let Self { turn, steps } = self;
        let is_error = turn.outcome == Some(Outcome::Fallback) && steps.iter().any(|step| step.error == turn.reason);
        let errors = steps.iter_mut().filter_map(|step| step.error.as_mut()).chain(turn.reason.as_mut().filter(|_| is_error));
        errors.for_each(|error| "The model failed. An admin can see why.".clone_into(error));
    }

    /// Each once.
    pub fn passages(&self) -> Vec<&Citation> {
        let mut seen = std::collections::HashSet::new();
        self.steps.iter().flat_map(|step| &step.passages).filter(|citation| seen.insert(citation.passage)).collect()
    }

    pub fn consultations(&self) -> impl Iterator<Item = (&Step, &Consultation)> {
        self.steps.iter().filter_map(|step| Some((step, step.consultation()?)))
    }
}

impl ToolUse {
    pub fn summary(&self) -> String {
        format!("{} {}", self.call.name, Value::from(self.call.arguments.clone().unwrap_or_default()))
    }

    /// What stands before the summary.
    pub fn verb(&self) -> &'static str {
        match self.state {
            ToolState::Done => "called",
            ToolState::Failed => "tried",
            ToolState::Waiting => "asked staff for",
            ToolState::Withheld => "would have called",
        }
    }
}

impl Step {
    /// One that called no model.
    pub fn free(agent: String, work: Work) -> Self {
        Self { agent, model: String::new(), tokens: 0, usage: None, duration_ms: 0, error: None, passages: Vec::new(), work }
    }

    pub fn tool_use(&self) -> Option<&ToolUse> {
        if let Work::Tool(used) = &self.work { Some(used) } else { None }
    }

    pub fn inspection(&self) -> Option<&Inspection> {
        if let Work::Inspection(inspection) = &self.work { Some(inspection) } else { None }
    }

    pub fn consultation(&self) -> Option<&Consultation> {
        match &self.work {
            Work::Consultation(consultation) => Some(consultation),
            _ => None,
        }
    }

    pub fn rulings(&self) -> &[Ruling] {
        match &self.work {
            Work::Delegate(round) => &round.rulings,
            Work::QuickRouting(rulings) => rulings,
            _ => &[],
        }
    }

    /// How many of the conversation's consultations this step takes.
    pub fn granted(&self) -> usize {
        self.rulings().iter().filter_map(Ruling::grant).count()
    }

    pub fn is_quick_routing(&self) -> bool {
        matches!(self.work, Work::QuickRouting(_))
    }

    pub fn is_coordinator_call(&self) -> bool {
        matches!(self.work, Work::Compose | Work::Delegate(_))
    }

    /// The limit that refused or cut short a consultation here.
    pub fn limit(&self) -> Option<Limit> {
        self.rulings().iter().find_map(Ruling::limit).or_else(|| self.consultation()?.limit)
    }
}

impl Ruling {
    pub fn grant(&self) -> Option<(&Question, usize)> {
        match self {
            Self::Granted { question, reserved } => Some((question, *reserved)),
            _ => None,
        }
    }

    pub fn reserved_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Granted { reserved, .. } => Some(reserved),
            _ => None,
        }
    }

    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::Refused { limit, .. } => *limit,
            _ => None,
        }
    }
}
