//! Contacts, and the identities by which channels know them.

use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::schema::{contacts, identities};
use super::{Conn, Result};
use crate::domain::id::{ChannelId, ContactId, IdentityId, WorkspaceId};

pub fn find(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, sender: &str) -> Result<Option<IdentityId>> {
    use super::schema::identities::dsl::*;
    let query = identities.filter(channel_id.eq(channel)).filter(address.eq(sender)).filter(workspace_id.eq(workspace));
    Ok(q!(c, query.select(id).get_result(c)).optional()?)
}

/// The sender's identity, made if it is new. Its lock puts one sender's messages in a row.
pub fn lock_or_create(
    c: &mut Conn,
    workspace: WorkspaceId,
    channel: ChannelId,
    sender: &str,
    name: Option<&str>,
) -> Result<IdentityId> {
    use super::schema::identities::dsl::*;
    let existing = identities.filter(channel_id.eq(channel)).filter(address.eq(sender)).select(id);
    if let Some(identity) = q!(c, existing, locked.get_result(c)).optional()? {
        return Ok(identity);
    }
    let (contact, identity) = (ContactId::generate(), IdentityId::generate());
    let row = (contacts::id.eq(contact), contacts::workspace_id.eq(workspace), contacts::name.eq(name));
    q!(c, insert_into(contacts::table).values(row).execute(c))?;
    let row = (id.eq(identity), workspace_id.eq(workspace), channel_id.eq(channel), address.eq(sender), contact_id.eq(contact));
    if q!(c, insert_into(identities).values(row).on_conflict_do_nothing().execute(c))? == 1 {
        return Ok(identity);
    }
    // Another transaction met this sender first.
    q!(c, delete(contacts::table.find(contact)).execute(c))?;
    Ok(q!(c, existing, locked.get_result(c))?)
}

pub fn address(c: &mut Conn, workspace: WorkspaceId, identity: IdentityId) -> Result<String> {
    let query = identities::table.find(identity).filter(identities::workspace_id.eq(workspace));
    Ok(q!(c, query.select(identities::address).get_result(c))?)
}
