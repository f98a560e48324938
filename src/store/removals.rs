//! What has been taken away since a backup, so that restoring it brings back no access and nobody who was erased.

use std::collections::{HashMap, HashSet};

use diesel::prelude::*;
use diesel::{delete, update};

use super::schema::{audit, links, memberships, people, sessions, tokens, workspaces};
use super::{Conn, Result, person};
use crate::domain::id::{AuditId, ContactId, PersonId, WorkspaceId};
use crate::domain::role::Role;

/// The audit log's words for it.
pub const ERASED_CONTACT: &str = "Erased a contact";
/// Its detail is the contact that was kept, and then the one that went.
pub const MERGED_CONTACT: &str = "Merged a contact";

/// Who has access now.
pub struct Present {
    workspaces: HashSet<WorkspaceId>,
    /// The audit log's entries.
    history: HashSet<AuditId>,
    /// Of tokens, sessions and links.
    digests: HashSet<Vec<u8>>,
    roles: HashMap<(PersonId, WorkspaceId), Role>,
    passwords: Vec<(PersonId, Option<String>)>,
    pub erased: Vec<(WorkspaceId, ContactId)>,
}

/// The slugs of the workspaces that the operator must look at.
#[derive(Default)]
pub struct Access {
    pub as_backed_up: Vec<String>,
    pub ownerless: Vec<String>,
}

pub fn present(c: &mut Conn) -> Result<Present> {
    let mut digests: Vec<Vec<u8>> = q!(c, tokens::table.select(tokens::digest).load(c))?;
    digests.extend(q!(c, sessions::table.select(sessions::digest).load::<Vec<u8>>(c))?);
    digests.extend(q!(c, links::table.select(links::digest).load::<Vec<u8>>(c))?);
    Ok(Present {
        history: q!(c, audit::table.select(audit::id).load(c))?.into_iter().collect(),
        workspaces: q!(c, workspaces::table.select(workspaces::id).load(c))?.into_iter().collect(),
        digests: digests.into_iter().collect(),
        roles: roles(c)?.into_iter().collect(),
        passwords: q!(c, people::table.select((people::id, people::password)).load(c))?,
        erased: erased(c)?,
    })
}

/// With all who had been merged into them, since a backup may have those apart.
fn erased(c: &mut Conn) -> Result<Vec<(WorkspaceId, ContactId)>> {
    let entries = audit::table.filter(audit::action.eq_any([ERASED_CONTACT, MERGED_CONTACT])).order(audit::id.desc());
    let entries: Vec<(WorkspaceId, String, String)> =
        q!(c, entries.select((audit::workspace_id, audit::action, audit::detail)).load(c))?;
    let mut erased = HashSet::new();
    for (workspace, action, detail) in entries {
        let named = Vec::from_iter(detail.split(' ').filter_map(|id| Some((workspace, id.parse::<ContactId>().ok()?))));
        if action == ERASED_CONTACT || named.first().is_some_and(|kept| erased.contains(kept)) {
            erased.extend(named);
        }
    }
    Ok(erased.into_iter().collect())
}

/// In the restored database. What the present lacks counts as removed only if the present came from this backup, which is not so
/// when a restore is undone. A workspace that the present did not have is left alone too.
pub fn revoke_again(c: &mut Conn, present: &Present) -> Result<Access> {
    let (mut access, mut continued) = (Access::default(), HashMap::new());
    let all: Vec<(WorkspaceId, String)> = q!(c, workspaces::table.select((workspaces::id, workspaces::slug)).load(c))?;
    for (id, slug) in all.into_iter().filter(|(id, _)| present.workspaces.contains(id)) {
        let newest = audit::table.filter(audit::workspace_id.eq(id)).order(audit::id.desc()).select(audit::id);
        match q!(c, newest.first(c)).optional()?.is_none_or(|entry| present.history.contains(&entry)) {
            true => drop(continued.insert(id, slug)),
            false => access.as_backed_up.push(slug),
        }
    }
    let own = tokens::workspace_id.eq_any(Vec::from_iter(continued.keys().copied()));
    macro_rules! revoke {
        ($($table:ident where $filter:expr),*) => {$(
            for digest in q!(c, $table::table.filter($filter).select($table::digest).load::<Vec<u8>>(c))? {
                if !present.digests.contains(&digest) {
                    q!(c, delete($table::table.find(&digest)).execute(c))?;
                }
            }
        )*};
    }
    revoke!(tokens where own.clone(), sessions where sessions::digest.is_not_null(), links where links::digest.is_not_null());
    let mut has_owner = HashMap::new();
    for (key @ (id, workspace), role) in roles(c)?.into_iter().filter(|((_, it), _)| continued.contains_key(it)) {
        let kept = present.roles.get(&key).map(|today| role.min(*today));
        if role == Role::Owner {
            *has_owner.entry(workspace).or_insert(false) |= kept == Some(Role::Owner);
        }
        person::set_role(c, workspace, id, kept)?;
    }
    access.ownerless.extend(continued.into_iter().filter(|(id, _)| has_owner.get(id) == Some(&false)).map(|(_, slug)| slug));
    for (id, password) in &present.passwords {
        q!(c, update(people::table.find(id)).set(people::password.eq(password)).execute(c))?;
    }
    Ok(access)
}

fn roles(c: &mut Conn) -> Result<Vec<((PersonId, WorkspaceId), Role)>> {
    Ok(q!(c, memberships::table.select(((memberships::person_id, memberships::workspace_id), memberships::role)).load(c))?)
}
