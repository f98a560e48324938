//! An agent's documents: read into passages, and searched.

mod index;
mod markdown;
mod table;
mod words;

use std::path::Path;

pub use self::index::{Hit, Index};
pub use self::words::terms;
use crate::domain::knowledge::Passage;
use crate::domain::text::{NOT_UNICODE, decode};

/// Some ten times a large help centre.
pub const MOST_FILE_BYTES: u64 = 64 << 20;

/// Reads a file into passages, or says why not and how to mend it.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Passage>, String> {
    let text = decode(bytes).ok_or(NOT_UNICODE)?;
    let path = Path::new(name);
    let passages = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "md" | "markdown" | "txt" => markdown::passages(&path.file_stem().unwrap_or_default().to_string_lossy(), &text),
        "csv" | "tsv" => table::passages(&text)?,
        _ => return Err("this kind of file can't be read; use Markdown (.md) or CSV (.csv)".to_owned()),
    };
    if passages.is_empty() { Err("it holds no answers; write some, or take it off the list".to_owned()) } else { Ok(passages) }
}
