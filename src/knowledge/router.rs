//! Picks the one specialist that a question is for, where that is clear.

use std::cmp::Reverse;

use super::classifier::{Classifier, Verdict};
use super::gist::{gist, has_subject};
use super::parts;
use crate::domain::knowledge::Passage;
use crate::domain::text::clip;

/// An answer with so many example questions is learned as a subject of its own, which sharpens its specialist's score.
const LEAST_PER_SUBJECT: usize = 5;
/// These bound the time and the memory that learning takes.
const MOST_SUBJECTS_EACH: usize = 32;
const MOST_EXAMPLES_EACH: usize = 5_000;
const TEXT_BYTES: usize = 300;
/// By how much the best must lead the second.
const LEAD: f32 = 0.35;
/// The same for a part of a message, to count as a second subject.
const PARTS_LEAD: f32 = 0.3;
const LEAST_FAMILIARITY: f32 = 0.25;

/// What one member is known for.
pub struct Lessons {
    pub hint: String,
    pub passages: Vec<Passage>,
}

pub struct Router {
    classifier: Classifier,
    /// For each subject, the place of its specialist. After the last specialist comes nobody.
    owners: Vec<usize>,
    specialists: usize,
}

impl Router {
    /// The last of `members` is the coordinator, whose questions are for nobody.
    /// `choices` are questions, each with the place of the one specialist that the coordinator asked, if it did just that.
    pub fn learn(members: &[Lessons], choices: &[(String, Option<usize>)]) -> Self {
        let nobody = members.len().saturating_sub(1);
        // Each owner's first subject is all that has no subject of its own.
        let (mut owners, mut examples) = (Vec::from_iter(0..=nobody), Vec::new());
        for (owner, Lessons { hint, passages }) in members.iter().enumerate() {
            let (mut passages, mut own) = (Vec::from_iter(passages), Vec::new());
            passages.sort_by_key(|passage| Reverse(passage.titles.len()));
            for (place, Passage { titles, text, .. }) in passages.into_iter().enumerate() {
                let is_subject = place < MOST_SUBJECTS_EACH && titles.len() >= LEAST_PER_SUBJECT;
                owners.extend(is_subject.then_some(owner));
                let subject = if is_subject { owners.len() - 1 } else { owner };
                let start = (!is_subject).then(|| clip(text, TEXT_BYTES));
                own.extend(titles.iter().map(|title| title.into()).chain(start).map(|example| (subject, example)));
            }
            let stride = own.len() / MOST_EXAMPLES_EACH + 1;
            examples.extend(own.into_iter().step_by(stride).chain([(owner, hint.into())]));
        }
        examples.extend(choices.iter().map(|(question, owner)| (owner.unwrap_or(nobody), gist(question).into())));
        let classes = |subject: usize| [subject, owners.len() + owners.get(subject).unwrap_or(&nobody)];
        let examples = Vec::from_iter(examples.iter().map(|(subject, text)| (classes(*subject), &**text)));
        Self { classifier: Classifier::train(&examples, owners.len() + nobody + 1), owners, specialists: nobody }
    }

    /// None for a greeting, for several subjects, and wherever it is not sure.
    pub fn pick(&self, message: &str) -> Option<usize> {
        let message = &Some(gist(message)).filter(|gist| has_subject(gist))?;
        let owner = self.sure_of(message, LEAD).filter(|owner| *owner < self.specialists)?;
        let parts = parts(message);
        let is_for_another =
            |part: &&str| self.sure_of(part, PARTS_LEAD).is_some_and(|other| other != owner && other < self.specialists);
        (parts.len() < 2 || !parts.iter().any(is_for_another)).then_some(owner)
    }

    fn sure_of(&self, text: &str, lead: f32) -> Option<usize> {
        let Verdict { scores, familiarity } = self.classifier.judge(text);
        let (of_subjects, of_owners) = scores.split_at_checked(self.owners.len())?;
        let fit = |(owner, own): (usize, &f32)| {
            let subjects = self.owners.iter().zip(of_subjects).filter(|(each, _)| **each == owner);
            (owner, f32::midpoint(*own, subjects.map(|(_, score)| score.max(0.0).powi(2)).sum::<f32>().sqrt()))
        };
        let mut fits = Vec::from_iter(of_owners.iter().enumerate().map(fit));
        fits.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let [(owner, best), (_, second)] = fits.first_chunk()?;
        (best - second.max(0.0) >= lead && familiarity >= LEAST_FAMILIARITY).then_some(*owner)
    }
}
