//! A table as spreadsheets save it: with any usual separator, and perhaps a title above its header.

use csv::{ReaderBuilder, StringRecord};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Room for a title and notes above the header.
const HEADER_WITHIN_ROWS: usize = 20;

/// The columns that are wanted, each with the names that it may have.
pub struct Columns<const N: usize> {
    pub names: [&'static [&'static str]; N],
    /// Whether a row that names these columns is the header.
    pub suffice: fn([bool; N]) -> bool,
    /// The error where no row is.
    pub missing: &'static str,
}

/// With its line. A column that the table lacks is empty.
pub type Row<const N: usize> = (u64, [String; N]);

impl<const N: usize> Columns<N> {
    /// Without empty rows and repeated headers.
    pub fn read(&self, text: &str) -> Result<Vec<Row<N>>, String> {
        // A header of one column reads the same with every separator, so the one that finds the most columns wins.
        let readings = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
            let reader = ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
            let mut rows = reader.into_records();
            let header = rows.by_ref().take(HEADER_WITHIN_ROWS).flatten().find_map(|row| Some((self.places(&row)?, row)))?;
            Some((header, rows))
        });
        let ((places, header), rows) =
            readings.max_by_key(|((places, _), _)| places.iter().flatten().count()).ok_or(self.missing)?;
        let width = header.iter().enumerate().filter(|(_, name)| !name.trim().is_empty()).last().map_or(0, |(last, _)| last + 1);
        let mut rows = rows.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?.into_iter().peekable();
        let mut found = Vec::new();
        while let Some(row) = rows.next() {
            let line = row.position().map_or(0, csv::Position::line);
            // The reader lets a quote that is never closed swallow the rows after it.
            let written = text.get(offset(&row)..rows.peek().map_or(text.len(), offset)).unwrap_or_default().trim();
            if written.contains('\n') && written.matches('"').count() % 2 == 1 {
                return Err(format!("line {line} opens a quote that is never closed; close it"));
            }
            if row.iter().skip(width).any(|extra| !extra.trim().is_empty()) {
                return Err(format!(
                    "line {line} has more cells than the header; put quotes around text that holds the separator, with no space before them"
                ));
            }
            let cells = places.map(|place| place.and_then(|place| row.get(place)).unwrap_or_default().trim().to_owned());
            if cells.iter().any(|cell| !cell.is_empty()) && self.places(&row) != Some(places) {
                found.push((line, cells));
            }
        }
        Ok(found)
    }

    fn places(&self, row: &StringRecord) -> Option<[Option<usize>; N]> {
        let cells: Vec<_> =
            row.iter().map(|cell| cell.to_lowercase().replace(|each: char| !each.is_alphanumeric(), "")).collect();
        let place = |names: &[&str]| {
            cells
                .iter()
                .position(|cell| names.iter().any(|name| cell.strip_prefix(name).is_some_and(|end| matches!(end, "" | "s"))))
        };
        Some(self.names.map(place)).filter(|places| (self.suffice)(places.map(|place| place.is_some())))
    }
}

fn offset(row: &StringRecord) -> usize {
    row.position().and_then(|position| position.byte().try_into().ok()).unwrap_or_default()
}
