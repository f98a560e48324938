//! Tells what a reply newly says from what it quotes. When in doubt, text stays.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use crate::json::pattern;

/// Of a quotation that an answer follows.
const CONTEXT_LINES: usize = 12;
const SIGNATURE_LINES: usize = 12;
/// A line that a mail program has wrapped is at least this long.
const WRAPPED_BYTES: usize = 40;

const WROTE: &str = r"wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|pisze|napsal|yazdı|написал|пишет|писал|写道|寫道|작성|書きました|のメール|đã viết|كتب|έγραψε";
const OPENER: &str = r"(On|Am|Le|El|Em|Il|Op|Den|På|W dniu|Dne|Vào)\s\D{0,25}\d";

static VERB: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){WROTE}")));
static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^\W*({OPENER}|\d|\w{{2,3}}\.?, \d|在\s?\d)")));
static LATE_OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b{OPENER}")));
static YEAR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(19|20)\d\d|\d[./]\d\d?[./]\d\d"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w@[\w-]+\.\w"));
static PRONOUN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(I|my|you|your|we|this|ich|mein\w*|Sie|je|vous|yo|usted) "));
static GREETING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S+ ){0,3}\S+[,:：]$"));
static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s_=─-]*$"));
static ORIGINAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\s*-{2,}\s*(original message|reply message|original nachricht|ursprüngliche nachricht|message d.origine|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht|oprindelig meddelelse|исходное сообщение|原始邮件|元のメッセージ|On .* wrote:?)\s*-*\s*$",
    )
});
static FORWARDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[\s>-]*(begin )?(forwarded message|(anfang der )?weitergeleiteten? nachricht|(début du )?message (transféré|réexpédié)|mensaje reenviado|пересылаемое сообщение)[\s:-]*$",
    )
});
static SEE_BELOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(see|answers?|responses?|repl(y|ies)|comments?|answered|responded)\b.{0,25}\b(below|in-?line|in (red|blue|bold|green))|siehe unten|antworten.{0,25}unten|ci-dessous|ver abajo|(см\.|ответы) ниже",
    )
});
static FOOTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(sent from my (iphone|ipad|android|mobile|phone|galaxy|samsung|blackberry)( \w+){0,2}|get outlook for (ios|android)( ?[<(]\S+)?|von meinem \w+ gesendet|envoyé de mon \w+|enviado desde mi \w+)\.?$",
    )
});

/// The labels of a quoted mail's headers: sender, time of sending, subject, date, recipient.
static LABELS: LazyLock<RegexSet> = LazyLock::new(|| {
    let names = [
        "from|von|de|da|van|fra|från|od|от|от кого|差出人|发件人|寄件者|보낸 사람",
        "sent|gesendet|envoyé|enviado|enviado el|enviada em|inviato|verzonden|sendt|skickat|wysłano|отправлено|送信日時|发送时间|보낸 날짜",
        "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|emne|ämne|temat|тема|件名|主题|제목",
        "date|datum|fecha|data|dato|дата|日付|日期",
        "to|cc|an|à|a|para|aan|til|till|do|кому|宛先|收件人|받는 사람",
    ];
    RegexSet::new(names.map(|names| format!(r"(?i)^[\s*]*({names})[\s*]*[:：]"))).unwrap_or_default()
});

/// All of `body` if nothing else would be left.
pub(super) fn new_text(body: &str) -> String {
    let lines: Vec<_> = body.lines().collect();
    let (own, _) = lines.split_at(history_start(&lines).unwrap_or(lines.len()));
    let mut forwards = own.iter().take_while(|line| !is_attribution(line) && !line.starts_with(">>"));
    if forwards.any(|line| FORWARDED.is_match(line)) {
        return body.to_owned();
    }
    let text = without_quotations(own);
    // Outlook's users answer within the history, where nothing marks their words.
    let answers_within = own.len() < lines.len() && (SEE_BELOW.is_match(&text) || GREETING.is_match(&text));
    if text.is_empty() || answers_within { body.to_owned() } else { text }
}

pub(super) fn without_signature(body: &str) -> String {
    Some(unsigned(&body.lines().collect::<Vec<_>>()).join("\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| body.to_owned())
}

fn unsigned<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let is_short = |at: &usize| lines.len() - at <= SIGNATURE_LINES && !lines.iter().skip(*at).any(|line| is_postscript(line));
    let text = trimmed(lines.split_at(lines.iter().rposition(|line| *line == "-- ").filter(is_short).unwrap_or(lines.len())).0);
    text.split_last().filter(|(last, _)| FOOTER.is_match(last.trim())).map_or(text, |(_, rest)| trimmed(rest))
}

fn is_postscript(line: &str) -> bool {
    line.to_lowercase().replace('.', "").split([' ', ':']).next() == Some("ps")
}

fn trimmed<'a, 'b>(lines: &'a [&'b str]) -> &'a [&'b str] {
    lines.split_at(lines.iter().rposition(|line| !RULE.is_match(line)).map_or(0, |last| last + 1)).0
}

/// Where a quoted mail starts that has no `>` marks, and so runs to the end.
fn history_start(lines: &[&str]) -> Option<usize> {
    (0..lines.len()).find(|at| {
        let mut rest = lines.iter().skip(*at).copied();
        let line = rest.next().unwrap_or_default();
        if line.trim().is_empty() || line.starts_with('>') {
            return false;
        }
        let is_dated = || OPENING.is_match(line) && YEAR.is_match(line) && ADDRESS.is_match(line) && VERB.is_match(line);
        let opens = ORIGINAL.is_match(line) || (is_attribution(line) && is_dated());
        let mut is_marked = || rest.find(|line| !line.trim().is_empty()).is_some_and(|next| next.starts_with('>'));
        (opens && !is_marked()) || is_header_block(lines.split_at(*at).1)
    })
}

