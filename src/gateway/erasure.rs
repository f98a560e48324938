//! Erasing a contact, and all that is older than the retention period.

use std::sync::Arc;
use std::time::Duration;

use super::thread::{self, Route};
use super::{Gateway, Tx, jobs, usage};
use crate::domain::attachment::FileKey;
use crate::domain::clock::{DAY, Timestamp};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, IdentityId, WorkspaceId};
use crate::domain::job::Task;
use crate::store::directory::Profile;
use crate::store::{self, Conn, Result};

const AT_ONCE: usize = 64;

/// Returns their conversations, for [`scrub`].
pub fn erase_contact(tx: &mut Tx<'_>, profile: &Profile) -> Result<Vec<ConversationId>> {
    let Profile { id, workspace_id, .. } = profile;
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
    files.extend(store::erase::held_about(tx.c, profile, &identities)?);
    store::erase::contact(tx.c, profile, &identities)?;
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
        for ticket in gateway.store.read(move |c| store::ticket::ended_before(c, id, before)).await? {
            gateway.change(move |tx| erase_old_ticket(tx, id, ticket, before)).await?;
        }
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

fn erase_older(tx: &mut Tx<'_>, workspace: WorkspaceId, before: Timestamp) -> Result<Vec<ConversationId>> {
    let (ended, mut files) =
        (store::inbox::lock_ended(tx.c, workspace, before, AT_ONCE)?, store::erase::held_before(tx.c, workspace, before)?);
    for conversation in &ended {
        files.extend(erase(tx, conversation)?);
        erase_if_unused(tx.c, conversation.identity)?;
    }
    finish_later(tx, workspace, files, ended.iter().map(|it| it.id).collect())
}

fn erase_old_ticket(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ConversationId, before: Timestamp) -> Result<()> {
    let room = store::conversation::lock(tx.c, workspace, id)?.filter(|it| it.care.updated_at <= before.millis());
    let Some((_, ticket)) = room.zip(store::ticket::find(tx.c, workspace, id)?) else { return Ok(()) };
    let files = super::ticket::erase(tx, workspace, id)?;
    erase_if_unused(tx.c, ticket.identity)?;
    finish_later(tx, workspace, files, Vec::new()).map(drop)
}

/// A contact goes with their last conversation and ticket, unless they are blocked.
fn erase_if_unused(c: &mut Conn, identity: Option<IdentityId>) -> Result<()> {
    let Some((_, contact)) = store::directory::of_identity(c, identity)? else { return Ok(()) };
    let identities = store::directory::identities(c, contact.id)?;
    let tickets = identities.iter().map(|it| store::ticket::of_customer(c, it.id, 1)).collect::<Result<Vec<_>>>()?.concat();
    if contact.blocked || !tickets.is_empty() || !store::directory::conversations(c, contact.id, 1)?.is_empty() {
        return Ok(());
    }
    store::erase::contact(c, &contact, &identities)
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
