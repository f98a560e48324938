//! Files as knowledge.

use crate::support::office::{docx, sheet, workbook, xlsx};
use crate::support::prelude::*;

const MANUAL: &[u8] = include_bytes!("data/manual.pdf");

#[tokio::test]
async fn every_kind_of_file_is_read_and_answered_from() {
    let app = TestApp::on_builtin().await;
    let run = |text: &str| format!("<w:r><w:t>{text}</w:t></w:r>");
    let word = format!(
        r#"<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr>{}</w:p><w:p>{}<w:del>{}</w:del><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden.</w:t></w:r></w:p>
           <w:tbl><w:tr><w:tc><w:p>{}</w:p></w:tc><w:tc><w:p>{}</w:p></w:tc></w:tr></w:tbl>"#,
        run("Gift wrapping"),
        run("Paper &amp; ribbon."),
        run("Struck."),
        run("Small"),
        run("2 euros")
    );
    let page = "<title>Help</title><nav>Parking menu</nav><main><script>x()</script><details><summary>Is there parking?</summary><p>Behind the <b>depot</b>.</p></details></main>";
    for (name, bytes, question, answer) in [
        ("a.md", b"## Opening hours\nFrom 8.".to_vec(), "What are your opening hours?", "From 8."),
        ("a.TXT", b"Do you repair?\r\nYes, for free.\r\nIs there a cafe?\r\nUpstairs.".to_vec(), "Is there a cafe?", "Upstairs."),
        ("a.html", page.into(), "Is there parking?", "Behind the **depot**."),
        ("a.pdf", MANUAL.to_vec(), "How long is the warranty?", "Every kettle has a warranty of\nthree years."),
        ("a.pdf", include_bytes!("data/no-printing.pdf").to_vec(), "Descaling", "Boil vinegar once a month."),
        (
            "b.pdf",
            include_bytes!("data/kerned.pdf").to_vec(),
            "Return my tent",
            "You can return your Tent. We refund your order within three days. Tracking is free. PayPal\nand VAT.",
        ),
        ("a.docx", docx(&word), "Gift wrapping?", "Paper & ribbon.\n\nSmall | 2 euros"),
        (
            "a.csv",
            b"sku,region,price\n00731,NA,4.50\n00732,EU,5\n".to_vec(),
            "What is the price of 00731?",
            "sku: 00731\nregion: NA\nprice: 4.50",
        ),
        (
            "a.xlsx",
            xlsx(&[(1, &["Our FAQ"]), (3, &["QUESTION", "Answer"]), (6, &["Minimum age?", "=16.000000000000004"])]),
            "Minimum age?",
            "16",
        ),
    ] {
        let import = app.import(name, bytes).await;
        assert_eq!(import["state"], "ready", "{import}");
        assert_eq!(app.ask(question).await, [answer], "{name}");
    }
    assert!(files(&app.home.path("data/attachments")).is_empty());
}

