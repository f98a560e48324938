//! A Word document's headings, paragraphs, lists and tables. Deleted and hidden text is left out.

use std::collections::HashMap;
use std::io::{Cursor, read_to_string};

use super::xml::{Event, attribute, walk};
use super::{damaged, plain};

/// What these hold is not on the page, or stands elsewhere too.
const SKIPPED: [&str; 5] = ["del", "moveFrom", "Fallback", "pPrChange", "tabs"];

#[derive(Default)]
struct Writer {
    markdown: String,
    paragraph: String,
    marker: String,
    /// The open table's header, and the rows since it was last written.
    rows: Vec<String>,
    row: Vec<String>,
    tables: usize,
    skipping: usize,
    is_text: bool,
    is_hidden: bool,
}

pub(super) fn markdown(mut archive: zip::ZipArchive<Cursor<&[u8]>>) -> Result<String, String> {
    let mut part = |name| read_to_string(archive.by_name(name).map_err(damaged)?).map_err(damaged);
    let (levels, mut writer) = (heading_levels(&part("word/styles.xml").unwrap_or_default())?, Writer::default());
    walk(&part("word/document.xml")?, |event| writer.take(&event, &levels)).map_err(damaged)?;
    Ok(writer.markdown)
}

/// By the style's id, which is in the author's language. Its name is always English.
fn heading_levels(styles: &str) -> Result<HashMap<String, usize>, String> {
    let (mut levels, mut id) = (HashMap::new(), None);
    let visit = |event: Event<'_>| match event {
        Event::Open("style", tag) => id = attribute(tag, "styleId"),
        Event::Open("name", tag) => {
            let level = attribute(tag, "val").and_then(|name| name.to_lowercase().strip_prefix("heading ")?.parse().ok());
            levels.extend(id.take().zip(level));
        }
        _ => {}
    };
    walk(styles, visit).map_err(damaged).map(|()| levels)
}

impl Writer {
    fn take(&mut self, event: &Event<'_>, levels: &HashMap<String, usize>) {
        match *event {
            Event::Open(name, _) if SKIPPED.contains(&name) => self.skipping += 1,
            Event::Close(name) if SKIPPED.contains(&name) => self.skipping -= 1,
            _ if self.skipping > 0 => {}
            Event::Open("pStyle", tag) => {
                let level = attribute(tag, "val").and_then(|style| levels.get(&style).copied());
                self.marker = level.map(|level| "#".repeat(level.min(6)) + " ").unwrap_or_default();
            }
            Event::Open("numPr", _) if self.marker.is_empty() => self.marker.push_str("- "),
            Event::Open("r", _) => self.is_hidden = false,
            Event::Open("vanish", tag) => self.is_hidden = !matches!(attribute(tag, "val").as_deref(), Some("0" | "false")),
            Event::Open("t", _) => self.is_text = !self.is_hidden,
            Event::Close("t") => self.is_text = false,
            Event::Text(text) if self.is_text => self.paragraph.push_str(text),
            Event::Open("tab", _) => self.paragraph.push(' '),
            Event::Open("noBreakHyphen", _) => self.paragraph.push('-'),
            Event::Open("br" | "cr", _) => self.paragraph.push('\n'),
            Event::Open("tbl", _) => self.tables += 1,
            Event::Close("tbl") => self.close_table(),
            Event::Close("tc") if self.tables == 1 => {
                self.row.push(std::mem::take(&mut self.paragraph).trim().replace('\n', " "))
            }
            Event::Close("tr") if self.tables == 1 => self.close_row(),
            Event::Close("p") if self.tables > 0 => self.paragraph.push(' '),
            Event::Close("p") => self.close_paragraph(),
            _ => {}
        }
    }

    fn close_paragraph(&mut self) {
        let (paragraph, marker) = (std::mem::take(&mut self.paragraph), std::mem::take(&mut self.marker));
        match paragraph.trim() {
            "" => {}
            text if marker.is_empty() && plain::is_question(text) => self.markdown.extend(["###### ", text, "\n\n"]),
            text => self.markdown.extend([&marker, text, "\n\n"]),
        }
    }

    /// A long table is cut into several passages, so its header is repeated now and then.
    fn close_row(&mut self) {
        const ROWS_PER_HEADER: usize = 10;
        let row = std::mem::take(&mut self.row).join(" | ");
        if self.rows.len() == ROWS_PER_HEADER {
            self.rows.truncate(1);
            self.markdown.extend(["\n", &self.rows.concat(), "\n"]);
        }
        self.markdown.extend([&row, "\n"]);
        self.rows.push(row);
    }

    fn close_table(&mut self) {
        self.tables -= 1;
        if self.tables == 0 {
            (self.rows, self.marker) = Default::default();
            self.markdown.push('\n');
        }
    }
}
