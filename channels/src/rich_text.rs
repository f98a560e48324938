use std::ops::{Not, Range};

use serde::{Deserialize, Serialize};

/// Text with formatting and no markup, so that every platform can write its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RichText(Vec<Run>);

/// A stretch of text in one style.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub text: String,
    #[serde(flatten)]
    pub style: Style,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    #[serde(skip_serializing_if = "Not::not")]
    pub bold: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub italic: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub struck: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub code: bool,
    /// Always an `http` or `https` address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl RichText {
    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|run| run.text.as_str()).collect()
    }

    pub(crate) fn unstyled(text: &str) -> Self {
        Self(vec![Run { text: text.to_owned(), style: Style::default() }])
    }

    /// With each link's address after its label, for where a label can't hide one.
    pub fn with_addresses(&self) -> Self {
        let mut spelled = Self::default();
        for runs in self.0.chunk_by(|one, other| one.style.link == other.style.link) {
            runs.iter().for_each(|run| spelled.push(&run.text, &Style { link: None, ..run.style.clone() }));
            let label: String = runs.iter().map(|run| run.text.as_str()).collect();
            if let Some(link) = runs.first().and_then(|run| run.style.link.as_ref()).filter(|link| **link != label) {
                spelled.push(&format!(" ({link})"), &Style::default());
            }
        }
        spelled
    }

    pub(crate) fn push(&mut self, text: &str, style: &Style) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == *style => last.text.push_str(text),
            _ => self.0.push(Run { text: text.to_owned(), style: style.clone() }),
        }
    }

    /// The runs that cover a byte range of [`Self::plain`].
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let (mut part, mut start) = (Self::default(), 0);
        for run in &self.0 {
            let from = range.start.saturating_sub(start);
            let to = range.end.saturating_sub(start).min(run.text.len());
            part.push(run.text.get(from..to).unwrap_or_default(), &run.style);
            start += run.text.len();
        }
        part
    }
}
