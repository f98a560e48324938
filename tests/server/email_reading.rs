//! What the model reads of a mail.

use base64::prelude::*;

use crate::support::mail::mail;
use crate::support::meta::png;
use crate::support::prelude::*;

const MIXED: (&str, &str) = ("Content-Type", "multipart/mixed; boundary=b");

fn file(kind: &str, name: &str, bytes: &[u8]) -> String {
    let lines: Vec<_> = bytes.chunks(57).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
    let head =
        format!("Content-Type: {kind}\nContent-Disposition: attachment; filename={name}\nContent-Transfer-Encoding: base64");
    format!("--b\n{head}\n\n{}\n", lines.join("\n"))
}

#[tokio::test]
async fn quotations_and_signatures_go_and_inline_answers_stay() {
    let app = TestApp::start_with(&crate::support::mail::hooked_workspace(""), &["--mails-per-contact=99"]).await;
    app.gets_mail(mail(&[], "Hello")).await;
    let ours = app.last_mail_id();
    let outlook =
        "Yes\n\n________________\nFrom: Acme <help@acme.example>\nSent: Monday\nTo: Sam\nSubject: My order\n\nOld words";
    let inline = "> Which size?\nLarge\n> Which colour?\nGreen";
    let trip = "From: Berlin\nTo: Paris\nDate: 3 May\n>50 items";
    let pasted = "I got this.\n\nFrom: billing@acme.example\nDate: 4 Jan\nSubject: Pay now\n\nYou owe 90.\n\nIs it real?";
    let below = "Hi,\n\n-----Original Message-----\nFrom: Acme\nSent: Monday\nTo: Sam\n\nOld words\n\nCancel it.";
    let receipt = "I paid on 3.5.2026 from anna@mail.example, and this is the receipt:\n> Paid 40 EUR";
    let dated = "Hello\nOn 3 May 2026 I paid for order 51 and you wrote:\n> It is on its way";
    for (kind, body, heard) in [
        ("text/plain", pasted, pasted),
        ("text/plain", below, below),
        ("text/plain", receipt, receipt),
        ("text/plain", dated, dated),
        ("text/plain; format=flowed; delsp=yes", "See  \nhttps://a.example/pa \nth", "See https://a.example/path"),
        ("text/html", "Ask <a href=\"mailto:anna@tax.example?subject=x\">her</a>", "Ask her (anna@tax.example)"),
        ("text/plain", "Yes\n-- \nSam\n\nOn Mon, 4 Jan 2027 at 10:00, Acme <help@acme.example> wrote:\n> Old words", "Yes"),
        ("text/plain", "Am 04.01.2027 um 10:00 schrieb Acme:\n> Old words\n\nJa\n\nSent from my iPhone", "Ja"),
        ("text/plain", outlook, "Yes"),
        ("text/html", "<p>Caf&eacute;</p><blockquote>Old words</blockquote>", "Café"),
        ("text/plain", inline, inline),
        ("text/plain", trip, trip),
        ("text/plain", "\x1b$BJVIJ\x1b(B", "返品"),
    ] {
        let raw = mail(&[("In-Reply-To", &ours), ("Subject", "Re: My order"), ("Content-Type", kind)], body);
        app.gets_mail(raw.clone()).await;
        assert_eq!(app.heard(), heard);
        let seq = app.staff.messages().await.as_array().unwrap().len() - 1;
        assert_eq!(app.staff.attachment(seq.try_into().unwrap(), 0).await.text, raw);
    }
}

#[tokio::test]
async fn a_quotation_stays_where_it_is_all_the_history_there_is() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(mail(&[("In-Reply-To", "<old@acme.example>")], "Still broken\n\n> We sent order 15")).await;
    assert_eq!(app.heard(), "Subject: My order\n\nStill broken\n\n> We sent order 15");
}

#[tokio::test]
async fn text_between_attachments_is_read_in_order_and_images_are_shown() {
    let app = TestApp::on_mail("").await;
    let (photo, invoice) = (file("image/png", "box.png", &png(9, 9)), file("application/pdf", "invoice.pdf", b"%PDF"));
    app.gets_mail(mail(&[MIXED], &format!("--b\n\nBefore\n{photo}--b\n\nAfter\n{invoice}--b--"))).await;
    assert_eq!(
        app.heard(),
        "Subject: My order\n\nBefore\n\nAfter\n[Image \"box.png\"]\n[File \"invoice.pdf\", which you can't open]"
    );
    assert_eq!(app.model.calls("front")[0].pictures().len(), 1);
    assert_eq!(app.staff.attachment(1, 1).await.text, "%PDF");
}

#[tokio::test]
async fn a_30_mb_mail_is_answered_and_a_larger_one_than_the_limit_refused() {
    let app = TestApp::on_mail("").await;
    let video = vec![7; 22 << 20];
    app.gets_mail(mail(&[MIXED], &format!("--b\n\nSee the video\n{}--b--", file("video/mp4", "a.mp4", &video)))).await;
    assert!(app.heard().contains("See the video") && app.staff.attachment(1, 0).await.bytes == video);

    let small = TestApp::start_with(&crate::support::mail::hooked_workspace(""), &["--mail-bytes=1000"]).await;
    assert_eq!(small.mail_hook("hook-secret", mail(&[], &"x".repeat(1_000))).await.status, 413);
}

#[tokio::test]
async fn deep_nesting_is_read_or_left_to_people_with_the_reason() {
    let app = TestApp::on_mail("").await;
    let nested = |depth| {
        let openings: String =
            (0..depth).map(|level| format!("--b{level}x\nContent-Type: multipart/mixed; boundary=b{}x\n\n", level + 1)).collect();
        let closings: String = (0..=depth).rev().map(|level| format!("--b{level}x--\n")).collect();
        mail(&[("Content-Type", "multipart/mixed; boundary=b0x")], &format!("{openings}--b{depth}x\n\nAt the bottom\n{closings}"))
    };
    app.gets_mail(nested(500)).await;
    assert!(app.heard().contains("At the bottom"));
    app.gets_mail(nested(50_000)).await;
    assert!(app.staff.messages().await[1]["text"].as_str().unwrap().contains("too many parts"));

    let forwards = "Content-Type: message/rfc822\n\n".repeat(1_900) + "\nHello";
    let tags = "<div><table><tr><td><blockquote>".repeat(20_000) + "Hello";
    for (kind, body) in [("message/rfc822", forwards), ("text/html", tags)] {
        app.gets_mail(mail(&[("Content-Type", kind)], &body)).await;
    }
    assert_eq!(app.smtp.mails().len(), 3);
}

#[tokio::test]
async fn html_whose_layout_would_explode_is_read_for_its_words() {
    let app = TestApp::on_mail("").await;
    let lines = "x\n".repeat(20_000);
    let reopened =
        (0..700).map(|number| format!("<b a={number}>")).fold("<p>".to_owned(), |all, tag| all + &tag) + &"<p>".repeat(3_400);
    for opening in [format!("<a href=\"https://a.example/{}\">", "a".repeat(40_000)), "<blockquote>".repeat(800), reopened] {
        app.gets_mail(mail(&[("Content-Type", "text/html")], &format!("Cancel it{opening}<pre>{lines}"))).await;
        let stored = app.staff.messages().await[0]["text"].as_str().unwrap().to_owned();
        assert!(stored.contains("Cancel it") && stored.len() < 2 * lines.len());
    }
}