/// A customer's own `From: Berlin`, `To: Paris`, `Date: 3 May` is none.
fn is_header_block(lines: &[&str]) -> bool {
    if !lines.first().is_some_and(|line| LABELS.is_match(line)) {
        return false;
    }
    let (mut seen, mut has_address, mut wrapped) = ([false; 5], false, 0);
    for line in lines.iter().take(16).filter(|line| !line.trim().is_empty()) {
        let label = LABELS.matches(line).into_iter().next();
        wrapped = if label.is_some() { 0 } else { wrapped + 1 };
        if wrapped > 1 {
            break;
        }
        has_address |= label == Some(0) && ADDRESS.is_match(line);
        label.and_then(|label| seen.get_mut(label)).into_iter().for_each(|seen| *seen = true);
    }
    // A mail program names the recipient or the time of sending. A customer who pastes a mail often does not.
    let [from, sent, subject, _, recipient] = seen;
    from && seen.iter().filter(|seen| **seen).count() >= 3 && (sent || (recipient && (has_address || subject)))
}

fn without_quotations(lines: &[&str]) -> String {
    let stretches = stretches(lines);
    let quotations = stretches.iter().filter(|(_, quotation)| !quotation.is_empty()).count();
    let mut kept = Vec::new();
    for (at, (text, quotation)) in stretches.iter().enumerate() {
        let (text, is_attributed) = if quotation.is_empty() { (text.clone(), false) } else { without_attribution(text) };
        let text = unsigned(&text);
        let is_answered = stretches.get(at + 1).is_some_and(|(next, _)| !unsigned(next).is_empty());
        let is_introduced = !is_attributed && text.last().is_some_and(|line| line.trim_end().ends_with([':', '：']));
        let is_context = is_answered && (quotations > 1 || (!is_attributed && !text.is_empty()));
        let context = if is_introduced {
            quotation.len()
        } else if is_context {
            CONTEXT_LINES
        } else {
            0
        };
        kept.extend(
            text.iter().chain(quotation.iter().skip(quotation.len().saturating_sub(context))).map(|line| line.to_string()),
        );
    }
    kept.join("\n").trim().to_owned()
}

/// Each run of the writer's own lines, with the quoted lines that follow it.
fn stretches<'a>(lines: &[&'a str]) -> Vec<(Vec<&'a str>, Vec<&'a str>)> {
    let mut stretches = vec![(Vec::new(), Vec::new())];
    for &line in lines {
        let Some((text, quotation)) = stretches.last_mut() else { break };
        // As in `>50 items`.
        let is_comparison =
            |rest: &str| quotation.is_empty() && rest.starts_with(|next: char| next.is_numeric() || "=$€£".contains(next));
        if line.strip_prefix('>').is_some_and(|rest| !is_comparison(rest)) {
            quotation.push(line);
        } else if quotation.is_empty() {
            text.push(line);
        } else if !line.trim().is_empty() {
            stretches.push((vec![line], Vec::new()));
        }
    }
    stretches
}

/// Takes off the `On … wrote:` that `lines` end in, and says whether there was one.
fn without_attribution<'a>(lines: &[&'a str]) -> (Vec<&'a str>, bool) {
    let lines = trimmed(lines);
    let before = |count| lines.split_at(lines.len().saturating_sub(count));
    let starts = |count: &usize| {
        let attribution = before(*count).1;
        let is_wrapped = |line: &&str| *count == 1 || line.len() >= WRAPPED_BYTES || line.ends_with('<');
        attribution.first().is_some_and(|line| is_wrapped(line) && OPENING.is_match(line) && YEAR.is_match(line))
            && attribution.iter().all(|line| !line.trim().is_empty())
            && is_attribution(&attribution.join(" "))
    };
    if let Some(count) = (1..=3).find(starts) {
        return (before(count).0.to_vec(), true);
    }
    match lines.split_last() {
        Some((last, rest)) if ORIGINAL.is_match(last) => (rest.to_vec(), true),
        Some((last, rest)) if is_attribution(last) => {
            // Some programs run it on from the writer's last words.
            let words = LATE_OPENING.find_iter(last).last().map(|found| last.split_at(found.start()).0);
            let is_sentence = last.split_whitespace().count() > 4 && !ADDRESS.is_match(last) && !YEAR.is_match(last);
            (rest.iter().copied().chain(words.or(is_sentence.then_some(last))).collect(), words.is_some() || !is_sentence)
        }
        _ => (lines.to_vec(), false),
    }
}

fn is_attribution(line: &str) -> bool {
    let Some(words) = line.trim_end().strip_suffix([':', '：']) else { return false };
    let from_date = LATE_OPENING.find_iter(words).last().map_or(words, |found| words.split_at(found.start()).1);
    let ends_in_address = words.split_whitespace().last().is_some_and(|last| ADDRESS.is_match(last) || last == ">");
    (VERB.is_match(words) && (ADDRESS.is_match(words) || !PRONOUN.is_match(from_date)))
        || (ends_in_address && YEAR.is_match(words))
}
