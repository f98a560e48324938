//! A task that an agent does at set times. The times are those of a wall clock in a named zone.

use std::iter::successors;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::civil::Time;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clock::Timestamp;
use super::hours::WEEKDAYS;
use super::id::{ConversationId, RunId, ScheduleId};
use super::person;
use super::problem::Problem;
use super::room::RoomKey;
use super::text::web_address;

/// How many of the coming runs are shown.
pub const PREVIEWED: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "every", rename_all = "snake_case", deny_unknown_fields)]
pub enum Rhythm {
    Hour {
        minute: u8,
    },
    /// `at` is such as `09:00`.
    Day {
        at: String,
    },
    /// `on` is such as `Monday`.
    Week {
        on: String,
        at: String,
    },
    /// Of five fields.
    Cron {
        cron: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub name: String,
    /// One that leads a team has its approved specialists to ask.
    pub agent: String,
    pub instructions: String,
    pub rhythm: Rhythm,
    /// Such as `Europe/Berlin`.
    pub time_zone: String,
    /// These two get each result.
    pub email: Option<String>,
    pub webhook_url: Option<String>,
    /// `team:KEY` or `agent:KEY`. It gets each result too.
    pub room: Option<RoomKey>,
    /// The instructions are posted in the room instead, and its members work on them in the open.
    #[serde(default)]
    pub as_message: bool,
    #[serde(default)]
    pub paused: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScheduleRun {
    pub id: RunId,
    pub schedule: ScheduleId,
    pub due_at: Timestamp,
    /// Who pressed "Run now".
    pub started_by: Option<String>,
    /// What they added to the instructions.
    pub extra: Option<String>,
    pub conversation: Option<ConversationId>,
    /// None while it runs.
    pub result: Option<String>,
    pub failed: bool,
}

impl Rhythm {
    fn cron(&self) -> Result<Cron, Problem> {
        let clock = |at: &str| {
            let time = Time::strptime("%H:%M", at.trim()).ok().ok_or_else(|| Problem::at("at", "write the time as 09:00"))?;
            Ok::<_, Problem>(format!("{} {}", time.minute(), time.hour()))
        };
        let (key, pattern) = match self {
            Self::Hour { minute: 60.. } => return Err(Problem::at("minute", "use 0 to 59")),
            Self::Hour { minute } => ("minute", format!("{minute} * * * *")),
            Self::Day { at } => ("at", format!("{} * * *", clock(at)?)),
            Self::Week { on, at } => {
                let day = WEEKDAYS.iter().position(|day| day.eq_ignore_ascii_case(on));
                ("on", format!("{} * * {}", clock(at)?, day.ok_or_else(|| Problem::at("on", "write the day as Monday"))? + 1))
            }
            Self::Cron { cron } => ("cron", cron.clone()),
        };
        // With this rule, a time that is named runs once on both days on which the clocks change.
        let parser =
            CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard);
        parser.build().parse(&pattern).map_err(|error| Problem::at(key, error.to_string()))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Hour { minute } => format!("Every hour at :{minute:02}"),
            Self::Day { at } => format!("Every day at {at}"),
            Self::Week { on, at } => format!("Every {on} at {at}"),
            Self::Cron { cron } => format!("By the cron rule {cron}"),
        }
    }
}

impl Schedule {
    pub fn checked(self, now: Timestamp) -> Result<Self, Problem> {
        if TimeZone::get(&self.time_zone).is_err() {
            return Err(Problem::at("time_zone", "there is no such zone; write it as Europe/Berlin"));
        }
        if self.instructions.trim().is_empty() {
            return Err(Problem::at("instructions", "say what the agent is to do"));
        }
        if self.as_message && (self.room.is_none() || self.email.is_some() || self.webhook_url.is_some()) {
            return Err(Problem::at("as_message", "a run message needs a room, and has no result to mail or post"));
        }
        self.rhythm.cron()?;
        self.times_after(now).next().ok_or_else(|| Problem::at("cron", "this rule names no time that will come"))?;
        self.webhook_url.as_deref().map(web_address).transpose().map_err(|why| Problem::at("webhook_url", why))?;
        Ok(Self { name: person::name("name", &self.name)?, email: self.email.as_deref().map(person::email).transpose()?, ..self })
    }

    pub fn times_after(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        let cron = self.rhythm.cron().ok();
        let times = successors(self.zoned(time), move |last| cron.as_ref()?.find_next_occurrence(last, false).ok());
        times.skip(1).map(|time| Timestamp::from_millis(time.timestamp().as_millisecond()))
    }

    /// The last one that is not after `time`.
    pub fn latest(&self, time: Timestamp) -> Option<Timestamp> {
        let latest = self.rhythm.cron().ok()?.find_previous_occurrence(&self.zoned(time)?, true).ok()?;
        Some(Timestamp::from_millis(latest.timestamp().as_millisecond()))
    }

    pub fn local(&self, time: Timestamp) -> String {
        self.zoned(time).map(|time| time.strftime("%a %-d %b %Y, %H:%M %Z").to_string()).unwrap_or_default()
    }

    fn zoned(&self, time: Timestamp) -> Option<jiff::ZonedDateTime> {
        Some(jiff::Timestamp::from_second(time.millis() / 1_000).ok()?.to_zoned_datetime(TimeZone::get(&self.time_zone).ok()?))
    }
}
