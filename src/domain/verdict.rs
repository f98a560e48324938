//! A model's yes or no. Whatever is not plainly a yes is none.

/// Whether the answer is one of `words` and nothing else, but for marks around it.
pub fn is_only(answer: &str, words: &[&str]) -> bool {
    let bare = answer.trim_matches(|each: char| each.is_whitespace() || "*_`#\"'.!".contains(each));
    words.iter().any(|word| bare.eq_ignore_ascii_case(word))
}

pub fn opens_with(answer: &str, words: &[&str]) -> bool {
    answer.split(|each: char| !each.is_alphabetic()).find(|word| !word.is_empty()).is_some_and(|first| is_only(first, words))
}

/// A judge's `PASS` or `FAIL`, which its reason may follow.
pub fn passes(answer: &str) -> Option<bool> {
    opens_with(answer, &["pass", "fail"]).then(|| opens_with(answer, &["pass"]))
}
