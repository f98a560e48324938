//! In a table of questions and answers, rows with the same answer are one passage. In any other, each row is one.

use std::collections::HashMap;

use super::Document;
use super::markdown::pieces;
use crate::domain::knowledge::Passage;
use crate::domain::table::{Columns, Table, with_any_columns};

const COLUMNS: Columns<2> =
    Columns { names: [&["question"], &["answer"]], suffice: |[question, answer]| question && answer, missing: "other columns" };

pub(super) fn read(text: &str) -> Result<Document, String> {
    match COLUMNS.read(text) {
        Err(why) if why == COLUMNS.missing => records(text),
        table => answers(&table?),
    }
}

/// Other columns may be private notes. They count only in the title of a question that has several answers, as for each country.
fn answers(table: &Table<2>) -> Result<Document, String> {
    let mut is_ambiguous = HashMap::new();
    for (line, [question, answer]) in &table.rows {
        if let Some((what, _)) = [("question", question), ("answer", answer)].iter().find(|(_, cell)| cell.is_empty()) {
            return Err(format!("line {line} has no {what}; write one, or remove the row"));
        }
        let (first, differs) = is_ambiguous.entry(question).or_insert((answer, false));
        *differs |= *first != answer;
    }
    let (mut answers, mut places) = (Vec::<(&String, Vec<String>)>::new(), HashMap::new());
    for ((_, [question, answer]), others) in table.rows.iter().zip(&table.ignored_cells) {
        let others =
            others.iter().filter(|cell| !cell.is_empty() && is_ambiguous.get(question).is_some_and(|(_, differs)| *differs));
        let title = others.fold(question.clone(), |title, cell| format!("{title} ({cell})"));
        let place = *places.entry(answer).or_insert(answers.len());
        match answers.get_mut(place) {
            Some((_, titles)) => titles.push(title),
            None => answers.push((answer, vec![title])),
        }
    }
    let passages = answers
        .into_iter()
        .flat_map(|(answer, titles)| pieces(answer).into_iter().map(move |text| Passage::new(titles.clone(), text)));
    let mut document = Document { passages: passages.collect(), ..Document::default() };
    if !table.ignored.is_empty() {
        document.remark = format!("these columns are not part of the answers: {}", table.ignored.join(", "));
    }
    Ok(document)
}

/// Each value stands as it was written, after its column's name.
fn records(text: &str) -> Result<Document, String> {
    let (header, rows) = with_any_columns(text)?;
    let passages = rows.iter().flat_map(|row| {
        let cells = header.iter().map(str::trim).zip(row.iter().map(str::trim)).filter(|(_, value)| !value.is_empty());
        let title = cells.clone().next().map(|(_, value)| value).unwrap_or_default();
        let lines = cells.map(|(name, value)| if name.is_empty() { format!("{value}\n") } else { format!("{name}: {value}\n") });
        pieces(&lines.collect::<String>()).into_iter().map(|text| Passage::new(vec![title.to_owned()], text))
    });
    // Nothing tells a header of words from a first row of words, so the reader is told which was taken.
    let names = Vec::from_iter(header.iter().map(str::trim).filter(|name| !name.is_empty()));
    Ok(Document {
        passages: passages.collect(),
        remark: format!("its columns are named {}", names.join(", ")),
        ..Document::default()
    })
}
