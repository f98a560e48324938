//! Finds the headings in text that has no markup.

const HEADING_CHARACTERS: usize = 60;
const QUESTION_CHARACTERS: usize = 160;

/// As Markdown. A heading is a question that opens a paragraph, or a few words that stand alone, with text after it.
pub(super) fn with_headings(text: &str) -> String {
    let mut paragraphs: Vec<Vec<&str>> = vec![Vec::new()];
    for line in text.lines().map(str::trim) {
        match paragraphs.last_mut() {
            Some(last)
                if !line.is_empty()
                    && (last.is_empty() || !is_question(line) || !last.last().is_some_and(|it| ends_sentence(it))) =>
            {
                last.push(line)
            }
            _ => paragraphs.push(Vec::from_iter((!line.is_empty()).then_some(line))),
        }
    }
    paragraphs.retain(|lines| !lines.is_empty());
    let opens =
        |lines: &Vec<&str>| lines.first().is_some_and(|first| is_question(first) || (lines.len() == 1 && is_label(first)));
    let written = paragraphs.iter().enumerate().map(|(place, lines)| {
        let has_text = lines.len() > 1 || paragraphs.get(place + 1).is_some_and(|next| !opens(next));
        format!("{}{}\n\n", if opens(lines) && has_text { "###### " } else { "" }, lines.join("\n"))
    });
    written.collect()
}

pub(super) fn is_question(line: &str) -> bool {
    line.ends_with(['?', '？', '؟'])
        && line.chars().count() <= QUESTION_CHARACTERS
        && !line.starts_with(char::is_lowercase)
        && !line.starts_with('#')
}

fn ends_sentence(line: &str) -> bool {
    line.ends_with(['.', '!', '。'])
}

/// One with a figure in it may be a fact.
fn is_label(line: &str) -> bool {
    line.starts_with(char::is_uppercase)
        && line.ends_with(char::is_alphabetic)
        && !line.contains(|each: char| each.is_numeric() || each == ':')
        && line.chars().count() <= HEADING_CHARACTERS
}
