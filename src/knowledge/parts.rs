//! A message may raise several subjects.

const MOST_PARTS: usize = 16;
const JOINING_WORDS: &[&str] = &[" and ", " also ", " but ", " plus ", "; ", ", "];

/// Sentences, cut again at joining words where both sides say enough to stand alone.
pub fn parts(message: &str) -> Vec<&str> {
    let sentences: Vec<_> = unicode_segmentation::UnicodeSegmentation::unicode_sentences(message).take(MOST_PARTS).collect();
    let parts = JOINING_WORDS.iter().fold(sentences, |parts, word| {
        let cut = |part: &'_ str| part.split(word).all(|side| side.split_whitespace().nth(2).is_some());
        parts.into_iter().flat_map(|part| if cut(part) { part.split(word).collect() } else { vec![part] }).collect()
    });
    parts.into_iter().take(MOST_PARTS).map(str::trim).collect()
}
