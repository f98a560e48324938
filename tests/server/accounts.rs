//! Getting in: links, passwords and sessions.

use crate::support::console::PASSWORD;
use crate::support::prelude::*;
use crate::support::smtp::Smtp;

const OWNER: &str = "owner@acme.example";
const NEW_PASSWORD: &str = "another long password";

#[tokio::test]
async fn the_first_link_makes_one_owner_of_what_is_there() {
    let mut app = TestApp::usual().await;
    let earlier = app.owner_link().replace(&app.url, "");
    app.restart().await;
    let (owner, link) = (app.stranger(), app.owner_link());
    owner.get("/").await.says("Open the link that Sotto printed");
    let short = owner.fill(&link, &[("name", "Owner"), ("email", OWNER), ("password", "short")]).await;
    assert_eq!((short.status, short.texts("#field-password-about .error")), (422, vec!["Use 10 to 256 characters.".to_owned()]));
    let page = owner.submit(&short, "form", &[("password", PASSWORD)]).await;
    assert_eq!(page.url.path(), "/app/acme");
    assert_eq!(column(&app.staff.get("/people").await.ok()["items"], "role"), ["owner"]);
    for used in [&link, &earlier] {
        assert_eq!(app.stranger().get(used).await.says("has been used").status, 404);
    }
}

#[tokio::test]
async fn a_first_owner_gets_a_workspace_with_the_environments_provider() {
    let home = Home::new().await;
    let process = home.serve(&[("OLLAMA_HOST", "127.0.0.1:9"), ("SOTTO_SAMPLE_MODEL", "talker")], true);
    let (owner, fields) =
        (Console::stranger(&process.url), [("name", "Owner"), ("email", OWNER), ("password", PASSWORD), ("company", "Acme")]);
    assert_eq!(owner.fill(process.owner_link.as_ref().unwrap(), &fields).await.url.path(), "/app/acme");
    owner.get("providers").await.says("http://127.0.0.1:9/v1");
    assert!(!owner.get("/app/shop/agents").await.has("talker"));
}

#[tokio::test]
async fn a_session_is_a_guarded_cookie_that_ends_with_signing_out_or_its_time() {
    let app = TestApp::usual().await;
    let (first, console) = (app.person("owner").await, app.stranger());
    let form = [("email", " Owner@Acme.example "), ("password", PASSWORD), ("next", "//elsewhere.example")];
    let answer = console.send(console.request("POST", "/sign-in").header("x-forwarded-proto", "https").form(&form)).await;
    let cookie = answer.headers["set-cookie"].to_str().unwrap();
    assert!(["HttpOnly", "SameSite=Lax", "Secure"].iter().all(|flag| cookie.contains(flag)) && answer.headers["location"] == "/");

    let copied = console.request("GET", "teams");
    console.post("/sign-out", &[]).await.says("Sign in");
    assert_eq!(console.send(copied).await.status, 303);
    let asked = console.get("usage?metric=cost").await;
    assert_eq!(console.submit(&asked, "form", &form[..2]).await.url.query(), Some("metric=cost"));
    app.skip(31 * 24 * 3600);
    first.get("teams").await.says("Sign in");
}

#[tokio::test]
async fn nothing_that_signs_in_is_stored_as_it_was_typed() {
    let app = TestApp::usual().await;
    app.person("owner").await;
    let link = app.invite("new@acme.example", "agent").await;
    let stored: String = files(&app.home.path("data"))
        .iter()
        .map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned())
        .collect();
    assert!(!stored.contains(PASSWORD) && !stored.contains(link.trim_start_matches("/link/")));
    assert!(stored.contains("$argon2id$") || !app.home.database_url.is_empty());
}

#[tokio::test]
async fn guesses_are_throttled_without_locking_the_person_out() {
    let app = TestApp::usual().await;
    app.person("owner").await;
    let (guesser, mut owner) = (app.stranger(), app.stranger());
    let guesses = futures_util::future::join_all((0..8).map(|_| guesser.sign_in(OWNER, "a wrong password"))).await;
    assert_eq!(guesses.iter().filter(|page| page.status == 422).count(), 5);
    assert_eq!(guesser.sign_in(OWNER, PASSWORD).await.says("too many tries").status, 429);
    guesser.sign_in("nobody@acme.example", "").await.says("The address or the password is wrong");
    owner.address = "192.0.2.2";
    for _ in 0..6 {
        owner.sign_in(OWNER, PASSWORD).await.says("Overview");
    }
    app.skip(15 * 60);
    guesser.sign_in(OWNER, PASSWORD).await.says("Overview");
}

