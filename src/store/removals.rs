//! What has been taken away since a backup, so that restoring it brings back no access and nobody who was erased.

use std::collections::{HashMap, HashSet};

use diesel::prelude::*;
use diesel::{delete, update};

use super::schema::{audit, links, memberships, people, sessions, tokens, workspaces};
use super::{Conn, Result, person};
use crate::domain::id::{ContactId, PersonId, WorkspaceId};
use crate::domain::role::Role;

/// The audit log's words for it.
pub const ERASED_CONTACT: &str = "Erased a contact";

/// Who has access now.
pub struct Present {
    workspaces: HashSet<WorkspaceId>,
    /// Of tokens, sessions and links.
    digests: HashSet<Vec<u8>>,
    roles: HashMap<(PersonId, WorkspaceId), Role>,
    passwords: Vec<(PersonId, Option<String>)>,
    pub erased: Vec<(WorkspaceId, ContactId)>,
}

pub fn present(c: &mut Conn) -> Result<Present> {
    let mut digests: Vec<Vec<u8>> = q!(c, tokens::table.select(tokens::digest).load(c))?;
    digests.extend(q!(c, sessions::table.select(sessions::digest).load::<Vec<u8>>(c))?);
    digests.extend(q!(c, links::table.select(links::digest).load::<Vec<u8>>(c))?);
    let erasures = audit::table.filter(audit::action.eq(ERASED_CONTACT)).select((audit::workspace_id, audit::detail));
    let erasures: Vec<(WorkspaceId, String)> = q!(c, erasures.load(c))?;
    Ok(Present {
        workspaces: q!(c, workspaces::table.select(workspaces::id).load(c))?.into_iter().collect(),
        digests: digests.into_iter().collect(),
        roles: roles(c)?.into_iter().collect(),
        passwords: q!(c, people::table.select((people::id, people::password)).load(c))?,
        erased: erasures.into_iter().filter_map(|(workspace, id)| Some((workspace, id.parse().ok()?))).collect(),
    })
}

/// In the restored database. It leaves the tokens and roles of a workspace alone that the present did not have.
pub fn revoke_again(c: &mut Conn, present: &Present) -> Result<()> {
    let own = tokens::workspace_id.eq_any(&present.workspaces);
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
    for (key @ (id, workspace), role) in roles(c)?.into_iter().filter(|((_, it), _)| present.workspaces.contains(it)) {
        person::set_role(c, workspace, id, present.roles.get(&key).map(|today| role.min(*today)))?;
    }
    for (id, password) in &present.passwords {
        q!(c, update(people::table.find(id)).set(people::password.eq(password)).execute(c))?;
    }
    Ok(())
}

fn roles(c: &mut Conn) -> Result<Vec<((PersonId, WorkspaceId), Role)>> {
    Ok(q!(c, memberships::table.select(((memberships::person_id, memberships::workspace_id), memberships::role)).load(c))?)
}
