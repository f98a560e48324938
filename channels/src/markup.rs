//! A reply in a platform's own formatting, in parts that the platform takes.

use crate::{Length, RichText, Run, Style, split};

#[derive(Debug, Clone, Copy)]
pub enum Markup {
    /// The adapter writes the styles itself, and they take no room.
    Rich,
    WhatsApp,
    Plain,
}

/// But for [`Markup::Rich`], each part's plain text is what is sent.
pub fn parts(markdown: &str, markup: Markup, limit: Length) -> Vec<RichText> {
    let text = RichText::from_markdown(markdown);
    match markup {
        Markup::Rich => split(&text, limit),
        Markup::Plain => split(&RichText::unstyled(&text.with_addresses().plain()), limit),
        Markup::WhatsApp => with_markers(&text.with_addresses(), limit),
    }
}

/// Markers take room, and how much is known only once the cuts are made.
fn with_markers(text: &RichText, limit: Length) -> Vec<RichText> {
    let mut room = limit;
    loop {
        let parts: Vec<String> = split(text, room).iter().map(|part| part.runs().iter().map(marked).collect()).collect();
        if parts.iter().all(|part| limit.holds(part)) {
            return parts.iter().map(|part| RichText::unstyled(part)).collect();
        }
        let Some(less) = room.less() else { return split(&RichText::unstyled(&text.plain()), limit) };
        room = less;
    }
}

/// WhatsApp has no escape, so a style is left out wherever its marker could be taken for content.
fn marked(Run { text, style }: &Run) -> String {
    match (style.code, text.contains('\n')) {
        (true, _) if text.contains('`') => text.clone(),
        (true, true) => format!("```{text}```"),
        _ => text.split_inclusive('\n').map(|line| marked_line(line, style)).collect(),
    }
}

fn marked_line(line: &str, style: &Style) -> String {
    let words = line.trim();
    if words.is_empty() || words.contains("://") || words.contains("www.") {
        return line.to_owned();
    }
    let markers = [(style.bold, '*'), (style.italic, '_'), (style.struck, '~'), (style.code, '`')];
    let opening: String = markers.into_iter().filter(|(on, marker)| *on && !words.contains(*marker)).map(|each| each.1).collect();
    line.replacen(words, &format!("{opening}{words}{}", opening.chars().rev().collect::<String>()), 1)
}
