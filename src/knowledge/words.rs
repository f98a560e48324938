//! Text to search terms, in the language of the knowledge that is searched.

use std::borrow::Cow;
use std::sync::LazyLock;

use tantivy::tokenizer::{AsciiFoldingFilter, Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;
use whatlang::Lang;

/// Words that customers use whatever they ask about.
const FILLER: &str = "a about afternoon again all also am an and any anyone are aren as at be been but by bye can cheers could d dear
    did didn do does doesn don evening for from get good goodbye got great had has hasn have haven he hello help her here hey hi his how i if in
    into is isn it its just know let like ll m many may me morning much my need no not now of ok okay on or our please pls question re s
    she should so some start still t tell than thank thanks that the their them then there these they this those thx to too us ve very
    want was wasn we were what when where which who why will with won would yes yet you your";
/// The same in Chinese, character by character.
const HAN_FILLER: &str = "的了吗嗎呢吧啊我你您们們是在有和怎么麼什如何请請问問能可以要想多少哪个個这這那";

static ENGLISH: LazyLock<Words> = LazyLock::new(|| Words::of(Lang::Eng));

#[derive(Clone)]
pub(super) struct Words(pub TextAnalyzer);

impl Words {
    pub fn of(language: Lang) -> Self {
        // One that has no stemmer gets the English one, for the English words in its documents.
        let language = serde_json::from_value(language.eng_name().into()).unwrap_or(Language::English);
        let own = StopWordFilter::new(language).filter(|_| language != Language::English);
        let filler = own.unwrap_or_else(|| StopWordFilter::remove(FILLER.split_whitespace().map(str::to_owned)));
        let builder = TextAnalyzer::builder(SimpleTokenizer::default()).filter(LowerCaser).filter(filler);
        // Folding comes first, since many type without accents.
        Self(builder.filter(AsciiFoldingFilter).filter(Stemmer::new(language)).build())
    }

    /// The distinct terms of `text`.
    pub fn terms(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.0.clone().token_stream(&spaced(text)).process(&mut |token| terms.push(token.text.clone()));
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// Those that say what a text is about. A pair of Han characters counts in its two halves, and hiragana is mostly grammar.
    pub fn key_terms(&self, text: &str) -> Vec<String> {
        let mut terms = self.terms(text);
        terms.retain(|term| !term.starts_with(is_hiragana) && !(term.starts_with(is_han) && term.chars().count() > 1));
        terms
    }
}

/// The key terms of a text whose language is not known.
pub fn terms(text: &str) -> Vec<String> {
    ENGLISH.key_terms(text)
}

/// The key terms of a text in the language that it seems to have.
pub fn terms_in_own_language(text: &str) -> Vec<String> {
    Words::of(crate::domain::language::of_document(text)).key_terms(text)
}

pub(super) fn is_filler(word: &str) -> bool {
    static SET: LazyLock<std::collections::HashSet<&str>> = LazyLock::new(|| FILLER.split_whitespace().collect());
    SET.contains(word)
}

/// Scripts that put no space between words are searched by pairs of characters, and Han by single ones too.
pub(super) fn spaced(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let (mut spaced, mut last) = (String::new(), None);
    for each in text.nfkc() {
        let Some(script) = unspaced_script(each) else {
            spaced.extend(last.take().map(|_| ' ').into_iter().chain([each]));
            continue;
        };
        if !each.is_alphanumeric() || HAN_FILLER.contains(each) {
            // A tone mark lies inside a word.
            last = last.filter(|_| script == Script::SouthEastAsian);
            spaced.push(' ');
            continue;
        }
        if let Some((before, _)) = last.filter(|(_, earlier)| *earlier == script) {
            spaced.extend([' ', before, each]);
        }
        spaced.extend([' '].into_iter().chain((script == Script::Han).then_some(each)));
        last = Some((each, script));
    }
    spaced.into()
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Han,
    Hiragana,
    Katakana,
    /// It has spaces, but particles stick to their words.
    Hangul,
    SouthEastAsian,
}

fn unspaced_script(character: char) -> Option<Script> {
    Some(match character {
        '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' => Script::Han,
        '\u{3040}'..='\u{309f}' => Script::Hiragana,
        '\u{30a0}'..='\u{30ff}' => Script::Katakana,
        '\u{ac00}'..='\u{d7af}' => Script::Hangul,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Script::SouthEastAsian,
        _ => return None,
    })
}

fn is_han(character: char) -> bool {
    unspaced_script(character) == Some(Script::Han)
}

fn is_hiragana(character: char) -> bool {
    unspaced_script(character) == Some(Script::Hiragana)
}
