//! Text to and from Slack. Nothing that a person or a model wrote can ping anyone, or hide a link's target.

use channels::{RichText, Run};

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(super) fn mrkdwn(text: &RichText) -> String {
    text.with_addresses().runs().iter().map(styled).collect()
}

fn styled(Run { text, style }: &Run) -> String {
    let text = escaped(text);
    if style.code && text.trim().contains('\n') {
        return format!("```{text}```");
    }
    let marks = [(style.bold, '*'), (style.italic, '_'), (style.struck, '~'), (style.code, '`')];
    let opening = String::from_iter(marks.into_iter().filter(|(is_on, _)| *is_on).map(|(_, mark)| mark));
    let closing = String::from_iter(opening.chars().rev());
    let line = |line: &str| {
        Some(line.trim())
            .filter(|words| !words.is_empty())
            .map_or(line.to_owned(), |words| line.replacen(words, &format!("{opening}{words}{closing}"), 1))
    };
    text.split_inclusive('\n').map(line).collect()
}

/// As it was typed, less the mention of the app.
pub(super) fn typed(text: &str, bot_user: &str) -> String {
    let mut stretches = text.split('<');
    let mut plain = stretches.next().unwrap_or_default().to_owned();
    for stretch in stretches {
        let (inside, rest) = stretch.split_once('>').unwrap_or((stretch, ""));
        let (target, label) = inside.split_once('|').unwrap_or((inside, ""));
        plain += &match target.split_at_checked(1) {
            Some(("@", user)) if user == bot_user => String::new(),
            Some(("!", _)) if label.starts_with('@') => label.to_owned(),
            Some((mark @ ("@" | "#" | "!"), id)) => format!("{mark}{}", if label.is_empty() { id } else { label }),
            _ if label.is_empty() => target.trim_start_matches("mailto:").to_owned(),
            _ if matches!(target.strip_suffix(label), Some("" | "http://" | "https://" | "mailto:" | "tel:")) => label.to_owned(),
            _ => format!("{label} ({target})"),
        };
        plain += rest;
    }
    plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").trim().to_owned()
}

/// Only the app can be mentioned in Slack, so "Billing: …" and "Billing, Shipping: …" stand for mentions.
pub(super) fn with_mentions(text: &str, names: &[&str]) -> String {
    let is_name = |word: &str| names.iter().any(|name| name.to_lowercase() == word.trim().to_lowercase());
    match text.split_once(':').filter(|(start, _)| start.split(',').all(is_name)) {
        Some((start, rest)) => {
            format!("{}:{rest}", Vec::from_iter(start.split(',').map(|name| format!("@{}", name.trim()))).join(", "))
        }
        None => text.to_owned(),
    }
}
