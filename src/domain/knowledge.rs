use serde::{Deserialize, Serialize};

use super::id::SourceId;

/// One imported file. Its passages never change: an edited file is a new source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub id: SourceId,
    pub name: String,
    /// Kept for an article that was typed, so that it can be edited.
    pub text: Option<String>,
}

/// A piece of knowledge that can stand alone as an answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// Its heading, or every question that it answers. Never empty.
    pub titles: Vec<String>,
    pub text: String,
}

impl Passage {
    pub fn title(&self) -> &str {
        self.titles.first().map_or("", String::as_str)
    }
}
