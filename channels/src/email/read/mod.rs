//! A raw mail to events.

mod automatic;
mod body;
mod headers;
mod quotation;
mod sender;

use std::sync::LazyLock;

use mail_parser::{Message, MessageParser, PartFlags};
use regex::Regex;
use sha2::{Digest, Sha256};

use self::headers::Headers;
use super::compose::{OWN_MARK, Thread};
use crate::json::pattern;
use crate::{Event, Held, Inbound, Mail, Media, MediaKind, Source};

const MOST_PARTS: usize = 2_000;
const TOO_COMPLEX: &str = "The mail has too many parts or headers to be read. Open the original.";
/// A thread's first id is kept too.
const MOST_REFERENCES: usize = 10;
const MOST_RECIPIENTS: usize = 20;

static REPLY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(re|aw|sv|vs|antw|odp|r|res|ynt|отв|回复|答复|回覆)(\[\d+\])?\s?[:：]"));
static FORWARD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(fwd?|wg|tr|rv|enc|vb|pd|转发|轉寄)\s?[:：]"));

/// What a channel knows about the mail that reaches it. Addresses are in lower case.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub address: String,
    /// The name under which our provider writes `Authentication-Results`.
    pub authserv_id: Option<String>,
    /// Contact forms, which name the customer in `Reply-To`.
    pub form_senders: Vec<String>,
    /// Groups and rules that pass customers' mail on.
    pub forwarded_by: Vec<String>,
}

impl Rules {
    pub fn read(&self, raw: &[u8]) -> Vec<Event> {
        let raw = raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw).trim_ascii_start();
        let parser = MessageParser::default().max_parts(MOST_PARTS).max_depth(MOST_PARTS);
        let Some(mail) = parser.parse(raw) else { return vec![Event::unreadable(raw)] };
        let is_cut = |flags: PartFlags| flags.contains(PartFlags::LIMIT_REACHED) || flags.contains(PartFlags::HEADER_LIMIT);
        self.events(&mail, raw, mail.parts().any(|part| is_cut(part.flags())).then_some(TOO_COMPLEX))
    }

    /// A mail in the Sent folder, unless the gateway or another machine wrote it. Its files stay in the mailbox.
    pub(in crate::email) fn read_sent(&self, raw: &[u8]) -> Vec<Event> {
        let Some(mail) = MessageParser::default().parse(raw) else { return Vec::new() };
        let (headers, text) = (Headers(&mail), body::text(&mail));
        if headers.has(OWN_MARK) || self.automatic(&headers, None).is_some() {
            return Vec::new();
        }
        let digest = digest(&headers, false, &text, &[]);
        let echo = |contact| {
            let platform_id = headers.ids("Message-ID").into_iter().next().unwrap_or_else(|| digest.clone());
            let mail = Some(Mail { follows: headers.follows(), ..Mail::default() });
            Event::Echo {
                message: Inbound { contact, platform_id, text: quotation::new_text(&text), mail, ..Inbound::default() },
                reference: None,
            }
        };
        headers.addresses("To").into_iter().take(MOST_RECIPIENTS).map(echo).collect()
    }

    /// For a mail that only staff can open.
    pub(in crate::email) fn read_headers(&self, raw: &[u8], why: &'static str) -> Vec<Event> {
        let mail = MessageParser::default().parse_headers(raw);
        mail.map_or_else(|| vec![Event::unreadable(raw)], |mail| self.events(&mail, raw, Some(why)))
    }

    fn events(&self, mail: &Message<'_>, raw: &[u8], unopened: Option<&'static str>) -> Vec<Event> {
        let headers = Headers(mail);
        let (subject, sender) = (headers.subject(), self.sender(&headers));
        let held = |reason: &str| {
            let sender = sender.as_ref().map(|sender| sender.contact.address.clone());
            Event::Held(Held { reason: reason.to_owned(), sender, summary: subject.clone(), original: raw.to_vec() })
        };
        if let Some(reason) = self.automatic(&headers, sender.as_ref()) {
            return automatic::bounced(mail).into_iter().chain([held(reason)]).collect();
        }
        let Some(sender) = &sender else { return vec![held("It has no sender that could be answered.")] };

        let (text, mut media) = if unopened.is_some() { Default::default() } else { (body::text(mail), body::files(mail)) };
        let id = headers.ids("Message-ID").into_iter().next();
        let digest = digest(&headers, id.is_some(), &text, &media);
        let for_people = unopened.or(sender.doubt);
        // A mail that may be forged joins no thread.
        let follows = if sender.doubt.is_some() { Vec::new() } else { headers.follows() };
        let new_text = if FORWARD.is_match(&subject) { text.clone() } else { quotation::new_text(&text) };
        let new_text =
            if REPLY.is_match(&subject) && !new_text.is_empty() { new_text } else { with_subject(&subject, &new_text) };
        let (name, mime) = (Some("original.eml".to_owned()), Some("message/rfc822".to_owned()));
        media.push(Media { kind: MediaKind::Original, name, mime, source: Source::Bytes(raw.to_vec()) });
        vec![Event::Message(Inbound {
            contact: sender.contact.clone(),
            verified: sender.verified,
            sent_at: mail.date().map(|date| date.to_timestamp().saturating_mul(1_000)),
            platform_id: id.clone().unwrap_or_else(|| digest.clone()),
            text: with_subject(&subject, &quotation::without_signature(&text)),
            context: serde_json::to_string(&Thread { subject, id, references: references(&headers), is_new: false }).ok(),
            mail: Some(Mail { digest, follows, new_text }),
            media,
            for_people,
            ..Inbound::default()
        })]
    }
}

fn with_subject(subject: &str, text: &str) -> String {
    if subject.is_empty() { text.to_owned() } else { format!("Subject: {subject}\n\n{text}").trim_end().to_owned() }
}

/// It leaves out what servers add on the way, so that a mail that comes by two routes is one.
fn digest(headers: &Headers<'_>, has_id: bool, text: &str, files: &[Media]) -> String {
    let mut digest = Sha256::new().chain_update(headers.subject()).chain_update([0]).chain_update(text);
    for name in ["Date", "In-Reply-To"].iter().filter(|_| !has_id) {
        digest.update(headers.first(name).unwrap_or_default());
    }
    for file in files {
        if let Source::Bytes(bytes) = &file.source {
            digest.update(Sha256::digest(bytes));
        }
    }
    hex::encode(digest.finalize())
}

fn references(headers: &Headers<'_>) -> Vec<String> {
    let mut ids = Some(headers.ids("References")).filter(|ids| !ids.is_empty()).unwrap_or_else(|| headers.ids("In-Reply-To"));
    if ids.len() > MOST_REFERENCES + 1 {
        ids.drain(1..ids.len() - MOST_REFERENCES);
    }
    ids
}
