//! A case: what a customer writes, and what the owner expects of the team.

use channels::RichText;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::person;
use super::problem::Problem;
use super::receipt::Outcome;
use super::replay::Exchange;
use super::text::{clip, grouped};
use super::verified::Verified;

pub const MOST_CASES: usize = 1_000;
pub const MOST_TURNS: usize = 10;
const SIMULATED_TURNS: usize = 4;
const MOST_CASE_BYTES: usize = 100_000;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TestCase {
    pub name: String,
    /// The customer's, one for each turn.
    pub messages: Vec<String>,
    /// With one, a model goes on as the customer after those messages, until the goal is met.
    pub goal: Option<String>,
    /// The most that a customer with a goal plays in all. Left out, 4.
    pub turns: Option<usize>,
    /// For tools with bound arguments.
    pub verified: Verified,
    pub expect: Expected,
}

/// Each holds for the conversation as a whole.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expected {
    /// By alias. Others may be asked too.
    pub specialists: Vec<String>,
    /// Words in the replies, whatever their case.
    pub present: Vec<String>,
    pub absent: Vec<String>,
    pub hand_off: Option<bool>,
    /// The key of one that is called, or would have been.
    pub tool: Option<String>,
    /// A model judges it.
    pub criterion: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub expected: String,
    /// None where no model could judge it.
    pub passed: Option<bool>,
    pub model_judged: bool,
    /// The judge's.
    pub reason: Option<String>,
}

impl TestCase {
    pub fn turns(&self) -> usize {
        self.messages.len().max(self.goal.as_ref().map_or(0, |_| self.turns.unwrap_or(SIMULATED_TURNS)))
    }

    /// In a form or a cell, a line of `---` stands between two messages.
    pub fn split_messages(text: &str) -> Vec<String> {
        let lines = Vec::from_iter(text.lines());
        lines.split(|line| matches!(line.trim(), "---" | "—")).map(|lines| lines.join("\n")).collect()
    }

    /// Without empty texts.
    pub fn checked(mut self) -> Result<Self, Problem> {
        let Expected { specialists, present, absent, tool, criterion, .. } = &mut self.expect;
        for list in [&mut self.messages, specialists, present, absent] {
            *list = list.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect();
        }
        for text in [&mut self.goal, tool, criterion] {
            *text = text.as_ref().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        }
        let opening = self.messages.first().or(self.goal.as_ref());
        let opening = opening.ok_or_else(|| Problem::at("messages", "write what the customer says, or give them a goal"))?;
        if self.name.trim().is_empty() {
            self.name = title(opening);
        }
        if !(1..=MOST_TURNS).contains(&self.turns()) {
            let key = if self.messages.len() > MOST_TURNS { "messages" } else { "turns" };
            return Err(Problem::at(key, format!("a case has 1 to {MOST_TURNS} turns")));
        }
        if serde_json::to_string(&self).is_ok_and(|whole| whole.len() > MOST_CASE_BYTES) {
            return Err(Problem::at("messages", format!("a case may have {} bytes in all", grouped(MOST_CASE_BYTES))));
        }
        self.verified.email = self.verified.email.as_deref().map(person::email).transpose()?;
        Ok(Self { name: person::name("name", &self.name)?, ..self })
    }
}

/// A name that is made from a message.
pub fn title(text: &str) -> String {
    const BYTES: usize = 100;
    let words = text.split(|each: char| each.is_whitespace() || each.is_control()).filter(|word| !word.is_empty());
    clip(&Vec::from_iter(words).join(" "), BYTES).into_owned()
}

impl Expected {
    /// All but the criterion. Every case expects that no turn fails.
    pub fn check(&self, exchanges: &[Exchange]) -> Vec<Check> {
        let check = |expected: String, passed| Check { expected, passed: Some(passed), model_judged: false, reason: None };
        let said = comparable(&Vec::from_iter(exchanges.iter().map(|it| RichText::from_markdown(&it.reply).plain())).join("\n"));
        let ended = |outcome| exchanges.iter().any(|it| it.outcome == outcome);
        let was_asked =
            |alias: &str| exchanges.iter().flat_map(|it| &it.specialists).any(|asked| comparable(asked) == comparable(alias));
        let mut checks = vec![check("No turn fails".to_owned(), !ended(Outcome::Fallback))];
        checks.extend(self.specialists.iter().map(|alias| check(format!("Asks {alias}"), was_asked(alias))));
        checks.extend(self.present.iter().map(|words| check(format!("Says “{words}”"), said.contains(&comparable(words)))));
        checks.extend(self.absent.iter().map(|words| check(format!("Never says “{words}”"), !said.contains(&comparable(words)))));
        checks.extend(self.hand_off.map(|is_wanted| {
            check(if is_wanted { "Hands off" } else { "Does not hand off" }.to_owned(), ended(Outcome::HandedOff) == is_wanted)
        }));
        checks.extend(
            self.tool.iter().map(|tool| check(format!("Calls {tool}"), exchanges.iter().any(|it| it.tools.contains(tool)))),
        );
        checks
    }
}

/// Models and spreadsheets choose their own apostrophes, dashes and spaces.
fn comparable(text: &str) -> String {
    let plain: String = text.nfkc().collect();
    Vec::from_iter(plain.split_whitespace())
        .join(" ")
        .to_lowercase()
        .replace(['’', '‘'], "'")
        .replace(['“', '”'], "\"")
        .replace(['‐', '–', '—'], "-")
}
