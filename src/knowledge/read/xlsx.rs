//! Each visible sheet reads as a CSV file would.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};

use super::{Document, damaged, table};

pub(super) fn read(bytes: &[u8]) -> Result<Document, String> {
    let (mut book, mut document, mut faults) = (Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, Document::default(), Vec::new());
    let sheets = book.sheets_metadata().iter().filter(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    for name in Vec::from_iter(sheets.map(|sheet| sheet.name.clone())) {
        let (cells, mut csv) = (book.worksheet_range(&name).map_err(damaged)?, csv::Writer::from_writer(Vec::new()));
        if cells.is_empty() {
            continue;
        }
        cells.rows().try_for_each(|row| csv.write_record(row.iter().map(written))).map_err(damaged)?;
        match table::passages(&String::from_utf8_lossy(&csv.into_inner().map_err(damaged)?)) {
            Ok(passages) => document.passages.extend(passages),
            Err(why) => faults.push(format!("the sheet “{name}” can't be read: {why}")),
        }
    }
    document.remark = faults.join(". ");
    if document.passages.is_empty() && !faults.is_empty() { Err(document.remark) } else { Ok(document) }
}

fn written(cell: &Data) -> String {
    match cell {
        // A spreadsheet shows 15 digits, and what lies beyond them is noise.
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let minutes = (time.as_f64() * 1_440.0).round();
            format!("{:02}:{:02}", (minutes / 60.0).floor(), minutes % 60.0)
        }
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}"),
        },
        other => other.to_string(),
    }
}
