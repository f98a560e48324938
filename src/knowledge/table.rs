//! A table of questions and answers. Rows with the same answer are one passage.

use std::collections::HashMap;

use crate::domain::knowledge::Passage;
use crate::domain::table::Columns;

const COLUMNS: Columns<2> = Columns {
    names: [&["question"], &["answer"]],
    suffice: |[question, answer]| question && answer,
    missing: "it has no `question` and `answer` columns; name them in a header row",
};

pub(super) fn passages(text: &str) -> Result<Vec<Passage>, String> {
    let (mut passages, mut places) = (Vec::<Passage>::new(), HashMap::new());
    for (line, [question, answer]) in COLUMNS.read(text)?.rows {
        if let Some((what, _)) = [("question", &question), ("answer", &answer)].iter().find(|(_, cell)| cell.is_empty()) {
            return Err(format!("line {line} has no {what}; write one, or remove the row"));
        }
        let place = *places.entry(answer.clone()).or_insert(passages.len());
        match passages.get_mut(place) {
            Some(passage) => passage.titles.push(question),
            None => passages.push(Passage { titles: vec![question], text: answer }),
        }
    }
    Ok(passages)
}
