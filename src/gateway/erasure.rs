//! Erasing a contact, and all that is older than the retention period.

use std::sync::Arc;
use std::time::Duration;

use super::thread::{self, Route};
use super::{Gateway, Tx, jobs, usage};
use crate::domain::attachment::FileKey;
use crate::domain::clock::{DAY, Timestamp};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::job::Task;
use crate::store::directory::Profile;
use crate::store::{self, Result};

const AT_ONCE: usize = 64;

/// Returns their conversations, for [`scrub`].
pub fn erase_contact(tx: &mut Tx<'_>, Profile { id, workspace_id, .. }: &Profile) -> Result<Vec<ConversationId>> {
    let identities = store::directory::identities(tx.c, *id)?;
    // As intake does, so that no message arrives in the middle of this.
    for identity in &identities {
        store::contact::lock(tx.c, identity.channel, &channels::Contact::at(&identity.address))?;
    }
    let (mut files, mut erased) = (Vec::new(), Vec::new());
    for found in store::directory::conversations(tx.c, *id, usize::MAX)? {
        if let Some(conversation) = store::conversation::lock(tx.c, found.workspace, found.id)? {
            files.extend(erase(tx, &conversation)?);
            erased.push(conversation.id);
        }
    }
    for identity in &identities {
        while let Some(ticket) = store::ticket::of_customer(tx.c, identity.id, 1)?.pop() {
            files.extend(super::ticket::erase(tx, *workspace_id, ticket.id)?);
        }
    }
    files.extend(store::erase::contact(tx.c, *workspace_id, *id, &identities)?);
    finish_later(tx, *workspace_id, files, erased)
}

pub fn erase_ticket(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ConversationId) -> Result<()> {
    let files = super::ticket::erase(tx, workspace, id)?;
    finish_later(tx, workspace, files, Vec::new()).map(drop)
}

/// Removes the last traces of erased conversations, in small steps, so that other writes go on meanwhile.
pub async fn scrub(gateway: &Gateway, erased: Vec<ConversationId>) -> Result<()> {
    for id in erased.into_iter().filter(|_| !gateway.store.is_shared()) {
        while gateway.store.write(move |c| store::search::scrub_some(c, id)).await? {}
    }
    gateway.store.read(store::erase::scrub).await
}

pub(super) async fn erase_expired(gateway: Arc<Gateway>) -> Result<()> {
    for workspace in gateway.catalog.all() {
        let Some(days) = workspace.setup.inbox.retention_days else { continue };
        let (id, before) = (workspace.id, gateway.clock.now().minus(DAY * days));
        usage::catch_up(&gateway, Some(id)).await?;
        loop {
            let erased = gateway.change(move |tx| erase_older(tx, id, before)).await?;
            let is_last = erased.len() < AT_ONCE;
            scrub(&gateway, erased).await?;
            if is_last {
                break;
            }
        }
    }
    Ok(())
}

/// A contact goes with their last conversation, unless they are blocked, or have tickets that could then no longer be erased with them.
fn erase_older(tx: &mut Tx<'_>, workspace: WorkspaceId, before: Timestamp) -> Result<Vec<ConversationId>> {
    let (ended, mut files) =
        (store::inbox::lock_ended(tx.c, workspace, before, AT_ONCE)?, store::erase::held_before(tx.c, workspace, before)?);
    for conversation in &ended {
        files.extend(erase(tx, conversation)?);
        for (_, contact) in store::directory::of_identities(tx.c, conversation.identity.as_slice())? {
            if !contact.blocked && store::directory::conversations(tx.c, contact.id, 1)?.is_empty() {
                let identities = store::directory::identities(tx.c, contact.id)?;
                let tickets =
                    identities.iter().map(|it| store::ticket::of_customer(tx.c, it.id, 1)).collect::<Result<Vec<_>>>()?;
                if tickets.iter().all(Vec::is_empty) {
                    files.extend(store::erase::contact(tx.c, workspace, contact.id, &identities)?);
                }
            }
        }
    }
    finish_later(tx, workspace, files, ended.iter().map(|it| it.id).collect())
}

fn erase(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<Vec<FileKey>> {
    thread::cancel_turn(tx, conversation)?;
    Route::of(tx, conversation)?.inspect(|route| route.announce(tx));
    let files = store::erase::conversation(tx.c, conversation.id)?;
    // A work thread's files are its room's.
    Ok(if conversation.care.room.is_some() { Vec::new() } else { files })
}

/// The second job is for a crash before the caller's own [`scrub`] has ended.
fn finish_later(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    files: Vec<FileKey>,
    erased: Vec<ConversationId>,
) -> Result<Vec<ConversationId>> {
    if !files.is_empty() {
        jobs::enqueue(tx, workspace, &Task::Erase(files))?;
    }
    if !erased.is_empty() {
        jobs::enqueue_at(tx, workspace, &Task::Unindex(erased.clone()), tx.now + Duration::from_mins(1))?;
    }
    Ok(erased)
}
