//! Each section under a heading is a passage, as written.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_segmentation::UnicodeSegmentation;

use crate::domain::knowledge::Passage;

/// A longer section is cut between paragraphs, or failing that between sentences.
const PASSAGE_BYTES: usize = 2_000;

pub(super) fn passages(file_title: &str, source: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    let (mut title, mut in_heading, mut start) = (file_title.to_owned(), false, 0);
    for (event, range) in Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                add_section(&mut passages, &title, source.get(start..range.start).unwrap_or_default());
                (title, in_heading, start) = (String::new(), true, range.end);
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(text) | Event::Code(text) if in_heading => title.push_str(&text),
            Event::End(TagEnd::MetadataBlock(_)) if range.start == 0 => start = range.end,
            _ => {}
        }
    }
    add_section(&mut passages, &title, source.get(start..).unwrap_or_default());
    passages
}

fn add_section(passages: &mut Vec<Passage>, title: &str, section: &str) {
    let pieces = section.split_inclusive("\n\n").flat_map(|paragraph| {
        if paragraph.len() > PASSAGE_BYTES { paragraph.split_sentence_bounds().collect() } else { vec![paragraph] }
    });
    let mut texts: Vec<String> = Vec::new();
    for piece in pieces {
        match texts.last_mut() {
            Some(text) if text.len() + piece.len() <= PASSAGE_BYTES => text.push_str(piece),
            _ => texts.push(piece.to_owned()),
        }
    }
    let texts = texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    passages.extend(texts.map(|text| Passage { titles: vec![title.to_owned()], text: text.to_owned() }));
}
