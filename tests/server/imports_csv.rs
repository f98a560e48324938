//! Contacts and saved replies from spreadsheets.

use crate::support::http::Response;
use crate::support::prelude::*;

async fn import(app: &TestApp, what: &str, file: impl Into<Vec<u8>>) -> Response {
    app.staff.upload(&format!("/imports/{what}"), file_form(&[], "list.csv", "text/csv", file)).await
}

#[tokio::test]
async fn contacts_import_alike_however_the_file_was_saved_and_meet_their_messages() {
    let app = TestApp::on_mail("").await;
    let saved = "\u{feff}Our customers;;;\r\n\r\nFirst Name;Last Name;E-Mail;Mobile\r\nZoë;Lee; SAM@mail.example ;'+49 (0)151 234-5678\r\n;;;\r\nKim;;kim@mail.example;0049 151 2345678\r\n";
    let utf_16: Vec<u8> = saved.replace(';', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = "name,email,phone\nZoë Lee,sam@mail.example,+491512345678\nKim,kim@mail.example,+491512345678\n";
    for file in [saved.into(), utf_16, clean.into()] {
        assert_eq!(import(&app, "contacts", file).await.ok()["count"], 2);
        let all = app.staff.get("/contacts").await.ok()["items"].take();
        assert_eq!([column(&all, "name"), column(&all, "phone")], [["Kim", "Zoë Lee"], ["+491512345678"; 2]]);
    }
    app.gets_mail(crate::support::mail::mail(&[], "Hello")).await;
    app.person("agent").await.get(&app.thread().await).await.says("Zoë Lee");
}

#[tokio::test]
async fn a_bad_row_is_named_and_nothing_is_imported() {
    let app = TestApp::usual().await;
    for (what, file, why) in [
        ("contacts", &b"email\na@b.example\nnot an address"[..], "line 3: email: this is not a mail address"),
        ("contacts", b"phone\n+4915123456\n4.91512E+11", "line 3: phone: a spreadsheet has rounded"),
        ("contacts", b"name,email\nZo\xeb,a@b.example", "not UTF-8"),
        ("contacts", b"name\nA", "no header has"),
        ("saved-replies", b"title,text\nA,One\nA,Two", "line 3: an earlier row"),
        ("saved-replies", b"title,text\nA,One\nB,", "line 3: the text is empty"),
    ] {
        let answer = import(&app, what, file).await;
        assert!(answer.status == 422 && answer.text.contains(why), "{answer:?}");
        assert_eq!(app.staff.get(&format!("/{what}")).await.ok()["items"], json!([]));
    }
}

#[tokio::test]
async fn saved_replies_import_through_the_console() {
    let app = TestApp::usual().await;
    let form = file_form(&[], "replies.csv", "text/csv", "Short Code,Content\r\nbye,\"Thanks,\r\nbye\"\r\n");
    app.person("admin").await.upload("saved-replies/import", form).await.says("Imported 1 row");
    assert_eq!(app.staff.get("/saved-replies").await.ok()["items"], json!([{ "title": "bye", "text": "Thanks,\nbye" }]));
}

#[tokio::test]
async fn other_programs_headers_are_read_and_unknown_columns_are_named() {
    let app = TestApp::on_meta("whatsapp", "").await;
    for (file, ignored) in [
        ("Vorname;Name;Telefon;Mobil;Firma\nSam;Lee;;4915100000001;Acme", json!(["Firma"])),
        ("Name,Given Name,Family Name,Phone 1 - Value\nSam Lee,Sam,Lee,\u{202a}+49 151 00000001\u{202c}", json!([])),
    ] {
        assert_eq!(import(&app, "contacts", file).await.ok()["ignored"], ignored);
        app.whatsapp_gets(&crate::support::meta::text("Hello")).await;
        assert_eq!(column(&app.staff.get("/contacts").await.ok()["items"], "name"), ["Sam Lee"]);
    }
}
