//! What a customer says besides questions, in English.

const PEOPLE: &[&str] = &["human", "person", "someone", "somebody", "agent", "operator", "representative", "manager"];
const TALKING: &[&str] = &["talk", "speak", "chat", "connect", "real", "live"];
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
        words.retain(|word| !["please", "now"].contains(&word.as_str()));
        words.iter().enumerate().filter(|(_, word)| is_among(PEOPLE, word)).any(|(at, _)| {
            let follows = |list| words.iter().take(at).rev().take(3).any(|word| is_among(list, word));
            follows(TALKING) || (at + 1 == words.len() && (at <= 1 || follows(WANTING)))
        })
    };
    message.split(['.', ',', '!', '?', '\n']).any(is_plea)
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
