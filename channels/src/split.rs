//! Cuts a reply into parts that a platform accepts.

use unicode_segmentation::UnicodeSegmentation;

use crate::RichText;

/// The most that one message may hold, in the platform's own unit.
#[derive(Debug, Clone, Copy)]
pub enum Length {
    Utf16(usize),
    Bytes(usize),
}

impl Length {
    pub(crate) fn holds(self, text: &str) -> bool {
        self.fitting(text) == text.len()
    }

    /// A twentieth less, for as long as that is any less.
    pub(crate) fn less(self) -> Option<Self> {
        match self {
            Self::Utf16(most @ 20..) => Some(Self::Utf16(most - most / 20)),
            Self::Bytes(most @ 20..) => Some(Self::Bytes(most - most / 20)),
            _ => None,
        }
    }

    /// How many bytes from the start of `text` fit.
    fn fitting(self, text: &str) -> usize {
        let (most, width): (_, fn(char) -> usize) = match self {
            Self::Utf16(most) => (most, char::len_utf16),
            Self::Bytes(most) => (most, char::len_utf8),
        };
        let mut used = 0;
        let first_too_many = text.char_indices().skip_while(|(at, character)| {
            used += width(*character);
            used <= most || *at == 0
        });
        first_too_many.map(|(at, _)| at).next().unwrap_or(text.len())
    }
}

/// The parts, in order. Only the white space at each cut is dropped.
pub fn split(text: &RichText, limit: Length) -> Vec<RichText> {
    let plain = text.plain();
    let (whole, mut parts) = (plain.trim_end(), Vec::new());
    let mut rest = whole.trim_start();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(cut(rest, limit.fitting(rest)));
        let start = whole.len() - rest.len();
        parts.push(text.slice(start..start + part.trim_end().len()));
        rest = after.trim_start();
    }
    parts
}

/// The best place to cut, no later than `fitting`: after a paragraph, line, sentence, word or grapheme.
fn cut(text: &str, fitting: usize) -> usize {
    if fitting == text.len() {
        return fitting;
    }
    let (head, _) = text.split_at(fitting);
    let sentence = || {
        let starts = head.split_sentence_bound_indices().map(|(at, _)| at);
        // Unicode also ends a sentence at the `?` of a link.
        starts.filter(|at| head.split_at(*at).0.ends_with(|last: char| !last.is_ascii_graphic())).last()
    };
    // A cut in the first half would send a scrap of a message.
    let late = |at: &usize| *at > 0 && *at >= fitting / 2;
    (head.rfind("\n\n").filter(late))
        .or_else(|| head.rfind('\n').filter(late))
        .or_else(|| sentence().filter(late))
        .or_else(|| text.split_at(fitting).1.starts_with(' ').then_some(fitting))
        .or_else(|| head.rfind([' ', '\n']))
        .or_else(|| text.grapheme_indices(true).map(|(at, _)| at).take_while(|at| *at <= fitting).last())
        .filter(|at| *at > 0)
        .unwrap_or(fitting)
}
