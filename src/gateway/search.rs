//! Keeps the search index up with the messages.

use std::sync::Arc;

use super::Gateway;
use crate::domain::conversation::Conversation;
use crate::domain::message::{Author, Message};
use crate::domain::text::search_words;
use crate::store::search::Hit;
use crate::store::{self, Conn, Result};

/// On SQLite every other write waits meanwhile.
const MESSAGES_AT_ONCE: usize = 256;

/// A search finds what has just been written, and does not wait for a long backlog.
pub async fn catch_up_a_little(gateway: &Gateway) -> Result<()> {
    if gateway.store.read(store::search::has_backlog).await? { index_batch(gateway).await.map(drop) } else { Ok(()) }
}

pub async fn catch_up(gateway: &Arc<Gateway>) -> Result<()> {
    if gateway.store.read(store::search::has_backlog).await? {
        while index_batch(gateway).await? {}
    }
    Ok(())
}

async fn index_batch(gateway: &Gateway) -> Result<bool> {
    let _alone = gateway.indexing.lock().await;
    gateway.store.write(index).await
}

/// Returns whether more may wait.
fn index(c: &mut Conn) -> Result<bool> {
    let (backlog, mut last) = (store::search::take_backlog(c, MESSAGES_AT_ONCE)?, None::<Conversation>);
    for &Hit { conversation_id, seq } in &backlog {
        if last.as_ref().is_none_or(|last| last.id != conversation_id) {
            last = store::conversation::get(c, conversation_id)?;
        }
        let message =
            store::message::get(c, conversation_id, seq)?.filter(|message| message.author != Author::Gateway || seq == 1);
        if let Some((conversation, message)) = last.as_ref().zip(message) {
            let words = search_words(&findable(c, conversation, message)?);
            store::search::add(c, conversation, seq, &words)?;
        }
    }
    Ok(backlog.len() == MESSAGES_AT_ONCE)
}

/// A conversation's first message is also found by who wrote it.
fn findable(c: &mut Conn, conversation: &Conversation, message: Message) -> Result<String> {
    let mut texts: Vec<_> = message.attachments.0.into_iter().flat_map(|it| [it.name, it.transcript]).collect();
    let contact = store::directory::of_identity(c, conversation.identity.filter(|_| message.seq == 1))?;
    texts.extend(contact.into_iter().flat_map(|(_, it)| [it.name, it.email, it.phone]));
    Ok(texts
        .into_iter()
        .flatten()
        .fold(if message.author == Author::Gateway { String::new() } else { message.text }, |all, text| all + " " + &text))
}
