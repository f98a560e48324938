//! What a workspace has used, by day, and what that costs at its owner's prices.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use diesel::Queryable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::calendar::{Month, date_of};
use super::column::named_enum;
use super::money::Money;
use super::plan::Model;
use super::receipt::{Outcome, Step, Usage};

/// Where something was used. What does not apply is empty: a test has no channel, and a delivery no agent.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Queryable)]
pub struct Place {
    pub day: i64,
    pub responder: String,
    pub channel: String,
    pub agent: String,
    pub model: String,
    pub is_specialist: bool,
    /// The number of the plan that answered a customer, or 0.
    pub plan: i64,
}

#[derive(Debug, Clone, Copy, Default, Queryable, Serialize, Deserialize)]
pub struct Counts {
    /// A coordinator's turns, or a specialist's consultations. The next four are about those.
    pub answers: i64,
    pub hand_offs: i64,
    pub fallbacks: i64,
    pub limits_met: i64,
    pub duration_ms: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// These two are parts of the input.
    pub cached_tokens: i64,
    pub cache_written_tokens: i64,
    pub whatsapp_messages: i64,
    /// Conversations that ended. The next three are about those.
    pub resolved: i64,
    pub resolved_alone: i64,
    pub replied: i64,
    pub first_reply_ms: i64,
    pub ratings: i64,
    pub good_ratings: i64,
}

pub struct EndedTurn {
    /// That of its coordinator, without a model.
    pub place: Place,
    pub outcome: Outcome,
    pub met_limit: bool,
    pub duration_ms: i64,
    pub steps: Vec<Step>,
}

impl EndedTurn {
    pub fn add_to(self, rows: &mut BTreeMap<Place, Counts>) {
        let big = |count: usize| i64::try_from(count).unwrap_or_default();
        let mut lead = self.place.clone();
        for step in self.steps.iter().filter(|step| step.tool_use().is_none() && !step.is_quick_routing()) {
            let is_specialist = !step.is_coordinator_call();
            let place = Place { agent: step.agent.clone(), model: step.model.clone(), is_specialist, ..self.place.clone() };
            if !is_specialist {
                lead.clone_from(&place);
            }
            let (counts, output) = (rows.entry(place).or_default(), step.usage.map_or(0, |usage| usage.output));
            counts.input_tokens += big(step.tokens.saturating_sub(output));
            counts.output_tokens += big(output);
            let Usage { input, cached, cache_written, .. } = step.usage.unwrap_or_default();
            counts.cached_tokens += big(cached.min(input));
            counts.cache_written_tokens += big(cache_written.min(input.saturating_sub(cached)));
            if is_specialist {
                counts.answers += i64::from(step.consultation().is_some());
                counts.limits_met += i64::from(step.limit().is_some());
                counts.duration_ms += big(step.duration_ms);
            }
        }
        if self.outcome != Outcome::Cancelled {
            let counts = rows.entry(lead).or_default();
            counts.answers += 1;
            counts.hand_offs += i64::from(self.outcome == Outcome::HandedOff);
            counts.limits_met += i64::from(self.met_limit);
            // An outage must not look like quick replies.
            match self.outcome {
                Outcome::Fallback => counts.fallbacks += 1,
                _ => counts.duration_ms += self.duration_ms,
            }
        }
    }
}

named_enum! {
    pub enum Grouping { Day, Team, Specialist, Channel }
}

/// By specialist, the limits met and the duration are those of the consultations.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Totals {
    pub turns: i64,
    pub consultations: i64,
    pub hand_offs: i64,
    pub fallbacks: i64,
    pub limits_met: i64,
    pub average_duration_ms: i64,
    pub tokens: i64,
    pub whatsapp_messages: i64,
    pub cost: Money,
    pub cached_tokens: i64,
    /// What the input would have cost more with no cache.
    pub cache_savings: Money,
    /// Conversations that ended.
    pub resolved: i64,
    /// Those of them for which no person was called or came.
    pub resolved_alone: i64,
    pub average_first_reply_ms: i64,
    pub ratings: i64,
    pub good_ratings: i64,
}

pub struct Line {
    pub place: Place,
    pub counts: Counts,
    pub cost: Money,
    /// Below 0 where more was written than read.
    cache_savings: i64,
}

/// One month.
pub struct Report {
    pub month: Month,
    pub lines: Vec<Line>,
    /// Models that used tokens and have no price.
    pub unpriced: BTreeSet<String>,
}

