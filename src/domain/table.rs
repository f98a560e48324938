//! A table as spreadsheets save it: with any usual separator, and perhaps a title above its header.

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Room for a title and notes above the header.
const HEADER_WITHIN_ROWS: usize = 20;

const NAME_CHARACTERS: usize = 60;
const NO_HEADER: &str = "it has no header row; name its columns, such as `question` and `answer`";

/// The columns that are wanted, each with the names that it may have. Of several, the first with a value counts.
pub struct Columns<const N: usize> {
    pub names: [&'static [&'static str]; N],
    /// Whether a row that names these columns is the header.
    pub suffice: fn([bool; N]) -> bool,
}

/// With its line. A column that the table lacks is empty.
pub type Row<const N: usize> = (u64, [String; N]);

pub struct Table<const N: usize> {
    pub rows: Vec<Row<N>>,
    /// The names of the other columns.
    pub ignored: Vec<String>,
    /// How many rows have cells only in those.
    pub passed_over: usize,
}

impl<const N: usize> Columns<N> {
    /// Without empty rows and repeated headers. None where no row is the header.
    pub fn read(&self, text: &str) -> Result<Option<Table<N>>, String> {
        // A header of one column reads the same with every separator, so the one that finds the most columns wins.
        let readings = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
            let mut rows = records(text, delimiter);
            let header = rows.by_ref().take(HEADER_WITHIN_ROWS).flatten().find_map(|row| Some((self.places(&row)?, row)))?;
            Some((header, rows))
        });
        let Some(((places, header), rows)) = readings.max_by_key(|((places, _), _)| places.iter().flatten().count()) else {
            return Ok(None);
        };
        let named = Vec::from_iter(header.iter().map(str::trim).enumerate().filter(|(_, name)| !name.is_empty()));
        let others = named.iter().filter(|(place, _)| !places.iter().flatten().any(|used| used == place));
        let ignored = others.map(|(_, name)| (*name).to_owned()).collect();
        let mut table = Table { rows: Vec::new(), ignored, passed_over: 0 };
        for (line, row) in body(text, named.last().map_or(0, |(last, _)| last + 1), rows)? {
            let first = |places: &Vec<usize>| {
                places.iter().filter_map(|place| row.get(*place)).map(str::trim).find(|cell| !cell.is_empty())
            };
            let cells = places.each_ref().map(|places| first(places).unwrap_or_default().to_owned());
            if cells.iter().all(String::is_empty) {
                table.passed_over += usize::from(filled(&row) > 0);
            } else if self.places(&row).as_ref() != Some(&places) {
                table.rows.push((line, cells));
            }
        }
        Ok(Some(table))
    }

    fn places(&self, row: &StringRecord) -> Option<[Vec<usize>; N]> {
        let cells: Vec<_> =
            row.iter().map(|cell| cell.to_lowercase().replace(|each: char| !each.is_alphanumeric(), "")).collect();
        let named = |name: &&str| ["", "s"].map(|end| cells.iter().position(|cell| cell.strip_prefix(name) == Some(end)));
        let places = self.names.map(|names| Vec::from_iter(names.iter().flat_map(named).flatten()));
        (self.suffice)(places.each_ref().map(|places| !places.is_empty())).then_some(places)
    }
}

/// A table with any columns: its header, and its other rows.
pub fn with_any_columns(text: &str) -> Result<(StringRecord, Vec<StringRecord>), String> {
    let readings = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
        let top: Vec<_> = records(text, delimiter).take(HEADER_WITHIN_ROWS).flatten().collect();
        // Only the right separator gives most rows one width.
        let as_wide = |row: &StringRecord| top.iter().filter(|other| other.len() == row.len()).count();
        let usual = top.iter().filter(|row| filled(row) > 1).max_by_key(|row| (as_wide(row), row.len()))?;
        let place = header_among(&top)?;
        Some(((as_wide(usual), usual.len()), delimiter, place, top.get(place)?.clone()))
    });
    let (_, delimiter, place, header) = readings.max_by_key(|(fit, ..)| *fit).ok_or(NO_HEADER)?;
    let is_value = |cell: &str| is_number(cell) || cell.trim().ends_with(['?', '？']);
    if header.iter().any(|cell| cell.chars().count() > NAME_CHARACTERS) || header.get(0).is_some_and(is_value) {
        return Err(NO_HEADER.to_owned());
    }
    let rows = body(text, header.len(), records(text, delimiter).skip(place + 1))?.into_iter().map(|(_, row)| row);
    let rows = rows.filter(|row| filled(row) > 0 && *row != header).collect();
    Ok((header, rows))
}

/// The first row that is about as full as most are, unless it is a title above a fuller row of names.
fn header_among(top: &[StringRecord]) -> Option<usize> {
    let mut counts = Vec::from_iter(top.iter().map(filled).filter(|count| *count > 1));
    counts.sort_unstable();
    let usual = *counts.get(counts.len() / 2)?;
    let mut rows = top.iter().enumerate().filter(|(_, row)| filled(row) > 1 && filled(row) + 1 >= usual);
    let (place, first) = rows.next()?;
    // A header often leaves its corner empty.
    let may_be_title = filled(first) < usual && first.get(0).is_some_and(|cell| !cell.trim().is_empty());
    let is_header = |(_, next): &(usize, &StringRecord)| filled(next) > filled(first) && !next.iter().any(is_number);
    Some(rows.next().filter(|next| may_be_title && is_header(next)).map_or(place, |(next, _)| next))
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub fn is_number(cell: &str) -> bool {
    cell.trim().replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite)
}

fn records(text: &str, delimiter: u8) -> StringRecordsIntoIter<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records()
}

/// The rows under a header, each with its line.
fn body(
    text: &str,
    width: usize,
    rows: impl Iterator<Item = csv::Result<StringRecord>>,
) -> Result<Vec<(u64, StringRecord)>, String> {
    let mut rows = rows.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?.into_iter().peekable();
    let mut found = Vec::new();
    while let Some(row) = rows.next() {
        let written = text.get(offset(&row)..rows.peek().map_or(text.len(), offset)).unwrap_or_default();
        let line = row.position().map_or(0, csv::Position::line)
            + written.bytes().take_while(|byte| *byte == b'\n').map(|_| 1).sum::<u64>();
        // The reader lets a quote that is never closed swallow the rows after it.
        if row.iter().any(|cell| cell.contains('\n') && !written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))) {
            return Err(format!("line {line} opens a quote that is never closed; close it"));
        }
        if row.iter().skip(width).any(|extra| !extra.trim().is_empty()) {
            return Err(format!(
                "line {line} has more cells than the header; put quotes around text that holds the separator, with no space before them"
            ));
        }
        found.push((line, row));
    }
    Ok(found)
}

fn offset(row: &StringRecord) -> usize {
    row.position().and_then(|position| position.byte().try_into().ok()).unwrap_or_default()
}

/// Whether a cell holds HTML, as help desks export their editors' text.
pub fn has_tags(cell: &str) -> bool {
    ["</p>", "</div>", "</li>", "</h", "<br"].iter().any(|tag| cell.contains(tag))
}
