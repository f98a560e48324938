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
const NARROW_IT: &str = "give the address of one part of it, or of a sitemap";

pub struct Crawl<'a> {
    fetcher: Fetcher<'a>,
    reader: &'a Reader,
    /// Links are followed to what starts so. None where a sitemap lists the pages.
    scope: Option<String>,
    /// Each with the number of links that lead to it.
    queue: VecDeque<(Url, usize)>,
    found: HashSet<Url>,
    /// Digests of the passages so far, without their addresses.
    texts: HashSet<Vec<u8>>,
    failures: Vec<String>,
    document: Document,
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
        let mut crawl = Self { fetcher, reader, scope, queue, found, texts, failures, document };
        crawl.take(page, 0).await.map(|()| crawl)
    }

    /// Reads one more page. Returns whether there was one.
    pub async fn step(&mut self) -> Result<bool, String> {
        let Some((url, depth)) = self.queue.pop_front() else { return Ok(false) };
        match self.fetcher.get(url.clone()).await {
            Ok(page) if page.url.origin() == url.origin() => self.take(page, depth).await?,
            Ok(_) | Err(Miss::NotForUs(_)) => {}
            Err(Miss::Failed(why)) => self.failures.push(format!("{url}: {why}")),
        }
        // What is missing would drop out of the knowledge until the next refresh.
        match self.failures.first() {
            Some(first) if self.failures.len() * 10 > self.found.len() => Err(format!("too many pages failed, such as {first}")),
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

    async fn take(&mut self, Page { url, ending, bytes }: Page, depth: usize) -> Result<(), String> {
        if ending == "xml" {
            let listed =
                if self.scope.is_none() { sitemap(&bytes).ok_or(format!("{url} is not a sitemap"))? } else { Vec::new() };
            return self.add(listed.into_iter().filter(|page| page.host() == url.host()), depth);
        }
        let name = url.path_segments().and_then(|mut parts| parts.rfind(|part| !part.is_empty())).unwrap_or("Home");
        let read = match self.reader.read(format!("{name}.{ending}"), bytes.into(), Some(url.clone())).await {
            Ok(read) => read,
            Err(why) if depth == 0 => return Err(why),
            Err(why) => {
                self.failures.push(format!("{url}: {why}"));
                return Ok(());
            }
        };
        let (before, has_text) = (self.document.passages.len(), !read.passages.is_empty());
        let is_new = |passage: &_| self.texts.insert(digest(text_of(passage)));
        self.document.passages.extend(read.passages.into_iter().filter(is_new));
        if self.document.passages.len() > MOST_PASSAGES {
            return Err(format!("it has more than {MOST_PASSAGES} passages; {NARROW_IT}"));
        }
        // A page that only repeats another is the same one under a new address, and its links lead to more such.
        let Some(scope) = self.scope.clone().filter(|_| !has_text || self.document.passages.len() > before) else {
            return Ok(());
        };
        self.add(read.links.into_iter().filter(|link| link.as_str().starts_with(&scope)), depth)
    }

    fn add(&mut self, links: impl Iterator<Item = Url>, depth: usize) -> Result<(), String> {
        for mut link in links {
            link.set_fragment(None);
            if self.found.insert(link.clone()) {
                self.queue.push_back((link, depth + 1));
                if depth >= MOST_DEPTH {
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
    let (mut listed, mut text, mut depth) = (Vec::new(), String::new(), 0);
    let visit = |event: Event<'_>| match event {
        Event::Open(..) => (text, depth) = (String::new(), depth + 1),
        Event::Text(more) => text.push_str(more),
        Event::Close(name) => {
            // One that lies deeper is an image's.
            listed.extend(Url::parse(text.trim()).ok().filter(|_| name == "loc" && depth == 3));
            depth -= 1;
        }
    };
    walk(&decode(bytes)?, visit).ok().map(|()| listed).filter(|listed| !listed.is_empty())
}
