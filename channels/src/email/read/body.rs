//! A mail's text and files.

use std::collections::HashMap;
use std::sync::LazyLock;

use html2text::render::{RichAnnotation, TaggedLine};
use mail_parser::decoders::charsets::charset_decoder;
use mail_parser::{Message, MessagePart, PartKind, html_to_text};
use regex::Regex;

use crate::json::pattern;
use crate::{Media, MediaKind, Source};

const MOST_TEXT_BYTES: usize = 200_000;
/// An HTML parser's time grows with the square of the nesting.
const MOST_TAGS: usize = 10_000;
/// In units of some 50 bytes of memory. See [`layout_cost`].
const MOST_LAYOUT_COST: usize = 3_000_000;
const LINE_COST: usize = 10;
const ELEMENT_COST: usize = 30;
const MOST_FILES: usize = 100;
/// A smaller picture within the text is a logo.
const LEAST_PICTURE_BYTES: usize = 8_000;
const STUB_BYTES: usize = 200;
/// So that no line is wrapped.
const WIDTH: usize = 20_000;
const CUT: &str = "[The rest is too long to be shown]";

static STACKING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)color|<(a|b|big|blockquote|code|d[dl]|del|em|font|h\d|i|ins|nobr|[ou]l|pre|s|small|strike|strong|sup|tt|u)\b")
});
static STYLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b("[^"]*"|'[^']*'|[^>])*"#));
static TARGET: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)href\s*=\s*("[^"]*|'[^']*|[^\s>]*)"#));

pub(super) fn text(mail: &Message<'_>) -> String {
    let plain = joined(mail.text_body());
    let has_html = mail.html_body().any(|part| matches!(part.kind(), PartKind::Html));
    let speaks_of_format = || ["html", "browser", "plain text", "mime"].iter().any(|word| plain.to_lowercase().contains(word));
    let is_stub = plain.is_empty() || (plain.len() < STUB_BYTES && speaks_of_format());
    (is_stub && has_html).then(|| joined(mail.html_body())).filter(|html| !html.is_empty()).unwrap_or(plain)
}

fn joined<'a>(parts: impl Iterator<Item = MessagePart<'a>>) -> String {
    let (mut whole, mut tags) = (String::new(), MOST_TAGS);
    let mut layout = MOST_LAYOUT_COST;
    for part in parts {
        let text = match (part.kind(), &part.text()) {
            (PartKind::Text, Some(text)) => unlabelled_japanese(text).unwrap_or_else(|| unflowed(&part, text)),
            (PartKind::Html, Some(html)) => from_html(html, &mut tags, &mut layout),
            _ => continue,
        };
        whole.extend([text.replace("\r\n", "\n").trim_end(), "\n\n"]);
        if whole.len() > MOST_TEXT_BYTES || tags == 0 {
            whole.truncate(whole.floor_char_boundary(MOST_TEXT_BYTES));
            whole.extend(["\n", CUT]);
            break;
        }
    }
    whole.trim().to_owned()
}

/// ISO-2022-JP is seven bits wide, and often sent without a label.
fn unlabelled_japanese(text: &str) -> Option<String> {
    (text.contains("\x1b$B") || text.contains("\x1b$@")).then(|| Some(charset_decoder(b"iso-2022-jp")?(text.as_bytes())))?
}

/// Quotations become lines that start with `>`, as in plain text.
fn from_html(html: &str, tags: &mut usize, layout: &mut usize) -> String {
    let starts: Vec<_> = html.match_indices('<').map(|(at, _)| at).take(*tags + 1).collect();
    let (read, _) = html.split_at(starts.get(*tags).copied().unwrap_or(html.len()));
    *tags = tags.saturating_sub(starts.len());
    let Some(left) = layout.checked_sub(layout_cost(read)) else { return html_to_text(read) };
    *layout = left;
    let config = html2text::config::rich().use_doc_css().raw_mode(true).unicode_strikeout(false).allow_width_overflow();
    match config.lines_from_read(read.as_bytes(), WIDTH) {
        Ok(lines) => lines.iter().map(line_with_links).collect::<Vec<_>>().join("\n"),
        Err(_) => "[Text that can't be shown]".to_owned(),
    }
}

