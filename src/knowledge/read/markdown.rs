//! Each section under a heading is a passage, as written.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use unicode_segmentation::UnicodeSegmentation;

use crate::domain::knowledge::Passage;

/// A longer section is cut between paragraphs, or failing that between sentences or words.
const PASSAGE_BYTES: usize = 2_000;

struct Section<'a> {
    level: HeadingLevel,
    heading: String,
    text: &'a str,
}

/// A passage is found by its heading together with those above it, and by its heading alone if no other has that.
pub(super) fn passages(file_title: &str, source: &str) -> Vec<Passage> {
    let source = with_questions_as_headings(&without_comments(source));
    let sections = sections(file_title, &source);
    let mut uses = HashMap::new();
    sections.iter().for_each(|section| *uses.entry(&section.heading).or_insert(0) += 1);
    let (mut passages, mut path) = (Vec::new(), Vec::<&Section<'_>>::new());
    for (place, section) in sections.iter().enumerate() {
        path.retain(|above| above.level < section.level);
        path.push(section);
        let mut titles = vec![path.iter().map(|each| each.heading.as_str()).collect::<Vec<_>>().join(": ")];
        titles.extend((path.len() > 1 && uses.get(&section.heading) == Some(&1)).then(|| section.heading.clone()));
        let is_leaf = place > 0 && sections.get(place + 1).is_none_or(|next| next.level <= section.level);
        let stands_alone = is_leaf && section.text.trim().is_empty() && is_statement(&section.heading);
        passages.extend(
            pieces(if stands_alone { &section.heading } else { section.text })
                .into_iter()
                .map(|text| Passage::new(titles.clone(), text)),
        );
    }
    passages
}

/// Their author took them for hidden.
fn without_comments(source: &str) -> String {
    let is_html = |(event, range)| matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)).then_some(range);
    let (mut kept, mut start) = (String::new(), 0);
    for html in Parser::new(source).into_offset_iter().filter_map(is_html) {
        let mut stretches = source.get(html.clone()).unwrap_or_default().split("<!--");
        kept.extend(source.get(start..html.start).into_iter().chain(stretches.next()));
        kept.extend(stretches.map(|stretch| stretch.split_once("-->").map_or(stretch, |(_, after)| after)));
        start = html.end;
    }
    kept + source.get(start..).unwrap_or_default()
}

/// A heading with nothing under it may say all there is to say, unless it is a label or a question.
fn is_statement(heading: &str) -> bool {
    heading.split_whitespace().nth(3).is_some() && !super::plain::is_question(heading)
}

/// Many write each question as a line in bold.
fn with_questions_as_headings(source: &str) -> String {
    let is_question = |line: &str| line.starts_with("**") && line.trim_end().ends_with("?**");
    source.split_inclusive('\n').flat_map(|line| [if is_question(line) { "###### " } else { "" }, line]).collect()
}

/// The first is what stands before any heading.
fn sections<'a>(file_title: &str, source: &'a str) -> Vec<Section<'a>> {
    let (mut sections, mut in_heading, mut start) = (Vec::new(), false, 0);
    let (mut level, mut heading) = (HeadingLevel::H6, file_title.to_owned());
    for (event, range) in Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level: next, .. }) => {
                sections.push(Section { level, heading, text: source.get(start..range.start).unwrap_or_default() });
                (level, heading, in_heading, start) = (next, String::new(), true, range.end);
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(text) | Event::Code(text) if in_heading => heading.push_str(&text),
            Event::End(TagEnd::MetadataBlock(_)) if range.start == 0 => {
                let title =
                    source.get(range.clone()).and_then(|block| block.lines().find_map(|line| line.strip_prefix("title:")));
                (heading, start) = (title.map_or(heading, |title| title.trim().trim_matches(['"', '\'']).to_owned()), range.end);
            }
            _ => {}
        }
    }
    sections.push(Section { level, heading, text: source.get(start..).unwrap_or_default() });
    sections
}

pub(super) fn pieces(section: &str) -> Vec<String> {
    fn cut<'a, I: Iterator<Item = &'a str>>(text: &'a str, parts: fn(&'a str) -> I) -> Vec<&'a str> {
        if text.len() > PASSAGE_BYTES { parts(text).collect() } else { vec![text] }
    }
    let sentences = section.split_inclusive("\n\n").flat_map(|paragraph| cut(paragraph, str::split_sentence_bounds));
    let pieces = sentences.flat_map(|sentence| cut(sentence, str::split_word_bounds));
    let mut texts: Vec<String> = Vec::new();
    for piece in pieces {
        match texts.last_mut() {
            Some(text) if text.len() + piece.len() <= PASSAGE_BYTES => text.push_str(piece),
            _ => texts.push(piece.to_owned()),
        }
    }
    texts.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
}
