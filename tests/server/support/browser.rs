//! Chromium, from the `PATH`.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::emulation::{MediaFeature, SetDeviceMetricsOverrideParams};
use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;
use chromiumoxide::cdp::browser_protocol::log::EventEntryAdded;
use chromiumoxide::cdp::js_protocol::runtime::{EventConsoleApiCalled, EventExceptionThrown};
use chromiumoxide::page::ScreenshotParams;
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures_util::StreamExt;
use futures_util::future::ready;
use futures_util::stream::select;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::home::is_root;
use super::{PATIENCE, eventually};

/// Finds elements in the page and in the widget's shadow tree.
const ALL: &str = "const all = (selector) => [document, document.querySelector('sotto-chat')?.shadowRoot]
    .flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);";

pub struct Tab {
    pub page: Page,
    /// All that the browser's console has shown.
    pub complaints: Arc<Mutex<Vec<String>>>,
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
        let (page, complaints) = (browser.new_page("about:blank").await.unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let logged =
            page.event_listener::<EventEntryAdded>().await.unwrap().map(|it| format!("{:?} {}", it.entry.level, it.entry.text));
        let called = page.event_listener::<EventConsoleApiCalled>().await.unwrap().map(|it| format!("{it:?}"));
        let thrown = page.event_listener::<EventExceptionThrown>().await.unwrap().map(|it| format!("{it:?}"));
        let all = select(logged, select(called, thrown)).filter(|line| ready(!line.starts_with("Verbose")));
        let shared = complaints.clone();
        tokio::spawn(all.map(move |line| shared.lock().push(line)).count());
        page.goto(url).await.unwrap();
        Self { page, complaints, _browser: browser, _profile: profile }
    }

    /// As a new member of `acme`, on one of its pages.
    pub async fn signed_in(app: &super::app::TestApp, role: &str, name: &str, path: &str) -> Self {
        let tab = Self::open(&(app.url.clone() + &app.invite(&format!("{role}@acme.example"), role).await)).await;
        tab.fill(&[("Your name", name), ("Password", super::console::PASSWORD)]).await;
        tab.eval("window.left = true; all('form')[0].requestSubmit()").await;
        tab.until("!window.left").await;
        tab.page.goto(format!("{}/app/acme/{path}", app.url)).await.unwrap();
        tab
    }

    pub async fn press(&self, key: &str) {
        self.page.find_element("body").await.unwrap().press_key(key).await.unwrap();
    }

    pub async fn eval(&self, expression: &str) -> Value {
        self.try_eval(expression).await.unwrap()
    }

    /// It fails while one page gives way to the next.
    async fn try_eval(&self, expression: &str) -> chromiumoxide::Result<Value> {
        Ok(self.page.evaluate_expression(format!("{{ {ALL} {expression} }}")).await?.value().cloned().unwrap_or_default())
    }

    pub async fn until(&self, condition: &str) {
        let holds = format!("document.readyState === 'complete' && Boolean({condition})");
        eventually(condition, async || self.try_eval(&holds).await.is_ok_and(|it| it == true)).await;
    }

    /// Clicks the link or button with this text, and waits for the next page.
    pub async fn go(&self, text: &str) {
        let control = format!(
            "all('main a, main button, nav a').find((it) => it.checkVisibility() && it.textContent.startsWith({text:?}))"
        );
        self.until(&control).await;
        self.eval(&format!("window.left = true; setTimeout(() => {control}.click())")).await;
        self.until("!window.left").await;
    }

    /// Each is a field's label and its value.
    pub async fn fill(&self, fields: &[(&str, &str)]) {
        let set = "const { control } = all('label').find((it) => it.textContent.startsWith(label)); control.value = value;";
        self.eval(&format!(
            "for (const [label, value] of {}) {{ {set} control.dispatchEvent(new Event('change')); }}",
            json!(fields)
        ))
        .await;
    }

    /// No serious finding of axe and no sideways scrolling, in both themes and at phone width.
    /// With a folder in `SOTTO_SCREENSHOTS`, each look is saved there.
    pub async fn inspect(&self, name: &str) {
        let axe = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/axe-core/axe.min.js")).unwrap();
        self.page.evaluate_expression(axe).await.unwrap();
        for (look, theme, width) in [("phone", "light", 375), ("dark", "dark", 1280), ("light", "light", 1280)] {
            self.page.execute(SetDeviceMetricsOverrideParams::new(width, 800, 1.0, false)).await.unwrap();
            self.page.emulate_media_features(vec![MediaFeature::new("prefers-color-scheme", theme)]).await.unwrap();
            self.until("document.getAnimations().length === 0").await;
            if let Ok(folder) = std::env::var("SOTTO_SCREENSHOTS") {
                let height = self.eval("document.documentElement.scrollHeight").await.as_i64().unwrap();
                self.page.execute(SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)).await.unwrap();
                self.page.save_screenshot(ScreenshotParams::default(), format!("{folder}/{look}-{name}.png")).await.unwrap();
            }
            let findings =
                "axe.run({ preload: false, rules: { 'target-size': { enabled: true } } }).then(({ violations }) => violations
                .filter(({ impact }) => ['serious', 'critical'].includes(impact))
                .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`))
                .concat(document.documentElement.scrollWidth > innerWidth ? 'it scrolls sideways' : []))";
            assert_eq!(self.eval(findings).await, json!([]), "{name}, {look}");
        }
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
        self.press("Enter").await;
    }
}
