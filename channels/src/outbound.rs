//! What is sent beside a reply's text.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::SendError;

/// All that a send needs beside its text.
pub struct Outbound<'a> {
    pub to: &'a str,
    /// The gateway's name for this part, in letters, digits, `_` and `.`. Statuses and echoes bring it back.
    pub reference: &'a str,
    pub attempt: i64,
    pub automated: bool,
    /// Whether it is past [`Window::for_team`].
    pub is_late: bool,
    /// That of the contact's last message.
    pub context: Option<&'a str>,
    /// A mail takes all of a reply's files. Elsewhere each is a part of its own, with no text.
    pub files: &'a [File],
}

pub struct File {
    pub name: String,
    pub mime: String,
    pub bytes: Vec<u8>,
    /// Where a platform that takes no upload can fetch it.
    pub url: Option<Url>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    pub name: String,
    pub language: String,
    /// For `{{1}}`, `{{2}}` and so on.
    #[serde(default)]
    pub values: Vec<String>,
}

/// A template as its platform lists it.
#[derive(Debug, Clone)]
pub struct Offer {
    pub name: String,
    pub language: String,
    pub text: String,
}

impl Offer {
    pub fn variables(&self) -> usize {
        (1..).take_while(|number| self.text.contains(&format!("{{{{{number}}}}}"))).count()
    }

    pub fn filled(&self, values: &[String]) -> String {
        let value = |number: &str| values.get(number.parse::<usize>().ok()?.checked_sub(1)?);
        let piece = |piece: &str| match piece.split_once("}}").and_then(|(number, rest)| Some((value(number)?, rest))) {
            Some((value, rest)) => format!("{value}{rest}"),
            None => piece.to_owned(),
        };
        self.text.split("{{").map(piece).collect()
    }
}

impl File {
    /// Platforms show these two as pictures, up to a size. Anything else goes as a document.
    pub(crate) fn is_picture(&self, most_bytes: usize) -> bool {
        matches!(self.mime.as_str(), "image/jpeg" | "image/png") && self.bytes.len() <= most_bytes
    }

    pub(crate) fn upload(&self) -> Result<reqwest::multipart::Part, SendError> {
        let part = reqwest::multipart::Part::bytes(self.bytes.clone()).file_name(self.name.clone());
        part.mime_str(&self.mime).map_err(|error| SendError::Refused(error.to_string()))
    }
}
