//! What a workbook shows of each sheet reads as a CSV file would.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};

use super::hidden_cells::{self, Hidden};
use super::{Document, damaged, table};

pub(super) fn read(bytes: &[u8], mut archive: zip::ZipArchive<Cursor<&[u8]>>) -> Result<Document, String> {
    let (mut book, mut sheets, mut remarks) = (Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, Vec::new(), Vec::new());
    let shown = book.sheets_metadata().iter().filter(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    for name in Vec::from_iter(shown.map(|sheet| sheet.name.clone())) {
        let hidden = hidden_cells::of_sheet(&mut archive, &name)?;
        let Some(csv) = as_csv(&mut book, &name, &hidden)? else { continue };
        match table::read(&csv) {
            Ok(Document { passages, remark, .. }) => {
                remarks.extend((!remark.is_empty()).then(|| format!("in the sheet “{name}”, {remark}")));
                sheets.push((name, passages));
            }
            Err(why) => remarks.push(format!("the sheet “{name}” can't be read: {why}")),
        }
    }
    let (is_one_of_many, remark) = (sheets.len() > 1, remarks.join("; "));
    // A sheet's name may be all that tells its rows from another's.
    for (name, passages) in sheets.iter_mut().filter(|_| is_one_of_many) {
        passages.iter_mut().for_each(|passage| passage.titles.insert(0, format!("{name}: {}", passage.title())));
    }
    let passages = Vec::from_iter(sheets.into_iter().flat_map(|(_, passages)| passages));
    if passages.is_empty() && !remark.is_empty() { Err(remark) } else { Ok(Document { passages, remark, ..Document::default() }) }
}

fn as_csv(book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, hidden: &Hidden) -> Result<Option<String>, String> {
    let (mut cells, styles) = (book.worksheet_range(sheet).map_err(damaged)?, book.worksheet_style(sheet).map_err(damaged)?);
    let Some(((top, left), (bottom, right))) = cells.start().zip(cells.end()) else { return Ok(None) };
    for merged in book.merge_cells_by_sheet_name(sheet).map_err(damaged)? {
        let Some(value) = cells.get_value(merged.start).cloned() else { continue };
        // One that spans columns too is a title.
        let below = (merged.start.0 + 1..=merged.end.0.min(bottom)).filter(|_| merged.start.1 == merged.end.1);
        below.for_each(|row| cells.set_value((row, merged.start.1), value.clone()));
    }
    let columns =
        Vec::from_iter((left..=right).filter(|column| !hidden.columns.iter().any(|range| range.contains(&(column + 1)))));
    let shown = |at| {
        let format = styles.get(at).and_then(|style| style.number_format.as_ref());
        cells.get_value(at).map(|cell| written(cell, format.map(|it| it.format_code.as_str()))).unwrap_or_default()
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    for row in (top..=bottom).filter(|row| !hidden.rows.contains(&(row + 1))) {
        csv.write_record(columns.iter().map(|column| shown((row, *column)))).map_err(damaged)?;
    }
    Ok(Some(String::from_utf8_lossy(&csv.into_inner().map_err(damaged)?).into_owned()))
}

fn written(cell: &Data, format: Option<&str>) -> String {
    if let (Data::Float(number), Some(format)) = (cell, format.filter(|format| format.contains(['0', '#'])))
        && let Ok(text) = ssfmt::format_default(*number, format)
    {
        return text;
    }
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
