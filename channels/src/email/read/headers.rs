//! The outer mail's headers. Where one is repeated, the topmost counts: the sender wrote those below it.

use mail_parser::{HeaderForm, Mailbox, Message};

use crate::Contact;

const MOST_SUBJECT_CHARACTERS: usize = 900;
const MOST_ID_BYTES: usize = 400;
const MOST_FOLLOWED: usize = 20;

pub(super) struct Headers<'a>(pub &'a Message<'a>);

impl<'a> Headers<'a> {
    fn raw(&self, name: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.0.headers().all(name).map(|header| header.raw_value())
    }

    pub fn first(&self, name: &'a str) -> Option<String> {
        self.raw(name).next().map(|value| String::from_utf8_lossy(value).trim().to_lowercase())
    }

    pub fn has(&self, name: &'a str) -> bool {
        self.raw(name).next().is_some()
    }

    /// On one line.
    pub fn subject(&self) -> String {
        let words = self.0.subject().unwrap_or_default().split(|each: char| each.is_whitespace() || each.is_control());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").chars().take(MOST_SUBJECT_CHARACTERS).collect()
    }

    /// Those in every header of this name.
    pub fn addresses(&self, name: &'a str) -> Vec<Contact> {
        let contact = |it: Mailbox<'_>| {
            let address = it.address().or(it.name())?.trim().to_lowercase();
            Some(Contact { name: it.name().map(str::to_owned), ..Contact::at(address) })
        };
        let mut contacts = Vec::new();
        for parsed in self.raw(name).map(|value| HeaderForm::Addresses.parse(value)) {
            contacts.extend(parsed.value().as_address().iter().flat_map(|list| list.mailboxes()).filter_map(contact));
        }
        // An unquoted `Müster, Sam <sam@mail.example>` is one sender.
        if contacts.iter().any(|contact| contact.address.contains('@')) {
            contacts.retain(|contact| contact.address.contains('@'));
        }
        contacts
    }

    /// Only those that are fit to be written into a reply's headers.
    pub fn ids(&self, name: &'a str) -> Vec<String> {
        let value = String::from_utf8_lossy(self.raw(name).next().unwrap_or_default());
        let ids: Vec<_> = match value.split_once('<') {
            Some((_, rest)) => rest.split('<').filter_map(|id| Some(id.split_once('>')?.0.trim())).collect(),
            None => value.split_whitespace().filter(|id| id.contains('@') && !id.contains('>')).collect(),
        };
        let is_fit = |id: &&str| (1..=MOST_ID_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
        ids.into_iter().filter(is_fit).map(str::to_owned).collect()
    }

    /// Our references, and Amazon's ids, are the part before the `@`.
    pub fn follows(&self) -> Vec<String> {
        let references = self.ids("References");
        let nearest = self.ids("In-Reply-To").into_iter().chain(references.iter().rev().cloned()).take(MOST_FOLLOWED);
        let ids = nearest.chain(references.first().cloned());
        ids.flat_map(|id| [id.split_once('@').map(|(local, _)| local.to_owned()), Some(id)]).flatten().collect()
    }
}
