//! Public samples of what platforms and mail programs send. They are not part of this repository: each folder
//! under `../shared/data` names its source and licence. Their expected results are model-labelled.

use std::path::{Path, PathBuf};

use crate::support::mail::{hooked_workspace, mail};
use crate::support::meta::{self, ACCOUNT};
use crate::support::prelude::*;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name)
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn rows(name: &str) -> Vec<Value> {
    serde_json::from_value(read_json(folder(name).join("expected.json"))).unwrap()
}

fn phrases(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

#[tokio::test]
#[ignore = "needs the public samples"]
async fn every_whatsapp_body_is_handled_as_expected() {
    let app = TestApp::start_with(&meta::workspace("whatsapp", ""), &["--replies-per-contact=999"]).await;
    for (number, row) in rows("whatsapp-pywa").iter().enumerate() {
        let mut body =
            read_json(folder("whatsapp-pywa").join(row["file"].as_str().unwrap()))[row["case"].as_str().unwrap()].take();
        let (value, id) = (&mut body["entry"][0]["changes"][0]["value"], format!("wamid.{number}"));
        value["metadata"]["phone_number_id"] = ACCOUNT.into();
        for list in ["messages", "statuses"] {
            if let Some(item) = value.get_mut(list).and_then(|list| list.get_mut(0)) {
                (item["id"], item["timestamp"]) = (id.as_str().into(), (app.now() / 1_000).into());
            }
        }
        if row["action"] == "status" {
            app.graph.script(meta::SEND, [meta::sent(&id)]);
            app.whatsapp_gets(&meta::with(meta::text("Hello"), json!({ "from": format!("49{number}") }))).await;
        }
        app.graph.take_calls();
        app.meta_hook("whatsapp", "app-secret", body.to_string()).await.ok();
        app.settle().await;
        assert_eq!(app.meta_texts().len(), usize::from(row["action"] == "message"), "{row}");
        if row["action"] == "message" {
            assert!(
                row["text"].as_str().into_iter().chain(phrases(&row["mentions"])).all(|words| app.heard().contains(words)),
                "{row}: {}",
                app.heard()
            );
        } else if row["action"] == "status" {
            let part = app.staff.parts().await[0].take();
            assert!(
                part["delivery"] == row["status"].as_str().unwrap().replace("played", "read") || !part["error"].is_null(),
                "{row}: {part}"
            );
        }
        for id in column(&app.staff.conversations().await, "id").iter().take(1) {
            app.staff.post(&format!("/conversations/{id}/resolve"), json!({})).await.ok();
        }
    }
}

#[tokio::test]
#[ignore = "needs the public samples"]
async fn no_automatic_mail_is_answered_and_every_ordinary_one_is() {
    let app = TestApp::on_mail("").await;
    for row in rows("auto-replies-sisimai") {
        let before = app.model.all_calls().len();
        app.gets_mail(std::fs::read(folder("auto-replies-sisimai").join(row["file"].as_str().unwrap())).unwrap()).await;
        assert_eq!(app.model.all_calls().len() == before, row["automatic"], "{row}");
    }
}

#[tokio::test]
#[ignore = "needs the public samples"]
async fn no_reply_loses_new_words_and_nearly_all_lose_their_quotation() {
    let app = TestApp::start_with(&hooked_workspace(""), &["--mails-per-contact=999", "--replies-per-contact=999"]).await;
    let (rows, mut quoted) = (rows("replies-talon"), Vec::new());
    for row in &rows {
        app.gets_mail(mail(&[], "Hello")).await;
        let name = row["file"].as_str().unwrap();
        let sample = std::fs::read(folder("replies-talon").join(name)).unwrap();
        let html = if name.ends_with(".html") { "Content-Type: text/html; charset=utf-8\n\n" } else { "" };
        let head = format!("From: sam@mail.example\nIn-Reply-To: {}\n{html}", app.last_mail_id());
        // Its own sender would make the thread a stranger's.
        let lines = sample.split_inclusive(|byte| *byte == b'\n');
        let sender = lines.clone().position(|line| line.starts_with(b"From:")).filter(|_| html.is_empty());
        let rest = lines.enumerate().filter(|(at, _)| Some(*at) != sender).flat_map(|(_, line)| line.to_vec());
        app.gets_mail(head.bytes().chain(rest).collect::<Vec<_>>()).await;
        let heard = app.heard();
        let text = heard.strip_prefix("Subject:").and_then(|rest| rest.split_once('\n')).map_or(heard.as_str(), |(_, text)| text);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(phrases(&row["keep"]).all(|words| text.contains(words)), "{row}: {text}");
        quoted.extend(phrases(&row["drop"]).any(|words| text.contains(words)).then(|| format!("{name}: {text}")));
    }
    assert!(quoted.len() * 20 <= rows.len(), "{quoted:#?}");
}
