//! Which passages answer a message. A message may raise several subjects, so each part is looked up alone.

use crate::knowledge::{Hit, Index, terms};

const MOST_PARTS: usize = 16;
const MOST_PASSAGES: usize = 3;
const CANDIDATES: usize = 3;
const JOINING_WORDS: &[&str] = &[" and ", " also ", " but ", " plus ", "; ", ", "];

pub(super) struct Match<'a> {
    /// The part of the message that it answers.
    pub part: &'a str,
    pub hit: Hit<'a>,
}

pub(super) fn matches<'a>(index: &'a Index, message: &'a str, owner: Option<&str>) -> Vec<Match<'a>> {
    let look_up = |part: &'a str| {
        let asked = terms(part);
        index.search(part, owner, CANDIDATES).into_iter().find(|hit| answers(hit, &asked)).map(|hit| Match { part, hit })
    };
    let mut found: Vec<Match<'a>> = Vec::new();
    for each in parts(message).into_iter().take(MOST_PARTS).filter_map(look_up) {
        if found.len() < MOST_PASSAGES && !found.iter().any(|earlier| earlier.hit.passage == each.hit.passage) {
            found.push(each);
        }
    }
    if found.is_empty() { look_up(message).into_iter().collect() } else { found }
}

/// Sentences, cut again at joining words where both sides say enough to stand alone.
fn parts(message: &str) -> Vec<&str> {
    let sentences: Vec<_> = unicode_segmentation::UnicodeSegmentation::unicode_sentences(message).take(MOST_PARTS).collect();
    let parts = JOINING_WORDS.iter().fold(sentences, |parts, word| {
        let cut = |part: &'_ str| part.split(word).all(|side| side.split_whitespace().nth(2).is_some());
        parts.into_iter().flat_map(|part| if cut(part) { part.split(word).collect() } else { vec![part] }).collect()
    });
    parts.into_iter().map(str::trim).collect()
}

/// BM25 ranks, but finds something for nearly any question. A passage counts as an answer when most of
/// what was asked stands in it, or when most of its title was asked.
fn answers(hit: &Hit<'_>, asked: &[String]) -> bool {
    let (title, whole) = (terms(hit.title), terms(&format!("{} {}", hit.title, hit.passage.text)));
    let shared = |terms: &[String]| asked.iter().filter(|term| terms.binary_search(term).is_ok()).count();
    let (in_title, anywhere) = (shared(&title), shared(&whole));
    let most_of_question = if in_title * 2 >= title.len().max(1) {
        anywhere * 2 > asked.len()
    } else if in_title > 0 {
        anywhere == asked.len() || anywhere * 4 >= asked.len() * 3
    } else {
        anywhere >= 2 && anywhere * 4 >= asked.len() * 3
    };
    let most_of_title = in_title * 3 >= title.len() * 2 && in_title > 0 && anywhere * 3 >= asked.len().min(6);
    most_of_question || most_of_title
}
