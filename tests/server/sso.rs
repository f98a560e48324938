//! Single sign-on, against `oidc-provider` from npm.

use std::process::{Child, Command, Stdio};

use crate::support::console::Page;
use crate::support::free_port;
use crate::support::prelude::*;

struct Provider(Child);

impl Drop for Provider {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

async fn start() -> (TestApp, Provider) {
    let (own, theirs) = (format!("127.0.0.1:{}", free_port()), free_port());
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/support/oidc-provider.mjs"));
    node.args([theirs.to_string(), format!("http://{own}/oidc/callback")]).stdout(Stdio::null()).stderr(Stdio::null());
    let provider = Provider(node.spawn().unwrap());
    eventually("the provider", async || std::net::TcpStream::connect(("127.0.0.1", theirs)).is_ok()).await;
    let flags = format!(
        "--listen={own} --public-url=http://{own} --oidc-issuer=http://127.0.0.1:{theirs} --oidc-client-id=sotto --oidc-client-secret=client-secret"
    );
    (TestApp::start_with(&team(&[], ""), &flags.split(' ').collect::<Vec<_>>()).await, provider)
}

/// From the page at `path`, through the provider's sign-in and consent, and back.
async fn sign_on(console: &Console, path: &str, email: &str) -> Page {
    let login = console.get(&console.get(path).await.attributes("a[href^='/oidc/start']", "href")[0]).await;
    let consent = console.submit(&login, "form", &[("login", email), ("password", "any")]).await;
    console.submit(&consent, "form", &[]).await
}

#[tokio::test]
#[ignore = "needs Node.js and `npm ci`"]
async fn only_the_invited_get_in_and_an_unverified_address_needs_its_link() {
    let (app, _provider) = start().await;
    sign_on(&app.stranger(), "/sign-in", "new@acme.example").await.says("belongs to no account");
    app.invite("new@acme.example", "admin").await;
    for _ in 0..2 {
        assert_eq!(
            sign_on(&app.stranger(), "people", "new@acme.example").await.says("From the provider").url.path(),
            "/app/acme/people"
        );
    }
    let link = app.invite("unverified@acme.example", "agent").await;
    sign_on(&app.stranger(), "/sign-in", "unverified@acme.example").await.says("belongs to no account");
    sign_on(&app.stranger(), &link, "other@acme.example").await.says("invitation is for unverified@acme.example");
    sign_on(&app.stranger(), &link, "unverified@acme.example").await.says("Overview");
    assert_eq!(column(&app.staff.get("/people").await.ok()["items"], "role"), ["agent", "admin"]);
}

#[tokio::test]
#[ignore = "needs Node.js and `npm ci`"]
async fn an_account_is_connected_only_by_its_owner_and_in_the_browser_that_asked() {
    let (app, _provider) = start().await;
    let owner = app.person("owner").await;
    sign_on(&app.stranger(), "/sign-in", "owner@acme.example").await.says("connect it under Account");
    sign_on(&owner, "/account", "owner@acme.example").await.says("Single sign-on is connected");
    sign_on(&app.stranger(), "/sign-in", "owner@acme.example").await.says("Overview");

    let mut callback = "/oidc/start".to_owned();
    for _ in 0..2 {
        callback = owner.send(owner.request("GET", &callback)).await.headers["location"].to_str().unwrap().to_owned();
    }
    let victim = app.stranger();
    victim.get(&callback).await.says("cancelled, or took too long");
    victim.get("/oidc/start").await;
    assert_eq!(victim.get(&callback).await.status, 502);
    owner.get(&callback).await.says("Overview");
}
