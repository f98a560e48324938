//! Business hours: wall-clock times in a named zone.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::problem::Problem;

pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// Longer than any run of closed days.
const DAYS_AHEAD: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hours {
    /// Such as `Europe/Berlin`.
    pub time_zone: String,
    /// From Monday. Each is such as `09:00-12:00, 13:00-17:00`, or empty for a closed day. With all empty, every day is open.
    pub week: [String; 7],
    /// Such as `2027-12-25`.
    pub closed_on: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Door {
    /// None if it never closes.
    OpenUntil(Option<Timestamp>),
    ClosedUntil(Timestamp),
}

impl Default for Hours {
    fn default() -> Self {
        Self { time_zone: "UTC".to_owned(), week: Default::default(), closed_on: Vec::new() }
    }
}

impl Hours {
    pub fn door(&self, now: Timestamp) -> Door {
        let mut spans = self.spans_around(now).skip_while(|span| span.end <= now);
        match spans.next() {
            None => Door::OpenUntil(None),
            Some(next) if now < next.start => Door::ClosedUntil(next.start),
            Some(open) => {
                Door::OpenUntil(Some(spans.fold(open.end, |end, next| if next.start <= end { end.max(next.end) } else { end })))
            }
        }
    }

    /// Digits alone, which read the same in every language.
    pub fn local(&self, time: Timestamp) -> String {
        self.zoned(time).strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub fn zoned(&self, time: Timestamp) -> jiff::ZonedDateTime {
        let zone = TimeZone::get(&self.time_zone).unwrap_or(TimeZone::UTC);
        jiff::Timestamp::from_millisecond(time.millis()).unwrap_or(jiff::Timestamp::MAX).to_zoned_datetime(zone)
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        if TimeZone::get(&self.time_zone).is_err() {
            return Err(Problem::at("time_zone", "there is no such zone; write it as Europe/Berlin"));
        }
        if let Some((day, _)) = WEEKDAYS.iter().zip(&self.week).find(|(_, text)| spans(text).is_none()) {
            return Err(Problem::at(day, "write the hours as 09:00-17:00, with commas between several"));
        }
        let unreadable = self.closed_on.iter().find(|date| date.parse::<Date>().is_err());
        unreadable.map_or(Ok(()), |date| Err(Problem::at("closed_on", format!("write `{date}` as 2027-12-25"))))
    }

    /// From yesterday's, which may run past midnight.
    fn spans_around(&self, now: Timestamp) -> impl Iterator<Item = Range<Timestamp>> {
        let (today, week) = (self.zoned(now), self.week.each_ref().map(|text| spans(text).unwrap_or_default()));
        let (is_all_day, closed): (_, Vec<Date>) =
            (week.iter().all(Vec::is_empty), self.closed_on.iter().filter_map(|date| date.parse().ok()).collect());
        let week = week.map(|day| if is_all_day { vec![(Time::midnight(), Time::midnight())] } else { day });
        let days = if is_all_day && closed.is_empty() { 0 } else { DAYS_AHEAD };
        let dates = today.date().saturating_sub(1.day()).series(1.day()).take(days);
        dates.filter(move |date| !closed.contains(date)).flat_map(move |date| {
            let at = |date: Date, time| {
                Some(Timestamp::from_millis(
                    date.to_datetime(time).to_zoned_datetime(today.time_zone().clone()).ok()?.timestamp().as_millisecond(),
                ))
            };
            let span = |&(start, end): &(Time, Time)| {
                Some(at(date, start)?..at(if start < end { date } else { date.tomorrow().ok()? }, end)?)
            };
            let of_day = week.get(usize::from(date.weekday().to_monday_zero_offset().unsigned_abs()));
            of_day.into_iter().flatten().filter_map(span).collect::<Vec<_>>()
        })
    }
}

/// In order. One that does not end after its start ends on the next day.
fn spans(text: &str) -> Option<Vec<(Time, Time)>> {
    let time = |text: &str| match text.trim() {
        "24:00" => Some(Time::midnight()),
        text => Time::strptime("%H:%M", text).ok(),
    };
    let span = |text: &str| text.split_once(['-', '–']).and_then(|(start, end)| time(start).zip(time(end)));
    let mut spans = text.split(',').filter(|text| !text.trim().is_empty()).map(span).collect::<Option<Vec<_>>>()?;
    spans.sort();
    Some(spans)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> Timestamp {
        serde_json::from_value(time.into()).unwrap()
    }

    fn weekdays(day: &str) -> Hours {
        let week = [day, day, day, day, day, "", ""].map(str::to_owned);
        Hours { time_zone: "Europe/Berlin".to_owned(), week, closed_on: vec!["2027-04-01".to_owned()] }
    }

    #[test]
    fn hours_follow_the_wall_clock_across_a_change_of_time() {
        let hours = weekdays("09:00-17:00");
        assert_eq!(hours.door(at("2027-03-26T07:30Z")), Door::ClosedUntil(at("2027-03-26T08:00Z")));
        assert_eq!(hours.door(at("2027-03-26T16:00Z")), Door::ClosedUntil(at("2027-03-29T07:00Z")));
        assert_eq!(hours.door(at("2027-03-29T07:30Z")), Door::OpenUntil(Some(at("2027-03-29T15:00Z"))));
        assert_eq!(hours.door(at("2027-03-31T20:00Z")), Door::ClosedUntil(at("2027-04-02T07:00Z")));
    }

    #[test]
    fn a_closed_day_counts_however_it_is_written_and_without_weekly_hours() {
        let hours = Hours { closed_on: vec!["20271225".to_owned()], ..Hours::default() };
        assert_eq!(hours.door(at("2027-12-25T10:00Z")), Door::ClosedUntil(at("2027-12-26T00:00Z")));
        assert_eq!(hours.door(at("2027-12-23T10:00Z")), Door::OpenUntil(Some(at("2027-12-25T00:00Z"))));
    }

    #[test]
    fn the_door_changes_exactly_when_it_says() {
        let mut random = fastrand::Rng::with_seed(3);
        for hours in ["22:00-06:00", "00:00-24:00", "13:00-17:00, 9:00–13:00", "01:00-02:30"].map(weekdays) {
            for now in (0..40).map(|_| Timestamp::from_millis(at("2027-03-20T00:00Z").millis() + random.i64(0..2_000_000_000))) {
                let (Door::OpenUntil(Some(change)) | Door::ClosedUntil(change)) = hours.door(now) else {
                    panic!("it never closes")
                };
                let [first, last, next] = [now, Timestamp::from_millis(change.millis() - 1), change]
                    .map(|time| matches!(hours.door(time), Door::ClosedUntil(_)));
                assert!(change > now && first == last && last != next, "{hours:?} {now:?}");
            }
        }
    }
}
