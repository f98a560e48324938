//! The rows and columns that a workbook hides, which calamine does not tell.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, read_to_string};
use std::ops::RangeInclusive;

use super::damaged;
use super::xml::{Event, attribute, walk};

/// Counted from 1, as the file does.
#[derive(Default)]
pub(super) struct Hidden {
    pub rows: HashSet<u32>,
    pub columns: Vec<RangeInclusive<u32>>,
}

pub(super) fn of_sheet(archive: &mut zip::ZipArchive<Cursor<&[u8]>>, sheet: &str) -> Result<Hidden, String> {
    let mut part = |name: &str| read_to_string(archive.by_name(name).map_err(damaged)?).map_err(damaged);
    let ids = pairs(&part("xl/workbook.xml")?, "sheet", ["name", "id"])?;
    let targets = pairs(&part("xl/_rels/workbook.xml.rels")?, "Relationship", ["Id", "Target"])?;
    let target = ids.get(sheet).and_then(|id| targets.get(id)).ok_or_else(|| damaged("a sheet is missing"))?;
    let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned);
    let (mut hidden, mut row) = (Hidden::default(), 0);
    let visit = |event: Event<'_>| {
        let Event::Open(name @ ("row" | "col"), tag) = event else { return };
        let number = |name| attribute(tag, name)?.parse::<u32>().ok();
        let is_hidden = matches!(attribute(tag, "hidden").as_deref(), Some("1" | "true"));
        if name == "row" {
            row = number("r").unwrap_or(row + 1);
            hidden.rows.extend(is_hidden.then_some(row));
        } else if is_hidden {
            hidden.columns.extend(number("min").zip(number("max")).map(|(first, last)| first..=last));
        }
    };
    walk(&part(&path)?, visit).map_err(damaged).map(|()| hidden)
}

fn pairs(xml: &str, element: &str, [key, value]: [&str; 2]) -> Result<HashMap<String, String>, String> {
    let mut found = HashMap::new();
    let visit = |event: Event<'_>| match event {
        Event::Open(name, tag) if name == element => found.extend(attribute(tag, key).zip(attribute(tag, value))),
        _ => {}
    };
    walk(xml, visit).map_err(damaged).map(|()| found)
}
