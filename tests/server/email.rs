//! Threads, senders and SMTP.

use crate::support::mail::{CUSTOMER, mail};
use crate::support::prelude::*;
use crate::support::smtp::END;

const DAY: u64 = 24 * 60 * 60;

async fn conversations(app: &TestApp) -> usize {
    app.staff.conversations().await.as_array().unwrap().len()
}

#[tokio::test]
async fn a_reply_joins_its_thread_in_text_and_html() {
    let app = TestApp::on_mail("").await;
    app.model.script("front", [say("**Yes** if 2 < 3: [our page](https://acme.example/?a=1&b=2) <script>")]);
    let from = "=?UTF-8?Q?M=C3=BCster=2C_Sam?= <Sam@mail.example>";
    let first = mail(&[("From", from), ("Message-ID", "<first@mail.example>"), ("Reply-To", "other@mail.example")], "Hello");
    assert_eq!(app.mail_hook("wrong", first.clone()).await.status, 403);
    app.gets_mail(first).await;
    let reply = &app.smtp.mails()[0];
    assert_eq!(reply.to().unwrap().mailboxes().map(|it| it.address().unwrap()).collect::<Vec<_>>(), [CUSTOMER]);
    assert_eq!((reply.subject(), reply.in_reply_to().unwrap().first()), (Some("Re: My order"), Some("first@mail.example")));
    assert_eq!(reply.headers().get("Auto-Submitted").unwrap().raw_value().trim_ascii(), b"auto-replied");
    assert_eq!(reply.body_text(0).unwrap().trim(), "Yes if 2 < 3: our page (https://acme.example/?a=1&b=2) <script>");
    let html = "<b>Yes</b> if 2 &lt; 3: <a href=\"https://acme.example/?a=1&amp;b=2\">our page</a> &lt;script&gt;";
    assert!(reply.body_html(0).unwrap().contains(html));
    assert_eq!(app.smtp.logins(), ["\0help\0pass@word"]);

    app.staff.write("From a person", false).await;
    assert!(app.smtp.got(2).await[1].headers().get("Auto-Submitted").is_none());
}

#[tokio::test]
async fn threads_go_by_ids_and_sender_and_never_by_subject() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(mail(&[("Message-ID", "<first@mail.example>")], "I live in Hidden Lane")).await;
    let ours = app.last_mail_id();
    app.skip(6 * DAY);
    app.gets_mail(mail(&[("In-Reply-To", &ours)], "By our id")).await;
    app.gets_mail(mail(&[("In-Reply-To", "<x9@relay.example>"), ("References", "<first@mail.example>")], "By theirs")).await;
    assert_eq!(conversations(&app).await, 1);

    for headers in [
        &[("Subject", "Re: My order")][..],
        &[("From", "stranger@mail.example"), ("In-Reply-To", &ours)],
        &[("Message-ID", "<>")],
        &[("In-Reply-To", "<>")],
    ] {
        app.gets_mail(mail(headers, "Apart")).await;
        assert!(!app.model.calls("front").last().unwrap().mentions("Hidden Lane"));
    }
    assert_eq!(conversations(&app).await, 5);

    app.skip(8 * DAY);
    app.gets_mail(mail(&[("In-Reply-To", &ours)], "Much later")).await;
    assert!(conversations(&app).await == 6 && app.model.calls("front").last().unwrap().mentions("By theirs"));
}

#[tokio::test]
async fn a_mail_is_a_repeat_only_if_its_content_is_the_same() {
    let app = TestApp::on_mail("").await;
    for (id, body) in [("", "One"), ("", "Two"), ("", "One"), ("<same@mail.example>", "Three"), ("<same@mail.example>", "Four")] {
        app.gets_mail(mail(&[("Message-ID", id), ("Received", &fastrand::u64(..).to_string())], body)).await;
    }
    assert_eq!(app.smtp.mails().len(), 4);
}

#[tokio::test]
async fn machines_get_no_answer_and_staff_can_see_what_they_sent() {
    let app = TestApp::on_mail("").await;
    let machines = [
        ("Auto-Submitted", "auto-replied"),
        ("List-Unsubscribe", "<mailto:leave@mail.example>"),
        ("Return-Path", "<>"),
        ("From", "no-reply@mail.example"),
        ("From", "HELP@acme.example"),
        ("Subject", "Out of Office: My order"),
    ];
    for raw in machines.map(|header| mail(&[header], "I am away")) {
        app.gets_mail(raw.clone()).await;
        app.gets_mail(raw).await;
    }
    let held = app.staff.held().await;
    assert_eq!((held.as_array().unwrap().len(), conversations(&app).await), (machines.len(), 0));
    assert!(app.staff.get(&format!("/held/{}/original", held[0]["id"].as_str().unwrap())).await.text.contains("I am away"));

    app.gets_mail(mail(&[("Subject", "Delivery failure of my parcel"), ("Auto-Submitted", "no")], "I was out of office")).await;
    assert_eq!(app.smtp.mails().len(), 1);
}

