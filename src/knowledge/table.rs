//! A table of questions and answers, as spreadsheets save it. Rows with the same answer are one passage.

use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord};

use crate::domain::knowledge::Passage;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Room for a title and notes above the header.
const HEADER_WITHIN_ROWS: usize = 20;

pub(super) fn passages(text: &str) -> Result<Vec<Passage>, String> {
    for delimiter in DELIMITERS {
        let mut rows = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
            .into_records();
        if let Some(header) = rows.by_ref().take(HEADER_WITHIN_ROWS).flatten().find_map(|row| Header::of(&row)) {
            return header.read(rows, text);
        }
    }
    Err("it has no `question` and `answer` columns; name them in a header row".to_owned())
}

struct Header {
    question: usize,
    answer: usize,
    /// Up to the last column that has a name.
    width: usize,
}

impl Header {
    fn of(row: &StringRecord) -> Option<Self> {
        let names: Vec<_> = row.iter().map(|cell| cell.trim().trim_matches('"').to_lowercase()).collect();
        let column = |name: &str| names.iter().position(|cell| cell.strip_suffix('s').unwrap_or(cell) == name);
        Some(Self {
            question: column("question")?,
            answer: column("answer")?,
            width: names.iter().rposition(|name| !name.is_empty())? + 1,
        })
    }

    fn read(&self, rows: impl Iterator<Item = csv::Result<StringRecord>>, text: &str) -> Result<Vec<Passage>, String> {
        let (mut passages, mut places) = (Vec::<Passage>::new(), HashMap::new());
        let mut rows = rows.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?.into_iter().peekable();
        while let Some(row) = rows.next() {
            let line = row.position().map_or(0, csv::Position::line);
            // The reader lets a quote that is never closed swallow the rows after it.
            let written = text.get(offset(&row)..rows.peek().map_or(text.len(), offset)).unwrap_or_default().trim();
            if written.contains('\n') && written.matches('"').count() % 2 == 1 {
                return Err(format!("line {line} opens a quote that is never closed; close it"));
            }
            let cell = |column| row.get(column).unwrap_or_default().trim();
            if row.iter().skip(self.width).any(|extra| !extra.trim().is_empty()) {
                return Err(format!(
                    "line {line} has more cells than the header; put quotes around text that holds the separator, with no space before them"
                ));
            }
            match (cell(self.question), cell(self.answer)) {
                ("", "") => {}
                _ if Self::of(&row).is_some() => {}
                ("", _) => return Err(format!("line {line} has no question; write one, or remove the row")),
                (_, "") => return Err(format!("line {line} has no answer; write one, or remove the row")),
                (question, answer) => {
                    let place = *places.entry(answer.to_owned()).or_insert(passages.len());
                    match passages.get_mut(place) {
                        Some(passage) => passage.titles.push(question.to_owned()),
                        None => passages.push(Passage { titles: vec![question.to_owned()], text: answer.to_owned() }),
                    }
                }
            }
        }
        Ok(passages)
    }
}

fn offset(row: &StringRecord) -> usize {
    row.position().and_then(|position| position.byte().try_into().ok()).unwrap_or_default()
}
