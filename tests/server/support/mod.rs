pub mod app;
pub mod browser;
pub mod bucket;
pub mod certificate;
pub mod cluster;
pub mod console;
pub mod dialect;
pub mod dovecot;
pub mod draft;
pub mod fake;
pub mod home;
pub mod http;
pub mod mail;
pub mod meta;
pub mod model;
pub mod office;
pub mod room;
pub mod rows;
pub mod shop;
pub mod slack;
pub mod smtp;
pub mod staff;
pub mod telegram;
pub mod ticket;
pub mod visitor;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

pub mod prelude {
    pub use serde_json::{Value, json};

    pub use super::app::{FALLBACK, HAND_OFF, TestApp, team};
    pub use super::console::Console;
    pub use super::fake::{Answer, Gate};
    pub use super::home::Home;
    pub use super::http::file_form;
    pub use super::model::{consult, hand_off, say, tool_calls};
    pub use super::{column, eventually, files};
}

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    assert!(tokio::time::timeout(PATIENCE, wait).await.is_ok(), "gave up waiting for {what}");
}

/// One field of each item of a JSON list, as text.
pub fn column(items: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    items.as_array().unwrap_or_else(|| panic!("not a list: {items}")).iter().map(|item| text(&item[field])).collect()
}

/// Every file at or under `path`.
pub fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        vec![path.to_owned()]
    } else {
        std::fs::read_dir(path).unwrap().flat_map(|entry| files(&entry.unwrap().path())).collect()
    }
}

/// It is below the range that the system hands out, where another test could get it before it is used.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(10_000..32_000));
    ports.find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}