/// Each laid-out line carries all the styles, indents and links around it. Past the limit only the words are read.
fn layout_cost(html: &str) -> usize {
    let longest_target = TARGET.find_iter(html).map(|found| found.len()).max().unwrap_or(0);
    let per_line = LINE_COST + STACKING.find_iter(html).count() + longest_target / 8;
    // The parser reopens each unclosed style in every block that follows, up to three that are alike.
    let mut styles = HashMap::<_, usize>::new();
    STYLE.find_iter(html).for_each(|tag| *styles.entry(tag.as_str()).or_default() += 1);
    let reopened: usize = styles.into_iter().map(|(tag, count)| tag.matches('<').count() * count.min(3)).sum();
    let lines = per_line.saturating_mul(html.matches(['<', '\n', '\r', '&']).count());
    lines.saturating_add((reopened * ELEMENT_COST).saturating_mul(html.matches('<').count()))
}

/// With `delsp=yes` a line may break within a word or a link, after a space that is no part of the text.
fn unflowed(part: &MessagePart<'_>, text: &str) -> String {
    let says =
        |name, value| part.content_type().and_then(|it| it.attribute(name)).is_some_and(|it| it.eq_ignore_ascii_case(value));
    if !says("format", "flowed") || !says("delsp", "yes") {
        return text.to_owned();
    }
    let ending = |line| match str::strip_suffix(line, ' ') {
        Some(start) if line != "-- " && !line.starts_with('>') => [start, ""],
        _ => [line, "\n"],
    };
    text.lines().flat_map(ending).collect()
}

fn line_with_links(line: &TaggedLine<Vec<RichAnnotation>>) -> String {
    let link = |tags: &[RichAnnotation]| {
        tags.iter().find_map(|tag| if let RichAnnotation::Link(url) = tag { spelled_target(url) } else { None })
    };
    let pieces: Vec<_> = line.tagged_strings().map(|piece| (piece.s.as_str(), link(&piece.tag))).collect();
    let spelled = pieces.chunk_by(|one, other| one.1 == other.1).map(|pieces| {
        let label: String = pieces.iter().map(|piece| piece.0).collect();
        match pieces.first().and_then(|piece| piece.1.as_ref()) {
            Some(url) if url.trim_end_matches('/') != label.trim().trim_end_matches('/') => format!("{label} ({url})"),
            _ => label,
        }
    });
    spelled.collect::<String>().trim_end().to_owned()
}

fn spelled_target(url: &str) -> Option<String> {
    let contact = url.strip_prefix("mailto:").or(url.strip_prefix("tel:")).and_then(|rest| rest.split('?').next());
    contact.or(url.starts_with("http").then_some(url)).map(str::to_owned)
}

/// The original holds those past the limit, and the logos.
pub(super) fn files(mail: &Message<'_>) -> Vec<Media> {
    let files = mail.attachments().filter_map(|part| {
        let mime = part.content_type().map(|it| format!("{}/{}", it.ctype(), it.subtype().unwrap_or_default()).to_lowercase());
        let kind = MediaKind::of(mime.as_deref());
        let is_attached = part.content_disposition().is_some_and(|it| it.is_attachment());
        let is_logo =
            kind == MediaKind::Image && part.content_id().is_some() && !is_attached && part.decoded_len() < LEAST_PICTURE_BYTES;
        let name = part.attachment_name().map(str::to_owned);
        (!is_logo).then(|| Media { kind, name, mime, source: Source::Bytes(part.decoded().into_owned()) })
    });
    files.take(MOST_FILES).collect()
}
