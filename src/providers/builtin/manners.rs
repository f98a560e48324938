//! What a customer says besides questions, in English.

const PEOPLE: &[&str] = &["human", "person", "someone", "somebody", "agent", "operator", "representative", "manager"];
const TALKING: &[&str] = &["talk", "speak", "chat", "connect"];
const BEFORE_PERSON: &[&str] = &["real", "live"];
const DENIALS: &[&str] = &["not", "don", "dont"];
const WANTING: &[&str] = &["want", "need", "get"];
const GREETINGS: &[&str] = &["hello", "hi", "hey", "morning", "afternoon", "evening", "start", "help", "anyone", "question"];
const THANKS: &[&str] = &["thank", "thanks", "thx", "cheers"];

fn words(message: &str) -> Vec<String> {
    message.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Wanting counts only where the person ends the clause, unlike in "I want a two person tent".
pub fn asks_for_person(message: &str) -> bool {
    let is_among = |list: &[&str], word: &String| list.contains(&word.as_str());
    let is_plea = |clause: &str| {
        let mut words = words(clause);
        words.retain(|word| !["please", "now", "t"].contains(&word.as_str()));
        words.iter().enumerate().filter(|(_, word)| is_among(PEOPLE, word)).any(|(at, _)| {
            let follows = |list| words.iter().take(at).rev().take(3).any(|word| is_among(list, word));
            let is_real = words.iter().take(at).next_back().is_some_and(|word| is_among(BEFORE_PERSON, word));

            let is_denied = words.get(at.saturating_sub(7)..at).is_some_and(denies);
            !is_denied && (is_real || follows(TALKING) || (at + 1 == words.len() && (at <= 1 || follows(WANTING))))
        })
    };
    message.split(['.', ',', '!', '?', '\n']).any(is_plea)
}

/// "Why can I not talk to a person" is a plea still, so a denial counts only before wanting.
fn denies(words: &[String]) -> bool {
    words.array_windows().any(|[one, next]| DENIALS.contains(&one.as_str()) && matches!(next.as_str(), "want" | "need"))
}

/// For a message that asks nothing.
pub(super) fn pleasantry(message: &str, has_replied: bool) -> &'static str {
    let says = |list: &[&str]| words(message).iter().any(|word| list.contains(&word.as_str()));
    if says(THANKS) {
        "You're welcome! Write again whenever you need us."
    } else if says(GREETINGS) || !has_replied {
        "Hello! What can I help you with?"
    } else {
        "All right. Write again whenever you need us."
    }
}
