use std::borrow::Cow;

const CUT: &str = "…";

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

pub fn duration(ms: i64) -> String {
    if ms < 1_000 { format!("{ms} ms") } else { format!("{}.{} s", ms / 1_000, ms % 1_000 / 100) }
}

/// With a comma between thousands.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}
