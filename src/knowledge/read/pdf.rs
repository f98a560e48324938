use pdf_extract::{PlainTextOutput, output_doc_page};

use super::{Document, damaged, markdown, plain};

const PASSWORD: &str = "it has a password; save a copy without one";
const SCAN: &str = "it has no text, only pictures, as a scan does; run text recognition (OCR) on it first";

pub(super) fn read(title: &str, bytes: &[u8]) -> Result<Document, String> {
    // One that opens with no password is decrypted as it loads.
    let pdf = pdf_extract::Document::load_mem(bytes).map_err(damaged)?;
    if pdf.is_encrypted() {
        return Err(PASSWORD.to_owned());
    }
    let (mut text, mut blank) = (String::new(), Vec::new());
    for number in pdf.get_pages().into_keys() {
        let mut page = String::new();
        output_doc_page(&pdf, &mut PlainTextOutput::new(&mut page), number)
            .map_err(|error| damaged(format!("page {number}: {error}")))?;
        blank.extend((!page.contains(char::is_alphanumeric)).then(|| number.to_string()));
        text.extend([&page, "\n\n"]);
    }
    if !text.contains(char::is_alphanumeric) {
        return Err(SCAN.to_owned());
    }
    let remark = if blank.is_empty() {
        String::new()
    } else {
        format!("these pages have no text, and may be scans: {}", blank.join(", "))
    };
    Ok(Document { passages: markdown::passages(title, &plain::with_headings(&text)), remark, ..Document::default() })
}
