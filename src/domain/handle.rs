//! Mail addresses, phone numbers and platforms' ids in text that nothing could parse.

use std::collections::BTreeSet;

const MOST: usize = 2_000;
const LONGEST_BYTES: usize = 254;
const LEAST_DIGITS: usize = 5;

/// The form in which handles are compared.
pub fn plain(handle: &str) -> String {
    handle.trim_matches(|each: char| !each.is_alphanumeric()).to_lowercase()
}

/// All that could be one, each once.
pub fn all_in(text: &str) -> BTreeSet<String> {
    let words = text.split(|each: char| !each.is_alphanumeric() && !"@._+-'".contains(each));
    let is_handle =
        |word: &String| word.contains('@') || word.bytes().rev().take_while(u8::is_ascii_digit).count() >= LEAST_DIGITS;
    let mut found = BTreeSet::new();
    for handle in words.filter(|word| (LEAST_DIGITS..=LONGEST_BYTES).contains(&word.len())).map(plain).filter(is_handle) {
        found.insert(handle);
        if found.len() == MOST {
            break;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn handles_are_found_whole_in_json_and_in_mail() {
        let text = r#"{"from":"+4915100000001","user":"DE.1349120865","n":12} rfc822;<Sam.O'Lee+x@Mail.example>. Bye"#;
        assert_eq!(Vec::from_iter(super::all_in(text)), ["4915100000001", "de.1349120865", "sam.o'lee+x@mail.example"]);
    }
}
