//! Finding `@Name` in a message. A name may have several words, and its case does not matter.

use crate::domain::text::one_line;

use std::ops::Range;

/// A mention after one of these is as much addressed as the one before it.
const JOINING_WORDS: &[&str] = &["and", "then", "or", "also", "und", "dann", "y", "e", "et", "puis"];

/// The dot in a number or an address is none.
const CLAUSE_ENDS: &[&str] = &[". ", "? ", "! ", ";", "\n", "。"];

pub struct Mention {
    /// With its `@`.
    pub span: Range<usize>,
    /// Its place among the names.
    pub name: usize,
}

pub fn folded(name: &str) -> String {
    one_line(name).to_lowercase()
}

/// Of two names that fit, the longer one is meant. The `@` of a mail address is none.
pub fn all(text: &str, names: &[&str]) -> Vec<Mention> {
    let (names, mut found) = (Vec::from_iter(names.iter().map(|name| folded(name))), Vec::<Mention>::new());
    for (start, _) in text.match_indices('@') {
        let (before, rest) = (text.split_at(start).0, text.split_at(start + 1).1);
        let is_free = !before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '/')
            && found.last().is_none_or(|last| last.span.end <= start);
        let fitting = names
            .iter()
            .enumerate()
            .filter(|_| is_free)
            .filter_map(|(place, name)| Some((length_of(name, rest)?, std::cmp::Reverse(place))));
        found.extend(fitting.max().map(|(length, place)| Mention { span: start..start + 1 + length, name: place.0 }));
    }
    found
}

/// The bytes at the start of `text` that spell `name`, if a word ends there.
fn length_of(name: &str, text: &str) -> Option<usize> {
    let mut wanted = name.chars().peekable();
    for (at, each) in text.char_indices() {
        if wanted.peek().is_none() {
            return (!each.is_ascii_alphanumeric() && !each.is_lowercase() && !each.is_uppercase() && at > 0).then_some(at);
        }
        let each = if each.is_whitespace() && each != '\n' { ' ' } else { each };
        // A sigma has another form at a word's end.
        let same = |one: char, other: char| one == other || (one, other) == ('σ', 'ς');
        each.to_lowercase().all(|lower| wanted.next().is_some_and(|next| same(lower, next))).then_some(())?;
    }
    (wanted.peek().is_none() && !text.is_empty()).then_some(text.len())
}

/// Those who are asked to speak, each once. In "@a work with @b", b is only spoken of.
pub fn addressed(text: &str, names: &[&str]) -> Vec<usize> {
    let (mut addressed, mut last) = (Vec::new(), None::<(usize, bool)>);
    for Mention { span, name } in all(text, names) {
        let is_addressed = last.is_none_or(|(end, was_addressed)| {
            let between = text.get(end..span.start).unwrap_or_default();
            let clause =
                CLAUSE_ENDS.iter().filter_map(|end| between.rsplit(end).next()).min_by_key(|rest| rest.len()).unwrap_or_default();
            let word = clause
                .rsplit(',')
                .next()
                .unwrap_or_default()
                .split(|each: char| !each.is_alphanumeric())
                .rfind(|word| !word.is_empty());
            clause.len() < between.len()
                || (was_addressed && word.is_none_or(|word| JOINING_WORDS.contains(&word.to_lowercase().as_str())))
        });
        last = Some((span.end, is_addressed));
        addressed.extend(Some(name).filter(|name| is_addressed && !addressed.contains(name)));
    }
    addressed
}

/// `text` without the mentions that open it.
pub fn without_address<'a>(text: &'a str, names: &[&str]) -> &'a str {
    let is_gap = |each: char| each.is_whitespace() || ",:".contains(each);
    let mut end = 0;
    for Mention { span, .. } in all(text, names) {
        if text.get(end..span.start).is_some_and(|between| between.chars().all(is_gap)) {
            end = span.end;
        }
    }
    Some(text.split_at(end).1.trim_start_matches(is_gap)).filter(|rest| !rest.is_empty()).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 4] = ["Front", "Front desk", "Ärger", "b"];

    #[test]
    fn who_is_addressed() {
        for (text, expected) in [
            ("@b, @FRONT DESK and @ärger: go", &[3, 1, 2][..]),
            ("Hello @front desks", &[0]),
            ("@b work with @Front and @Ärger", &[3]),
            ("@b check it, and @Front tell them. Thanks @Ärger", &[3, 0, 2]),
            ("**@b** @b", &[3]),
            ("write to help@b.example or @bob or @", &[]),
        ] {
            assert_eq!(addressed(text, &NAMES), expected, "{text}");
        }
    }

    #[test]
    fn mentions_are_in_order_and_spell_their_names() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let pieces = ["@", "@", "front", " DESK", "Ä", "rger", "b", " ", ".", "İ", "\u{a0}", "é"];
            let text = String::from_iter((0..rng.usize(..12)).filter_map(|_| rng.choice(pieces)));
            let found = all(&text, &NAMES);
            assert!(found.is_sorted_by(|one, next| one.span.end <= next.span.start), "{text}");
            for Mention { span, name } in found {
                assert_eq!(text.get(span).map(folded), NAMES.get(name).map(|name| format!("@{}", folded(name))), "{text}");
            }
            assert!(text.ends_with(without_address(&text, &NAMES)));
        }
    }
}
