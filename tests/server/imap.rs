//! Against Dovecot.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::dovecot::Dovecot;
use crate::support::fake::Fake;
use crate::support::home::Output;
use crate::support::mail::{mail, workspace};
use crate::support::prelude::*;

fn file(port: u16) -> String {
    workspace(&format!(
        "smtp_url = \"smtp://$SMTP\"\nimap_url = \"imap://help:secret@127.0.0.1:{port}\"\nsends_per_second = 1000"
    ))
}

/// Returns once the gateway knows where old mail ends.
async fn connect(server: &Dovecot, file: &str, flags: &[&str]) -> TestApp {
    let app = TestApp::start_with(file, flags).await;
    let has_begun = async || {
        server.deliver(&mail(&[("Auto-Submitted", "auto-generated")], "Is anyone reading?"), 0);
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        app.staff.held().await != json!([])
    };
    eventually("the first look at the mailbox", has_begun).await;
    app
}

fn from(number: usize) -> String {
    mail(&[("From", &format!("c{number}@mail.example"))], "Hello")
}

/// Waits for the replies to the customers `0..count`, and sees that there is one each and no other.
async fn each_answered_once(app: &TestApp, count: usize) {
    app.smtp.got(count).await;
    app.settle().await;
    let mut got: Vec<_> =
        app.smtp.mails().iter().map(|it| it.to().unwrap().first().unwrap().address().unwrap().to_owned()).collect();
    got.sort_by_key(|address| (address.len(), address.clone()));
    assert_eq!(got, (0..count).map(|number| format!("c{number}@mail.example")).collect::<Vec<_>>());
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_mailbox_of_10_000_old_mails_gets_answers_only_to_new_ones_even_after_a_renumbering() {
    let mut server = Dovecot::start(None).await;
    (0..10_000).for_each(|_| server.deliver(&mail(&[], "Old"), 3_600));
    let mut app = connect(&server, &file(server.port), &[]).await;
    server.deliver(&from(0), -5);
    each_answered_once(&app, 1).await;

    app.stop().await;
    server.deliver(&from(1), -5);
    app.restart().await;
    each_answered_once(&app, 2).await;

    server.stop();
    server.lose_index();
    server.deliver(&from(2), -5);
    server.resume().await;
    each_answered_once(&app, 3).await;
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_server_that_dies_in_mid_stream_loses_and_doubles_nothing() {
    let mut server = Dovecot::start(None).await;
    let app = connect(&server, &file(server.port), &[]).await;
    (0..350).for_each(|number| server.deliver(&from(number), 0));
    app.model.called("front", 1).await;
    server.stop();
    (350..360).for_each(|number| server.deliver(&from(number), 0));
    eventually("staff to see the trouble", async || app.troubles("email").await.to_string().contains("IMAP")).await;
    server.resume().await;
    each_answered_once(&app, 360).await;
    assert_eq!(app.troubles("email").await, json!([]));
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn an_oauth_token_is_renewed_when_it_runs_out_or_is_revoked() {
    let valid = Arc::new(AtomicUsize::new(0));
    let newest = valid.clone();
    let authority = Fake::start(
        |call| call.path.clone(),
        move |call| match call.topic.as_str() {
            "/token" => {
                let number = newest.fetch_add(1, SeqCst) + 1;
                Answer::json(
                    200,
                    json!({ "access_token": format!("access{number}x"), "refresh_token": format!("refresh{number}x"), "expires_in": 3_600 }),
                )
            }
            _ => Answer::json(
                200,
                json!({ "email": "help@acme.example", "active": call.mentions(&format!("access{}x", newest.load(SeqCst))) }),
            ),
        },
    );
    let mut server = Dovecot::start(Some(&format!("{}/introspect", authority.url))).await;
    let keys =
        format!("oauth_token_url = \"{}/token\"\noauth_client_id = \"app\"\noauth_refresh_token = \"first\"", authority.url);
    let app = connect(&server, &(file(server.port).replace("help:secret@", "") + &keys), &[]).await;
    server.deliver(&from(0), 0);
    each_answered_once(&app, 1).await;

    server.stop();
    app.skip(3_600);
    server.deliver(&from(1), 0);
    server.resume().await;
    each_answered_once(&app, 2).await;
    assert!(authority.calls("/token")[1].mentions("refresh_token=refresh1x"));

    server.stop();
    valid.fetch_add(1, SeqCst);
    server.deliver(&from(2), 0);
    server.resume().await;
    each_answered_once(&app, 3).await;
    let logins =
        ["access1x", "access2x", "access4x"].map(|token| format!("user=help@acme.example\x01auth=Bearer {token}\x01\x01"));
    assert_eq!(app.smtp.logins(), logins);
}

/// Passes all on, until a client asks for a mail while `stalls` is set. That connection then stays open and silent.
async fn proxy(port: u16, stalls: Arc<AtomicBool>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let own_port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut from_client, mut to_client) = client.into_split();
            let (mut from_server, mut to_server) = TcpStream::connect(("127.0.0.1", port)).await.unwrap().into_split();
            tokio::spawn(async move { tokio::io::copy(&mut from_server, &mut to_client).await });
            let (stalls, mut buffer) = (stalls.clone(), [0; 4_096]);
            tokio::spawn(async move {
                while let Ok(size @ 1..) = from_client.read(&mut buffer).await {
                    if String::from_utf8_lossy(&buffer[..size]).contains("BODY.PEEK[]") && stalls.swap(false, SeqCst) {
                        std::future::pending::<()>().await;
                    }
                    to_server.write_all(&buffer[..size]).await.unwrap();
                }
            });
        }
    });
    own_port
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_server_that_goes_silent_is_left_and_all_mail_is_answered_once() {
    let (server, stalls) = (Dovecot::start(None).await, Arc::new(AtomicBool::new(false)));
    let app = connect(&server, &file(proxy(server.port, stalls.clone()).await), &[]).await;
    stalls.store(true, SeqCst);
    server.deliver(&from(0), 0);
    eventually("the stall", async || !stalls.load(SeqCst)).await;
    (1..3).for_each(|number| server.deliver(&from(number), 0));
    app.skip(31);
    each_answered_once(&app, 3).await;
    assert_eq!(server.logins(), 3, "two for the inbox, and one for the Sent folder");
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_mail_past_the_limit_is_left_to_people_and_holds_up_no_other() {
    let server = Dovecot::start(None).await;
    let app = connect(&server, &file(server.port), &["--mail-bytes=2000"]).await;
    server.deliver(&mail(&[], &"Long ".repeat(500)), 0);
    server.deliver(&from(0), 0);
    each_answered_once(&app, 1).await;
    assert!(column(&app.staff.conversations().await, "status").contains(&"needs_person".to_owned()));
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_check_opens_the_mailbox_over_tls_only_with_a_trusted_certificate() {
    let server = Dovecot::start(None).await;
    let app = TestApp::usual().await;
    let check = async |url: String, roots: &str| {
        app.apply(&workspace(&format!("smtp_url = \"smtp://$SMTP\"\nimap_url = \"{url}\"")), &[]).await;
        let mut command = app.home.command(&["channel", "check", "email", "--allow-networks=127.0.0.1"]);
        Output::of(command.envs((!roots.is_empty()).then(|| ("SSL_CERT_FILE", server.path(roots))))).stdout
    };
    let tls = format!("imaps://help:secret@localhost:{}", server.tls_port);
    for url in [tls.clone(), format!("imap://help:secret@localhost:{}?tls=required", server.port)] {
        assert!(check(url.clone(), "cert.pem").await.contains("The mailbox opens"));
        assert!(check(url, "").await.contains("certificate"));
    }
    assert!(check(tls.replace("secret", "wrong"), "cert.pem").await.contains("refuses the login of help"));
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_mail_that_the_server_cannot_read_holds_up_no_other() {
    let mut server = Dovecot::start(None).await;
    let app = connect(&server, &file(server.port), &[]).await;
    server.stop();
    server.deliver(&mail(&[], "Damaged"), 0);
    let is_damaged = |path: &std::path::PathBuf| std::fs::read_to_string(path).unwrap().contains("Damaged");
    let damaged = files(&server.path("mail/new")).into_iter().find(is_damaged).unwrap();
    set_mode(&damaged, 0o000);
    server.deliver(&from(0), 0);
    server.resume().await;
    app.hurry("the mail after it", async || app.smtp.mails().len() == 1).await;
    assert!(column(&app.staff.held().await, "reason").iter().any(|reason| reason.contains("would not hand over")));
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_reply_from_the_mailbox_itself_takes_over_and_a_copy_of_our_own_does_not() {
    let server = Dovecot::start(None).await;
    server.make_sent_folder();
    let app = connect(&server, &file(server.port), &[]).await;
    server.deliver(&from(0), -5);
    each_answered_once(&app, 1).await;
    server.deliver(&mail(&[("From", "c1@mail.example"), ("Message-ID", "<asked@mail.example>")], "Hello"), -5);
    each_answered_once(&app, 2).await;
    server.file_as_sent(str::from_utf8(app.smtp.mails()[0].raw()).unwrap());
    let headers = [("From", "help@acme.example"), ("To", "c1@mail.example"), ("In-Reply-To", "<asked@mail.example>")];
    server.file_as_sent(&mail(&headers, "I will see to it myself"));
    eventually("the take-over", async || app.staff.status().await == "with_person").await;
    assert_eq!(column(&app.staff.conversations().await, "status"), ["with_person", "automated"]);
    assert!(app.staff.messages().await.to_string().contains("see to it myself"));
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_server_that_hands_over_no_mail_for_a_while_loses_none() {
    let mut server = Dovecot::start(None).await;
    let app = connect(&server, &file(server.port), &[]).await;
    server.stop();
    (0..2).for_each(|number| server.deliver(&from(number), 0));
    files(&server.path("mail/new")).iter().for_each(|path| set_mode(path, 0o000));
    server.resume().await;
    let mut rounds = 0..400;
    app.hurry("twenty minutes", async || rounds.next().is_none()).await;
    assert!(app.smtp.mails().is_empty());
    ["mail/new", "mail/cur"].into_iter().flat_map(|folder| files(&server.path(folder))).for_each(|path| set_mode(&path, 0o644));
    app.hurry("both replies", async || app.smtp.mails().len() == 2).await;
    each_answered_once(&app, 2).await;
}

fn set_mode(path: &std::path::Path, mode: u32) {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}
