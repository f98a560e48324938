//! Picks among the answers that have many example questions, where shared words alone choose badly.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::classifier::Classifier;
use super::index::{Hit, Index};

/// With fewer, there is nothing to learn.
const LEAST_PER_ANSWER: usize = 5;
const LEAST_IN_ALL: usize = 200;
/// These bound the time and the memory that learning takes.
const MOST_ANSWERS: usize = 256;
const MOST_IN_ALL: usize = 40_000;

pub struct Examples {
    classifier: Classifier,
    /// Each class's passage.
    passages: Vec<usize>,
}

impl Examples {
    /// None where the knowledge has too few.
    pub fn learn(index: &Index) -> Option<Self> {
        let mut answers: Vec<_> = index.all().filter(|hit| hit.passage.titles.len() >= LEAST_PER_ANSWER).collect();
        answers.sort_by_key(|hit| Reverse(hit.passage.titles.len()));
        answers.truncate(MOST_ANSWERS);
        let most_each = MOST_IN_ALL.checked_div(answers.len())?;
        let examples = answers
            .iter()
            .enumerate()
            .flat_map(|(class, hit)| hit.passage.titles.iter().take(most_each).map(move |it| (class, it.as_str())));
        let examples: Vec<_> = examples.collect();
        (answers.len() > 1 && examples.len() >= LEAST_IN_ALL).then(|| Self {
            classifier: Classifier::train(&examples, answers.len()),
            passages: answers.iter().map(|hit| hit.number).collect(),
        })
    }

    pub fn covers(&self, hit: &Hit<'_>) -> bool {
        self.passages.contains(&hit.number)
    }

    /// The best answer of the agent whose answers fit best together, and a confidence from 0 to about 1.
    pub fn pick<'a>(&self, index: &'a Index, question: &str, owner: Option<&str>) -> Option<(Hit<'a>, f32)> {
        let verdict = self.classifier.judge(question);
        let scored =
            self.passages.iter().zip(verdict.scores).filter_map(|(passage, score)| Some((index.hit(*passage, 0)?, score)));
        let scored: Vec<_> = scored.filter(|(hit, score)| *score > 0.0 && owner.is_none_or(|owner| owner == hit.owner)).collect();
        let mut fits = HashMap::new();
        scored.iter().for_each(|(hit, score)| *fits.entry(hit.owner).or_insert(0.0_f32) += score * score);
        let (best, fit) = fits.into_iter().max_by(|one, other| one.1.total_cmp(&other.1).then(one.0.cmp(other.0)))?;
        let (hit, _) =
            scored.into_iter().filter(|(hit, _)| hit.owner == best).max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        Some((hit, fit.sqrt() * verdict.familiarity))
    }
}
