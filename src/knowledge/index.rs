//! A search index in memory: by words with BM25, and by meaning where it has vectors.

use std::borrow::Cow;
use std::collections::HashSet;

use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, BoostQuery, Query, TermQuery};
use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{ReloadPolicy, Searcher, Term, doc};
use whatlang::Lang;

use super::vectors::{Vector, Vectors};
use super::words::{Words, spaced};
use crate::domain::id::PassageId;
use crate::domain::knowledge::{Citation, Passage, Shelf};
use crate::domain::language;
use crate::domain::text::{clip, clip_middle};

const WRITER_BYTES: usize = 200_000_000;
const QUERY_BYTES: usize = 2_000;
const MOST_QUERY_TERMS: usize = 32;
/// A passage has one entry per title, so many entries may stand for few passages. Then more are ranked.
const ENTRIES_RANKED: usize = 40;
const MOST_ENTRIES_RANKED: usize = 640;
const TITLE_WEIGHT: f32 = 2.5;
const HINT_WEIGHT: f32 = 0.1;
/// Enough to pass a copy of what was corrected, and too little to take a neighbouring question.
const CORRECTION_WEIGHT: f32 = 1.1;
const LANGUAGE_SAMPLES: usize = 40;
const CLOSE_COSINE: f64 = 0.5;
/// Of each ranking, when two are fused.
const FUSED: usize = 10;

/// One source of one agent.
pub struct Stock {
    pub owner: String,
    /// What a coordinator is told of that agent.
    pub hint: String,
    pub shelf: Shelf,
    pub passages: Vec<Passage>,
}

pub struct Index {
    pub language: Lang,
    words: Words,
    searcher: Searcher,
    fields: [Field; 2],
    /// Emptied of their passages, and with their hints' terms.
    stocks: Vec<(Stock, Vec<String>)>,
    /// Each with the number of its stock.
    passages: Vec<(usize, Passage)>,
    /// For each entry, its passage and which of that passage's titles.
    entries: Vec<(usize, usize)>,
    vectors: Option<Vectors>,
}

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    /// The key of the agent that knows this.
    pub owner: &'a str,
    pub shelf: &'a Shelf,
    pub passage: &'a Passage,
    /// The title that matched best.
    pub title: &'a str,
    /// It seems to answer the question.
    pub is_close: bool,
    pub(super) number: usize,
}

impl Hit<'_> {
    pub fn citation(&self) -> Citation {
        let (agent, source, title) = (self.owner.to_owned(), self.shelf.name.clone(), clip(self.title, 200).into_owned());
        Citation { passage: self.passage.id(), agent, source, title, is_close: self.is_close }
    }

    /// An internal site's own addresses reach no model, so that no reply can hold one.
    pub fn text(&self) -> Cow<'_, str> {
        let site = self.passage.url.as_deref().filter(|_| self.shelf.internal).and_then(|url| url::Url::parse(url).ok());
        let Some(origin) = site.map(|url| url.origin().ascii_serialization()) else { return self.passage.text.as_str().into() };
        let mut stretches = self.passage.text.split(&origin);
        let rests = stretches
            .next()
            .into_iter()
            .chain(stretches.map(|it| it.trim_start_matches(|each: char| each != ')' && !each.is_whitespace())));
        rests.collect::<String>().into()
    }

    pub fn link(&self) -> Option<&str> {
        self.passage.url.as_deref().filter(|_| !self.shelf.internal)
    }
}

