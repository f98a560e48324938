//! The console, as a browser without scripts uses it.

use std::collections::HashMap;

use parking_lot::Mutex;
use reqwest::RequestBuilder;
use scraper::{Html, Selector};
use url::Url;

use super::app::TestApp;
use super::http::{CLIENT, Response, send};

pub const PASSWORD: &str = "a long enough password";

pub struct Console {
    base: Url,
    cookies: Mutex<HashMap<String, String>>,
    /// Where its requests seem to come from.
    pub address: &'static str,
}

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub url: Url,
    pub html: String,
}

impl Console {
    /// Paths that don't start with a slash lie in the workspace `acme`.
    pub fn stranger(gateway: &str) -> Self {
        Self { base: format!("{gateway}/app/acme/").parse().unwrap(), cookies: Mutex::default(), address: "192.0.2.1" }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let cookies: Vec<_> = self.cookies.lock().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = CLIENT.request(method.parse().unwrap(), self.base.join(path).unwrap());
        request.header("cookie", cookies.join("; ")).header("x-forwarded-for", self.address)
    }

    /// Keeps the cookies, and follows no redirect.
    pub async fn send(&self, request: RequestBuilder) -> Response {
        let response = send(request).await;
        for line in response.headers.get_all("set-cookie") {
            let (name, value) = line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().insert(name.to_owned(), value.to_owned());
        }
        self.cookies.lock().retain(|_, value| !value.is_empty());
        response
    }

    pub async fn get(&self, path: &str) -> Page {
        self.follow(path, self.request("GET", path)).await
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Page {
        self.follow(path, self.request("POST", path).form(fields)).await
    }

    pub async fn upload(&self, path: &str, form: reqwest::multipart::Form) -> Page {
        self.follow(path, self.request("POST", path).multipart(form)).await
    }

    /// A form that could hold files, without any.
    pub async fn write(&self, path: &str, fields: &[(&'static str, &str)]) -> Page {
        self.upload(path, super::http::file_form(fields, "", "application/octet-stream", "")).await
    }

    /// Sends the page's first form that matches, with what it holds and these changes. An empty value clears a field.
    pub async fn submit(&self, page: &Page, form: &str, changes: &[(&str, &str)]) -> Page {
        let (action, mut fields) = page.form(form);
        fields.extend(changes.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())));
        self.follow(action.as_str(), self.request("POST", action.as_str()).form(&fields)).await
    }

    /// Opens a page, and sends its main form.
    pub async fn fill(&self, path: &str, changes: &[(&str, &str)]) -> Page {
        self.submit(&self.get(path).await, "main form.stack", changes).await
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Page {
        self.post("/sign-in", &[("email", email), ("password", password)]).await
    }

    async fn follow(&self, path: &str, mut request: RequestBuilder) -> Page {
        let mut url = self.base.join(path).unwrap();
        loop {
            let response = self.send(request).await;
            let Some(next) = response.headers.get("location") else {
                return Page { status: response.status, url, html: response.text };
            };
            url = url.join(next.to_str().unwrap()).unwrap();
            request = self.request("GET", url.as_str());
        }
    }
}

impl Page {
    pub fn texts(&self, selector: &str) -> Vec<String> {
        Html::parse_document(&self.html).select(&Selector::parse(selector).unwrap()).map(|it| it.text().collect()).collect()
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        let (document, selector) = (Html::parse_document(&self.html), Selector::parse(selector).unwrap());
        document.select(&selector).filter_map(|it| it.attr(name)).map(str::to_owned).collect()
    }

    pub fn has(&self, words: &str) -> bool {
        self.texts("main").concat().contains(words)
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.has(words), "{} {} does not say {words:?}: {:?}", self.status, self.url, self.texts("main"));
        self
    }

    fn form(&self, selector: &str) -> (Url, HashMap<String, String>) {
        let (document, parse) = (Html::parse_document(&self.html), |selector| Selector::parse(selector).unwrap());
        let form =
            document.select(&parse(selector)).next().unwrap_or_else(|| panic!("no {selector} in {:?}", self.texts("main")));
        let controls = parse("input[name]:not([type=checkbox]), input[checked], textarea, select");
        let fields = form.select(&controls).map(|control| {
            let option = control.select(&parse("[selected]")).next().or(control.select(&parse("option")).next());
            let value = option.unwrap_or(control).attr("value").map_or_else(|| control.text().collect(), str::to_owned);
            (control.attr("name").unwrap().to_owned(), value)
        });
        (self.url.join(form.attr("action").unwrap_or_default()).unwrap(), fields.collect())
    }
}

impl TestApp {
    pub fn stranger(&self) -> Console {
        Console::stranger(&self.url)
    }

    /// The console's page of the newest conversation.
    pub async fn thread(&self) -> String {
        self.staff.newest().await.replace("/conversations", "inbox")
    }

    /// The path of a new invitation.
    pub async fn invite(&self, email: &str, role: &str) -> String {
        let invited = self.staff.post("/invitations", serde_json::json!({ "email": email, "role": role })).await.ok();
        format!("/link/{}", invited["link"].as_str().unwrap().rsplit('/').next().unwrap())
    }

    /// Signed in as `ROLE@acme.example`.
    pub async fn person(&self, role: &str) -> Console {
        let console = self.stranger();
        let link = self.invite(&format!("{role}@acme.example"), role).await;
        console.fill(&link, &[("name", role), ("password", PASSWORD)]).await.says("Overview");
        console
    }
}
