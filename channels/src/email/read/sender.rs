//! Who wrote a mail, and whether anyone vouches for it.

use std::sync::LazyLock;

use regex::Regex;

use super::Rules;
use super::headers::Headers;
use crate::Contact;
use crate::json::pattern;

/// Comments and quoted strings may hold the sender's own words.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:\\.|[^"\\])*"|\((?:\\.|[^()\\]|\([^()]*\))*\)"#));

pub(super) struct Sender {
    pub contact: Contact,
    pub verified: bool,
    /// Why only staff may answer.
    pub doubt: Option<&'static str>,
}

impl Rules {
    /// `Reply-To` is the sender's free choice, so answering there would hand a customer's data to a forger.
    pub(super) fn sender(&self, headers: &Headers<'_>) -> Option<Sender> {
        let mut from = headers.addresses("From").into_iter();
        let contact = from.next()?;
        let results = Results::of(headers);
        let doubt = if from.any(|other| other.address != contact.address) {
            Some("The mail names several senders, so it may be forged.")
        } else {
            results.say("dmarc=fail", None).then_some("The mail failed its domain's DMARC check, so it may be forged.")
        };
        let stands_for: &[_] = match &contact.address {
            address if self.form_senders.contains(address) => &["Reply-To"],
            address if self.forwarded_by.contains(address) => &["X-Original-From", "X-Original-Sender"],
            _ => &[],
        };
        if let Some(contact) = stands_for.iter().find_map(|name| headers.addresses(name).into_iter().next()) {
            return Some(Sender { contact, verified: false, doubt });
        }
        let domain = contact.address.rsplit('@').next().unwrap_or_default();
        let is_ours = self.authserv_id.as_ref().is_some_and(|id| id.eq_ignore_ascii_case(results.author()));
        let passes = [("dmarc=pass", "header.from="), ("dkim=pass", "header.d="), ("dkim=pass", "header.i=@")]
            .iter()
            .any(|(result, key)| results.say(result, Some(&format!("{key}{domain}"))));
        Some(Sender { verified: is_ours && passes && doubt.is_none(), contact, doubt })
    }
}

/// The topmost `Authentication-Results`.
struct Results(String);

impl Results {
    fn of(headers: &Headers<'_>) -> Self {
        Self(ASIDE.replace_all(&headers.first("Authentication-Results").unwrap_or_default(), " ").into_owned())
    }

    /// Empty where it starts with a result, as Microsoft's does.
    fn author(&self) -> &str {
        self.0.split([';', ' ', '\r', '\n', '\t']).next().filter(|word| !word.contains('=')).unwrap_or_default()
    }

    fn say(&self, result: &str, property: Option<&str>) -> bool {
        self.0
            .split(';')
            .map(str::split_whitespace)
            .any(|mut words| words.next() == Some(result) && property.is_none_or(|property| words.any(|word| word == property)))
    }
}
