//! Sotto's own sentences for one conversation, in its customer's language.

use std::sync::Arc;

use super::Tx;
use super::catalog::Workspace;
use crate::domain::conversation::Conversation;
use crate::domain::id::ChannelId;
use crate::domain::inbox::Inbox;
use crate::domain::language::Sentence;
use crate::domain::text::clip;
use crate::store::{self, Conn, Error, Result};

const RECENT_MESSAGES: i64 = 20;
const SAMPLE_BYTES: usize = 500;

pub struct Voice {
    pub workspace: Arc<Workspace>,
    pub language: String,
}

impl Voice {
    pub fn of(c: &mut Conn, workspace: Arc<Workspace>, conversation: &Conversation) -> Result<Self> {
        let recent = store::message::from_contact(c, conversation.id, conversation.last_contact_seq - RECENT_MESSAGES)?;
        let lines = recent.iter().rev().flat_map(|message| message.text.lines());
        // A line in brackets is our own description of a place, a page or a quotation.
        let sample = lines
            .filter(|line| !line.starts_with('['))
            .map(|line| line.trim_start_matches("Subject:"))
            .collect::<Vec<_>>()
            .join(" ");
        let language =
            workspace.setup.inbox.language_of(&clip(&sample, SAMPLE_BYTES), conversation.care.locale.as_deref()).to_owned();
        Ok(Self { workspace, language })
    }

    pub fn inbox(&self) -> &Inbox {
        &self.workspace.setup.inbox
    }

    pub fn say<'a>(&'a self, sentence: Sentence, custom: Option<&'a str>) -> &'a str {
        self.inbox().sentence(sentence, &self.language, custom)
    }
}

impl Tx<'_> {
    pub fn workspace(&self, conversation: &Conversation) -> Result<Arc<Workspace>> {
        let found = self.gateway.catalog.get(conversation.workspace);
        found.ok_or_else(|| Error::Unavailable("this node has not loaded the workspace yet".to_owned()))
    }

    pub(super) fn voice(&mut self, conversation: &Conversation) -> Result<Voice> {
        let workspace = self.workspace(conversation)?;
        Voice::of(self.c, workspace, conversation)
    }
}

impl Workspace {
    /// Whether only a person's click sends anything on this channel. It reads the channel as it is now.
    pub(super) fn is_muted(&self, channel: ChannelId) -> bool {
        self.setup.inbox.paused || self.channel(channel).is_some_and(|channel| channel.setup.drafts)
    }
}
