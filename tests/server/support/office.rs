//! The least that Word and Excel write.

use std::io::{Cursor, Write};

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Its heading style is a German Word's.
pub fn docx(body: &str) -> Vec<u8> {
    let styles = r#"<w:styles xmlns:w="w"><w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style></w:styles>"#;
    zip(&[
        ("word/styles.xml", styles),
        ("word/document.xml", &format!(r#"<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>"#)),
    ])
}

/// Each row has its number. A cell that starts with `=` is a number.
pub fn xlsx(rows: &[(u32, &[&str])]) -> Vec<u8> {
    let row = |(number, cells): &(u32, &[&str])| {
        let cell = |(column, text): (char, &&str)| match text.strip_prefix('=') {
            Some(value) => format!(r#"<c r="{column}{number}"><v>{value}</v></c>"#),
            None => format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        };
        format!(r#"<row r="{number}">{}</row>"#, ('A'..).zip(*cells).map(cell).collect::<String>())
    };
    sheet(&rows.iter().map(row).collect::<String>())
}

pub fn sheet(rows: &str) -> Vec<u8> {
    workbook(&format!("<sheetData>{rows}</sheetData>"))
}

/// Its style 1 is a percentage.
pub fn workbook(sheet: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    zip(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="Sheet1" sheetId="1" r:id="r1"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", &format!("<worksheet>{sheet}</worksheet>")),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/></cellXfs></styleSheet>"#),
    ])
}
