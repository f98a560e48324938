use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub const NOT_UNICODE: &str = "it is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")";
const CUT: &str = "…";
const WORD_BYTES: usize = 100;
const ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';
const END_OF_LATIN: char = '\u{250}';

/// At most `most` bytes of `text`, with a mark where the rest was cut.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match most.checked_sub(CUT.len()) {
        _ if text.len() <= most => text.into(),
        Some(kept) => format!("{}{CUT}", text.split_at(text.floor_char_boundary(kept)).0).into(),
        None => "".into(),
    }
}

/// At most `most` bytes of `text`, cut in the middle: a long message tends to end in its question.
pub fn clip_middle(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    let (_, tail) = text.split_at(text.ceil_char_boundary(text.len() - most / 2));
    format!("{}{tail}", clip(text, most - tail.len())).into()
}

/// PostgreSQL refuses the NUL character, so neither database gets it.
pub fn storable(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }
}

/// A file's text with plain line ends. It is UTF-8, or what its byte order mark says.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed && !text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// One that a person typed, for the gateway to call.
pub fn web_address(text: &str) -> Result<url::Url, &'static str> {
    let parsed = url::Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https") && text.len() <= 2_000);
    let url = parsed.ok_or("write a whole address, which starts with https://")?;
    if url.username().is_empty() && url.password().is_none() {
        Ok(url)
    } else {
        Err("leave the user name and password out of the address")
    }
}

pub fn duration(ms: i64) -> String {
    match ms {
        ..1_000 => format!("{ms} ms"),
        1_000..120_000 => format!("{}.{} s", ms / 1_000, ms % 1_000 / 100),
        120_000..7_200_000 => format!("{} min", ms / 60_000),
        _ => format!("{} h", ms / 3_600_000),
    }
}

/// With a comma between thousands.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// The words by which a text is found, each once and [`folded`].
pub fn search_words(text: &str) -> String {
    let text = folded(text);
    let pieces = text.unicode_words().flat_map(|word| word.split(|each: char| !each.is_alphanumeric()));
    let words: BTreeSet<_> = pieces.filter(|word| (1..=WORD_BYTES).contains(&word.len())).collect();
    Vec::from_iter(words).join(" ")
}

/// In lower case and without accents, whichever way they were typed.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::with_capacity(text.len());
    for each in text.chars().flat_map(char::to_lowercase).nfd().filter(|each| !ACCENTS.contains(each)).nfc() {
        // Such as ß and ø. A few would turn into quotes and other signs.
        let latin = deunicode::deunicode_char(each).filter(|_| each.is_alphabetic() && each < END_OF_LATIN);
        match latin.filter(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_alphabetic())) {
            Some(latin) => plain.extend(latin.chars().map(|letter| letter.to_ascii_lowercase())),
            None => plain.push(if each == 'ς' { 'σ' } else { each }),
        }
    }
    plain
}

/// With one space between its words.
pub fn one_line(text: &str) -> String {
    storable(Vec::from_iter(text.split_whitespace()).join(" "))
}
