//! `sotto apply` and `sotto export`.

use crate::support::home::Output;
use crate::support::prelude::*;
use crate::support::telegram::{TOKEN, hooked_workspace};

fn offline(file: &str) -> String {
    file.replace("$MODEL", "https://models.example").replace("$TELEGRAM", "https://bots.example")
}

#[tokio::test]
async fn a_bad_file_changes_nothing_and_its_error_names_the_line_the_key_and_the_mend() {
    let (home, good) = (Home::new().await, offline(&hooked_workspace("")));
    home.apply(&good, &["--approve"]).ok();
    let before = home.export();
    let rival = "[teams.twin]\ncoordinator = \"front\"\n[channels.web]";
    for (right, wrong, at, words) in [
        ("instructions = \"You are front", "instrutions = \"You are front", "instrutions", &["agents.front", "instructions"][..]),
        ("coordinator = \"front\"", "coordinator = \"frnt\"", "frnt", &["teams.support.coordinator", "`front`"]),
        ("agent = \"billing\"", "agent = \"front\"", "specialists", &["teams.support.specialists", "another agent"]),
        ("main/billing", "other/billing", "other/", &["agents.billing.model", "add [providers.other]"]),
        ("[channels.web]", rival, "coordinator = \"front\"\n[", &["teams.twin.coordinator", "support"]),
        ("\n\n[channels.web]", "limits = { seconds = 91 }\n[channels.web]", "limits", &["limits.seconds", "1 to 90"]),
        ("\n\n[channels.web]", "limits = { consultations = 6 }\n[channels.web]", "limits", &["limits.consultations", "0 to 5"]),
        ("\"model-key\"", "{ env = \"NO_SUCH_KEY\" }", "NO_SUCH_KEY", &["providers.main.api_key", "set it for this command"]),
        ("model-key", "$KEY", "$KEY", &["providers.main.api_key", "{ env ="]),
        ("/v1", "/v1?key=1", "?key", &["providers.main.base_url", "take it out"]),
        ("[agents.billing]", "[agents.front] # again", "# again", &["keep one"]),
        (TOKEN, "nonsense", "nonsense", &["channels.telegram.token", "BotFather"]),
        ("kind = \"web\"", "kind = \"webb\"", "webb", &["channels.web.kind", "`web`"]),
        (
            "name = \"billing\"",
            "name = \"billing\"\nknowledge = [\"gone.md\"]",
            "gone.md",
            &["agents.billing.knowledge", "gone.md"],
        ),
        ("name = \"billing\"", "name = billing", "name = billing", &["quote"]),
    ] {
        let file = good.replace("\"Acme\"", "\"Renamed\"").replacen(right, wrong, 1);
        let line = file.split_once(at).unwrap().0.matches('\n').count() + 1;
        let error = home.apply(&file, &["--approve"]).error();
        assert!(error.contains(&format!("workspace.toml:{line}:")), "line {line}: {error}");
        assert!(words.iter().all(|word| error.contains(word)) && error.contains("Nothing was changed"), "{words:?}: {error}");
    }
    assert_eq!(home.export(), before);
}

#[tokio::test]
async fn a_team_has_eight_specialists_at_most_and_aliases_that_differ() {
    let (home, names) = (Home::new().await, ["a", "b", "c", "d", "e", "f", "g", "h", "i"]);
    home.apply(offline(&team(&names[..8], "")), &[]).ok();
    assert!(home.apply(offline(&team(&names, "")), &[]).error().contains("teams.support.specialists"));
    let clash = offline(&team(&names[..2], "")).replace("alias = \"b\"", "alias = \"A\"");
    assert!(home.apply(clash, &[]).error().contains("alias"));
}

#[tokio::test]
async fn an_export_has_no_secret_and_applying_it_keeps_secrets_knowledge_and_approvals() {
    let app = TestApp::on_telegram().await;
    app.home.write("faq.md", "# Questions for billing\n\nRefunds take nine days.");
    let file = hooked_workspace("").replace("name = \"billing\"", "name = \"billing\"\nknowledge = [\"faq.md\"]");
    app.apply(&file, &["--approve"]).await;
    std::fs::remove_file(app.home.path("faq.md")).unwrap();
    let export = app.home.export();
    assert!(["model-key", TOKEN, "hook-secret"].iter().all(|secret| !export.contains(secret)), "{export}");

    assert!(!app.apply(&export, &[]).await.contains("Pending"));
    assert_eq!(app.home.export(), export);
    app.model.script("front", [consult(&["billing"])]);
    app.telegram_says("Hello").await;
    app.settle().await;
    let call = &app.model.calls("billing")[0];
    assert!(call.mentions("nine days") && call.headers["authorization"] == "Bearer model-key");
    assert_eq!(app.telegram_texts().len(), 1);
}

#[tokio::test]
async fn a_stored_secret_does_not_follow_a_changed_address() {
    let home = Home::new().await;
    home.apply(offline(&team(&[], "")), &[]).ok();
    let error = home.apply(home.export().replace("models.example", "elsewhere.example"), &[]).error();
    assert!(error.contains("api_key"), "{error}");
}

#[tokio::test]
async fn a_secret_from_the_environment_is_stored_encrypted() {
    let home = Home::new().await;
    home.write("workspace.toml", offline(&team(&[], "")).replace("\"model-key\"", "{ env = \"MODEL_KEY\" }"));
    Output::of(home.command(&["apply", "workspace.toml"]).env("MODEL_KEY", "very-secret")).ok();
    for file in files(&home.path("data")) {
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("very-secret"));
    }
    let wrong_key = Output::of(home.command(&["export", "--workspace=acme"]).env("SOTTO_SECRET_KEY", "A".repeat(43) + "="));
    assert!(wrong_key.error().contains("key"));
}

#[tokio::test]
async fn what_a_file_leaves_out_stays_and_an_edited_connection_is_pending_again() {
    let home = Home::new().await;
    home.apply(offline(&hooked_workspace("")), &["--approve"]).ok();
    let report = home.apply(offline(&team(&["billing"], "")).replace("All about billing", "Money"), &[]).ok();
    assert!(report.contains("Pending: `billing`") && home.export().contains("[channels.telegram]"), "{report}");
}

#[tokio::test]
async fn a_file_as_windows_saves_it_reads_the_same() {
    let (home, clean) =
        (Home::new().await, offline(&team(&["billing"], "")).replace("\"You are front.\"", "\"\"\"\nGrüß\nthem.\"\"\""));
    home.apply(&clean, &[]).ok();
    let (expected, windows) = (home.export(), format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        home.apply(bytes, &[]).ok();
        assert_eq!(home.export(), expected);
    }
}

#[tokio::test]
async fn a_schema_that_holds_a_null_is_exported_and_applied_again() {
    let app = TestApp::usual().await;
    let schema = json!({ "type": "object", "properties": { "size": { "enum": ["small", null] } } });
    app.tool("stock", json!({ "url": "https://shop.example/stock", "parameters": schema })).await;
    app.apply(&app.home.export(), &[]).await;
    assert!(app.staff.get("/tools").await.text.contains(r#"["small",null]"#));
}
