//! What an agent answers from, and how it got there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attachment::FileKey;
use super::clock::Timestamp;
use super::column::named_enum;
use super::id::{ImportId, PassageId, SourceId};
use super::plan::Model;
use super::problem::Problem;

const MOST_REFRESH_HOURS: u32 = 24 * 365;

/// An article, a file or a site. Its passages never change: an edited one has a new id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub shelf: Shelf,
    pub passages: usize,
    /// Kept for an article that was typed, so that it can be edited.
    pub text: Option<String>,
    /// A workspace file names it, and the next one that does not takes it away.
    pub is_applied: bool,
    /// For a correction, the name of the source that was wrong.
    pub corrected: Option<String>,
}

/// What a plan keeps of a source.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shelf {
    pub id: SourceId,
    pub name: String,
    /// It is never linked, and `builtin` never sends it.
    pub internal: bool,
    /// The passage that this one puts out of use.
    pub corrects: Option<PassageId>,
}

/// A piece of knowledge that can stand alone as an answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    /// Its heading, or every question that it answers. Never empty.
    pub titles: Vec<String>,
    pub text: String,
    /// The page that it stands on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// A passage that an agent was given.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Citation {
    pub passage: PassageId,
    pub agent: String,
    pub source: String,
    pub title: String,
    /// It seems to answer the question, and does not merely share a word with it.
    pub is_close: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Embedding {
    pub model: Option<Model>,
    /// Rises whenever vectors have been added, so that every node loads them.
    #[serde(default)]
    pub generation: i64,
    /// Why some passages have none yet.
    pub trouble: Option<String>,
}

named_enum! {
    pub enum ImportState { Waiting, Reading, Ready, Failed }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    pub id: ImportId,
    pub agent: String,
    pub name: String,
    pub internal: bool,
    pub is_applied: bool,
    pub origin: Origin,
    pub state: ImportState,
    /// How far it is, what it passed over, or why it failed.
    pub remark: String,
    pub updated_at: Timestamp,
    /// It has ended before, so nobody watches this reading.
    pub is_refresh: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    File(#[schemars(with = "String")] FileKey),
    Site(Site),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    pub url: String,
    /// 0 for never.
    pub refresh_hours: u32,
}

impl Passage {
    pub fn new(titles: Vec<String>, text: String) -> Self {
        Self { titles, text, url: None }
    }

    pub fn id(&self) -> PassageId {
        PassageId::of_content([&self.titles.join("\0"), &self.text, self.url.as_deref().unwrap_or_default()].join("\0\0"))
    }

    pub fn title(&self) -> &str {
        self.titles.first().map_or("", String::as_str)
    }
}

impl Source {
    /// A public one.
    pub fn new(name: String, passages: &[Passage]) -> Self {
        let id = SourceId::of_content(passages.iter().map(|passage| passage.id().to_string()).collect::<String>());
        Self {
            shelf: Shelf { id, name, internal: false, corrects: None },
            passages: passages.len(),
            text: None,
            is_applied: false,
            corrected: None,
        }
    }

    /// A correction is no more public than what it corrects, and is out of use once that is gone.
    pub fn in_use_among(&self, sources: &[Self]) -> Option<Shelf> {
        let Some(name) = &self.corrected else { return Some(self.shelf.clone()) };
        let wrong = sources.iter().find(|source| source.shelf.name == *name)?;
        Some(Shelf { internal: self.shelf.internal || wrong.shelf.internal, ..self.shelf.clone() })
    }

    /// In the place of the one with its name, or else at the end.
    pub fn put_among(self, sources: &mut Vec<Self>) {
        match sources.iter_mut().find(|source| source.shelf.name == self.shelf.name) {
            Some(earlier) => *earlier = self,
            None => sources.push(self),
        }
    }
}

impl Import {
    pub fn new(agent: String, name: String, origin: Origin, internal: bool, now: Timestamp) -> Self {
        let (id, state, remark) = (ImportId::generate(), ImportState::Waiting, String::new());
        Self { id, agent, name, internal, is_applied: false, origin, state, remark, updated_at: now, is_refresh: false }
    }

    pub fn is_under_way(&self) -> bool {
        matches!(self.state, ImportState::Waiting | ImportState::Reading)
    }
}

impl Site {
    pub fn new(url: &str, refresh_hours: Option<u32>) -> Result<Self, Problem> {
        let refresh_hours = refresh_hours.unwrap_or(24);
        if refresh_hours > MOST_REFRESH_HOURS {
            return Err(Problem::at("refresh_hours", format!("use 1 to {MOST_REFRESH_HOURS}, or 0 for never")));
        }
        Ok(Self { url: super::text::web_address(url).map_err(|why| Problem::at("url", why))?.into(), refresh_hours })
    }
}

/// Whether the source with this name is.
pub fn is_internal(sources: &[Source], name: &str) -> bool {
    sources.iter().any(|source| source.shelf.internal && source.shelf.name == name)
}
