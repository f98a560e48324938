//! The small pieces that pages share. A tone is `good`, `waiting`, `failed`, `accent` or `plain`.

use channels::{RichText, Run};
use maud::{Html, ToHtml, html};

use super::assets::ICONS;
use crate::domain::calendar::{date_of, day_of};
use crate::domain::clock::Timestamp;

/// Text in which backticks mark code.
pub fn prose(text: &str) -> Html {
    html! { @for (place, piece) in text.split('`').enumerate() { @if place % 2 == 1 { code { (piece) } } @else { (piece) } } }
}

/// An error's words, with a capital and a full stop.
pub fn sentence(text: &str) -> Html {
    let starts_with_address = text.split(' ').next().is_some_and(|word| word.contains('@'));
    let text = if starts_with_address { text.to_owned() } else { capital(text) };
    html! { (prose(&text)) @if !text.ends_with(['.', '?', '!']) { "." } }
}

pub fn capital(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn icon(name: &str) -> Html {
    html! { svg.icon aria-hidden="true" { use href={ (ICONS.url()) "#" (name) } {} } }
}

pub fn avatar(name: &str) -> Html {
    html! { span.avatar aria-hidden="true" { (capital(&String::from_iter(name.chars().take(1)))) } }
}

pub fn badge(tone: &str, text: impl ToHtml) -> Html {
    html! { span.badge.(tone) { (text) } }
}

pub fn alert(tone: &str, content: impl ToHtml) -> Html {
    html! {
        div.alert.(tone) role=(if tone == "failed" { "alert" } else { "status" }) {
            (icon(if tone == "good" { "check" } else { "alert" })) div { (content) }
        }
    }
}

pub fn heading(title: &str, lead: &str, actions: impl ToHtml) -> Html {
    html! { header.heading { div { h1 { (title) } @if !lead.is_empty() { p.muted { (lead) } } } div.actions { (actions) } } }
}

pub fn back(to: &str, label: &str) -> Html {
    html! { a.back href=(to) { (icon("back")) (label) } }
}

/// Says what belongs here, and what to do next.
pub fn empty(symbol: &str, title: &str, text: &str, actions: Html) -> Html {
    html! { section.card.empty { (icon(symbol)) h2 { (title) } p.muted { (text) } div.actions { (actions) } } }
}

pub fn ask_an_admin() -> Html {
    html! { p { "Ask an admin to set this up." } }
}

pub fn post_button(action: &str, label: &str) -> Html {
    html! { form method="post" action=(action) { button { (label) } } }
}

/// A button that asks first. `action` is unique on its page.
pub fn confirm(action: &str, label: &str, question: &str, consequence: &str) -> Html {
    html! {
        button.danger popovertarget=(action) { (label) }
        form.sheet popover id=(action) method="post" action=(action) role="dialog" aria-label=(question) {
            h2 { (question) }
            p.muted { (consequence) }
            div.actions {
                button.danger.primary { (label) }
                button type="button" popovertarget=(action) popovertargetaction="hide" autofocus { "Cancel" }
            }
        }
    }
}

pub fn copyable(label: &str, text: &str) -> Html {
    html! {
        div.field {
            span.label { (label) }
            div.copy { code { (text) } button type="button" data-copy=(text) aria-label={ "Copy: " (label) } { "Copy" } }
        }
    }
}

pub fn in_utc(time: Timestamp) -> String {
    let minutes = time.millis() / 60_000;
    format!("{} {:02}:{:02} UTC", date_of(day_of(time)), minutes / 60 % 24, minutes % 60)
}

pub fn ago(time: Timestamp, now: Timestamp) -> Html {
    let words = match now.since(time).as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..1_440 => format!("{} h ago", minutes / 60),
        _ => date_of(day_of(time)).strftime("%-d %b %Y").to_string(),
    };
    html! { span.when title=(in_utc(time)) { (words) } }
}

pub fn markdown(text: &str) -> Html {
    marked_markdown(text, |words| words.to_html())
}

/// `mark` writes each stretch of words.
pub fn marked_markdown(text: &str, mark: impl Fn(&str) -> Html) -> Html {
    html! { @for run in RichText::from_markdown(text).runs() { (styled(mark(&run.text), run)) } }
}

fn styled(text: Html, Run { style, .. }: &Run) -> Html {
    let text = html! { span.bold[style.bold].italic[style.italic].struck[style.struck].mono[style.code] { (text) } };
    html! { @match &style.link { Some(link) => a href=(link) rel="noreferrer" target="_blank" { (text) }, None => (text) } }
}

/// `path` with those of `pairs` that have a value.
pub fn with_query<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let given = pairs.into_iter().filter_map(|(key, value)| Some((key, value?)));
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

pub fn import_card(action: &str, help: &str) -> Html {
    html! {
        form.card.stack method="post" action=(action) enctype="multipart/form-data" {
            h2 { "Import from CSV" }
            p.muted { (prose(help)) }
            input type="file" name="file" accept=".csv,.tsv,.txt" required aria-label="The CSV file";
            div { button { "Import" } }
        }
    }
}

/// `rows` were fetched with one more than `most`. Returns the last one that is shown, if more follow.
pub fn cut<T>(rows: &mut Vec<T>, most: usize) -> Option<&T> {
    let has_more = rows.len() > most;
    rows.truncate(most);
    rows.last().filter(|_| has_more)
}
