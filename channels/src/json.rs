//! Reads JSON in which any field may be missing or of another type, so that one odd field loses nothing else.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// Any escape, with half of a surrogate pair captured.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)"));

#[expect(clippy::unwrap_used, reason = "the patterns are constants, and tests use each one")]
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

/// Half an emoji, as a client leaves it when it cuts a text, is replaced.
pub(crate) fn parse(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(body).ok().or_else(|| {
        let mend = |found: &Captures<'_>| found.get(1).map_or(found.get_match().as_str(), |_| "\u{fffd}").to_owned();
        serde_json::from_str(&ESCAPE.replace_all(&String::from_utf8_lossy(body), mend)).ok()
    })
}

/// Each `path` is keys with `/` between them.
pub(crate) trait Fields {
    fn at(&self, path: &str) -> &Value;

    fn has(&self, path: &str) -> bool {
        !matches!(self.at(path), Value::Null | Value::Bool(false))
    }

    /// A number, or a string that is not blank.
    fn text(&self, path: &str) -> Option<String> {
        match self.at(path) {
            Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    fn word(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    fn number(&self, path: &str) -> Option<i64> {
        self.text(path)?.parse().ok()
    }

    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map(Vec::as_slice).unwrap_or_default()
    }
}

impl Fields for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('/').try_fold(self, Value::get).unwrap_or(&Value::Null)
    }
}
