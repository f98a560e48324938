//! What the owner pays, and the most that they will spend in a month.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::money::Money;
use super::problem::Problem;
use super::usage::Counts;

/// Owners are told when a month's use passes this share of the cap.
pub const WARNING_PERCENT: i64 = 80;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// Three letters, such as USD. It only labels amounts.
    pub currency: String,
    pub cap_tokens: Option<i64>,
    pub cap_money: Option<Money>,
    /// By `PROVIDER/MODEL`.
    pub prices: BTreeMap<String, Price>,
    /// For each delivered message past the free ones.
    pub whatsapp_message: Money,
    /// For each number and month.
    pub whatsapp_free: u32,
}

/// For a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: Money,
    pub output: Money,
    /// Input that is read from the cache. Left out, it costs as much as other input. So does the next.
    pub cached: Option<Money>,
    pub cache_write: Option<Money>,
}

impl Price {
    pub(super) fn of_input(&self, counts: &Counts) -> Money {
        let plain = self.input.per_million(counts.input_tokens - counts.cached_tokens - counts.cache_written_tokens);
        let cached = self.cached.unwrap_or(self.input).per_million(counts.cached_tokens);
        plain.plus(cached).plus(self.cache_write.unwrap_or(self.input).per_million(counts.cache_written_tokens))
    }
}

impl Default for Budget {
    fn default() -> Self {
        let (currency, prices) = ("USD".to_owned(), BTreeMap::new());
        Self { currency, cap_tokens: None, cap_money: None, prices, whatsapp_message: Money(0), whatsapp_free: 1_000 }
    }
}

impl Budget {
    pub fn has_cap(&self) -> bool {
        self.cap_tokens.is_some() || self.cap_money.is_some()
    }

    /// Of the cap that is nearer to being met.
    pub fn percent_used(&self, tokens: i64, cost: Money) -> i64 {
        let share = |used: i64, cap: i64| (i128::from(used) * 100 / i128::from(cap.max(1))).try_into().unwrap_or(i64::MAX);
        self.cap_tokens.map(|cap| share(tokens, cap)).max(self.cap_money.map(|cap| share(cost.0, cap.0))).unwrap_or(0)
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        if self.currency.len() != 3 || !self.currency.bytes().all(|byte| byte.is_ascii_uppercase()) {
            return Err(Problem::at("currency", "use three capital letters, such as USD or EUR"));
        }
        let caps = [("cap_tokens", self.cap_tokens), ("cap_money", self.cap_money.map(|cap| cap.0))];
        let empty = caps.into_iter().find(|(_, cap)| cap.is_some_and(|cap| cap <= 0));
        empty.map_or(Ok(()), |(key, _)| Err(Problem::at(key, "use more than 0, or set no cap")))
    }
}
