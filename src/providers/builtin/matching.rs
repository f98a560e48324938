//! Which passages answer a message. A message may raise several subjects, so each part is looked up alone.

use crate::knowledge::{Examples, Hit, Index, parts};

const MOST_PASSAGES: usize = 3;
const CANDIDATES: usize = 3;
/// The least confidence at which a learned answer is sent.
const LIKELY: f32 = 0.1;
/// The least at which one part of a message counts as a subject of its own.
const SURE: f32 = 0.7;
/// A later part with one of these goes on about an earlier subject.
const REFERRING_WORDS: &[&str] = &["it", "its", "this", "that", "they", "them", "there"];

/// A team's public knowledge.
pub struct Library {
    index: Index,
    examples: Option<Examples>,
}

pub(super) struct Match<'a> {
    /// The part of the message that it answers.
    pub part: &'a str,
    pub hit: Hit<'a>,
}

impl Library {
    pub fn new(index: Index) -> Self {
        Self { examples: Examples::learn(&index), index }
    }

    pub(super) fn matches<'a>(&'a self, message: &'a str, owner: Option<&str>) -> Vec<Match<'a>> {
        let mut found: Vec<Match<'a>> = Vec::new();
        for each in parts(message).into_iter().filter_map(|part| self.look_up(part, owner, SURE)) {
            let mut words = each.part.split(|each: char| !each.is_alphabetic());
            if self.is_learned(&each.hit)
                && !message.starts_with(each.part)
                && words.any(|word| REFERRING_WORDS.contains(&word.to_lowercase().as_str()))
            {
                continue;
            }
            // Two learned answers of one agent are more often two guesses at one subject.
            let is_same = |it: &Match<'_>| {
                it.hit.passage == each.hit.passage || (self.is_learned(&each.hit) && it.hit.owner == each.hit.owner)
            };
            if found.len() < MOST_PASSAGES && !found.iter().any(is_same) {
                found.push(each);
            }
        }
        match found.as_slice() {
            [] => self.look_up(message, owner, LIKELY).into_iter().collect(),
            [only] if self.is_learned(&only.hit) => self.look_up(message, owner, LIKELY).map_or(found, |whole| vec![whole]),
            _ => found,
        }
    }

    /// Shared words decide, except among the answers that were learned from their examples.
    fn look_up<'a>(&'a self, part: &'a str, owner: Option<&str>, least: f32) -> Option<Match<'a>> {
        let hits = self.index.search(part, owner, CANDIDATES);
        let fits = |hit: &&Hit<'_>| hit.is_close && (!self.is_learned(hit) || hit.title.eq_ignore_ascii_case(part.trim()));
        let learned = || self.examples.as_ref()?.pick(&self.index, part, owner).filter(|(_, confidence)| *confidence >= least);
        let hit =
            hits.first().filter(fits).copied().or_else(|| Some(learned()?.0)).or_else(|| hits.iter().find(fits).copied())?;
        Some(Match { part, hit })
    }

    fn is_learned(&self, hit: &Hit<'_>) -> bool {
        self.examples.as_ref().is_some_and(|examples| examples.covers(hit))
    }
}