#[tokio::test]
async fn invitations_and_resets_go_by_mail_to_the_public_address() {
    let smtp = Smtp::start();
    let flags = [
        &format!("--smtp-url=smtp://{}", smtp.address),
        "--mail-from=sotto@acme.example",
        "--public-url=http://help.acme.example",
    ];
    let app = TestApp::start_with(&team(&[], ""), &flags).await;
    let mailed_link = async |count: usize| {
        let mail = smtp.got(count).await.pop().unwrap();
        assert_eq!(mail.to().unwrap().first().unwrap().address(), Some(OWNER));
        mail.body_text(0).unwrap().lines().find_map(|line| line.strip_prefix("http://help.acme.example")).unwrap().to_owned()
    };
    let (before, after) = (app.stranger(), app.stranger());
    app.invite(OWNER, "owner").await;
    before.fill(&mailed_link(1).await, &[("name", "Owner"), ("password", PASSWORD)]).await.says("Overview");

    for email in ["nobody@acme.example", OWNER] {
        after.fill("/forgot", &[("email", email)]).await.says("If that address has an account");
    }
    let link = mailed_link(2).await;
    after.fill(&link, &[("password", NEW_PASSWORD)]).await.says("Overview");
    before.get("teams").await.says("Sign in");
    assert_eq!((before.get(&link).await.status, before.sign_in(OWNER, PASSWORD).await.status, smtp.mails().len()), (404, 422, 2));
}

#[tokio::test]
async fn the_operator_prints_links_that_invite_and_reset_and_expire() {
    let app = TestApp::usual().await;
    let link = |arguments: &[&str]| app.home.run(&[&["person"], arguments, &["--public-url", &app.url]].concat()).ok();
    let (console, invitation) = (app.stranger(), link(&["invite", OWNER, "--workspace=acme", "--role=owner"]));
    console.fill(&invitation, &[("name", "Owner"), ("password", PASSWORD)]).await.says("Overview");
    console.get("/forgot").await.says("sotto person reset");
    let stale = link(&["reset", OWNER]);
    console.fill(&link(&["reset", OWNER]), &[("password", NEW_PASSWORD)]).await;
    app.stranger().sign_in(OWNER, NEW_PASSWORD).await.says("Overview");
    let expired = link(&["reset", OWNER]);
    assert_eq!(console.get(&stale).await.status, 404);
    app.skip(3_601);
    assert_eq!(console.get(&expired).await.status, 404);
    assert!(app.home.run(&["person", "reset", "nobody@acme.example"]).error().contains("there is no person"));
}

#[tokio::test]
async fn a_person_changes_their_password_and_theme() {
    let app = TestApp::usual().await;
    let (owner, elsewhere) = (app.person("owner").await, app.stranger());
    elsewhere.sign_in(OWNER, PASSWORD).await;
    let change = async |current| owner.post("/account/password", &[("current", current), ("password", NEW_PASSWORD)]).await;
    change("a wrong password").await.says("not your current password");
    change(PASSWORD).await.says("Your password is changed");
    elsewhere.get("teams").await.says("Sign in");
    owner.fill("/account", &[("theme", "dark")]).await;
    assert_eq!(owner.get("teams").await.attributes("html", "data-theme"), ["dark"]);
}

#[tokio::test]
async fn a_form_from_another_site_is_refused() {
    let app = TestApp::usual().await;
    let owner = app.person("owner").await;
    for (name, value) in
        [("sec-fetch-site", "cross-site"), ("sec-fetch-site", "same-site"), ("origin", "http://evil.example"), ("origin", "null")]
    {
        let answer = owner.send(owner.request("POST", "teams/support/disband").header(name, value)).await;
        assert_eq!(answer.status, 403);
        assert!(answer.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'self';"));
    }
    assert_eq!(owner.send(owner.request("POST", "teams/support/disband").header("origin", &app.url)).await.status, 303);
}
