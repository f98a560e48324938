//! In a table of questions and answers, rows with the same answer are one passage. In one of articles, each row is a page.
//! In any other, each row is one passage.

use std::collections::HashMap;

use super::markdown::{self, pieces};
use super::{Document, html};
use crate::domain::knowledge::Passage;
use crate::domain::table::{Columns, Table, is_number, with_any_columns};

const ANSWERS: Columns<3> = Columns {
    names: [
        &["question", "frage", "pregunta", "pergunta"],
        &["answer", "antwort", "respuesta", "resposta", "réponse"],
        &["appliesto", "country", "region", "market", "product", "plan", "language", "locale", "category"],
    ],
    suffice: |[question, answer, _]| question && answer,
};
/// The last three are how help centres mark what customers can't read.
const ARTICLES: Columns<5> = Columns {
    names: [&["title"], &["body", "content", "htmlbody"], &["draft"], &["status", "state"], &["usersegmentid"]],
    suffice: |[title, body, ..]| title && body,
};

pub(super) fn read(text: &str) -> Result<Document, String> {
    if let Some(table) = ANSWERS.read(text)? {
        return answers(&table);
    }
    ARTICLES.read(text)?.map_or_else(|| records(text), |table| articles(&table))
}

/// A question that has several answers is told apart by what each applies to. Other columns may be private notes.
fn answers(table: &Table<3>) -> Result<Document, String> {
    let mut is_ambiguous = HashMap::new();
    for (line, [question, answer, _]) in &table.rows {
        if let Some((what, _)) = [("question", question), ("answer", answer)].iter().find(|(_, cell)| cell.is_empty()) {
            return Err(format!("line {line} has no {what}; write one, or remove the row"));
        }
        let (first, differs) = is_ambiguous.entry(question).or_insert((answer, false));
        *differs |= *first != answer;
    }
    let (mut answers, mut places) = (Vec::<(&String, Vec<String>)>::new(), HashMap::new());
    for (line, [question, answer, scope]) in &table.rows {
        let title = match is_ambiguous.get(question) {
            Some((_, true)) if !scope.is_empty() => format!("{question} ({scope})"),
            Some((first, true)) if *first != answer && !table.ignored.is_empty() => {
                return Err(format!(
                    "line {line} gives an earlier question another answer; say for whom in a column `applies to`"
                ));
            }
            _ => question.clone(),
        };
        let place = *places.entry(answer).or_insert(answers.len());
        match answers.get_mut(place) {
            Some((_, titles)) => titles.push(title),
            None => answers.push((answer, vec![title])),
        }
    }
    let passages = answers
        .into_iter()
        .flat_map(|(answer, titles)| pieces(answer).into_iter().map(move |text| Passage::new(titles.clone(), text)));
    Ok(Document { passages: passages.collect(), remark: remark(table, 0), ..Document::default() })
}

fn articles(table: &Table<5>) -> Result<Document, String> {
    let (mut passages, mut unpublished) = (Vec::new(), 0);
    for (_, [title, body, draft, status, audience]) in &table.rows {
        let is_among = |cell: &str, words: &[&str]| words.contains(&cell.to_lowercase().as_str());
        if !is_among(draft, &["", "false", "0", "no"])
            || !is_among(status, &["", "published", "public", "live"])
            || !is_among(audience, &["", "null"])
        {
            unpublished += 1;
            continue;
        }
        let mut own =
            if body.starts_with('<') { html::read(title, body, None)?.passages } else { markdown::passages(title, body) };
        for passage in own.iter_mut().filter(|passage| !passage.title().starts_with(title.as_str())) {
            passage.titles.insert(0, format!("{title}: {}", passage.title()));
        }
        passages.append(&mut own);
    }
    if passages.is_empty() && unpublished > 0 {
        return Err(
            "none of its articles is published; write `published` as the status of those that customers may read".to_owned()
        );
    }
    Ok(Document { passages, remark: remark(table, unpublished), ..Document::default() })
}

fn remark<const N: usize>(table: &Table<N>, unpublished: usize) -> String {
    let rows = (unpublished > 0).then(|| format!("{unpublished} of its articles are not public, and were left out"));
    let columns =
        (!table.ignored.is_empty()).then(|| format!("these columns are not part of the answers: {}", table.ignored.join(", ")));
    Vec::from_iter(rows.into_iter().chain(columns)).join("; ")
}

/// Each value stands as it was written, after its column's name.
fn records(text: &str) -> Result<Document, String> {
    let (header, rows) = with_any_columns(text)?;
    let is_name = |value: &&str| !is_number(value) && !["true", "false"].contains(&value.to_lowercase().as_str());
    let passages = rows.iter().flat_map(|row| {
        let cells = header.iter().map(str::trim).zip(row.iter().map(str::trim)).filter(|(_, value)| !value.is_empty());
        let mut values = cells.clone().map(|(_, value)| value);
        let title = values.clone().find(is_name).or(values.next()).unwrap_or_default();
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
