//! In a table of questions and answers, rows with the same answer are one passage. In one of articles, each row is a page.
//! In any other, each row is one passage.

use std::collections::HashMap;

use super::markdown::{self, pieces};
use super::{Document, html};
use crate::domain::knowledge::Passage;
use crate::domain::table::{Columns, Row, Table, has_tags, is_number, with_any_columns};

type Names = &'static [&'static str];

/// How help centres mark what customers can't read: a column's names, and the values that leave a row public.
const DRAFT: (Names, Names) = (&["draft", "isdraft", "internal", "private"], &["false", "0", "no"]);
const PUBLISHED: (Names, Names) = (&["published", "ispublished", "public"], &["true", "1", "yes"]);
const STATUS: (Names, Names) = (&["status", "state"], &["published", "publish", "public", "live", "active", "approved"]);
const VISIBILITY: (Names, Names) = (&["visibility"], &["public", "everyone", "all", "external"]);
const SEGMENT: (Names, Names) = (&["usersegmentid"], &["null", "[]"]);

const ANSWERS: Columns<12> = Columns {
    names: [
        &["question", "frage", "pregunta", "pergunta"],
        &["answer", "antwort", "respuesta", "resposta", "réponse"],
        DRAFT.0,
        PUBLISHED.0,
        STATUS.0,
        VISIBILITY.0,
        SEGMENT.0,
        &["appliesto", "category"],
        &["country", "region", "market"],
        &["product"],
        &["plan"],
        &["language", "locale"],
    ],
    suffice: |[question, answer, ..]| question && answer,
};
const ARTICLES: Columns<7> = Columns {
    names: [&["title"], &["body", "content", "htmlbody", "bodyhtml"], DRAFT.0, PUBLISHED.0, STATUS.0, VISIBILITY.0, SEGMENT.0],
    suffice: |[title, body, ..]| title && body,
};

pub(super) fn read(text: &str) -> Result<Document, String> {
    if let Some(table) = ANSWERS.read(text)? {
        return published(table, answers);
    }
    ARTICLES.read(text)?.map_or_else(|| records(text), |table| published(table, articles))
}

/// `read` gets the rows that customers may see. A row's marks follow its first two cells.
fn published<const N: usize>(
    mut table: Table<N>,
    read: fn(&Table<N>) -> Result<Vec<Passage>, String>,
) -> Result<Document, String> {
    let is_hidden = |(_, cells): &mut Row<N>| {
        let mut marks = cells.iter().skip(2).zip([DRAFT, PUBLISHED, STATUS, VISIBILITY, SEGMENT]);
        marks.any(|(cell, (_, public))| !cell.is_empty() && !public.contains(&cell.to_lowercase().as_str()))
    };
    let hidden = table.rows.extract_if(.., is_hidden).count();
    if table.rows.is_empty() && hidden > 0 {
        return Err("every row is marked as unpublished, by a column such as `status` or `draft`; remove that column if customers may read them".to_owned());
    }
    let rows = (hidden > 0).then(|| format!("{hidden} of its articles are not public, and were left out"));
    let columns =
        (!table.ignored.is_empty()).then(|| format!("these columns are not part of the answers: {}", table.ignored.join(", ")));
    let remark = Vec::from_iter(rows.into_iter().chain(columns)).join("; ");
    Ok(Document { passages: read(&table)?, remark, ..Document::default() })
}

/// A question that has several answers is told apart by what each applies to. Other columns may be private notes.
fn answers(table: &Table<12>) -> Result<Vec<Passage>, String> {
    let mut is_ambiguous = HashMap::new();
    for (line, [question, answer, ..]) in &table.rows {
        if let Some((what, _)) = [("question", question), ("answer", answer)].iter().find(|(_, cell)| cell.is_empty()) {
            return Err(format!("line {line} has no {what}; write one, or remove the row"));
        }
        let (first, differs) = is_ambiguous.entry(question).or_insert((answer, false));
        *differs |= *first != answer;
    }
    let (mut answers, mut places, mut titled) = (Vec::<(&String, Vec<String>)>::new(), HashMap::new(), HashMap::new());
    for (line, [question, answer, _, _, _, _, _, scopes @ ..]) in &table.rows {
        let scopes =
            scopes.iter().filter(|scope| !scope.is_empty() && is_ambiguous.get(question).is_some_and(|(_, differs)| *differs));
        let title = scopes.fold(question.clone(), |title, scope| format!("{title} ({scope})"));
        if *titled.entry(title.clone()).or_insert(answer) != answer && !table.ignored.is_empty() {
            return Err(format!("line {line} gives an earlier question another answer; say for whom in a column `applies to`"));
        }
        let place = *places.entry(answer).or_insert(answers.len());
        match answers.get_mut(place) {
            Some((_, titles)) => titles.push(title),
            None => answers.push((answer, vec![title])),
        }
    }
    let passages = answers
        .into_iter()
        .flat_map(|(answer, titles)| pieces(answer).into_iter().map(move |text| Passage::new(titles.clone(), text)));
    Ok(passages.collect())
}

fn articles(table: &Table<7>) -> Result<Vec<Passage>, String> {
    let mut passages = Vec::new();
    for (_, [title, body, ..]) in &table.rows {
        let mut own = if has_tags(body) { html::read(title, body, None)?.passages } else { markdown::passages(title, body) };
        for passage in own.iter_mut().filter(|passage| !passage.title().starts_with(title.as_str())) {
            passage.titles.insert(0, format!("{title}: {}", passage.title()));
        }
        passages.append(&mut own);
    }
    Ok(passages)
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
