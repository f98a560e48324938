//! The identities by which channels know contacts.

use std::time::Duration;

use channels::Contact;
use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::directory::{self, Profile};
use super::schema::identities::dsl::*;
use super::schema::{contacts, mail_rates};
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ChannelId, ContactId, IdentityId, WorkspaceId};

pub(super) const IDENTITY: (id, channel_id, address, alias, contact_id, wrote_at, blocked, reply_email) =
    (id, channel_id, address, alias, contact_id, wrote_at, blocked, reply_email);

#[derive(Debug, Clone, Queryable)]
pub struct Identity {
    pub id: IdentityId,
    pub channel: ChannelId,
    pub address: String,
    pub alias: Option<String>,
    pub contact: ContactId,
    /// Kept only on a platform that has a window.
    pub wrote_at: Option<Timestamp>,
    pub blocked: bool,
    pub reply_email: Option<String>,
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

/// With the names that the contact has now. `handle` is their mail address or `+` and their number, if the channel knows it.
pub fn lock_or_create(
    c: &mut Conn,
    workspace: WorkspaceId,
    channel: ChannelId,
    contact: &Contact,
    handle: Option<&str>,
) -> Result<Identity> {
    let mut identity = match lock(c, channel, contact)? {
        Some(identity) if identity.alias.as_ref() == Some(&contact.address) => return Ok(identity),
        Some(identity) => identity,
        None => create(c, workspace, channel, contact, handle)?,
    };
    if (&identity.address, &identity.alias) != (&contact.address, &contact.alias) {
        move_to(c, channel, &mut identity, contact)?;
    }
    Ok(identity)
}

fn create(c: &mut Conn, workspace: WorkspaceId, channel: ChannelId, contact: &Contact, handle: Option<&str>) -> Result<Identity> {
    let known = handle.map(|handle| directory::with_handle(c, workspace, handle)).transpose()?.flatten();
    // One who is on this channel already, under another address, has handed their number on.
    let is_elsewhere =
        |c: &mut Conn, it: &Profile| directory::identities(c, it.id).map(|all| all.iter().all(|it| it.channel != channel));
    let (owner, is_new) = match known {
        Some(known) if is_elsewhere(c, &known)? => (known, false),
        _ => (Profile::new(workspace, contact.name.clone(), handle), true),
    };
    if is_new {
        directory::insert(c, &owner)?;
    }
    let (key, sender) = (IdentityId::generate(), &contact.address);
    let row = (id.eq(key), workspace_id.eq(workspace), channel_id.eq(channel), address.eq(sender), contact_id.eq(owner.id));
    if q!(c, insert_into(identities).values((row, blocked.eq(owner.blocked))).on_conflict_do_nothing(), prepared)? == 1 {
        let (contact, is_blocked) = (owner.id, owner.blocked);
        return Ok(Identity {
            id: key,
            channel,
            address: sender.clone(),
            alias: None,
            contact,
            wrote_at: None,
            blocked: is_blocked,
            reply_email: None,
        });
    }
    // Another transaction met this sender first.
    if is_new {
        q!(c, delete(contacts::table.find(owner.id)).execute(c))?;
    }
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

pub fn set_reply_email(c: &mut Conn, identity: &Identity, email: &str) -> Result<()> {
    q!(c, update(identities.find(identity.id)).set(reply_email.eq(email)).execute(c))?;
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
