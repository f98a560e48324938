//! How a workspace's people work: when, how they are called, and what Sotto says in their name.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hours::Hours;
use super::language::{self, CODE, Sentence, TIME};
use super::problem::Problem;
use super::text::web_address;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inbox {
    /// No automated reply goes out on any channel.
    pub paused: bool,
    pub hours: Hours,
    /// An ISO 639-3 code, for a customer whose language can't be told.
    pub language: String,
    /// The owner's own wording, by language.
    pub sentences: BTreeMap<String, BTreeMap<Sentence, String>>,
    pub mail_staff: bool,
    pub webhook_url: Option<String>,
    /// Staff are called again after this long.
    pub remind_minutes: u32,
    pub ratings: bool,
    /// Conversations are erased this long after their end.
    pub retention_days: Option<u32>,
}

impl Default for Inbox {
    fn default() -> Self {
        Self {
            paused: false,
            hours: Hours::default(),
            language: "eng".to_owned(),
            sentences: BTreeMap::new(),
            mail_staff: true,
            webhook_url: None,
            remind_minutes: 15,
            ratings: false,
            retention_days: None,
        }
    }
}

impl Inbox {
    pub fn patience(&self) -> Duration {
        Duration::from_mins(self.remind_minutes.into())
    }

    pub fn language_of(&self, text: &str, locale: Option<&str>) -> &str {
        language::detect(text, locale.and_then(language::of_tag).unwrap_or(&self.language), self.sentences.keys())
    }

    /// `custom` is a team's or a channel's own wording. It stands unless the owner has one for this language.
    pub fn sentence<'a>(&'a self, sentence: Sentence, language: &str, custom: Option<&'a str>) -> &'a str {
        let own = |language: &str| self.sentences.get(language)?.get(&sentence).map(String::as_str);
        let custom = custom.filter(|custom| *custom != language::english(sentence));
        let first = if language == self.language { custom.or(own(language)) } else { own(language).or(custom) };
        let usual =
            || own(&self.language).or(language::built_in(sentence, &self.language)).unwrap_or(language::english(sentence));
        first.or(language::built_in(sentence, language)).unwrap_or_else(usual)
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        self.hours.check()?;
        if let Some(code) =
            self.sentences.keys().chain([&self.language]).find(|it| language::all().iter().all(|(code, _)| code != it))
        {
            return Err(Problem::at("language", format!("`{code}` is no ISO 639-3 code that is known, such as `eng`")));
        }
        for (sentence, text) in self.sentences.values().flatten() {
            if text.trim().is_empty() {
                return Err(Problem::at(sentence, "a sentence can't be empty"));
            }
            let places = [(Sentence::Closed, TIME), (Sentence::Code, CODE)];
            if let Some((_, place)) = places.iter().find(|(each, place)| each == sentence && !text.contains(place)) {
                return Err(Problem::at(sentence, format!("this sentence needs `{place}`")));
            }
        }
        self.webhook_url.as_deref().map(web_address).transpose().map_err(|why| Problem::at("webhook_url", why))?;
        let zero = [("remind_minutes", Some(self.remind_minutes)), ("retention_days", self.retention_days)];
        zero.iter().find(|(_, count)| *count == Some(0)).map_or(Ok(()), |(key, _)| Err(Problem::at(key, "use 1 or more")))
    }
}
