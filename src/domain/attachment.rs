//! A file that came with a message.

use std::sync::Arc;

pub use channels::MediaKind;
use serde::{Deserialize, Serialize};

use super::vault::digest;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub file: FileKey,
    pub kind: MediaKind,
    pub name: Option<String>,
    pub mime: Option<String>,
    /// Its size, once it is stored.
    pub bytes: Option<usize>,
    /// Until the first try at fetching and reading it has ended.
    pub is_pending: bool,
    /// Why it is not stored, or could not be read. For staff.
    pub problem: Option<String>,
    pub transcript: Option<String>,
    /// Whether a small copy is stored for models.
    pub has_picture: bool,
    /// That copy as a `data:` URL, for as long as a turn shows it.
    #[serde(skip)]
    pub picture: Option<Arc<str>>,
}

impl Attachment {
    /// One that is on disk and needs no more work.
    pub fn stored(file: FileKey, name: String, mime: String, bytes: usize) -> Self {
        let (kind, name, mime, bytes) = (MediaKind::of(Some(&mime)), Some(name), Some(mime), Some(bytes));
        Self {
            file,
            kind,
            name,
            mime,
            bytes,
            is_pending: false,
            problem: None,
            transcript: None,
            has_picture: false,
            picture: None,
        }
    }
}

/// A message's attachments. Their column is empty where there are none.
#[derive(Debug, Clone, Default)]
pub struct Attachments(pub Vec<Attachment>);

impl Attachments {
    pub fn to_column(&self) -> serde_json::Result<String> {
        if self.0.is_empty() { Ok(String::new()) } else { serde_json::to_string(&self.0) }
    }

    pub fn has(&self, kind: MediaKind) -> bool {
        self.0.iter().any(|attachment| attachment.kind == kind)
    }
}

impl TryFrom<String> for Attachments {
    type Error = serde_json::Error;

    fn try_from(column: String) -> serde_json::Result<Self> {
        if column.is_empty() { Ok(Self::default()) } else { serde_json::from_str(&column).map(Self) }
    }
}

/// Names a stored file after where it came from, so that a repeated delivery leaves no second copy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileKey(pub String);

impl FileKey {
    pub fn of(origin: &[&[u8]]) -> Self {
        Self(hex::encode(digest(origin.iter().flat_map(digest).collect::<Vec<_>>())))
    }

    pub fn picture(&self) -> Self {
        Self(format!("{}.jpg", self.0))
    }
}

/// A file from a person's or a visitor's browser.
pub struct Upload {
    pub name: String,
    pub mime: String,
    pub bytes: Vec<u8>,
}
