//! In a table of questions and answers, rows with the same answer are one passage. In any other, each row is one.

use std::collections::HashMap;

use super::markdown::pieces;
use crate::domain::knowledge::Passage;
use crate::domain::table::{Columns, Row, with_any_columns};

const COLUMNS: Columns<2> =
    Columns { names: [&["question"], &["answer"]], suffice: |[question, answer]| question && answer, missing: "other columns" };

pub(super) fn passages(text: &str) -> Result<Vec<Passage>, String> {
    match COLUMNS.read(text) {
        Err(why) if why == COLUMNS.missing => records(text),
        table => answers(table?.rows),
    }
}

fn answers(rows: Vec<Row<2>>) -> Result<Vec<Passage>, String> {
    let (mut passages, mut places) = (Vec::<Passage>::new(), HashMap::new());
    for (line, [question, answer]) in rows {
        if let Some((what, _)) = [("question", &question), ("answer", &answer)].iter().find(|(_, cell)| cell.is_empty()) {
            return Err(format!("line {line} has no {what}; write one, or remove the row"));
        }
        let place = *places.entry(answer.clone()).or_insert(passages.len());
        match passages.get_mut(place) {
            Some(passage) => passage.titles.push(question),
            None => passages.push(Passage::new(vec![question], answer)),
        }
    }
    Ok(passages)
}

/// Each value stands as it was written, after its column's name.
fn records(text: &str) -> Result<Vec<Passage>, String> {
    let (header, rows) = with_any_columns(text)?;
    let passages = rows.iter().flat_map(|row| {
        let cells = header.iter().map(str::trim).zip(row.iter().map(str::trim)).filter(|(_, value)| !value.is_empty());
        let title = cells.clone().next().map(|(_, value)| value).unwrap_or_default();
        let lines = cells.map(|(name, value)| if name.is_empty() { format!("{value}\n") } else { format!("{name}: {value}\n") });
        pieces(&lines.collect::<String>()).into_iter().map(|text| Passage::new(vec![title.to_owned()], text))
    });
    Ok(passages.collect())
}
