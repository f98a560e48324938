use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::facts::dsl::*;
use super::{Conn, Result};
use crate::domain::id::{ContactId, FactId, WorkspaceId};
use crate::domain::memory::{Fact, MOST_FACTS};

const FACT: (id, contact_id, text, author, created_at) = (id, contact_id, text, author, created_at);

/// About one contact, or else about the workspace. Oldest first.
pub fn about(c: &mut Conn, workspace: WorkspaceId, contact: Option<ContactId>) -> Result<Vec<Fact>> {
    let all = facts.filter(workspace_id.eq(workspace)).order(id).select(FACT);
    Ok(match contact {
        Some(contact) => q!(c, all.filter(contact_id.eq(contact)).load(c))?,
        None => q!(c, all.filter(contact_id.is_null()).load(c))?,
    })
}

/// Returns the id of the fact with these words, or None if the memory is full.
pub fn add(c: &mut Conn, workspace: WorkspaceId, fact: &Fact) -> Result<Option<FactId>> {
    let known = about(c, workspace, fact.contact)?;
    if let Some(same) = known.iter().find(|known| known.text == fact.text) {
        return Ok(Some(same.id));
    }
    if known.len() >= MOST_FACTS {
        return Ok(None);
    }
    let place = (id.eq(fact.id), workspace_id.eq(workspace), contact_id.eq(fact.contact));
    q!(
        c,
        insert_into(facts)
            .values((place, text.eq(&fact.text), author.eq(&fact.author), created_at.eq(fact.created_at)))
            .execute(c)
    )?;
    Ok(Some(fact.id))
}

/// Returns whether it was there. So does the next.
pub fn reword(c: &mut Conn, workspace: WorkspaceId, key: FactId, words: &str, by: &str) -> Result<bool> {
    Ok(q!(c, update(facts.find(key).filter(workspace_id.eq(workspace))).set((text.eq(words), author.eq(by))).execute(c))? == 1)
}

pub fn remove(c: &mut Conn, workspace: WorkspaceId, key: FactId) -> Result<bool> {
    Ok(q!(c, delete(facts.find(key).filter(workspace_id.eq(workspace))).execute(c))? == 1)
}
