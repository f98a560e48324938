//! Backups of a running gateway, and what follows a restore.

use std::io::Write;
use std::process::Stdio;

use crate::support::prelude::*;
use crate::support::smtp::Smtp;
use crate::support::telegram;

fn listed(app: &TestApp) -> Vec<String> {
    app.home.run(&["backup", "list"]).ok().lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

#[tokio::test]
async fn a_restore_asks_keeps_the_present_and_leaves_what_was_unfinished_to_people() {
    let mut app = TestApp::on_telegram().await;
    let (platform, model) = (Gate::new(), Gate::new());
    app.telegram.script(telegram::SEND, [telegram::sent().after(&platform)]);
    app.telegram_says("Unsent").await;
    app.telegram.called(telegram::SEND, 1).await;
    app.model.script("front", [say("Late").after(&model)]);
    app.visitor().await.says("Unanswered, and confidential").await;
    app.model.called("front", 2).await;
    app.home.run(&["backup"]).ok();
    let is_sealed = |path| !std::fs::read(path).unwrap().windows(12).any(|bytes| bytes == b"confidential");
    assert!(files(&app.home.path("data/backups")).into_iter().chain(files(&app.home.path("data/workshop"))).all(is_sealed));
    platform.cancel();
    model.cancel();
    app.ask("After the backup").await;
    assert!(app.home.run(&["restore", "--yes"]).error().contains("a gateway is running"));
    app.stop().await;

    for (typed, says) in [("no\n", "these workspaces: acme"), ("yes\n", "The present is kept")] {
        let mut child =
            app.home.command(&["restore"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() == (typed == "yes\n") && String::from_utf8(output.stdout).unwrap().contains(says));
    }
    app.restart().await;
    app.skip(120);
    app.settle().await;
    assert_eq!(column(&app.staff.conversations().await, "status"), ["needs_person"; 2]);
    assert_eq!((app.model.calls("front").len(), app.telegram_texts().len()), (3, 1));

    app.stop().await;
    let present = listed(&app).pop().unwrap();
    app.home.run(&["restore", &present, "--yes"]).ok();
    app.restart().await;
    assert!(present.ends_with("before-restore") && column(&app.staff.conversations().await, "id").len() == 3);
}

#[tokio::test]
async fn a_damaged_backup_changes_nothing() {
    let mut app = TestApp::usual().await;
    app.home.run(&["backup"]).ok();
    app.ask("After the backup").await;
    app.stop().await;
    let path = format!("data/backups/{}.age", listed(&app)[0]);
    let bytes = std::fs::read(app.home.path(&path)).unwrap();
    app.home.write(&path, &bytes[..bytes.len() - 1]);
    assert!(app.home.run(&["restore", "--yes"]).error().contains("damaged"));
    app.restart().await;
    assert_eq!(app.staff.status().await, "automated");
}

#[tokio::test]
async fn one_is_made_each_day_and_thinned_out_and_owners_hear_of_a_failure() {
    let smtp = Smtp::start();
    let mail = format!("--smtp-url=smtp://{}", smtp.address);
    let flags = [
        "--keep-daily=2",
        "--keep-weekly=0",
        "--keep-monthly=3",
        &mail,
        "--mail-from=sotto@acme.example",
        "--public-url=http://localhost",
    ];
    let app = TestApp::start_with(&team(&[], ""), &flags).await;
    let next = async |days: u64| {
        let before = listed(&app).pop();
        app.skip(days * 86_400);
        eventually("a backup", async || {
            app.skip(600);
            listed(&app).pop() != before
        })
        .await;
        listed(&app).pop().unwrap()
    };
    let made = [next(1).await, next(32).await, next(32).await, next(32).await];
    eventually("the pruning", async || listed(&app) == made[1..]).await;

    std::fs::remove_dir_all(app.home.path("data/workshop")).unwrap();
    app.home.write("data/workshop", "In the way");
    let owner = app.person("owner").await;
    app.skip(86_400);
    app.hurry("the mail", async || smtp.mails().iter().any(|mail| mail.subject() == Some("Sotto's daily backup failed"))).await;
    owner.get("/app/acme").await.says("The last backup failed");
    std::fs::remove_file(app.home.path("data/workshop")).unwrap();
    assert!(app.home.run(&["doctor"]).stdout.contains("The last daily one failed"));
    next(1).await;
    eventually("the all-clear", async || !owner.get("/app/acme").await.has("backup failed")).await;
}

#[tokio::test]
async fn only_the_first_owner_is_shown_the_recovery_key_until_they_have_stored_it() {
    let app = TestApp::usual().await;
    let (first, key) = (app.stranger(), app.home.run(&["key", "recovery"]).ok());
    let page = first
        .fill(&app.owner_link(), &[("name", "Owner"), ("email", "first@acme.example"), ("password", "a long password")])
        .await;
    assert!(page.html.contains(key.trim()) && !app.person("owner").await.get("/app/acme").await.html.contains(key.trim()));
    assert!(!first.submit(&page, "form[action*=recovery]", &[]).await.html.contains(key.trim()));
}

#[tokio::test]
async fn a_new_installation_neither_prunes_nor_hides_the_backups_of_a_lost_one() {
    let (lost, new) = (TestApp::usual().await, Home::on(None).await);
    lost.home.run(&["backup"]).ok();
    new.apply("workspace = \"empty\"", &[]).ok();
    std::fs::create_dir(new.path("data/backups")).unwrap();
    for file in files(&lost.home.path("data/backups")) {
        let name = file.file_name().unwrap().to_str().unwrap().replace("by-hand", "daily");
        std::fs::copy(&file, new.path("data/backups").join(name)).unwrap();
    }
    new.run(&["backup"]).ok();
    let refusal = new.run(&["restore", "--yes"]).error();
    assert!(refusal.contains("name one") && refusal.contains("-daily"), "{refusal}");
}

#[tokio::test]
async fn a_restore_keeps_a_changed_recovery_key_and_files_that_its_backup_missed() {
    let mut app = TestApp::usual().await;
    app.visitor().await.sends_file("a.bin", b"kept").await.ok();
    app.settle().await;
    app.stop().await;
    let (here, away) = (app.home.path("data/attachments"), app.home.path("away"));
    std::fs::rename(&here, &away).unwrap();
    assert!(app.home.run(&["backup"]).error().contains("lacks the attachments"));
    std::fs::rename(&away, &here).unwrap();
    let old = app.home.run(&["key", "recovery"]).ok();
    let report = app.home.run(&["key", "rotate", "--recovery"]).ok();
    app.home.run(&["restore", "--yes", "--recovery-key", &old]).ok();
    let new = app.home.run(&["key", "recovery"]).ok();
    assert!(new != old && report.contains(&new) && report.ends_with(&old));
    app.restart().await;
    assert_eq!(app.staff.attachment(1, 0).await.bytes, b"kept");
}

#[tokio::test]
async fn a_bucket_that_refuses_fails_a_backup_and_does_not_block_a_local_restore() {
    let (mut app, bucket) =
        (TestApp::usual().await, crate::support::fake::Fake::start(|_| String::new(), |_| Answer::new(403, "")));
    app.stop().await;
    let variables = [
        ("SOTTO_BACKUP_URL", "s3://store"),
        ("AWS_ENDPOINT", &bucket.url),
        ("AWS_ACCESS_KEY_ID", "a"),
        ("AWS_SECRET_ACCESS_KEY", "b"),
    ];
    app.home.variables = variables.map(|(name, value)| (name, value.to_owned())).into();
    assert!(app.home.run(&["backup"]).error().contains("s3://store"));
    let restored = app.home.run(&["restore", "--yes"]);
    assert!(restored.stderr.contains("out of reach") && restored.ok().contains("Restored."));
}

#[tokio::test]
async fn one_made_by_hand_takes_no_daily_ones_place() {
    let mut app = TestApp::usual().await;
    app.stop().await;
    let folder = app.home.path("data/backups");
    for year in ["2020", "2021"] {
        app.home.run(&["backup"]).ok();
        for file in files(&folder).into_iter().filter(|file| file.to_str().unwrap().contains("by-hand")) {
            let name = file.file_name().unwrap().to_str().unwrap().replace("by-hand", "daily");
            std::fs::rename(&file, folder.join(format!("{year}{}", name.split_at(4).1))).unwrap();
        }
    }
    app.home.run(&["backup", "--keep-daily=1", "--keep-weekly=0", "--keep-monthly=0"]).ok();
    assert_eq!(Vec::from_iter(listed(&app).iter().map(|name| name.ends_with("daily"))), [true, true, false]);
}
