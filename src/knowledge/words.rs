//! Text to search terms. Stemming and filler words are English; other languages match word for word.

use std::sync::LazyLock;

use tantivy::tokenizer::{AsciiFoldingFilter, Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer};

/// Words that customers use whatever they ask about.
const FILLER: &str = "a about afternoon again all also am an and any anyone are aren as at be been but by bye can cheers could d dear
    did didn do does doesn don evening for from get good goodbye got great had has hasn have haven he hello help her here hey hi his how i if in
    into is isn it its just know let like ll m many may me morning much my need no not now of ok okay on or our please pls question re s
    she should so some start still t tell than thank thanks that the their them then there these they this those thx to too us ve very
    want was wasn we were what when where which who why will with won would yes yet you your";

static ANALYZER: LazyLock<TextAnalyzer> = LazyLock::new(|| {
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(LowerCaser)
        .filter(AsciiFoldingFilter)
        .filter(StopWordFilter::remove(FILLER.split_whitespace().map(str::to_owned)))
        .filter(Stemmer::new(Language::English))
        .build()
});

pub(super) fn analyzer() -> TextAnalyzer {
    ANALYZER.clone()
}

/// The distinct terms of `text`.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    analyzer().token_stream(text).process(&mut |token| terms.push(token.text.clone()));
    terms.sort_unstable();
    terms.dedup();
    terms
}
