//! A PDF's lines as plain text. The library's own Markdown takes short sentences for headings.

use std::collections::HashSet;

use pdf_inspector::extractor::{ItemType, TextLine, group_into_lines};
use pdf_inspector::{PdfError, classify_pdf_mem, extract_text_with_positions_mem};

use super::{Document, damaged, markdown, plain};

const PASSWORD: &str = "it has a password; save a copy without one";
const SCAN: &str = "it has no text that can be read, like a scan; run text recognition (OCR) on it first";
/// In heights of a line's letters.
const PARAGRAPH_GAP: f32 = 1.7;

pub(super) fn read(title: &str, bytes: &[u8]) -> Result<Document, String> {
    let why = |error| if let PdfError::Encrypted = error { PASSWORD.to_owned() } else { damaged(error) };
    let (pages, mut items) =
        (classify_pdf_mem(bytes).map_err(why)?.page_count, extract_text_with_positions_mem(bytes).map_err(why)?);
    items.retain(|item| matches!(item.item_type, ItemType::Text));
    let with_text: HashSet<_> =
        items.iter().filter(|item| item.text.contains(char::is_alphanumeric)).map(|item| item.page).collect();
    if with_text.is_empty() {
        return Err(SCAN.to_owned());
    }
    let (lines, mut text) = (group_into_lines(items), String::new());
    for (place, line) in lines.iter().enumerate() {
        let goes_on = lines.get(place + 1).is_some_and(|next| is_one_paragraph(line, next));
        text.extend([line.text().as_str(), if goes_on { "\n" } else { "\n\n" }]);
    }
    let mut document = Document { passages: markdown::passages(title, &plain::with_headings(&text)), ..Document::default() };
    let blank = Vec::from_iter((1..=pages).filter(|page| !with_text.contains(page)).map(|page| page.to_string()));
    if !blank.is_empty() {
        document.remark = format!("these pages have no text that can be read, and may be scans: {}", blank.join(", "));
    }
    Ok(document)
}

fn is_one_paragraph(line: &TextLine, next: &TextLine) -> bool {
    let size = |line: &TextLine| line.items.iter().map(|item| item.font_size).fold(0.0, f32::max);
    line.page == next.page
        && (size(line) - size(next)).abs() < 1.0
        && (0.0..size(line) * PARAGRAPH_GAP).contains(&(line.y - next.y))
}
