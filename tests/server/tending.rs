//! `sotto doctor` and `sotto service`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::home::Output;
use crate::support::model::failure;
use crate::support::prelude::*;

#[tokio::test]
async fn the_doctor_tries_each_part_and_names_those_that_fail() {
    let mut app = TestApp::on_mail("").await;
    let process = app.as_process(&[]).await;
    let url = app.url.clone();
    let doctor = |home: &Home| home.run(&["doctor", "--allow-networks=127.0.0.1", "--public-url", &url]);
    app.model.usually(|_| Answer::json(200, json!({ "data": [{ "id": "front" }] })));
    let report = doctor(&app.home).ok();
    for part in [
        "MB free",
        "the secret key fits",
        "stored, read and erased",
        "SOTTO_BACKUP_URL",
        "A gateway is ready",
        "It answers",
        "channel acme/email",
    ] {
        assert!(report.contains(part), "{part}: {report}");
    }
    drop(process);
    app.model.usually(|_| failure(401, "Wrong key"));
    app.smtp.script("AUTH", "535 no");
    assert!(doctor(&app.home).error().contains("faults: public address, provider acme/main, channel acme/email"));
    assert!(doctor(&Home::new().await).stdout.contains("FAULT  the database is empty"));
}

#[tokio::test]
#[ignore = "needs systemd-analyze"]
async fn a_service_is_installed_with_its_settings_and_removed_again() {
    let mut home = Home::on(None).await;
    for program in ["systemctl", "journalctl"] {
        home.write(program, format!("#!/bin/sh\necho {program} \"$@\"\n"));
        std::fs::set_permissions(home.path(program), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = |name| home.path(name).display().to_string();
    home.variables = vec![
        ("PATH", format!("{}:/usr/bin:/bin", path(""))),
        ("XDG_CONFIG_HOME", path("config")),
        ("SOTTO_DATA", path("my 100% data")),
        ("SOTTO_METRICS_TOKEN", "a \"b\" $HOME".to_owned()),
        ("SOTTO_RECOVERY_KEY", "kept elsewhere".to_owned()),
    ];
    let (service, unit) = (|deed| home.run(&["service", deed, "--user"]).ok(), home.path("config/systemd/user/sotto.service"));
    assert!(service("install").contains("systemctl --user enable sotto.service"));
    let verdict = Output::of(Command::new("systemd-analyze").arg("verify").arg(&unit));
    assert!(verdict.success && !verdict.stderr.contains("sotto.service"), "{verdict:?}");
    let settings = home.path("my 100% data/service.env");
    let text = std::fs::read_to_string(&settings).unwrap();
    assert!(text.contains("SOTTO_METRICS_TOKEN") && !text.contains("elsewhere"));
    assert_eq!(settings.metadata().unwrap().permissions().mode() & 0o077, 0);
    let mut again = home.command(&["service", "install", "--user"]);
    Output::of(again.env_remove("SOTTO_METRICS_TOKEN").env("SOTTO_KEEP_DAILY", "3")).ok();
    let text = std::fs::read_to_string(&settings).unwrap();
    assert!(text.contains(r#"SOTTO_METRICS_TOKEN="a \"b\" \$HOME""#) && text.contains(r#"SOTTO_KEEP_DAILY="3""#), "{text}");
    assert!(service("status").contains("status") && service("logs").starts_with("journalctl --user --unit sotto.service"));
    assert!(service("uninstall").contains("disable --now") && !unit.exists() && settings.exists());
}

#[tokio::test]
async fn the_doctor_opens_the_newest_backup_and_moves_no_webhook() {
    let app = TestApp::on_telegram().await;
    app.home.run(&["backup"]).ok();
    let doctor = || app.home.run(&["doctor", "--allow-networks=127.0.0.1", "--public-url=https://localhost:1"]).stdout;
    let bot = json!({ "id": 42, "is_bot": true, "first_name": "Acme", "can_join_groups": false, "can_read_all_group_messages": false,
        "supports_inline_queries": false, "has_main_web_app": false, "username": "acme_bot" });
    app.telegram.script("getme", [crate::support::telegram::result(bot)]);
    let report = doctor();
    assert!(
        report.contains("backups opens") && report.contains("@acme_bot") && app.telegram.calls("setwebhook").is_empty(),
        "{report}"
    );
    for file in files(&app.home.path("data/backups")) {
        std::fs::rename(&file, file.with_file_name(format!("2020{}", file.file_name().unwrap().to_str().unwrap().split_at(4).1)))
            .unwrap();
    }
    assert!(doctor().contains("over two days old"));
    files(&app.home.path("data/backups")).iter().for_each(|file| std::fs::write(file, "").unwrap());
    assert!(doctor().contains("can't be restored"));
}

#[tokio::test]
async fn commands_use_the_services_settings_and_invent_no_installation() {
    let home = Home::on(None).await;
    for command in [&["key", "recovery"][..], &["key", "rotate"], &["migrate-to", "postgres://localhost:1/none"], &["backup"]] {
        assert!(home.run(command).error().contains("the database is empty"));
    }
    home.write("data/service.env", "SOTTO_SECRET_KEY=\"too short\"\n");
    assert!(home.apply("workspace = \"acme\"", &[]).error().contains("32 bytes"));
}
