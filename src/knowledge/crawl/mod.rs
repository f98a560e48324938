//! Reads a help centre: the pages that its sitemap lists, or else those that links reach below its address.

mod fetch;

use std::collections::{HashSet, VecDeque};

use url::Url;

use self::fetch::{Fetcher, Miss, Page};
use super::read::xml::{Event, walk};
use super::read::{Document, MOST_PASSAGES, Reader};
use crate::domain::clock::Clock;
use crate::domain::text::decode;
use crate::domain::vault::digest;
use crate::net::Net;

const MOST_PAGES: usize = 5_000;
const MOST_DEPTH: usize = 50;
/// By this depth a real site has led to most of its pages.
const SETTLING_DEPTH: usize = 7;
const NARROW_IT: &str = "give the address of one part of it, or of a sitemap";

pub struct Crawl<'a> {
    fetcher: Fetcher<'a>,
    reader: &'a Reader,
    /// Links are followed to what starts so. None where a sitemap lists the pages.
    scope: Option<String>,
    queue: VecDeque<(Url, Trail)>,
    found: HashSet<Url>,
    /// Digests of the passages so far, without their addresses.
    texts: HashSet<Vec<u8>>,
    failures: Vec<String>,
    /// Those failures that are documents, which say nothing of the site's health.
    unreadable: usize,
    document: Document,
}

/// How a page was reached.
#[derive(Clone, Copy, Default)]
struct Trail {
    depth: usize,
    /// The page that links to it only repeats another.
    is_from_repeat: bool,
}

impl<'a> Crawl<'a> {
    /// Reads the first page.
    pub async fn start(address: &str, net: &'a Net, clock: &'a Clock, reader: &'a Reader) -> Result<Self, String> {
        let (mut fetcher, address) = (Fetcher::new(net, clock), Url::parse(address).map_err(|error| error.to_string())?);
        let page = fetcher.get(address.clone()).await.map_err(Miss::into_words)?;
        // `/help` stands for the folder `/help/`, and `/help/index.html` for the same. So does `/help` that leads to `/help/home`.
        let path = if page.url.path().starts_with(address.path()) { address.path() } else { page.url.path() };
        let folder =
            path.rsplit_once('/').filter(|(_, last)| last.is_empty() || last.contains('.')).map_or(path, |(folder, _)| folder);
        let scope = (page.ending != "xml").then(|| format!("{}{folder}/", page.url.origin().ascii_serialization()));
        let (queue, found, texts, failures, document) =
            (VecDeque::new(), [address, page.url.clone()].into(), HashSet::new(), Vec::new(), Document::default());
        let mut crawl = Self { fetcher, reader, scope, queue, found, texts, failures, unreadable: 0, document };
        crawl.take(page, Trail::default()).await.map(|()| crawl)
    }

    /// Reads one more page. Returns whether there was one.
    pub async fn step(&mut self) -> Result<bool, String> {
        let Some((url, trail)) = self.queue.pop_front() else { return Ok(false) };
        match self.fetcher.get(url.clone()).await {
            Ok(page) if page.url.host() == url.host() => self.take(page, trail).await?,
            Ok(_) | Err(Miss::NotForUs(_)) => {}
            Err(Miss::Failed(why)) => self.failures.push(format!("{url}: {why}")),
        }
        if trail.depth >= SETTLING_DEPTH && self.queue.len() * 2 >= self.found.len() {
            return Err(format!("its links lead to ever more pages, so it may be endless; {NARROW_IT}"));
        }
        // What is missing would drop out of the knowledge until the next refresh.
        match self.failures.last() {
            Some(last) if (self.failures.len() - self.unreadable) * 10 > self.found.len() => {
                Err(format!("too many pages failed, such as {last}"))
            }
            _ => Ok(true),
        }
    }

    pub fn progress(&self) -> String {
        format!("{} of {} pages", self.found.len() - self.queue.len(), self.found.len())
    }

    pub fn finish(mut self) -> Result<Document, String> {
        if self.document.passages.is_empty() {
            return Err("its pages have no text that can be read; a site that needs JavaScript has none".to_owned());
        }
        if let Some(first) = self.failures.first() {
            self.document.remark = format!("{} of its pages could not be read, such as {first}", self.failures.len());
        }
        Ok(self.document)
    }

    async fn take(&mut self, Page { url, ending, bytes }: Page, trail: Trail) -> Result<(), String> {
        if ending == "xml" {
            let listed =
                if self.scope.is_none() { sitemap(&bytes).ok_or(format!("{url} is not a sitemap"))? } else { Vec::new() };
            return self
                .add(listed.into_iter().filter(|page| page.host() == url.host()), Trail { depth: trail.depth + 1, ..trail });
        }
        let name = url.path_segments().and_then(|mut parts| parts.rfind(|part| !part.is_empty())).unwrap_or("Home");
        let read = match self.reader.read(format!("{name}.{ending}"), bytes.into(), Some(url.clone())).await {
            Ok(read) => read,
            Err(why) if trail.depth == 0 => return Err(why),
            Err(why) => {
                self.failures.push(format!("{url}: {why}"));
                self.unreadable += usize::from(ending == "pdf");
                return Ok(());
            }
        };
        let (before, has_text) = (self.document.passages.len(), !read.passages.is_empty());
        let is_new = |passage: &_| self.texts.insert(digest(text_of(passage)));
        self.document.passages.extend(read.passages.into_iter().filter(is_new));
        if self.document.passages.len() > MOST_PASSAGES {
            return Err(format!("it has more than {MOST_PASSAGES} passages; {NARROW_IT}"));
        }
        // Two lists may share their words. But a repeat of a repeat is one page under ever new addresses.
        let is_repeat = has_text && self.document.passages.len() == before;
        let Some(scope) = self.scope.clone().filter(|_| !(is_repeat && trail.is_from_repeat)) else { return Ok(()) };
        let trail = Trail { depth: trail.depth + 1, is_from_repeat: is_repeat };
        self.add(read.links.into_iter().filter(|link| link.as_str().starts_with(&scope)), trail)
    }

    fn add(&mut self, links: impl Iterator<Item = Url>, trail: Trail) -> Result<(), String> {
        for mut link in links {
            link.set_fragment(None);
            if self.found.insert(link.clone()) {
                self.queue.push_back((link, trail));
                if trail.depth > MOST_DEPTH {
                    return Err(format!("its links lead more than {MOST_DEPTH} deep, so it may be endless; {NARROW_IT}"));
                }
            }
            if self.found.len() > MOST_PAGES {
                return Err(format!("it has more than {MOST_PAGES} pages; {NARROW_IT}"));
            }
        }
        Ok(())
    }
}

fn text_of(passage: &crate::domain::knowledge::Passage) -> String {
    format!("{}\n{}", passage.title(), passage.text)
}

/// Its pages, or the sitemaps that it lists.
fn sitemap(bytes: &[u8]) -> Option<Vec<Url>> {
    let (mut listed, mut text, mut depth, mut is_sitemap) = (Vec::new(), String::new(), 0, false);
    let visit = |event: Event<'_>| match event {
        Event::Open(..) => (text, depth) = (String::new(), depth + 1),
        Event::Text(more) => text.push_str(more),
        Event::Close(name) => {
            // One that lies deeper is an image's.
            listed.extend(Url::parse(text.trim()).ok().filter(|_| name == "loc" && depth == 3));
            is_sitemap |= depth == 1 && matches!(name, "urlset" | "sitemapindex");
            depth -= 1;
        }
    };
    walk(&decode(bytes)?, visit).ok().and_then(|()| is_sitemap.then_some(listed))
}
