//! An installation comes through whole: a restore on an empty machine, a move to PostgreSQL, a new key and a new version.

use crate::support::bucket::Bucket;
use crate::support::cluster::Cluster;
use crate::support::prelude::*;
use crate::support::shop::{SHOP_KEY, use_tool};
use crate::support::visitor::Visitor;
use crate::support::{rows, telegram};

const FILE: &[u8] = b"\x00\xff an attachment";

/// With something of every kind, and no gateway running.
pub async fn lived_in(home: Home) -> (TestApp, Visitor) {
    let mut app = TestApp::start_in(home, &telegram::hooked_workspace(""), &[]).await;
    let outside = if app.home.variables.is_empty() { None } else { Some(app.as_process(&[]).await) };
    app.article("billing", "Hours", "## Opening hours\nFrom 8, \"sharp\" \\ 早上.").await;
    app.tool("order", json!({ "url": format!("{}/orders", app.graph.url), "headers": { "Authorization": SHOP_KEY } })).await;
    app.give("front", &["order", "memory"]).await;
    app.person("agent").await;
    app.model.script("front", [consult(&["billing"])]);
    app.telegram_says("When do you open?").await;
    app.telegram.called(telegram::SEND, 1).await;
    let visitor = app.visitor().await;
    visitor.sends_file("a.bin", FILE).await.ok();
    visitor.answered(1).await;
    if let Some(mut process) = outside {
        process.signal("TERM");
        assert!(process.child.wait().unwrap().success());
    }
    app.stop().await;
    (app, visitor)
}

async fn assert_all_or_nothing(database: &sotto::store::Database, all: &rows::Tables) {
    let found = rows::all(database).await;
    for table in all.keys().chain(found.keys()).filter(|_| !found.is_empty()) {
        assert_eq!(found.get(table), all.get(table), "{table}");
    }
}

/// Tokens, the attachment, search, and the credentials of the model, a tool and a channel.
async fn goes_on(app: &mut TestApp, visitor: &Visitor) {
    let process = app.as_process(&[]).await;
    assert_eq!(app.staff.attachment(1, 0).await.bytes, FILE);
    eventually("the search", async || app.staff.listed("q=open", "id").await.len() == 1).await;
    assert_eq!(Visitor { url: format!("{}/chat/acme/web", app.url), ..visitor.clone() }.replies().await.len(), 1);
    app.model.script("front", [use_tool("order", json!({}))]);
    app.telegram_says("And my order?").await;
    assert!(app.telegram.called(telegram::SEND, 2).await[1].path.contains(telegram::TOKEN));
    assert_eq!(app.graph.calls("orders")[0].headers["authorization"], SHOP_KEY);
    assert_eq!(app.model.calls("front").pop().unwrap().headers["authorization"], "Bearer model-key");
    drop(process);
}

#[tokio::test]
#[ignore = "needs SeaweedFS's `weed` and PostgreSQL's programs"]
async fn the_bucket_and_the_recovery_key_alone_give_everything_back_even_if_the_restore_is_killed() {
    let (bucket, cluster) = (Bucket::start().await, Cluster::quick());
    for (name, server) in [("sqlite", None), ("postgres", Some(cluster.url.as_str()))] {
        let machine = async |files: &str| {
            let mut home = Home::on(server).await;
            home.variables = [bucket.variables.clone(), vec![("SOTTO_BACKUP_URL", format!("s3://store/{name}"))]].concat();
            home.variables.extend(server.map(|_| ("SOTTO_ATTACHMENTS_URL", format!("s3://store/{files}"))));
            home
        };
        let (mut app, visitor) = lived_in(machine("old-files").await).await;
        assert!(app.home.run(&["backup"]).ok().contains("in s3://store/"));
        let (before, key) = (rows::all(&app.home.database()).await, app.home.run(&["key", "recovery"]).ok());

        app.home = machine("new-files").await;
        assert!(app.home.run(&["restore", "--yes"]).error().contains("set SOTTO_RECOVERY_KEY"));
        app.home.variables.push(("SOTTO_RECOVERY_KEY", key));
        let is_all_or_nothing = async || assert_all_or_nothing(&app.home.database(), &before).await;
        app.home.run_with_kills(&["restore", "--yes"], is_all_or_nothing).await;
        assert_eq!(rows::all(&app.home.database()).await, before);
        goes_on(&mut app, &visitor).await;
    }
}

