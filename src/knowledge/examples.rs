//! Picks among the answers that have many example questions, where shared words alone choose badly.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::classifier::{Classifier, Verdict};
use super::index::{Hit, Index};

/// With fewer, there is nothing to learn.
const LEAST_PER_ANSWER: usize = 5;
const LEAST_IN_ALL: usize = 200;
/// These bound the time and the memory that learning takes.
const MOST_ANSWERS: usize = 256;
const MOST_IN_ALL: usize = 40_000;

pub struct Examples {
    classifier: Classifier,
    /// The first classes are these passages, and the others are their agents.
    passages: Vec<usize>,
    owners: Vec<String>,
}

impl Examples {
    /// None where the knowledge has too few.
    pub fn learn(index: &Index) -> Option<Self> {
        let mut answers: Vec<_> = index.all().filter(|hit| hit.passage.titles.len() >= LEAST_PER_ANSWER).collect();
        answers.sort_by_key(|hit| Reverse(hit.passage.titles.len()));
        answers.truncate(MOST_ANSWERS);
        let most_each = MOST_IN_ALL.checked_div(answers.len())?;
        let owners = Vec::from_iter(BTreeSet::from_iter(answers.iter().map(|hit| hit.owner.to_owned())));
        let examples = answers.iter().enumerate().flat_map(|(class, hit)| {
            let classes = [class, answers.len() + owners.partition_point(|owner| owner.as_str() < hit.owner)];
            hit.passage.titles.iter().take(most_each).map(move |title| (classes, title.as_str()))
        });
        let (examples, passages) = (Vec::from_iter(examples), answers.iter().map(|hit| hit.number).collect());
        (answers.len() > 1 && examples.len() >= LEAST_IN_ALL).then(|| Self {
            classifier: Classifier::train(&examples, answers.len() + owners.len()),
            passages,
            owners,
        })
    }

    pub fn covers(&self, hit: &Hit<'_>) -> bool {
        self.passages.contains(&hit.number)
    }

    /// The best answer of the agent whose answers fit best together, and a confidence from 0 to about 1.
    pub fn pick<'a>(&self, index: &'a Index, question: &str, owner: Option<&str>) -> Option<(Hit<'a>, f32)> {
        let Verdict { scores, familiarity } = self.classifier.judge(question);
        let (of_passages, of_owners) = scores.split_at_checked(self.passages.len())?;
        let scored = |agent: &'_ String| {
            let all =
                self.passages.iter().zip(of_passages).filter_map(|(passage, score)| Some((index.hit(*passage, 0)?, *score)));
            Vec::from_iter(all.filter(|(hit, _)| hit.owner == agent))
        };
        let agents = self.owners.iter().zip(of_owners).filter(|(agent, _)| owner.is_none_or(|owner| owner == *agent));
        let fits = agents.map(|(agent, own)| {
            let together = scored(agent).iter().map(|(_, score)| score.max(0.0).powi(2)).sum::<f32>().sqrt();
            (agent, together, together + own)
        });
        let (best, fit, _) = fits.max_by(|one, other| one.2.total_cmp(&other.2))?;
        let (hit, _) = scored(best).into_iter().max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        Some((hit, fit * familiarity))
    }
}
