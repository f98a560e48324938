//! A linear classifier on words, pairs of words and runs of letters, for answers that have many example questions.

use std::collections::HashMap;

use num_traits::ToPrimitive;

use super::words::{is_filler, spaced};

const EPOCHS: u8 = 8;
const FIRST_RATE: f32 = 0.5;
const FILLER_WEIGHT: f32 = 0.8;
const LETTERS_WEIGHT: f32 = 0.5;
const MOST_WORDS: usize = 200;

/// A feature's number and its value.
type Features = Vec<(usize, f32)>;

pub(super) struct Classifier {
    /// Each feature's number, and how many examples have it.
    vocabulary: HashMap<String, (usize, f32)>,
    examples: f32,
    classes: usize,
    /// For each feature, one for each class.
    weights: Vec<f32>,
}

pub(super) struct Verdict {
    /// For each class: near 1 where it fits, and 0 or less where it does not.
    pub scores: Vec<f32>,
    /// From 0 to 1: how much the text is like any example at all.
    pub familiarity: f32,
}

impl Classifier {
    /// One class against the rest, with a squared hinge loss. An example is of two classes, and the same ones give the same weights.
    pub fn train(examples: &[([usize; 2], &str)], classes: usize) -> Self {
        let (raw, mut vocabulary) = (Vec::from_iter(examples.iter().map(|(_, text)| features(text))), HashMap::new());
        for (name, _) in raw.iter().flatten() {
            let next = vocabulary.len();
            vocabulary.entry(name.clone()).or_insert((next, 0.0)).1 += 1.0;
        }
        let mut weights = vec![0.0; vocabulary.len() * classes];
        let mut classifier =
            Self { vocabulary, examples: examples.len().to_f32().unwrap_or_default(), classes, weights: Vec::new() };
        let mut examples: Vec<_> = examples.iter().zip(raw).map(|((class, _), raw)| (*class, classifier.weigh(&raw))).collect();
        let mut random = fastrand::Rng::with_seed(0);
        for epoch in 0..EPOCHS {
            let rate = FIRST_RATE * (1.0 - f32::from(epoch) / f32::from(EPOCHS));
            random.shuffle(&mut examples);
            for (right, features) in &examples {
                let error =
                    |(class, score): (usize, f32)| if right.contains(&class) { (1.0 - score).max(0.0) } else { -score.max(0.0) };
                let errors: Vec<_> = scores(&weights, classes, features).into_iter().enumerate().map(error).collect();
                for (feature, value) in features {
                    let row = weights.get_mut(feature * classes..).unwrap_or_default();
                    row.iter_mut().zip(&errors).for_each(|(weight, error)| *weight += rate * value * error);
                }
            }
        }
        classifier.weights = weights;
        classifier
    }

    pub fn judge(&self, text: &str) -> Verdict {
        let features = self.weigh(&features(text));
        let known: f32 = features.iter().map(|(_, value)| value * value).sum();
        // A word is half familiar once this many examples have it.
        let half = (self.examples / 1_600.0).clamp(0.25, 5.0);
        let uses = words(text).into_iter().filter(|word| !is_filler(word) && !word.starts_with(char::is_numeric));
        let uses = uses.map(|word| self.vocabulary.get(&word).map_or(0.0, |(_, count)| *count));
        let (sum, count) = uses.fold((0.0, 0.0_f32), |(sum, count), uses| (sum + uses / (uses + half), count + 1.0));
        Verdict { scores: scores(&self.weights, self.classes, &features), familiarity: known * sum / count.max(1.0) }
    }

    /// TF-IDF of length 1. Unknown features count towards the length, which weakens every score of a strange text.
    fn weigh(&self, raw: &[(String, f32)]) -> Features {
        let weighed = raw.iter().map(|(name, weight)| {
            let (number, count) = self.vocabulary.get(name).copied().unzip();
            (number, weight * (1.0 + ((self.examples + 1.0) / (count.unwrap_or(0.0) + 1.0)).ln()))
        });
        let weighed: Vec<_> = weighed.collect();
        let length = weighed.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
        weighed.into_iter().filter_map(|(number, value)| Some((number?, value / length))).collect()
    }
}

fn scores(weights: &[f32], classes: usize, features: &Features) -> Vec<f32> {
    let mut scores = vec![0.0; classes];
    for (feature, value) in features {
        let row = weights.get(feature * classes..).unwrap_or_default();
        scores.iter_mut().zip(row).for_each(|(score, weight)| *score += weight * value);
    }
    scores
}

fn words(text: &str) -> Vec<String> {
    let text = spaced(text);
    text.split(|each: char| !each.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MOST_WORDS)
        .map(str::to_lowercase)
        .collect()
}

/// Each once, with its weight.
fn features(text: &str) -> Vec<(String, f32)> {
    let (words, mut features) = (words(text), Vec::new());
    let weight = |word: &str| if is_filler(word) { FILLER_WEIGHT } else { 1.0 };
    features.extend(words.iter().map(|word| (word.clone(), weight(word))));
    features.extend(words.array_windows().map(|[one, next]| (format!("{one} {next}"), f32::midpoint(weight(one), weight(next)))));
    for word in words.iter().filter(|word| !is_filler(word)) {
        let letters: Vec<_> = format!("<{word}>").chars().collect();
        let runs = letters.windows(3).chain(letters.windows(4));
        features.extend(runs.map(|run| (['#'].iter().chain(run).collect(), LETTERS_WEIGHT)));
    }
    features.sort_by(|(one, _), (other, _)| one.cmp(other));
    features.dedup_by(|(one, _), (other, _)| one == other);
    features
}
