//! Contacts, and the identities by which channels know them.

use std::time::Duration;

use channels::Contact;
use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::identities::dsl::*;
use super::schema::{contacts, mail_rates};
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ChannelId, ContactId, IdentityId, WorkspaceId};

const IDENTITY: (id, address, alias, contact_id, wrote_at) = (id, address, alias, contact_id, wrote_at);

#[derive(Debug, Clone, Queryable)]
pub struct Identity {
    pub id: IdentityId,
    pub address: String,
    pub alias: Option<String>,
    pub contact: ContactId,
    /// Kept only on a platform that has a window.
    pub wrote_at: Option<Timestamp>,
}

impl Identity {
    /// Where replies go.
    pub fn recipient(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.address)
    }
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, sender: &str) -> Result<Option<IdentityId>> {
    let query = identities.filter(channel_id.eq(channel)).filter(address.eq(sender)).filter(workspace_id.eq(workspace));
    Ok(q!(c, query.select(id).get_result(c)).optional()?)
}

pub fn get(c: &mut Conn, workspace: WorkspaceId, identity: IdentityId) -> Result<Identity> {
    Ok(q!(c, identities.find(identity).filter(workspace_id.eq(workspace)).select(IDENTITY).get_result(c))?)
}

/// Its lock puts one contact's messages in a row. A new address with a known alias is someone else, since
/// phone numbers are handed on.
pub fn lock(c: &mut Conn, channel: ChannelId, contact: &Contact) -> Result<Option<Identity>> {
    let of_channel = identities.filter(channel_id.eq(channel)).select(IDENTITY);
    let at = |c: &mut Conn, name: &str| q!(c, of_channel.filter(address.eq(name)), locked.get_result(c)).optional();
    Ok(match (at(c, &contact.address)?, &contact.alias) {
        (Some(identity), _) => Some(identity),
        (None, Some(second)) => at(c, second)?,
        (None, None) => q!(c, of_channel.filter(alias.eq(&contact.address)), locked.first(c)).optional()?,
    })
}

/// With the names that the contact has now.
pub fn lock_or_create(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, contact: &Contact) -> Result<Identity> {
    let mut identity = match lock(c, channel, contact)? {
        Some(identity) if identity.alias.as_ref() == Some(&contact.address) => return Ok(identity),
        Some(identity) => identity,
        None => create(c, workspace, channel, contact)?,
    };
    if (&identity.address, &identity.alias) != (&contact.address, &contact.alias) {
        move_to(c, channel, &mut identity, contact)?;
    }
    Ok(identity)
}

fn create(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, contact: &Contact) -> Result<Identity> {
    let (key, owner, sender) = (IdentityId::generate(), ContactId::generate(), &contact.address);
    let row = (contacts::id.eq(owner), contacts::workspace_id.eq(workspace), contacts::name.eq(&contact.name));
    q!(c, insert_into(contacts::table).values(row).execute(c))?;
    let row = (id.eq(key), workspace_id.eq(workspace), channel_id.eq(channel), address.eq(sender), contact_id.eq(owner));
    if q!(c, insert_into(identities).values(row).on_conflict_do_nothing().execute(c))? == 1 {
        return Ok(Identity { id: key, address: sender.clone(), alias: None, contact: owner, wrote_at: None });
    }
    // Another transaction met this sender first.
    q!(c, delete(contacts::table.find(owner)).execute(c))?;
    Ok(lock(c, channel, contact)?.ok_or(diesel::NotFound)?)
}

/// Whoever had the alias before loses it, so that their replies don't go to a stranger.
pub fn move_to(c: &mut Conn, channel: ChannelId, identity: &mut Identity, to: &Contact) -> Result<()> {
    if let Some(second) = &to.alias {
        q!(c, update(identities.filter(channel_id.eq(channel)).filter(alias.eq(second))).set(alias.eq(None::<&str>)).execute(c))?;
    }
    (identity.address, identity.alias) = (to.address.clone(), to.alias.clone());
    q!(c, update(identities.find(identity.id)).set((address.eq(&to.address), alias.eq(&to.alias))).execute(c))?;
    Ok(())
}

pub fn set_name(c: &mut Conn, identity: &Identity, name: &str) -> Result<()> {
    q!(c, update(contacts::table.find(identity.contact)).set(contacts::name.eq(name)).execute(c))?;
    Ok(())
}

pub fn set_wrote_at(c: &mut Conn, identity: &mut Identity, time: Timestamp) -> Result<()> {
    identity.wrote_at = Some(time);
    q!(c, update(identities.find(identity.id)).set(wrote_at.eq(time)).execute(c))?;
    Ok(())
}

/// Counts one more turn in the current period. Returns the count, and when the period ends.
pub fn count_mail_turn(c: &mut Conn, identity: IdentityId, now: Timestamp, period: Duration) -> Result<(usize, Timestamp)> {
    use mail_rates::{ends_at, identity_id, table, turns};
    q!(c, delete(table.find(identity).filter(ends_at.le(now))).execute(c))?;
    let (first, next) = ((identity_id.eq(identity), ends_at.eq(now + period), turns.eq(1)), turns.eq(turns + 1));
    let (count, end): (i64, _) = q!(
        c,
        insert_into(table).values(first).on_conflict(identity_id).do_update().set(next).returning((turns, ends_at)).get_result(c)
    )?;
    Ok((count.try_into().unwrap_or(usize::MAX), end))
}
