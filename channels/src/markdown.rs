//! Markdown, as models write it, to [`RichText`]. What only looks like markup stays as it was typed.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

use crate::{RichText, Style};

impl RichText {
    pub fn from_markdown(source: &str) -> Self {
        let source = &with_definitions_as_text(source);
        let mut writer = Writer { source, ..Writer::default() };
        for (event, range) in Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
            writer.event(event, range);
        }
        if writer.text.runs().iter().all(|run| run.text.trim().is_empty()) {
            writer.text = Self::default();
            writer.text.push(source.trim(), &Style::default());
        }
        writer.text
    }
}

/// The parser would swallow a line such as `[Tracking]: 1Z999`, as the definition of a link.
fn with_definitions_as_text(source: &str) -> String {
    const MOST_WITH_ONE_LABEL: usize = 16;
    let mut source = source.to_owned();
    for _ in 0..MOST_WITH_ONE_LABEL {
        let mut starts: Vec<_> = Parser::new(&source).reference_definitions().iter().map(|(_, found)| found.span.start).collect();
        if starts.is_empty() {
            break;
        }
        starts.sort_unstable();
        starts.into_iter().rev().for_each(|start| source.insert(start, '\\'));
    }
    source
}

#[derive(Default)]
struct Writer<'a> {
    source: &'a str,
    text: RichText,
    style: Style,
    /// For each open tag, the style to go back to and the text that closes it.
    open: Vec<(Style, String)>,
    open_lists: usize,
    /// Line breaks that are written only if more text follows.
    owed_breaks: usize,
    after_bullet: bool,
}

impl<'a> Writer<'a> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => {
                let before = self.style.clone();
                let closing = self.start(tag, range);
                self.open.push((before, closing));
            }
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Html(text) if self.style.code => self.write_lines(&text),
            Event::Html(text) => self.write_lines(&text),
            // The source rather than the parsed text, in which `&copy;` in an address has become ©.
            Event::Text(_) | Event::InlineHtml(_) => {
                if self.before(&range).strip_suffix('\\').is_some_and(is_in_address) {
                    self.write("\\");
                }
                self.write(self.source.get(range).unwrap_or_default());
            }
            Event::Code(code) => {
                self.style.code = true;
                self.write(&code);
                self.style.code = false;
            }
            Event::SoftBreak | Event::HardBreak => self.owed_breaks = 1,
            Event::Rule => self.begin_block(2),
            _ => {}
        }
    }

    /// Opens a tag, and returns the text that closes it.
    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) -> String {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough => return self.start_emphasis(&tag, &range),
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                self.write("<");
                return ">".to_owned();
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let labelled = !self.source.get(range).unwrap_or_default().trim_start_matches('!').starts_with("[]");
                let is_web = Url::parse(&dest_url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
                match (labelled, is_web) {
                    (false, _) => return dest_url.into_string(),
                    (true, false) => return format!(" ({dest_url})"),
                    (true, true) => self.style.link = Some(dest_url.into_string()),
                }
            }
            Tag::List(_) => {
                self.begin_block(if self.open_lists == 0 { 2 } else { 1 });
                self.open_lists += 1;
            }
            Tag::Item => self.start_item(range),
            Tag::BlockQuote(_) => {
                self.begin_block(2);
                self.write("> ");
                self.after_bullet = true;
            }
            block => {
                self.begin_block(2);
                self.style.bold |= matches!(block, Tag::Heading { .. });
                self.style.code |= matches!(block, Tag::CodeBlock(_));
            }
        }
        String::new()
    }

    fn start_emphasis(&mut self, tag: &Tag<'_>, range: &Range<usize>) -> String {
        let written = self.source.get(range.clone()).unwrap_or_default();
        let width = if matches!(tag, Tag::Strong) || written.starts_with("~~") { 2 } else { 1 };
        let marker = written.get(..width).unwrap_or_default();
        let is_name = marker == "~" || (marker == "__" && !written.contains(' '));
        if is_name || self.is_inside_word(range) {
            self.write(marker);
            return marker.to_owned();
        }
        self.style.bold |= matches!(tag, Tag::Strong);
        self.style.italic |= matches!(tag, Tag::Emphasis);
        self.style.struck |= matches!(tag, Tag::Strikethrough);
        String::new()
    }

    /// As in `2*3*4`, `example.com/_a_/b` or `_sam_@mail.example`.
    fn is_inside_word(&self, range: &Range<usize>) -> bool {
        let (before, after) = (self.before(range), self.source.get(range.end..).unwrap_or_default());
        let word_character = |character: char| character.is_ascii_alphanumeric();
        is_in_address(before)
            || before.trim_end_matches(['-', '.', '=']).ends_with(word_character)
            || after.trim_start_matches(['@', '.', '/']).starts_with(word_character)
    }

    /// A number or a sign stays as written: it may be a date's day, or a minus.
    fn start_item(&mut self, range: Range<usize>) {
        self.begin_block(1);
        let mut words = self.source.get(range).unwrap_or_default().split_whitespace();
        let bullet = match (words.next().unwrap_or_default(), words.next()) {
            ("-", Some(amount)) if amount.chars().take(2).any(|each| each.is_ascii_digit()) => "-",
            ("-" | "*", _) => "•",
            (written, _) => written,
        };
        self.write(&format!("{}{bullet} ", "  ".repeat(self.open_lists.saturating_sub(1).min(8))));
        self.after_bullet = true;
    }

    fn end(&mut self, tag: TagEnd) {
        if let Some((style, closing)) = self.open.pop() {
            self.style = style;
            self.write(&closing);
        }
        match tag {
            TagEnd::List(_) => self.open_lists -= 1,
            TagEnd::Item | TagEnd::BlockQuote(_) => self.after_bullet = false,
            _ => {}
        }
    }

    fn begin_block(&mut self, breaks: usize) {
        if !self.after_bullet && !self.text.runs().is_empty() {
            self.owed_breaks = self.owed_breaks.max(breaks);
        }
    }

    fn write_lines(&mut self, lines: &str) {
        let text = lines.trim_end_matches('\n');
        self.write(text);
        self.owed_breaks += lines.len() - text.len();
    }

    fn write(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push(&"\n".repeat(std::mem::take(&mut self.owed_breaks)), &Style::default());
            self.text.push(text, &self.style);
            self.after_bullet = false;
        }
    }

    fn before(&self, range: &Range<usize>) -> &'a str {
        self.source.get(..range.start).unwrap_or_default()
    }
}

/// Whether the word that `before` ends in is a web address or a path.
fn is_in_address(before: &str) -> bool {
    const LONGEST_ADDRESS: usize = 500;
    let word = before.chars().rev().take(LONGEST_ADDRESS);
    word.take_while(|character| character.is_ascii_graphic() && *character != ')')
        .any(|character| matches!(character, '/' | '\\'))
}
