//! Gets pages politely: one at a time, with pauses, and only those that `robots.txt` allows.

use std::collections::HashMap;
use std::time::Duration;

use encoding_rs::Encoding;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use texting_robots::Robot;
use url::{Origin, Url};

use crate::domain::clock::Clock;
use crate::net::{Net, cause, charset_in, named_wait, read_body};

const AGENT: &str = "sotto";
const LEAST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(20);
const TRIES: usize = 3;
const MOST_REDIRECTS: usize = 5;
const MOST_PAGE_BYTES: usize = 10 << 20;
const MOST_ROBOTS_BYTES: usize = 500 << 10;

pub(super) struct Page {
    /// After any redirects.
    pub url: Url,
    /// What a file of its kind ends in.
    pub ending: &'static str,
    pub bytes: Vec<u8>,
}

pub(super) enum Miss {
    /// It is gone, forbidden or no text, and will be so the next time too.
    NotForUs(String),
    Failed(String),
}

pub(super) struct Fetcher<'a> {
    net: &'a Net,
    clock: &'a Clock,
    rules: HashMap<Origin, Robot>,
}

impl Miss {
    pub fn into_words(self) -> String {
        let (Self::NotForUs(why) | Self::Failed(why)) = self;
        why
    }
}

impl<'a> Fetcher<'a> {
    pub fn new(net: &'a Net, clock: &'a Clock) -> Self {
        Self { net, clock, rules: HashMap::new() }
    }

    pub async fn get(&mut self, mut url: Url) -> Result<Page, Miss> {
        for _ in 0..=MOST_REDIRECTS {
            if !self.rules.contains_key(&url.origin()) {
                self.rules.insert(url.origin(), self.robots(&url).await?);
            }
            let allowed = self.rules.get(&url.origin()).filter(|rules| rules.allowed(url.as_str()));
            let rules = allowed.ok_or_else(|| Miss::NotForUs(format!("its robots.txt does not let `{AGENT}` read it")))?;
            let pause = rules.delay.and_then(|seconds| Duration::try_from_secs_f32(seconds).ok()).unwrap_or_default();
            self.clock.sleep(pause.clamp(LEAST_PAUSE, LONGEST_PAUSE)).await;
            let response = self.send(&url).await?;
            match redirect(&response) {
                Some(next) => url = next,
                None => return page(response).await,
            }
        }
        Err(Miss::NotForUs("it redirects too often".to_owned()))
    }

    /// A site that has none allows everything.
    async fn robots(&self, page: &Url) -> Result<Robot, Miss> {
        let mut response = self.send(&page.join("/robots.txt").map_err(|error| Miss::Failed(error.to_string()))?).await?;
        for _ in 0..MOST_REDIRECTS {
            let Some(next) = redirect(&response) else { break };
            response = self.send(&next).await?;
        }
        let text = if response.status().is_success() {
            read_body(&mut response, MOST_ROBOTS_BYTES).await.map_err(failed)?.0
        } else {
            Vec::new()
        };
        Robot::new(AGENT, &text).map_err(|error| Miss::Failed(format!("its robots.txt can't be read: {error}")))
    }

    async fn send(&self, url: &Url) -> Result<Response, Miss> {
        let (client, mut tries) = (self.net.crawling_client(url).map_err(|blocked| Miss::NotForUs(blocked.to_string()))?, 0);
        loop {
            let (miss, wait) = match client.get(url.clone()).timeout(TIMEOUT).send().await {
                Ok(response) if response.status().is_server_error() || response.status() == 429 => {
                    let wait = named_wait(response.headers());
                    (Miss::Failed(format!("it answered {}", response.status())), wait)
                }
                Ok(response) => return Ok(response),
                Err(error) => (failed(error), None),
            };
            tries += 1;
            if tries == TRIES || wait > Some(LONGEST_PAUSE) {
                return Err(miss);
            }
            self.clock.sleep(wait.unwrap_or(RETRY_PAUSE)).await;
        }
    }
}

async fn page(mut response: Response) -> Result<Page, Miss> {
    let status = response.status();
    if !status.is_success() {
        // A site that starts to turn us away answers one of these, and its pages are not gone.
        return Err(if status == 401 || status == 403 { Miss::Failed } else { Miss::NotForUs }(format!("it answered {status}")));
    }
    let kind = header(&response, CONTENT_TYPE).unwrap_or("text/html").to_lowercase();
    let ending = match kind.split(';').next().unwrap_or_default().trim() {
        "text/html" | "application/xhtml+xml" => "html",
        "text/xml" | "application/xml" => "xml",
        "application/pdf" => "pdf",
        "text/markdown" => "md",
        "text/plain" => "txt",
        other => return Err(Miss::NotForUs(format!("it is {other}, and no page or sitemap"))),
    };
    let (mut bytes, is_whole) = read_body(&mut response, MOST_PAGE_BYTES).await.map_err(failed)?;
    if !is_whole {
        return Err(Miss::Failed(format!("it is larger than {} MB", MOST_PAGE_BYTES >> 20)));
    }
    let charset = charset_in(&kind).or_else(|| (ending == "html").then(|| declared_charset(&bytes))?);
    if let Some(charset) = charset.filter(|_| ending != "pdf") {
        bytes = charset.decode(&bytes).0.into_owned().into();
    }
    Ok(Page { url: response.url().clone(), ending, bytes })
}

/// A page names it within its first 1,024 bytes.
fn declared_charset(page: &[u8]) -> Option<&'static Encoding> {
    let top = scraper::Html::parse_document(&String::from_utf8_lossy(page.get(..1_024).unwrap_or(page)).to_lowercase());
    top.root_element().descendent_elements().filter(|it| it.value().name() == "meta").find_map(|meta| {
        meta.attr("charset").and_then(|name| Encoding::for_label(name.as_bytes())).or_else(|| charset_in(meta.attr("content")?))
    })
}

fn redirect(response: &Response) -> Option<Url> {
    response.url().join(header(response, LOCATION).filter(|_| response.status().is_redirection())?).ok()
}

fn header(response: &Response, name: reqwest::header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn failed(error: reqwest::Error) -> Miss {
    Miss::Failed(format!("it did not answer: {}", cause(&error.without_url())))
}
