//! A model's yes or no. Whatever is not plainly a yes is none.

/// The answer's first line is `word` and nothing else, but for marks around it.
pub fn opens_with(answer: &str, words: &[&str]) -> bool {
    let first = answer.trim().lines().next().unwrap_or_default();
    let bare = first.trim_matches(|each: char| each.is_whitespace() || "*_`#\"'.!:".contains(each));
    words.iter().any(|word| bare.eq_ignore_ascii_case(word))
}

/// A judge's `PASS` or `FAIL`, which its reason may follow on the same line.
pub fn passes(answer: &str) -> Option<bool> {
    let first = answer.split(|each: char| !each.is_alphabetic()).find(|word| !word.is_empty())?;
    match first.to_lowercase().as_str() {
        "pass" => Some(true),
        "fail" => Some(false),
        _ => None,
    }
}
