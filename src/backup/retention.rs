use std::collections::BTreeSet;

use super::{Cause, Snapshot};
use crate::domain::clock::DAY;

/// For a snapshot that someone or something asked for.
const KEEP_OTHERS_DAYS: u32 = 30;

/// Each keeps the newest snapshot of so many periods.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Retention {
    /// Days that keep a backup; 0 switches the daily backup off
    #[arg(long, env = "SOTTO_KEEP_DAILY", default_value_t = 7, value_name = "COUNT")]
    pub keep_daily: usize,
    /// Weeks that keep one
    #[arg(long, env = "SOTTO_KEEP_WEEKLY", default_value_t = 4, value_name = "COUNT")]
    pub keep_weekly: usize,
    /// Months that keep one
    #[arg(long, env = "SOTTO_KEEP_MONTHLY", default_value_t = 6, value_name = "COUNT")]
    pub keep_monthly: usize,
}

impl Retention {
    /// `all` are oldest first. Periods without a snapshot don't count, so a gateway that was off for a year loses none.
    pub(super) fn kept(&self, all: &[Snapshot], newest: &Snapshot) -> BTreeSet<Snapshot> {
        // One that is made by hand, perhaps of a damaged database, never takes a daily one's place.
        let (daily, others): (Vec<_>, Vec<_>) = all.iter().copied().partition(|it| it.cause == Cause::Daily);
        let asked_for = others.iter().filter(|it| newest.made_at.since(it.made_at) < DAY * KEEP_OTHERS_DAYS);
        let mut kept: BTreeSet<_> = self.of_periods(all).chain(asked_for).copied().collect();
        match newest.cause {
            Cause::Daily => kept.extend(self.of_periods(&daily)),
            // A command may not know the gateway's settings.
            _ if self.keep_daily > 0 => kept.extend(daily),
            _ => {}
        }
        kept
    }

    fn of_periods<'a>(&self, all: &'a [Snapshot]) -> impl Iterator<Item = &'a Snapshot> {
        let newest_of_each = move |count: usize, period: fn(jiff::civil::Date) -> (i16, i16)| {
            let periods = all.chunk_by(move |one, next| period(one.time().date()) == period(next.time().date()));
            periods.rev().take(count).filter_map(<[_]>::last)
        };
        newest_of_each(self.keep_daily.max(1), |date| (date.year(), date.day_of_year()))
            .chain(newest_of_each(self.keep_weekly, |date| (date.iso_week_date().year(), date.iso_week_date().week().into())))
            .chain(newest_of_each(self.keep_monthly, |date| (date.year(), date.month().into())))
    }
}