impl Report {
    /// `rows` are in the order of their days, since a month's first messages are the free ones.
    pub fn new(month: Month, rows: Vec<(Place, Counts)>, budget: &Budget) -> Self {
        let (mut free, mut unpriced) = (HashMap::new(), BTreeSet::new());
        let line = |(place, counts): (Place, Counts)| {
            let price = budget.prices.get(&place.model).copied().unwrap_or_else(|| {
                if counts.input_tokens > 0 && place.model.parse() != Ok(Model::Builtin) {
                    unpriced.insert(place.model.clone());
                }
                Default::default()
            });
            let input_cost = price.of_input(&counts);
            let cache_savings = price.input.per_million(counts.input_tokens).0 - input_cost.0;
            let mut cost = input_cost.plus(price.output.per_million(counts.output_tokens));
            if counts.whatsapp_messages > 0 {
                let free = free.entry(place.channel.clone()).or_insert(i64::from(budget.whatsapp_free));
                let billed = (counts.whatsapp_messages - *free).max(0);
                *free -= counts.whatsapp_messages - billed;
                cost = cost.plus(Money(budget.whatsapp_message.0.saturating_mul(billed)));
            }
            Line { place, counts, cost, cache_savings }
        };
        let lines = rows.into_iter().map(line).collect();
        Self { month, lines, unpriced }
    }

    pub fn total(&self) -> Totals {
        sum(&self.lines, false)
    }

    /// Without agents that answer alone.
    pub fn of_teams(&self) -> Totals {
        sum(self.lines.iter().filter(|line| line.place.responder.starts_with("team:")), false)
    }

    /// What each team's releases did for customers, by the team's key and the release's number.
    pub fn by_release(&self) -> BTreeMap<(&str, i64), Totals> {
        let mut groups: BTreeMap<_, Vec<&Line>> = BTreeMap::new();
        for line in self.lines.iter().filter(|line| line.place.plan > 0) {
            line.place
                .responder
                .strip_prefix("team:")
                .into_iter()
                .for_each(|team| groups.entry((team, line.place.plan)).or_default().push(line));
        }
        groups.into_iter().map(|(key, lines)| (key, sum(lines, false))).collect()
    }

    pub fn by(&self, grouping: Grouping) -> BTreeMap<String, Totals> {
        let mut groups: BTreeMap<(i64, &str), Vec<&Line>> = BTreeMap::new();
        for line in &self.lines {
            let Place { day, responder, channel, agent, is_specialist, .. } = &line.place;
            let key = match grouping {
                Grouping::Day => (*day, ""),
                Grouping::Team if !responder.is_empty() => (0, responder.as_str()),
                Grouping::Specialist if *is_specialist => (0, agent.as_str()),
                Grouping::Channel => (0, channel.as_str()),
                _ => continue,
            };
            groups.entry(key).or_default().push(line);
        }
        let name = |(day, name): (i64, &str)| if grouping == Grouping::Day { date_of(day).to_string() } else { name.to_owned() };
        groups.into_iter().map(|(key, lines)| (name(key), sum(lines, grouping == Grouping::Specialist))).collect()
    }
}

fn sum<'a>(lines: impl IntoIterator<Item = &'a Line>, of_specialists: bool) -> Totals {
    let (mut totals, mut timed, mut duration_ms) = (Totals::default(), 0, 0);
    let (mut replied, mut first_reply_ms) = (0, 0);
    for Line { place, counts, cost, cache_savings } in lines {
        *(if place.is_specialist { &mut totals.consultations } else { &mut totals.turns }) += counts.answers;
        if place.is_specialist == of_specialists {
            (timed, duration_ms) = (timed + counts.answers - counts.fallbacks, duration_ms + counts.duration_ms);
            totals.limits_met += counts.limits_met;
        }
        totals.hand_offs += counts.hand_offs;
        totals.fallbacks += counts.fallbacks;
        (replied, first_reply_ms) = (replied + counts.replied, first_reply_ms + counts.first_reply_ms);
        (totals.resolved, totals.resolved_alone) =
            (totals.resolved + counts.resolved, totals.resolved_alone + counts.resolved_alone);
        (totals.ratings, totals.good_ratings) = (totals.ratings + counts.ratings, totals.good_ratings + counts.good_ratings);
        totals.tokens += counts.input_tokens + counts.output_tokens;
        totals.cached_tokens += counts.cached_tokens;
        totals.cache_savings.0 = totals.cache_savings.0.saturating_add(*cache_savings);
        totals.whatsapp_messages += counts.whatsapp_messages;
        totals.cost = totals.cost.plus(*cost);
    }
    totals.cache_savings.0 = totals.cache_savings.0.max(0);
    totals.average_first_reply_ms = first_reply_ms.checked_div(replied).unwrap_or(0);
    Totals { average_duration_ms: duration_ms.checked_div(timed).unwrap_or(0), ..totals }
}
