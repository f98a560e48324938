//! Several nodes on PostgreSQL.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::support::cluster::Cluster;
use crate::support::home::Process;
use crate::support::http::{CLIENT, send};
use crate::support::prelude::*;
use crate::support::visitor::Visitor;
use crate::support::{rows, telegram};

async fn two_nodes(cluster: &Cluster, file: &str, variables: &[(&str, &str)]) -> (TestApp, [Process; 2]) {
    let mut app = TestApp::start_in(Home::on(Some(&cluster.url)).await, file, &[]).await;
    let nodes = [app.as_process(variables).await, app.as_process(variables).await];
    (app, nodes)
}

fn at(node: &Process, visitor: &Visitor) -> Visitor {
    Visitor { url: format!("{}/chat/acme/web", node.url), ..visitor.clone() }
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs"]
async fn live_events_limits_and_changes_of_set_up_cross_nodes() {
    let cluster = Cluster::quick();
    let (app, [other, _node]) = two_nodes(&cluster, &team(&[], ""), &[("SOTTO_WEB_TURNS_PER_ADDRESS", "2")]).await;
    let (visitor, gate) = (app.visitor().await, Gate::new());
    let mut events = at(&other, &visitor).events(None).await;
    app.model.script("front", [say("From afar").after(&gate)]);
    visitor.says("Hello").await;
    events.next("typing").await;
    gate.cancel();
    while events.next("message").await["text"] != "From afar" {}

    let second = at(&other, &app.visitor().await);
    second.says("Second").await;
    assert_eq!(second.answered(1).await, ["Words of front."]);
    visitor.says("Third").await;
    assert_eq!(visitor.answered(2).await[1], FALLBACK);

    app.staff.call("PUT", "/channels/added", json!({ "kind": "web", "responder": "people" })).await.ok();
    eventually("the channel", async || send(CLIENT.get(format!("{}/chat/acme/added/widget.js", other.url))).await.status == 200)
        .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs"]
async fn one_node_polls_a_bot_and_another_takes_over_when_it_dies() {
    let cluster = Cluster::quick();
    let mut app = TestApp::start_in(Home::on(Some(&cluster.url)).await, &telegram::workspace(""), &[]).await;
    app.telegram.called("getupdates", 1).await;
    let first = app.as_process(&[]).await;
    app.telegram.called("getupdates", 2).await;
    let _second = app.as_process(&[]).await;
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    assert_eq!(app.telegram.calls("getupdates").len(), 2);
    app.telegram.script("getupdates", [telegram::result(json!([telegram::update(5, json!({ "text": "Hello" }))]))]);
    drop(first);
    app.telegram.called(telegram::SEND, 1).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs"]
async fn nodes_that_start_together_migrate_once_over_verified_tls() {
    let cluster = Cluster::quick();
    let mut home = Home::on(Some(&cluster.url)).await;
    let plain = home.database();
    home.database_url += "?sslmode=require";
    assert!(home.run(&["serve"]).error().contains("`sslrootcert`"));
    home.database_url += &format!("&sslrootcert={}", cluster.certificate().display());
    let _nodes =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(|| home.serve(&[], false))).map(|node| node.join().unwrap()));
    let others = "SELECT DISTINCT ssl::text AS text FROM pg_stat_ssl WHERE pid != pg_backend_pid()";
    assert_eq!(rows::query(&plain, others).await, ["true"]);
    assert_eq!(rows::query(&plain, "SELECT slug AS text FROM workspaces").await, ["shop"]);
    home.run(&["backup"]).ok();
}

#[tokio::test]
async fn a_wrong_key_and_a_newer_schema_are_refused_by_name() {
    let mut app = TestApp::usual().await;
    app.stop().await;
    let refusal = app.home.run(&["serve", "--secret-key", &format!("{}=", "A".repeat(43))]).error();
    assert!(refusal.contains("secret key"), "{refusal}");
    rows::run(&app.home.database(), "INSERT INTO migrations (version) VALUES (999)").await;
    let refusal = app.home.run(&["serve"]).error();
    assert!(refusal.contains("999"), "{refusal}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs"]
async fn no_node_starts_during_a_restore_which_leaves_other_tables_alone() {
    let cluster = Cluster::quick();
    let home = Home::on(Some(&cluster.url)).await;
    home.apply("workspace = \"acme\"", &[]).ok();
    rows::run(&home.database(), "CREATE TABLE invoices (text TEXT)").await;
    home.run(&["backup"]).ok();
    rows::run(&home.database(), "INSERT INTO invoices VALUES ('newer')").await;
    let mut restore = home.command(&["restore"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    restore.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(home.run(&["serve"]).error().contains("a restore or a change of key is under way"));
    restore.stdin.take().unwrap().write_all(b"yes\n").unwrap();
    assert!(restore.wait().unwrap().success());
    assert_eq!(rows::query(&home.database(), "SELECT text FROM invoices").await, ["newer"]);
}
