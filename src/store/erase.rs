//! Deleting for good. Each function returns the files that are left to delete.

use diesel::delete;
use diesel::prelude::*;

use super::contact::Identity;
use super::directory::Profile;
use super::schema::{
    cases, citations, contacts, conversations, facts, feedback, gaps, held, identities, labels, mail_rates, mentions, messages,
    outbox, replay_results, reviews, steps, turns, typists, unindexed,
};
use super::{Conn, Result, search};
use crate::domain::attachment::{Attachments, FileKey};
use crate::domain::clock::Timestamp;
use crate::domain::handle;
use crate::domain::id::{ConversationId, WorkspaceId};

/// The caller has locked it, and then has [`search::scrub_some`] finish the work.
pub fn conversation(c: &mut Conn, id: ConversationId) -> Result<Vec<FileKey>> {
    let with_files = messages::table.filter(messages::conversation_id.eq(id)).filter(messages::attachments.ne(""));
    let mut files = Vec::new();
    for column in q!(c, with_files.select(messages::attachments).load::<String>(c))? {
        files.extend(Attachments::try_from(column)?.0.into_iter().map(|attachment| attachment.file));
    }
    macro_rules! clear {
        ($($table:ident)*) => {$(q!(c, delete($table::table.filter($table::conversation_id.eq(id))).execute(c))?;)*};
    }
    // This waits for an indexer that is at work on it.
    clear!(unindexed outbox steps turns messages labels typists citations gaps reviews cases replay_results feedback);
    if matches!(c, Conn::Pg(_)) {
        search::remove(c, id, 0..=i64::MAX)?;
    }
    q!(c, delete(conversations::table.find(id)).execute(c))?;
    Ok(files)
}

pub fn held_about(c: &mut Conn, profile: &Profile, theirs: &[Identity]) -> Result<Vec<FileKey>> {
    let known = theirs.iter().flat_map(|it| [Some(&it.address), it.alias.as_ref(), it.reply_email.as_ref()]);
    let mut files = Vec::new();
    for name in known.chain([profile.email.as_ref(), profile.phone.as_ref()]).flatten().map(|it| handle::plain(it)) {
        let naming = mentions::table.filter(mentions::workspace_id.eq(profile.workspace_id)).filter(mentions::handle.eq(&name));
        let about_them = held::table.filter(held::id.eq_any(naming.select(mentions::held_id)));
        files.extend(q!(c, delete(about_them).returning(held::file).load(c))?.into_iter().map(FileKey));
    }
    Ok(files)
}

/// Their conversations are gone already.
pub fn contact(c: &mut Conn, profile: &Profile, theirs: &[Identity]) -> Result<()> {
    for identity in theirs {
        q!(c, delete(mail_rates::table.find(identity.id)).execute(c))?;
        q!(c, delete(identities::table.find(identity.id)).execute(c))?;
    }
    q!(c, delete(facts::table.filter(facts::contact_id.eq(profile.id))).execute(c))?;
    q!(c, delete(contacts::table.find(profile.id)).execute(c))?;
    Ok(())
}

pub fn held_before(c: &mut Conn, workspace: WorkspaceId, time: Timestamp) -> Result<Vec<FileKey>> {
    let old = held::table.filter(held::workspace_id.eq(workspace)).filter(held::created_at.le(time));
    Ok(q!(c, delete(old).returning(held::file).load(c))?.into_iter().map(FileKey).collect())
}

/// Empties SQLite's log, which keeps old copies of pages. It can't run in a transaction.
pub fn scrub(c: &mut Conn) -> Result<()> {
    if let Conn::Sqlite(c) = c {
        diesel::connection::SimpleConnection::batch_execute(c, "PRAGMA wal_checkpoint(TRUNCATE)")?;
    }
    Ok(())
}
