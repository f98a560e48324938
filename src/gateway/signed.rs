//! Links that carry their own proof, for those who have no account: a customer, or a platform.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use super::Gateway;
use crate::domain::attachment::{Attachment, FileKey};
use crate::domain::clock::DAY;
use crate::domain::id::{ConversationId, WorkspaceId};

#[derive(Serialize, Deserialize)]
pub struct FileLink {
    pub workspace: WorkspaceId,
    pub file: FileKey,
    pub name: Option<String>,
    pub mime: Option<String>,
    until: i64,
}

impl Gateway {
    /// It works for a day, and has no first slash.
    pub fn file_path(&self, workspace: WorkspaceId, attachment: &Attachment) -> String {
        let Attachment { file, name, mime, .. } = attachment.clone();
        let link = FileLink { workspace, file, name, mime, until: (self.clock.now() + DAY).millis() };
        format!("files/{}", self.prove("file", &BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&link).unwrap_or_default())))
    }

    pub fn read_file_link(&self, token: &str) -> Option<FileLink> {
        let link: FileLink = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(self.proven("file", token)?).ok()?).ok()?;
        (self.clock.now().millis() < link.until).then_some(link)
    }

    pub fn rating_token(&self, conversation: ConversationId) -> String {
        self.prove("rating", &conversation.to_string())
    }

    pub fn read_rating_token(&self, token: &str) -> Option<ConversationId> {
        self.proven("rating", token)?.parse().ok()
    }

    fn prove(&self, purpose: &str, claim: &str) -> String {
        format!("{claim}.{}", self.signer.sign(&format!("{purpose} {claim}")))
    }

    fn proven<'a>(&self, purpose: &str, token: &'a str) -> Option<&'a str> {
        token
            .split_once('.')
            .filter(|(claim, tag)| self.signer.signed(&format!("{purpose} {claim}"), tag))
            .map(|(claim, _)| claim)
    }
}
