//! Chromium, from the `PATH`.

use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures_util::StreamExt;
use serde_json::Value;
use tempfile::TempDir;

use super::home::is_root;
use super::{PATIENCE, eventually};

/// Finds elements in the page and in the widget's shadow tree.
const ALL: &str = "const all = (selector) => [document, document.querySelector('sotto-chat')?.shadowRoot]
    .flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);";

pub struct Tab {
    pub page: Page,
    _browser: Browser,
    _profile: TempDir,
}

impl Tab {
    pub async fn open(url: &str) -> Self {
        let profile = TempDir::new().unwrap();
        let config = BrowserConfig::builder().new_headless_mode().user_data_dir(profile.path()).launch_timeout(PATIENCE);
        // Chromium has no sandbox for root, and won't start without being told so.
        let config = if is_root() { config.no_sandbox() } else { config };
        let (browser, events) = Browser::launch(config.arg("disable-component-update").build().unwrap()).await.unwrap();
        tokio::spawn(events.for_each(async |_| {}));
        Self { page: browser.new_page(url).await.unwrap(), _browser: browser, _profile: profile }
    }

    pub async fn eval(&self, expression: &str) -> Value {
        let result = self.page.evaluate_expression(format!("{{ {ALL} {expression} }}")).await.unwrap();
        result.value().cloned().unwrap_or_default()
    }

    pub async fn texts(&self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.eval(&format!("all({selector:?}).map((each) => each.textContent)")).await).unwrap()
    }

    /// The texts of the matching elements, once there are enough of them.
    pub async fn shows(&self, selector: &str, count: usize) -> Vec<String> {
        eventually(&format!("{count} of {selector}"), async || self.texts(selector).await.len() >= count).await;
        self.texts(selector).await
    }

    pub async fn click(&self, selector: &str) {
        self.shows(selector, 1).await;
        self.eval(&format!("all({selector:?})[0].click()")).await;
    }

    /// Types into whatever has the focus, and presses Enter.
    pub async fn enter(&self, text: &str) {
        self.page.execute(InsertTextParams::new(text)).await.unwrap();
        self.page.find_element("body").await.unwrap().press_key("Enter").await.unwrap();
    }
}
