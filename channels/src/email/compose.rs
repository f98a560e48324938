//! A reply as a mail that joins its thread.

use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Mailbox, MultiPart};
use lettre::{Address, Message};
use serde::{Deserialize, Serialize};

use crate::{Outbound, RichText, Run, SendError};

/// Marks our own mail, which a server may copy into the Sent folder under another id.
pub(super) const OWN_MARK: &str = "X-Sotto";

/// What a reply needs to know of the mail that it answers.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Thread {
    pub subject: String,
    pub id: Option<String>,
    pub references: Vec<String>,
    /// Staff start the thread, so there is nothing to answer.
    #[serde(default)]
    pub is_new: bool,
}

/// The context for a mail that starts a thread.
pub fn new_thread(subject: &str) -> Option<String> {
    serde_json::to_string(&Thread { subject: subject.to_owned(), is_new: true, ..Thread::default() }).ok()
}

/// It is the same at each attempt, and leads back to the reply with nothing stored.
pub(super) fn message_id(from: &Mailbox, outbound: &Outbound<'_>) -> String {
    format!("{}@{}", outbound.reference, from.email.domain())
}

pub(super) fn reply(from: &Mailbox, outbound: &Outbound<'_>, text: &RichText) -> Result<Message, SendError> {
    let Thread { subject, id, references, is_new } =
        outbound.context.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let to: Address =
        outbound.to.parse().map_err(|error| SendError::Refused(format!("the address can't be written to: {error}")))?;
    let is_reply = subject.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("re:"));
    let mut mail = Message::builder()
        .from(from.clone())
        .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str(OWN_MARK), "1".to_owned()))
        .to(to.into())
        .subject(if is_reply || is_new { subject } else { format!("Re: {subject}") })
        .message_id(Some(format!("<{}>", message_id(from, outbound))));
    // A relay may replace our id. With none of the customer's to go by, only a copy here leads their answer back.
    let own = id.is_none().then(|| message_id(from, outbound));
    let chain: Vec<_> = references.iter().chain(&id).chain(&own).map(|id| format!("<{id}>")).collect();
    if let Some(id) = id {
        mail = mail.in_reply_to(format!("<{id}>"));
    }
    mail = mail.references(chain.join(" "));
    if outbound.automated {
        for (name, value) in [("Auto-Submitted", "auto-replied"), ("X-Auto-Response-Suppress", "OOF, AutoReply")] {
            mail = mail.raw_header(HeaderValue::new(HeaderName::new_from_ascii_str(name), value.to_owned()));
        }
    }
    let html = format!("<div dir=\"auto\">{}</div>", text.runs().iter().map(html).collect::<String>());
    let mut body = MultiPart::alternative_plain_html(text.with_addresses().plain(), html);
    if !outbound.files.is_empty() {
        body = MultiPart::mixed().multipart(body);
    }
    for file in outbound.files {
        let kind = ContentType::parse(&file.mime).map_err(|error| SendError::Refused(error.to_string()))?;
        body = body.singlepart(Attachment::new(file.name.clone()).body(file.bytes.clone(), kind));
    }
    mail.multipart(body).map_err(|error| SendError::Refused(error.to_string()))
}

fn html(Run { text, style }: &Run) -> String {
    let escaped = |text: &str| html_escape::encode_double_quoted_attribute(text).into_owned();
    let mut html = escaped(text).replace("  ", "&nbsp; ").replace('\n', "<br>\n");
    for (_, tag) in
        [(style.code, "code"), (style.bold, "b"), (style.italic, "i"), (style.struck, "s")].iter().filter(|each| each.0)
    {
        html = format!("<{tag}>{html}</{tag}>");
    }
    style.link.iter().fold(html, |label, link| format!("<a href=\"{}\">{label}</a>", escaped(link)))
}
