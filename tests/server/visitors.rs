//! What a web chat's visitor can do beside writing.

use jsonwebtoken::{EncodingKey, Header};

use crate::support::http::{CLIENT, send};
use crate::support::prelude::*;
use crate::support::visitor::Visitor;

const SECRET: &str = "a secret of thirty-two characters";

fn signed(app: &TestApp, secret: &str, claims: &Value) -> Visitor {
    let token = jsonwebtoken::encode(&Header::default(), claims, &EncodingKey::from_secret(secret.as_bytes()).unwrap()).unwrap();
    Visitor { url: format!("{}/chat/acme/web", app.url), token }
}

#[tokio::test]
async fn only_a_token_that_the_site_signed_verifies_a_user() {
    let app = TestApp::start(&format!("{}identity_secret = \"{SECRET}\"", team(&[], ""))).await;
    let claims = json!({ "sub": "42", "name": "Sam Lee", "exp": app.now() / 1_000 + 600 });
    app.converse(&signed(&app, SECRET, &claims), "Hello").await;
    app.person("agent").await.get(&app.thread().await).await.says("Sam Lee").says("Verified");
    let elsewhere = signed(&app, SECRET, &json!({ "sub": "42", "exp": app.now() / 1_000 + 60 }));
    assert_eq!(elsewhere.replies().await.len(), 1);

    let mut unsigned = signed(&app, SECRET, &claims);
    unsigned.token = format!("eyJhbGciOiJub25lIn0.{}.", unsigned.token.split('.').nth(1).unwrap());
    app.skip(61);
    for visitor in
        [elsewhere, unsigned, signed(&app, &SECRET.to_uppercase(), &claims), signed(&app, SECRET, &json!({ "sub": "42" }))]
    {
        assert_eq!(visitor.history().await.status, 401);
    }
    app.visitor().await.post("messages", json!({ "id": "1", "text": "Hi", "verified": true })).await.ok();
    assert_eq!(app.staff.messages().await[0]["verified"], false);
}

#[tokio::test]
async fn a_visitor_who_left_an_address_gets_by_mail_what_they_have_not_seen() {
    let app = TestApp::on_mail("").await;
    let visitor = app.visitor().await;
    visitor.asks_for_a_person().await;
    assert_eq!(visitor.post("email", json!({ "email": "sam" })).await.status, 422);
    visitor.post("email", json!({ "email": "sam@mail.example" })).await.ok();
    app.staff.write("Seen", false).await;
    visitor.post("seen", json!({ "id": visitor.history().await.ok()["items"][2]["id"] })).await.ok();
    for (text, private) in [("Missed", false), ("A note", true), ("Also missed", false)] {
        app.staff.write(text, private).await;
    }
    app.skip(120);
    let mail = app.smtp.got(1).await.remove(0);
    assert_eq!(mail.body_text(0).unwrap().trim().replace('\r', ""), "Missed\n\nAlso missed");
    assert_eq!(mail.to().unwrap().first().unwrap().address(), Some("sam@mail.example"));
    eventually("the notice", async || app.staff.messages().await.to_string().contains("was mailed to")).await;
    assert_eq!(column(&app.staff.get("/contacts?q=sam@").await.ok()["items"], "id").len(), 1);
    app.gets_mail(crate::support::mail::mail(&[("In-Reply-To", &app.last_mail_id())], "A refund, please")).await;
    assert_eq!((app.smtp.mails().len(), app.staff.listed("", "channel").await), (1, vec!["email".to_owned()]));
}

#[tokio::test]
async fn uploads_are_bounded_and_never_served_as_a_page() {
    let app = TestApp::start_with(&team(&[], ""), &["--attachment-bytes=100"]).await;
    let visitor = app.visitor().await;
    assert_eq!(visitor.sends_file("large.html", &[0; 101]).await.status, 413);
    visitor.sends_file("../a.html", b"<script>").await.ok();
    let path = visitor.history().await.ok()["items"][0]["files"][0]["path"].take();
    let file = send(CLIENT.get(format!("{}/{}", app.url, path.as_str().unwrap()))).await;
    assert_eq!((file.text.as_str(), file.headers["content-type"].to_str().unwrap()), ("<script>", "application/octet-stream"));
    for _ in 2..30 {
        visitor.sends_file("a.txt", b"a").await.ok();
    }
    assert_eq!(app.visitor().await.sends_file("a.txt", b"a").await.status, 429);
}

#[tokio::test]
async fn the_widget_travels_in_under_20_kb() {
    let app = TestApp::usual().await;
    let script = send(CLIENT.get(format!("{}/chat/acme/web/widget.js", app.url)).header("accept-encoding", "gzip")).await;
    assert!(script.headers["content-encoding"] == "gzip" && script.bytes.len() < 20_000, "{} bytes", script.bytes.len());
}

#[tokio::test]
async fn a_signed_users_long_name_is_shortened_also_where_feedback_comes_first() {
    let app = TestApp::start(&format!(
        "{}identity_secret = \"{SECRET}\"\nfeedback = true",
        team(&[], "tickets = { identifier = \"ACME\", default = true }")
    ))
    .await;
    let mut random = fastrand::Rng::with_seed(1);
    let name = format!("Sam\0{}", String::from_iter((0..3_000).map(|_| random.alphanumeric())));
    let visitor = signed(&app, SECRET, &json!({ "sub": "42", "name": name, "exp": app.now() / 1_000 + 600 }));
    visitor.post("feedback", json!({ "text": "A broken button" })).await.ok();
    let stored = column(&app.staff.get("/contacts").await.ok()["items"], "name").concat();
    assert!(stored.starts_with("Sam") && stored.ends_with('…') && stored.len() < 1_000, "{stored}");
}