#[tokio::test]
async fn a_table_with_any_columns_reads_the_same_however_it_was_saved() {
    let app = TestApp::on_builtin().await;
    for table in [
        "sku,name,price\n00731,Kettle,\"4,50\"\n00732,Pan,5\n",
        "\u{feff}Prices, 2027;;\r\n;;\r\nsku;name;price\r\n00731;Kettle;4,50\r\n;;\r\n00732;Pan;5\r\n",
        "Prices\n\nsku\tname\tprice\n00731\t Kettle \t4,50\nsku\tname\tprice\n00732\tPan\t5",
    ] {
        assert_eq!(app.import("prices.csv", table).await["state"], "ready");
        assert_eq!(app.staff.get("/agents/front").await.ok()["knowledge"][0]["passages"], 2, "{table}");
        assert_eq!(app.ask("Kettle price?").await, ["sku: 00731\nname: Kettle\nprice: 4,50"], "{table}");
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_read_says_why_and_the_earlier_version_stays() {
    let app = TestApp::on_builtin().await;
    assert!(app.import("manual.pdf", MANUAL).await["remark"].as_str().unwrap().ends_with("may be scans: 2"));
    let mut bomb = docx("");
    let entry = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 31).to_le_bytes());
    for (name, bytes, cause) in [
        ("a.docx", b"\xd0\xcf\x11\xe0".to_vec(), "password"),
        ("a.docx", bomb, "unpacks to more than"),
        (
            "a.xlsx",
            sheet(r#"<row r="1"><c r="A1"><v>1</v></c></row><row r="6000"><c r="XFD6000"><v>1</v></c></row>"#),
            "split it",
        ),
        ("a.exe", b"MZ".to_vec(), "this kind of file"),
        ("manual.pdf", MANUAL[..200].to_vec(), "damaged"),
        ("manual.pdf", include_bytes!("data/locked.pdf").to_vec(), "password"),
        ("manual.pdf", include_bytes!("data/scan.pdf").to_vec(), "scan"),
    ] {
        let import = app.import(name, bytes).await;
        assert!(import["state"] == "failed" && import["remark"].as_str().unwrap().contains(cause), "{cause}: {import}");
    }
    assert_eq!(column(&app.staff.get("/agents/front").await.ok()["knowledge"], "name"), ["manual.pdf"]);
    assert!(app.ask("How long is the warranty?").await[0].ends_with("three years."));
    app.person("admin").await.get("agents/front/knowledge").await.says("OCR").says("The earlier version stays");
}

#[tokio::test]
async fn an_upload_says_who_may_read_it_and_has_a_limit() {
    let app = TestApp::start_with(&team(&[], ""), &["--attachment-bytes=1000"]).await;
    for (fields, size, status) in [(&[][..], 10, 400), (&[("internal", "true")], 1_001, 413)] {
        assert_eq!(
            app.staff.upload("/agents/front/files", file_form(fields, "a.md", "text/plain", "a".repeat(size))).await.status,
            status
        );
    }
    let admin = app.person("admin").await;
    admin
        .upload("agents/front/files", file_form(&[("visibility", "true")], "a.md", "text/plain", "# Margins\nForty."))
        .await
        .says("begun");
    app.settle().await;
    admin.get("agents/front/knowledge").await.says("Internal").says("1 passage");
    let page = admin.get("agents/front/article?name=a.md").await.says("Forty.");
    admin.submit(&page, "form[action*=mark]", &[("internal", "false")]).await.says("Saved");
    assert_eq!(app.staff.get("/agents/front").await.ok()["knowledge"][0]["internal"], false);
}

#[tokio::test]
async fn a_row_keeps_what_makes_it_true_and_loses_what_is_hidden() {
    let app = TestApp::on_builtin().await;
    let cell = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let row = |number: u8, more: &str, cells: [&str; 4]| {
        let cells: String = ('A'..).zip(cells).map(|(column, text)| cell(&format!("{column}{number}"), text)).collect();
        format!(r#"<row r="{number}" {more}>{cells}</row>"#)
    };
    let rows = [
        row(1, "", ["Item", "Size", "Our cost", "Discount"]),
        row(2, "", ["Tent", "Small", "21", "none"]),
        format!(r#"<row r="3">{}<c r="D3" s="1"><v>0.15</v></c></row>"#, cell("B3", "Large")),
        row(4, r#"hidden="1""#, ["Prototype tent", "Large", "1", "all"]),
    ];
    let book = workbook(&format!(
        r#"<cols><col min="3" max="3" hidden="1"/></cols><sheetData>{}</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#,
        rows.concat()
    ));
    let spans =
        "<h1>Rates</h1><table><tr><th>Land<th>Way<th>Fee<tr><td rowspan=2>Peru<td>Air<td><del>10</del> 8<tr><td>Sea<td>3</table>";
    let text = |text: &str| text.as_bytes().to_vec();
    for (name, bytes, question, answer) in [
        ("a.xlsx", book, "Large tent discount?", "Item: Tent\nSize: Large\nDiscount: 15%"),
        ("a.html", text(spans), "Rates", "|Land|Way|Fee|\n|----|---|---|\n|Peru|Air|8|\n|Peru|Sea|3|"),
        (
            "a.csv",
            text("Country,Question,Answer\nUS,Shipping fee?,5 dollars\nUK,Shipping fee?,4 pounds"),
            "Shipping fee in the UK?",
            "4 pounds",
        ),
        ("a.csv", text("Item,Price,,\nTent,199,sale,new\nStove,49,,\nMat,9,,"), "Stove price?", "Item: Stove\nPrice: 49"),
        (
            "a.csv",
            text("Prices,2027\nItem,Price,In stock?\nTent,199,yes\nMat,9,no"),
            "Mat price?",
            "Item: Mat\nPrice: 9\nIn stock?: no",
        ),
        ("a.md", text("## Comments\nStart with `<!--`.\n## Parking\nBehind.<!-- Ask Bo -->"), "Parking?", "Behind."),
        ("a.md", text("## Free shipping over 50 euro\n## Parking\nBehind."), "Free shipping?", "Free shipping over 50 euro"),
        ("a.md", text("## パスワードの変更\n設定を開きます。"), "ﾊﾟｽﾜｰﾄﾞ変更", "設定を開きます。"),
    ] {
        assert_eq!(app.import(name, bytes).await["state"], "ready");
        assert_eq!(app.ask(question).await[0].replace(' ', ""), answer.replace(' ', ""), "{question}");
        assert!(!app.ask("Prototype tent").await[0].contains("Prototype"));
        app.staff.call("DELETE", &format!("/agents/front/knowledge?name={name}"), json!({})).await.ok();
    }
    app.import("long.csv", format!("question,answer\nTerms?,{}", "One more sentence. ".repeat(1_000))).await;
    assert_eq!(app.staff.get("/agents/front").await.ok()["knowledge"][0]["passages"], 10);
}
