use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::column::written_as_text;
use super::text::grouped;

const UNIT: i64 = 1_000_000;
const DECIMALS: usize = 6;
const WHOLE_DIGITS: usize = 12;

/// In millionths of the workspace's currency.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Money(pub i64);

impl Money {
    pub fn per_million(self, count: i64) -> Self {
        let cost = (i128::from(self.0) * i128::from(count) + 500_000) / 1_000_000;
        Self(cost.try_into().unwrap_or(i64::MAX))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// To the cent, unless it would then read as nothing.
    pub fn rounded(self) -> String {
        let cents = self.0.saturating_add(UNIT / 200) / (UNIT / 100);
        if cents == 0 { self.to_string() } else { format!("{}.{:02}", grouped(cents / 100), cents % 100) }
    }
}

impl FromStr for Money {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        if text.contains(',') && fraction.len() == 3 && !whole.starts_with('0') && !whole.is_empty() {
            return Err(format!("`{text}` could mean two things; write {whole}{fraction} or {whole}.{fraction}"));
        }
        let digits = format!("{whole}{fraction:0<DECIMALS$}");
        let fits = whole.len() <= WHOLE_DIGITS && fraction.len() <= DECIMALS && whole.len() + fraction.len() > 0;
        let amount = digits.parse().ok().filter(|_| fits && digits.bytes().all(|byte| byte.is_ascii_digit()));
        amount.map(Self).ok_or_else(|| "write an amount such as 0.15, with no sign and at most six decimals".to_owned())
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = format!("{:06}", self.0 % UNIT);
        write!(formatter, "{}.{:0<2}", self.0 / UNIT, fraction.trim_end_matches('0'))
    }
}

written_as_text!(Money);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_reads_back_as_it_was_written() {
        let mut random = fastrand::Rng::with_seed(1);
        for amount in (0..2_000).map(|step| Money(random.i64(0..=10_i64.pow(step % 18)))) {
            assert_eq!(amount.to_string().parse(), Ok(amount));
        }
    }

    #[test]
    fn a_decimal_comma_is_read_unless_it_could_part_thousands() {
        assert_eq!(
            ["2,5", " 0,007", ".5"].map(|text| text.parse::<Money>().unwrap()),
            [Money(2_500_000), Money(7_000), Money(500_000)]
        );
        for text in ["1,000", "1,000.50", "-1", "+1", "1e3", "", ".", "0.0000001", "$2"] {
            assert!(text.parse::<Money>().is_err(), "{text}");
        }
    }
}
