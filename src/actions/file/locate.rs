//! Words a fault for the file's author: the line, the key and the mend. The line itself is never quoted,
//! since it may hold a secret.

use toml::de::{DeTable, DeValue};

use super::Fault;
use crate::domain::problem::{Problem, nearest};

/// serde's words, and the file's.
const PLAIN_WORDS: &[(&str, &str)] = &[
    ("invalid type: ", "this is "),
    ("invalid value: ", "this is "),
    ("unknown variant", "there is no"),
    (", expected ", "; use "),
    ("use usize", "use a whole number, 0 or more"),
    ("use u64", "use a whole number, 0 or more"),
    ("use a nonzero u32", "use a whole number, 1 or more"),
    ("use a boolean", "use true or false, without quotes"),
    ("use a string", "use text in quotes"),
    ("use a sequence", "use a list in [ ]"),
    ("use struct Limits", "use a table in { }"),
    ("use a map", "use a table"),
    ("this is sequence", "this is a list"),
    ("this is map", "this is a table"),
];

pub fn describe(name: &str, text: &str, fault: &Fault) -> String {
    match fault {
        Fault::Syntax(error) => {
            let line = line_at(text, error.span().map_or(0, |span| span.start));
            let written = text.lines().nth(line - 1).unwrap_or_default();
            let key =
                written.split_once('=').map(|(key, _)| key.trim()).filter(|key| crate::domain::setup::check_key(key).is_ok());
            let mend = if written.contains(['“', '”', '‘', '’']) {
                "; if these are curly quotes, use straight ones"
            } else if written.contains('\u{a0}') {
                "; this line has a no-break space, so type its spaces again"
            } else if error.message().contains("duplicate key") {
                "; this name stands further up too, so keep one"
            } else if text.lines().take(line).skip(line.saturating_sub(2)).any(|line| line.matches('"').count() == 1) {
                "; a quote is open here or in the line above, and text of several lines needs three: \"\"\""
            } else {
                ""
            };
            format!("{name}:{line}: {}{}{mend}", key.map(|key| format!("{key}: ")).unwrap_or_default(), error.message())
        }
        Fault::Content(Problem { path, message }) => {
            let line = offset_of(text, path).map(|offset| format!(":{}", line_at(text, offset))).unwrap_or_default();
            let key = if path.is_empty() { String::new() } else { format!("{}: ", path.join(".")) };
            format!("{name}{line}: {key}{}", reword(message))
        }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// Where the key stands, or the nearest table around it.
fn offset_of(text: &str, path: &[String]) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut value, mut offset) = (&root, path.is_empty().then_some(0));
    for segment in path {
        let inner = match value {
            DeValue::Table(table) => table.get_key_value(segment.as_str()).map(|(key, inner)| (key.span().start, inner)),
            DeValue::Array(items) => {
                segment.parse().ok().and_then(|at: usize| items.get(at)).map(|item| (item.span().start, item))
            }
            _ => None,
        };
        let Some((start, inner)) = inner else { break };
        (value, offset) = (inner.get_ref(), Some(start));
    }
    offset
}

fn reword(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(missing) if message.starts_with("missing field") => format!("`{missing}` is missing; add it"),
        Some(unknown) if message.starts_with("unknown field") => match nearest(unknown, names.clone()) {
            Some(meant) => format!("there is no such key; did you mean `{meant}`?"),
            None => format!("there is no such key; remove it, or use one of {}", names.collect::<Vec<_>>().join(", ")),
        },
        _ if ["invalid ", "unknown variant"].iter().any(|start| message.starts_with(start)) => {
            PLAIN_WORDS.iter().fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours))
        }
        _ => message.to_owned(),
    }
}
