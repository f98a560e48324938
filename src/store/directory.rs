//! Contacts, as staff see them.

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Bool, Text};
use diesel::{delete, insert_into, update};

use super::contact::{IDENTITY, Identity};
use super::schema::{contacts, conversations, facts, identities};
use super::{Conn, Result, big, prepared};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ContactId, IdentityId, WorkspaceId};
use crate::domain::text::folded;

const PROFILE: (contacts::id, contacts::workspace_id, contacts::name, contacts::email, contacts::phone, contacts::blocked) =
    (contacts::id, contacts::workspace_id, contacts::name, contacts::email, contacts::phone, contacts::blocked);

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

    fn findable(&self) -> String {
        folded(&Vec::from_iter([&self.name, &self.email, &self.phone].into_iter().flatten().map(String::as_str)).join("\n"))
    }

    pub fn title(&self) -> String {
        let known = [&self.name, &self.email, &self.phone].into_iter().flatten().find(|text| !text.trim().is_empty());
        let id = self.id.to_string();
        known.cloned().unwrap_or_else(|| format!("Visitor {}", id.split_at(id.len() - 4).1.to_uppercase()))
    }
}

pub fn insert(c: &mut Conn, profile: &Profile) -> Result<()> {
    q!(c, insert_into(contacts::table).values((profile, contacts::findable.eq(profile.findable()))), prepared)?;
    Ok(())
}

/// Their identities are blocked as they are.
pub fn save(c: &mut Conn, profile: &Profile) -> Result<()> {
    let theirs = identities::table.filter(identities::contact_id.eq(profile.id));
    q!(c, update(theirs).set(identities::blocked.eq(profile.blocked)).execute(c))?;
    q!(c, update(contacts::table.find(profile.id)).set((profile, contacts::findable.eq(profile.findable()))).execute(c))?;
    Ok(())
}

/// A name that they have stands, since staff may have given it.
pub fn offer_name(c: &mut Conn, contact: ContactId, name: &str) -> Result<()> {
    let nameless = contacts::table.find(contact).filter(contacts::name.is_null()).select(PROFILE);
    let Some(profile) = q!(c, nameless, locked.get_result::<Profile>(c)).optional()? else { return Ok(()) };
    let findable = Profile { name: Some(name.to_owned()), ..profile }.findable();
    q!(c, update(contacts::table.find(contact)).set((contacts::name.eq(name), contacts::findable.eq(findable))).execute(c))?;
    Ok(())
}

pub(super) fn make_all_findable(c: &mut Conn) -> Result<()> {
    for it in q!(c, contacts::table.select(PROFILE).load::<Profile>(c))? {
        q!(c, prepared::update(contacts::table, contacts::id.eq(it.id), contacts::findable.eq(it.findable())), prepared)?;
    }
    Ok(())
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, id: ContactId) -> Result<Option<Profile>> {
    Ok(q!(c, contacts::table.find(id).filter(contacts::workspace_id.eq(workspace)).select(PROFILE).get_result(c)).optional()?)
}

/// The oldest. A spreadsheet drops a number's `+`, so one without it matches too.
pub fn with_handle(c: &mut Conn, workspace: WorkspaceId, handle: &str) -> Result<Option<Profile>> {
    let all = contacts::table.filter(contacts::workspace_id.eq(workspace)).order(contacts::id).select(PROFILE);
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
    Ok(q!(c, sharing.filter(contacts::name.eq(name)).order(contacts::id).select(PROFILE).first(c)).optional()?)
}

/// Newest first. `text` is part of a name, an address or a number.
pub fn page(c: &mut Conn, workspace: WorkspaceId, text: &str, before: Option<ContactId>, most: usize) -> Result<Vec<Profile>> {
    let (before, most) = (before.unwrap_or(ContactId::LAST), big(most));
    let is_spaced_number = text.contains(' ') && text.chars().all(|each| each.is_ascii_digit() || "+ ".contains(each));
    // With LIKE, PostgreSQL would guess that few match, and read the table in place of the index.
    let position = if matches!(c, Conn::Pg(_)) { "strpos" } else { "instr" };
    let has = |column: &str, part: String| sql::<Bool>(&format!("{position}({column}, ")).bind::<Text, _>(part).sql(") > 0");
    // Given a plain equality, PostgreSQL would walk down the primary key, and read each row.
    let all = contacts::table.filter(contacts::workspace_id.eq_any([workspace])).filter(contacts::id.lt(before));
    let all = all.order((contacts::workspace_id.desc(), contacts::id.desc())).limit(most).select(contacts::id);
    let has_words = has("findable", folded(text));
    let mut found: Vec<ContactId> = if is_spaced_number {
        q!(c, all.filter(has_words.or(has("findable", text.replace(' ', "")))).load(c))?
    } else {
        q!(c, all.filter(has_words).load(c))?
    };
    if !text.is_empty() {
        let visitors =
            identities::table.filter(identities::workspace_id.eq(workspace)).filter(identities::reply_email.is_not_null());
        let gave_it = visitors.filter(has("reply_email", text.to_lowercase()));
        let query = gave_it.filter(identities::contact_id.lt(before)).select(identities::contact_id).distinct();
        found.extend(q!(c, query.order(identities::contact_id.desc()).limit(most).load::<ContactId>(c))?);
    }
    let query = contacts::table.filter(contacts::id.eq_any(found)).order(contacts::id.desc());
    Ok(q!(c, query.limit(most).select(PROFILE).load(c))?)
}

pub fn identities(c: &mut Conn, contact: ContactId) -> Result<Vec<Identity>> {
    Ok(q!(c, identities::table.filter(identities::contact_id.eq(contact)).order(identities::id).select(IDENTITY).load(c))?)
}

pub fn of_identities(c: &mut Conn, all: &[IdentityId]) -> Result<Vec<(Identity, Profile)>> {
    let query = identities::table.inner_join(contacts::table).filter(identities::id.eq_any(all));
    Ok(q!(c, query.select((IDENTITY, PROFILE)).load(c))?)
}

pub fn of_identity(c: &mut Conn, identity: Option<IdentityId>) -> Result<Option<(Identity, Profile)>> {
    let Some(identity) = identity else { return Ok(None) };
    let query = identities::table.inner_join(contacts::table).filter(identities::id.eq(identity));
    Ok(q!(c, query.select((IDENTITY, PROFILE)).get_result(c)).optional()?)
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