#[tokio::test]
async fn a_bounce_marks_its_reply_as_failed() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(mail(&[], "Hello")).await;
    let report = format!(
        "--b\nContent-Type: message/delivery-status\n\nAction: failed\nStatus: 5.1.1\n\n--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {}\n\n--b--",
        app.last_mail_id()
    );
    app.gets_mail(mail(&[("From", "MAILER-DAEMON@mail.example"), ("Content-Type", "multipart/report; boundary=b")], &report))
        .await;
    assert_eq!(app.staff.parts().await[0]["error"], "The mail came back: 5.1.1");
    assert_eq!((app.staff.status().await.as_str(), app.smtp.mails().len()), ("needs_person", 1));
}

#[tokio::test]
async fn only_our_own_provider_can_vouch_for_a_sender() {
    let app = TestApp::on_mail("authserv_id = \"mx.acme.example\"").await;
    for (results, verified, status) in [
        ("mx.acme.example; dmarc=pass header.from=mail.example", true, "automated"),
        ("mx.acme.example; dkim=pass header.d=forger.example", false, "automated"),
        ("mx.forger.example; dmarc=pass header.from=mail.example", false, "automated"),
        ("", false, "automated"),
        ("mx.acme.example; dmarc=fail header.from=mail.example", false, "needs_person"),
    ] {
        app.gets_mail(mail(&[("Authentication-Results", results)], "Hello")).await;
        assert_eq!((&app.staff.messages().await[0]["verified"], app.staff.status().await.as_str()), (&json!(verified), status));
    }
    assert!(app.smtp.mails().len() == 4 && app.staff.messages().await[1]["text"].as_str().unwrap().contains("forged"));
}

#[tokio::test]
async fn a_contact_form_is_answered_at_its_reply_address() {
    let app = TestApp::on_mail("form_senders = [\"noreply@acme.example\"]").await;
    app.gets_mail(mail(&[("From", "noreply@acme.example"), ("Reply-To", CUSTOMER)], "Hello")).await;
    assert_eq!(app.smtp.mails()[0].to().unwrap().first().unwrap().address(), Some(CUSTOMER));
}

#[tokio::test]
async fn a_loop_stops_at_ten_mails_an_hour_across_threads() {
    let app = TestApp::on_mail("").await;
    for case in 0..13 {
        app.gets_mail(mail(&[], &format!("Case {case} noted"))).await;
    }
    let mails = app.smtp.mails();
    assert_eq!((mails.len(), mails[10].body_text(0).unwrap().trim()), (11, FALLBACK));
    assert_eq!(app.staff.status().await, "needs_person");
    app.skip(60 * 60);
    app.gets_mail(mail(&[], "Later")).await;
    assert_eq!(app.staff.status().await, "automated");
}

#[tokio::test]
async fn each_answer_of_an_smtp_server_has_its_own_outcome() {
    for (command, answer, outcome, copies) in [
        ("RCPT", "451 Greylisted", "sent", 1),
        ("MAIL", "", "sent", 1),
        ("AUTH", "535 Bad credentials", "sent", 1),
        ("RCPT", "550 No such user", "failed", 0),
        (END, "", "unconfirmed", 1),
    ] {
        let app = TestApp::on_mail("").await;
        app.smtp.script(command, answer);
        app.gets_mail(mail(&[], "Hello")).await;
        assert_eq!(app.troubles("email").await != json!([]), command == "AUTH");
        app.hurry(outcome, async || app.staff.parts().await[0]["delivery"] == outcome).await;
        assert_eq!((app.smtp.mails().len(), app.model.all_calls().len()), (copies, 1));
    }
}

#[tokio::test]
async fn a_reply_to_a_mail_without_an_id_names_its_own_in_case_a_relay_replaces_that() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(format!("From: {CUSTOMER}\r\nTo: help@acme.example\r\nSubject: My order\r\n\r\nHello")).await;
    let reply = &app.smtp.mails()[0];
    assert_eq!(reply.headers().get("References").unwrap().raw_value().trim_ascii(), app.last_mail_id().as_bytes());
}