impl Index {
    /// `corrected` are each left out of their agent's knowledge.
    pub fn build(mut stocks: Vec<Stock>, corrected: &HashSet<(String, PassageId)>) -> tantivy::Result<Self> {
        let mut passages = Vec::new();
        for (number, Stock { owner, shelf, passages: all, .. }) in stocks.iter_mut().enumerate() {
            let stands = |it: &Passage| {
                corrected.is_empty() || shelf.corrects == Some(it.id()) || !corrected.contains(&(owner.clone(), it.id()))
            };
            passages.extend(std::mem::take(all).into_iter().filter(stands).map(|passage| (number, passage)));
        }
        let samples = passages.iter().step_by(passages.len() / LANGUAGE_SAMPLES + 1);
        let language =
            language::of_document(&samples.map(|(_, it)| format!("{} {} ", it.title(), clip(&it.text, 200))).collect::<String>());
        let words = Words::of(language);

        let indexing = TextFieldIndexing::default().set_tokenizer("words").set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        let fields @ [in_title, in_text] = ["title", "text"]
            .map(|name| schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing.clone())));
        let entry = schema.add_u64_field("entry", FAST);
        let index = tantivy::Index::create_in_ram(schema.build());
        index.tokenizers().register("words", words.0.clone());
        let (mut writer, mut entries) = (index.writer_with_num_threads(1, WRITER_BYTES)?, Vec::new());
        for (number, (_, passage)) in passages.iter().enumerate() {
            let text = spaced(&passage.text);
            for (position, title) in passage.titles.iter().enumerate() {
                let place = u64::try_from(entries.len()).unwrap_or_default();
                writer.add_document(doc!(in_title => &*spaced(title), in_text => &*text, entry => place))?;
                entries.push((number, position));
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        let reader: tantivy::IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let stocks =
            stocks.into_iter().map(|stock| (words.terms(&stock.hint), stock)).map(|(hint, stock)| (stock, hint)).collect();
        Ok(Self { language, words, searcher: reader.searcher(), fields, stocks, passages, entries, vectors: None })
    }

    pub fn with_vectors(self, mut find: impl FnMut(PassageId) -> Option<Vector>) -> Self {
        let found = self.passages.iter().enumerate().filter_map(|(number, (_, passage))| Some((number, find(passage.id())?)));
        Self { vectors: Vectors::new(found.collect()), ..self }
    }

    pub fn has_vectors(&self) -> bool {
        self.vectors.is_some()
    }

    pub fn key_terms(&self, text: &str) -> Vec<String> {
        self.words.key_terms(&clip_middle(text, QUERY_BYTES))
    }

    /// The best passages by their words, of one agent or of all.
    pub fn search(&self, question: &str, owner: Option<&str>, most: usize) -> Vec<Hit<'_>> {
        let (terms, asked) = (self.words.terms(&clip_middle(question, QUERY_BYTES)), self.key_terms(question));
        let mut entries = ENTRIES_RANKED;
        loop {
            let ranked = self
                .rank(&terms, entries)
                .inspect_err(|error| tracing::error!(%error, "a knowledge search failed"))
                .unwrap_or_default();
            let (is_all, hits) =
                (ranked.len() < entries || entries >= MOST_ENTRIES_RANKED, self.best(ranked, &terms, owner, most));
            if is_all || hits.len() == most {
                return hits.into_iter().map(|hit| Hit { is_close: self.answers(&hit, &asked), ..hit }).collect();
            }
            entries *= 4;
        }
    }

    /// Each passage once.
    fn best(&self, ranked: Vec<(f32, u64)>, terms: &[String], owner: Option<&str>, most: usize) -> Vec<Hit<'_>> {
        let weigh = |(score, entry): (f32, u64)| {
            let (passage, title) = *self.entries.get(usize::try_from(entry).ok()?)?;
            let (hit, (_, hint)) = (self.hit(passage, title)?, self.stocks.get(self.passages.get(passage)?.0)?);
            let score = hint.iter().filter(|term| terms.contains(term)).fold(score, |sum, _| sum + score * HINT_WEIGHT);
            Some((if hit.shelf.corrects.is_some() { score * CORRECTION_WEIGHT } else { score }, hit))
        };
        let mut ranked: Vec<_> = ranked.into_iter().filter_map(weigh).collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let mut seen = HashSet::new();
        let hits = ranked
            .into_iter()
            .map(|(_, hit)| hit)
            .filter(|hit| owner.is_none_or(|it| it == hit.owner) && seen.insert(hit.number));
        hits.take(most).collect()
    }

    /// Fuses the ranks by words and by meaning. Words that are shared by chance, as between two languages, count for little.
    pub fn search_with(&self, question: &str, meaning: Option<&Vector>, most: usize) -> Vec<Hit<'_>> {
        let Some((vectors, meaning)) = self.vectors.as_ref().zip(meaning) else { return self.search(question, None, most) };
        let shares = || (0_u8..).map(|rank| 1.0 / (2.0 + f32::from(rank)));
        let by_words = self.search(question, None, FUSED).into_iter().zip(shares());
        let mut fused: Vec<_> = by_words.map(|(hit, share)| (hit, if hit.is_close { share } else { share * 0.4 })).collect();
        for ((passage, cosine), share) in vectors.nearest(meaning, FUSED).into_iter().zip(shares()) {
            let is_close = cosine >= CLOSE_COSINE;
            match fused.iter_mut().find(|(hit, _)| hit.number == passage) {
                Some((hit, sum)) => (hit.is_close, *sum) = (hit.is_close || is_close, *sum + share),
                None => fused.extend(self.hit(passage, 0).map(|hit| (Hit { is_close, ..hit }, share))),
            }
        }
        let weight = |(hit, sum): &(Hit<'_>, f32)| if hit.shelf.corrects.is_some() { sum * CORRECTION_WEIGHT } else { *sum };
        fused.sort_by(|one, other| weight(other).total_cmp(&weight(one)));
        fused.into_iter().take(most).map(|(hit, _)| hit).collect()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Hit<'_>> {
        (0..self.passages.len()).filter_map(|passage| self.hit(passage, 0))
    }

    pub(super) fn hit(&self, number: usize, title: usize) -> Option<Hit<'_>> {
        let (stock, passage) = self.passages.get(number)?;
        let (Stock { owner, shelf, .. }, _) = self.stocks.get(*stock)?;
        Some(Hit { owner, shelf, passage, title: passage.titles.get(title)?, is_close: true, number })
    }

    /// A flat union lets tantivy skip what can't reach the top. Of a long question, the rarest terms count.
    fn rank(&self, terms: &[String], entries: usize) -> tantivy::Result<Vec<(f32, u64)>> {
        let mut found = Vec::new();
        for (field, weight) in self.fields.into_iter().zip([TITLE_WEIGHT, 1.0]) {
            for term in terms.iter().map(|text| Term::from_field_text(field, text)) {
                found.extend(Some(self.searcher.doc_freq(&term)?).filter(|count| *count > 0).map(|count| (count, term, weight)));
            }
        }
        found.sort_by_key(|(count, ..)| *count);
        let query = |(_, term, weight)| -> Box<dyn Query> {
            Box::new(BoostQuery::new(Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs)), weight))
        };
        let query = BooleanQuery::union(found.into_iter().take(MOST_QUERY_TERMS).map(query).collect());
        let top = self.searcher.search(&query, &TopDocs::with_limit(entries).order_by_score())?;
        let columns = self.searcher.segment_readers().iter().map(|segment| segment.fast_fields().u64("entry"));
        let columns = columns.collect::<tantivy::Result<Vec<_>>>()?;
        let entry = |at: tantivy::DocAddress| columns.get(usize::try_from(at.segment_ord).ok()?)?.first(at.doc_id);
        Ok(top.into_iter().filter_map(|(score, at)| Some((score, entry(at)?))).collect())
    }

    /// BM25 ranks, but finds something for nearly any question. A passage counts as an answer when most of
    /// what was asked stands in it, or when most of its title was asked.
    fn answers(&self, hit: &Hit<'_>, asked: &[String]) -> bool {
        let (title, whole) =
            (self.words.key_terms(hit.title), self.words.key_terms(&format!("{} {}", hit.title, hit.passage.text)));
        let shared = |terms: &[String]| asked.iter().filter(|term| terms.binary_search(term).is_ok()).count();
        let (in_title, anywhere) = (shared(&title), shared(&whole));
        let most_of_question = if in_title * 2 >= title.len().max(1) {
            anywhere * 2 > asked.len()
        } else if in_title > 0 {
            anywhere == asked.len() || anywhere * 4 >= asked.len() * 3
        } else {
            anywhere >= 2 && anywhere * 4 >= asked.len() * 3
        };
        let most_of_title = in_title * 3 >= title.len() * 2 && in_title > 0 && anywhere * 3 >= asked.len().min(6);
        most_of_question || most_of_title
    }
}