#[tokio::test]
#[ignore = "needs SeaweedFS's `weed` and PostgreSQL's programs"]
async fn a_move_to_postgresql_takes_every_row_and_file_even_if_it_is_killed() {
    let (bucket, cluster) = (Bucket::start().await, Cluster::quick());
    let ((mut app, visitor), target) = (lived_in(Home::on(None).await).await, Home::on(Some(&cluster.url)).await);
    let before = rows::all(&app.home.database()).await;
    app.home.variables = [bucket.variables.clone(), vec![("SOTTO_ATTACHMENTS_URL", "s3://store/files".to_owned())]].concat();
    let is_all_or_nothing = async || assert_all_or_nothing(&target.database(), &before).await;
    app.home.run_with_kills(&["migrate-to", &target.database_url], is_all_or_nothing).await;
    assert_eq!(rows::all(&target.database()).await, before);
    assert!(app.home.run(&["serve"]).error().contains("has moved to PostgreSQL"));
    app.home.database_url.clone_from(&target.database_url);
    goes_on(&mut app, &visitor).await;

    let (other, _) = lived_in(Home::on(None).await).await;
    assert!(other.home.run(&["migrate-to", &target.database_url]).error().contains("holds a workspace already"));
    let report = other.home.run(&["migrate-to", &Home::on(Some(&cluster.url)).await.database_url]).ok();
    assert!(report.contains("conversations: 2 rows") && report.contains("Moved."), "{report}");
}

#[tokio::test]
async fn the_secret_key_is_changed_even_if_that_is_killed() {
    let (mut app, visitor) = lived_in(Home::new().await).await;
    let old = std::fs::read_to_string(app.home.path("data/secret.key")).unwrap();
    app.home.run_with_kills(&["key", "rotate"], async || drop(app.home.export())).await;
    assert!(app.home.run(&["export", "--workspace=acme", "--secret-key", &old]).error().contains("secret key"));

    // It died after the database had taken the key, and before the file was renamed.
    std::fs::rename(app.home.path("data/secret.key"), app.home.path("data/secret.key.next")).unwrap();
    app.home.write("data/secret.key", &old);
    app.home.export();
    let current = std::fs::read_to_string(app.home.path("data/secret.key")).unwrap();
    assert!(app.home.run(&["key", "rotate", "--secret-key", &current]).error().contains("SOTTO_NEW_SECRET_KEY"));
    assert!(app.home.run(&["key", "rotate", "--new-key", &current]).error().contains("the same"));
    for _ in 0..2 {
        app.home.run(&["key", "rotate", "--secret-key", &current, "--new-key", &old]).ok();
    }
    app.home.variables.push(("SOTTO_SECRET_KEY", old));
    goes_on(&mut app, &visitor).await;
}

#[tokio::test]
async fn a_database_of_an_earlier_schema_opens_whole_and_is_backed_up_before_its_upgrade() {
    let mut home = Home::on(None).await;
    let database = home.database();
    home.write("data/sotto.db", include_bytes!("data/schema-2.db"));
    home.variables.push(("SOTTO_SECRET_KEY", format!("{}=", "A".repeat(43))));
    let before = rows::all(&database).await;
    let older_gateway = std::fs::File::create(home.path("data/serve.lock")).unwrap();
    older_gateway.lock().unwrap();
    assert!(home.run(&["export", "--workspace=acme"]).error().contains("stop it first"));
    older_gateway.unlock().unwrap();
    assert!(home.export().contains("[channels.telegram]") && before["messages"].len() >= 4);
    let after = rows::all(&database).await;
    for (table, row) in before.iter().flat_map(|(table, rows)| rows.iter().map(move |row| (table, row))) {
        // A row may have gained columns.
        assert!(after[table].iter().any(|now| row.iter().all(|(column, value)| now[column] == *value)), "{table}: {row:?}");
    }
    assert!(after["contacts"].iter().any(|it| it["name"].is_string()));
    for contact in &after["contacts"] {
        assert!(contact["findable"].as_str().unwrap().contains(&contact["name"].as_str().unwrap_or_default().to_lowercase()));
    }
    assert!(home.run(&["backup", "list"]).ok().contains("before-upgrade"));
}
