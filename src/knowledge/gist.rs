//! What a message is about, without its manners.

use std::sync::LazyLock;

use super::terms;

/// English ones are among the words that no search counts.
const GREETINGS: &str = "hola buenos buenas días tardes noches necesito ayuda gracias hallo guten tag morgen abend ich brauche hilfe danke
    bonjour bonsoir salut j'ai besoin d'aide merci ciao buongiorno buonasera aiuto grazie olá oi bom boa dia tarde preciso de ajuda obrigado obrigada
    hoi goedemorgen merhaba cześć привет здравствуйте 你好 您好 こんにちは 안녕하세요 مرحبا";
/// A salutation, a closing or an idle subject has no more.
const SHORT_WORDS: usize = 3;

static GREETING_TERMS: LazyLock<Vec<String>> = LazyLock::new(|| terms(GREETINGS));

pub fn is_greeting(text: &str) -> bool {
    terms(text).iter().all(|term| GREETING_TERMS.contains(term))
}

/// A remark with one telling word, such as "It arrived, thanks", goes on about something else.
pub(super) fn has_subject(text: &str) -> bool {
    !is_greeting(text) && (terms(text).len() > 1 || text.contains(['?', '？']))
}

/// Without a letter's salutation, its closing with all that follows, and a subject line that says little.
pub(super) fn gist(text: &str) -> String {
    let is_short = |line: &str| line.split_whitespace().nth(SHORT_WORDS).is_none();
    let is_formula =
        |line: &&str| is_short(line) && (line.ends_with(',') || line.to_lowercase().ends_with("regards") || is_greeting(line));
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let subject = lines.next_if(|line| line.starts_with("Subject: ")).and_then(|line| line.strip_prefix("Subject: "));
    let body = Vec::from_iter(lines.skip_while(is_formula));
    // Only a name and a title may follow a closing.
    let closing = body.iter().position(is_formula).filter(|at| body.iter().skip(*at).all(|line| is_short(line)));
    let subject = subject.filter(|subject| body.is_empty() || !is_short(subject));
    Vec::from_iter(subject.into_iter().chain(body.iter().copied().take(closing.unwrap_or(usize::MAX)))).join("\n")
}
