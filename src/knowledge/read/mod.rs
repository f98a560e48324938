//! Files into passages. Each error says why not, and how to mend it.

mod docx;
mod hidden_cells;
mod html;
mod isolated;
mod markdown;
mod pdf;
mod plain;
mod table;
mod xlsx;
pub(super) mod xml;

use std::io::Cursor;
use std::path::Path;

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::isolated::{COMMAND, Reader, serve};
use crate::domain::knowledge::Passage;
use crate::domain::text::{NOT_UNICODE, decode, storable};

/// Some ten times a large help centre.
pub const MOST_FILE_BYTES: u64 = 64 << 20;
pub const MOST_PASSAGES: usize = 200_000;
const MOST_UNPACKED_BYTES: u128 = 256 << 20;
pub const ENDINGS: &str = ".md,.markdown,.txt,.html,.htm,.pdf,.docx,.csv,.tsv,.xlsx";
/// Office wraps a file that has a password in its old format, which starts so.
const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub passages: Vec<Passage>,
    /// What was passed over.
    pub remark: String,
    /// Those of a page from the web.
    pub links: Vec<Url>,
}

/// In this process, so only for text that was typed. `address` is that of a page from the web, which may be empty.
pub fn read(name: &str, bytes: &[u8], address: Option<&Url>) -> Result<Document, String> {
    let (path, text) = (Path::new(name), || decode(bytes).ok_or(NOT_UNICODE));
    let title = &path.file_stem().unwrap_or_default().to_string_lossy();
    let of = |passages| Document { passages, ..Document::default() };
    let mut document = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "md" | "markdown" => of(markdown::passages(title, &text()?)),
        "txt" => of(markdown::passages(title, &plain::with_headings(&text()?))),
        "html" | "htm" => html::read(title, &text()?, address)?,
        "csv" | "tsv" => table::read(&text()?)?,
        "pdf" => pdf::read(title, bytes)?,
        "docx" => of(markdown::passages(title, &docx::markdown(unpack(bytes)?)?)),
        "xlsx" => xlsx::read(bytes, unpack(bytes)?)?,
        _ => return Err("this kind of file can't be read; use Markdown, text, HTML, PDF, DOCX, CSV or XLSX".to_owned()),
    };
    for passage in &mut document.passages {
        passage.titles.iter_mut().chain([&mut passage.text]).for_each(|text| *text = storable(std::mem::take(text)));
        passage.url = address.map(Url::to_string);
    }
    match document.passages.len() {
        0 if address.is_none() => Err("it holds no answers; write some, or leave it out".to_owned()),
        ..=MOST_PASSAGES => Ok(document),
        _ => Err(format!("it has more than {MOST_PASSAGES} passages; split it")),
    }
}

fn unpack(bytes: &[u8]) -> Result<zip::ZipArchive<Cursor<&[u8]>>, String> {
    if bytes.starts_with(OLD_OFFICE) {
        return Err("it has a password, or is in Office's old format; save a copy as DOCX or XLSX, with no password".to_owned());
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let sizes = (0..archive.len()).map(|place| archive.by_index_raw(place).map(|file| u128::from(file.size())));
    if sizes.sum::<Result<u128, _>>().map_err(damaged)? > MOST_UNPACKED_BYTES {
        return Err(format!("it unpacks to more than {} MB; split it", MOST_UNPACKED_BYTES >> 20));
    }
    Ok(archive)
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged, or is not what its name says ({error}); save it again")
}
