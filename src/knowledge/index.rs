//! A search index in memory over the passages of one plan, ranked by BM25.

use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, BoostQuery, Occur, Query, TermQuery};
use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{ReloadPolicy, Searcher, Term, doc};

use super::words::{analyzer, terms};
use crate::domain::knowledge::Passage;
use crate::domain::text::clip_middle;

/// The least that tantivy accepts.
const WRITER_BYTES: usize = 15_000_000;
const QUERY_BYTES: usize = 2_000;
/// A passage has one entry per title, so many entries may stand for few passages.
const ENTRIES_RANKED: usize = 40;
const TITLE_WEIGHT: f32 = 2.5;
const HINT_WEIGHT: f32 = 0.5;

pub struct Index {
    searcher: Searcher,
    fields: Fields,
    /// With their owners.
    passages: Vec<(String, Passage)>,
    /// For each entry, its passage and which of that passage's titles.
    entries: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
struct Fields {
    owner: Field,
    title: Field,
    text: Field,
    hint: Field,
    entry: Field,
}

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    /// The key of the agent that knows this.
    pub owner: &'a str,
    pub passage: &'a Passage,
    /// The title that matched best.
    pub title: &'a str,
}

impl Index {
    /// Takes each agent's key, its hint and its passages.
    pub fn build(shelves: Vec<(String, String, Vec<Passage>)>) -> tantivy::Result<Self> {
        let words = TextFieldIndexing::default().set_tokenizer("words").set_index_option(IndexRecordOption::WithFreqs);
        let words = TextOptions::default().set_indexing_options(words);
        let mut schema = Schema::builder();
        let fields = Fields {
            owner: schema.add_text_field("owner", tantivy::schema::STRING),
            title: schema.add_text_field("title", words.clone()),
            text: schema.add_text_field("text", words.clone()),
            hint: schema.add_text_field("hint", words),
            entry: schema.add_u64_field("entry", FAST),
        };
        let index = tantivy::Index::create_in_ram(schema.build());
        index.tokenizers().register("words", analyzer());
        let mut writer = index.writer_with_num_threads(1, WRITER_BYTES)?;
        let (mut passages, mut entries) = (Vec::new(), Vec::new());
        for (owner, hint, shelf) in shelves {
            for passage in shelf {
                for (position, title) in passage.titles.iter().enumerate() {
                    writer.add_document(doc!(
                        fields.owner => owner.as_str(),
                        fields.title => title.as_str(),
                        fields.text => passage.text.as_str(),
                        fields.hint => hint.as_str(),
                        fields.entry => u64::try_from(entries.len()).unwrap_or_default(),
                    ))?;
                    entries.push((passages.len(), position));
                }
                passages.push((owner.clone(), passage));
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        let reader: tantivy::IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { searcher: reader.searcher(), fields, passages, entries })
    }

    /// The best passages for `question`, of one agent or of all.
    pub fn search(&self, question: &str, owner: Option<&str>, most: usize) -> Vec<Hit<'_>> {
        let ranked = self.rank(question, owner).unwrap_or_else(|error| {
            tracing::error!(%error, "a knowledge search failed");
            Vec::new()
        });
        let mut hits: Vec<Hit<'_>> = Vec::new();
        for hit in ranked.into_iter().filter_map(|entry| self.hit(entry)) {
            if hits.len() < most && !hits.iter().any(|earlier| std::ptr::eq(earlier.passage, hit.passage)) {
                hits.push(hit);
            }
        }
        hits
    }

    fn rank(&self, question: &str, owner: Option<&str>) -> tantivy::Result<Vec<u64>> {
        let terms = terms(&clip_middle(question, QUERY_BYTES));
        let term = |field, text: &str| -> Box<dyn Query> {
            Box::new(TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::WithFreqs))
        };
        let any_in = |field, weight| -> Box<dyn Query> {
            Box::new(BoostQuery::new(Box::new(BooleanQuery::union(terms.iter().map(|text| term(field, text)).collect())), weight))
        };
        let content = BooleanQuery::union(vec![any_in(self.fields.title, TITLE_WEIGHT), any_in(self.fields.text, 1.0)]);
        let mut clauses = vec![(Occur::Should, any_in(self.fields.hint, HINT_WEIGHT)), (Occur::Must, Box::new(content))];
        clauses.extend(owner.map(|owner| (Occur::Must, term(self.fields.owner, owner))));
        let top = self.searcher.search(&BooleanQuery::new(clauses), &TopDocs::with_limit(ENTRIES_RANKED).order_by_score())?;
        let entry = |at: tantivy::DocAddress| {
            Ok(self.searcher.segment_reader(at.segment_ord).fast_fields().u64("entry")?.first(at.doc_id))
        };
        top.into_iter().filter_map(|(_, at)| entry(at).transpose()).collect()
    }

    fn hit(&self, entry: u64) -> Option<Hit<'_>> {
        let (passage, title) = self.entries.get(usize::try_from(entry).ok()?)?;
        let (owner, passage) = self.passages.get(*passage)?;
        Some(Hit { owner, passage, title: passage.titles.get(*title)? })
    }
}
