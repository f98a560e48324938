//! Contacts, as staff see them.

use diesel::prelude::*;
use diesel::sql_types::Text;
use diesel::{delete, insert_into, update};

use super::contact::{IDENTITY, Identity};
use super::schema::{contacts, conversations, facts, identities};
use super::{Conn, Result, big};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ContactId, IdentityId, WorkspaceId};

diesel::define_sql_function!(fn lower(text: Text) -> Text);

#[derive(Debug, Clone, Queryable, Insertable, AsChangeset, serde::Serialize, schemars::JsonSchema)]
#[diesel(table_name = contacts, treat_none_as_null = true, treat_none_as_default_value = false)]
pub struct Profile {
    pub id: ContactId,
    #[serde(skip)]
    #[diesel(skip_update)]
    pub workspace_id: WorkspaceId,
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub blocked: bool,
}

impl Profile {
    pub fn new(workspace_id: WorkspaceId, name: Option<String>, handle: Option<&str>) -> Self {
        let [email, phone] = [true, false].map(|is_email| handle.filter(|it| it.contains('@') == is_email).map(str::to_owned));
        Self { id: ContactId::generate(), workspace_id, name, email, phone, blocked: false }
    }

    pub fn title(&self) -> String {
        let known = [&self.name, &self.email, &self.phone].into_iter().flatten().find(|text| !text.trim().is_empty());
        let id = self.id.to_string();
        known.cloned().unwrap_or_else(|| format!("Visitor {}", id.split_at(id.len() - 4).1.to_uppercase()))
    }
}

pub fn insert(c: &mut Conn, profile: &Profile) -> Result<()> {
    q!(c, insert_into(contacts::table).values(profile).execute(c))?;
    Ok(())
}

/// Their identities are blocked as they are.
pub fn save(c: &mut Conn, profile: &Profile) -> Result<()> {
    let theirs = identities::table.filter(identities::contact_id.eq(profile.id));
    q!(c, update(theirs).set(identities::blocked.eq(profile.blocked)).execute(c))?;
    q!(c, update(contacts::table.find(profile.id)).set(profile).execute(c))?;
    Ok(())
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, id: ContactId) -> Result<Option<Profile>> {
    Ok(q!(c, contacts::table.find(id).filter(contacts::workspace_id.eq(workspace)).get_result(c)).optional()?)
}

/// The oldest. A spreadsheet drops a number's `+`, so one without it matches too.
pub fn with_handle(c: &mut Conn, workspace: WorkspaceId, handle: &str) -> Result<Option<Profile>> {
    let all = contacts::table.filter(contacts::workspace_id.eq(workspace)).order(contacts::id);
    if handle.contains('@') {
        return Ok(q!(c, all.filter(contacts::email.eq(handle)).first(c)).optional()?);
    }
    let mut with = |number: &str| q!(c, all.filter(contacts::phone.eq(number)).first(c)).optional();
    let digits = handle.trim_start_matches('+');
    Ok(with(&format!("+{digits}"))?.or(with(digits)?))
}

/// Several may share the number.
pub fn with_number_and_name(c: &mut Conn, workspace: WorkspaceId, number: &str, name: &str) -> Result<Option<Profile>> {
    let sharing = contacts::table.filter(contacts::workspace_id.eq(workspace)).filter(contacts::phone.eq(number));
    Ok(q!(c, sharing.filter(contacts::name.eq(name)).order(contacts::id).first(c)).optional()?)
}

/// Newest first. `text` is part of a name, an address or a number.
pub fn page(c: &mut Conn, workspace: WorkspaceId, text: &str, before: Option<ContactId>, most: usize) -> Result<Vec<Profile>> {
    let query =
        contacts::table.filter(contacts::workspace_id.eq(workspace)).filter(contacts::id.lt(before.unwrap_or(ContactId::LAST)));
    let query = query.order(contacts::id.desc()).limit(big(most));
    if text.is_empty() {
        return Ok(q!(c, query.load(c))?);
    }
    let typed = format!("%{}%", text.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_"));
    // SQLite knows only the ASCII letters' cases, so the database lowers both sides alike.
    let is_named = lower(contacts::name.assume_not_null()).like(lower(typed.as_str())).escape('\\');
    let has_handle =
        contacts::email.like(typed.to_lowercase()).escape('\\').or(contacts::phone.like(typed.replace(' ', "")).escape('\\'));
    let with_email =
        identities::table.filter(identities::workspace_id.eq(workspace)).filter(identities::reply_email.is_not_null());
    let gave_it =
        with_email.filter(identities::reply_email.like(typed.to_lowercase()).escape('\\')).select(identities::contact_id);
    Ok(q!(c, query.filter(is_named.or(has_handle).or(contacts::id.eq_any(gave_it))).load(c))?)
}

pub fn identities(c: &mut Conn, contact: ContactId) -> Result<Vec<Identity>> {
    Ok(q!(c, identities::table.filter(identities::contact_id.eq(contact)).order(identities::id).select(IDENTITY).load(c))?)
}

pub fn of_identities(c: &mut Conn, all: &[IdentityId]) -> Result<Vec<(Identity, Profile)>> {
    let query = identities::table.inner_join(contacts::table).filter(identities::id.eq_any(all));
    Ok(q!(c, query.select((IDENTITY, contacts::all_columns)).load(c))?)
}

/// On every channel, newest first.
pub fn conversations(c: &mut Conn, contact: ContactId, most: usize) -> Result<Vec<Conversation>> {
    let theirs = identities::table.filter(identities::contact_id.eq(contact)).select(identities::id.nullable());
    let query = conversations::table.filter(conversations::identity_id.eq_any(theirs));
    Ok(q!(c, query.order(conversations::created_at.desc()).limit(big(most)).load(c))?)
}

/// `from` is gone afterwards.
pub fn move_identities(c: &mut Conn, from: ContactId, to: ContactId) -> Result<()> {
    q!(c, update(identities::table.filter(identities::contact_id.eq(from))).set(identities::contact_id.eq(to)).execute(c))?;
    q!(c, update(facts::table.filter(facts::contact_id.eq(from))).set(facts::contact_id.eq(to)).execute(c))?;
    q!(c, delete(contacts::table.find(from)).execute(c))?;
    Ok(())
}
