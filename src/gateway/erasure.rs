//! Erasing a contact, and all that is older than the retention period.

use std::sync::Arc;

use super::thread::{self, Route};
use super::{Gateway, Tx, jobs, usage};
use crate::domain::attachment::FileKey;
use crate::domain::clock::{DAY, Timestamp};
use crate::domain::conversation::Conversation;
use crate::domain::id::WorkspaceId;
use crate::domain::job::Task;
use crate::store::directory::Profile;
use crate::store::{self, Result};

const AT_ONCE: usize = 64;

pub fn erase_contact(tx: &mut Tx<'_>, Profile { id, workspace_id, .. }: &Profile) -> Result<()> {
    let identities = store::directory::identities(tx.c, *id)?;
    // As intake does, so that no message arrives in the middle of this.
    for identity in &identities {
        store::contact::lock(tx.c, identity.channel, &channels::Contact::at(&identity.address))?;
    }
    let mut files = Vec::new();
    for found in store::directory::conversations(tx.c, *id, usize::MAX)? {
        if let Some(conversation) = store::conversation::lock(tx.c, found.workspace, found.id)? {
            files.extend(erase(tx, &conversation)?);
        }
    }
    files.extend(store::erase::contact(tx.c, *workspace_id, *id, &identities)?);
    erase_files(tx, *workspace_id, files)
}

pub(super) async fn erase_expired(gateway: Arc<Gateway>) -> Result<()> {
    for workspace in gateway.catalog.all() {
        let Some(days) = workspace.setup.inbox.retention_days else { continue };
        let (id, before) = (workspace.id, gateway.clock.now().minus(DAY * days));
        usage::catch_up(&gateway, Some(id)).await?;
        while gateway.change(move |tx| erase_older(tx, id, before)).await? {}
        gateway.store.read(store::erase::scrub).await?;
    }
    Ok(())
}

/// A contact goes with their last conversation, unless they are blocked. Returns whether more may be left.
fn erase_older(tx: &mut Tx<'_>, workspace: WorkspaceId, before: Timestamp) -> Result<bool> {
    let (ended, mut files) =
        (store::inbox::lock_ended(tx.c, workspace, before, AT_ONCE)?, store::erase::held_before(tx.c, workspace, before)?);
    for conversation in &ended {
        files.extend(erase(tx, conversation)?);
        for (_, contact) in store::directory::of_identities(tx.c, conversation.identity.as_slice())? {
            if !contact.blocked && store::directory::conversations(tx.c, contact.id, 1)?.is_empty() {
                let identities = store::directory::identities(tx.c, contact.id)?;
                files.extend(store::erase::contact(tx.c, workspace, contact.id, &identities)?);
            }
        }
    }
    erase_files(tx, workspace, files).map(|()| ended.len() == AT_ONCE)
}

fn erase(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<Vec<FileKey>> {
    thread::cancel_turn(tx, conversation)?;
    Route::of(tx, conversation)?.inspect(|route| route.announce(tx));
    store::erase::conversation(tx.c, conversation.id)
}

fn erase_files(tx: &mut Tx<'_>, workspace: WorkspaceId, files: Vec<FileKey>) -> Result<()> {
    if files.is_empty() { Ok(()) } else { jobs::enqueue(tx, workspace, &Task::Erase(files)) }
}
