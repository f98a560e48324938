//! What an edit of the set-up means for tickets.

use crate::domain::id::WorkspaceId;
use crate::domain::problem::Problem;
use crate::domain::setup::Setup;
use crate::domain::team::Team;
use crate::domain::ticket::team::new_identifier;
use crate::store::{self, Conn, Result};

/// Gives each team an identifier, and moves the default to the team that has just been marked.
pub fn complete(c: &mut Conn, workspace: WorkspaceId, before: &Setup, setup: &mut Setup) -> Result<()> {
    let mut taken = store::ticket::numbers::identifiers_in_use(c, workspace)?;
    taken.extend(before.teams.iter().chain(&setup.teams).map(|(key, it)| (it.tickets.identifier.clone(), key.clone())));
    let was_default = |key: &String| before.teams.get(key).is_some_and(|it| it.tickets.default);
    let has_new_default = setup.teams.iter().any(|(key, it)| it.tickets.default && !was_default(key));
    for (key, team) in &mut setup.teams {
        team.tickets.default &= !(team.archived || has_new_default && was_default(key));
        if team.tickets.identifier.is_empty() {
            let former = before.teams.get(key).map(|it| it.tickets.identifier.clone()).filter(|it| !it.is_empty());
            let is_taken = |wanted: &str| taken.iter().any(|(it, owner)| it == wanted && owner != key);
            team.tickets.identifier = former.unwrap_or_else(|| new_identifier(team.name.as_ref().unwrap_or(key), is_taken));
            taken.push((team.tickets.identifier.clone(), key.clone()));
        }
    }
    // A new team must not become the default by the order of the keys.
    let former = before.default_team().filter(|key| setup.open_teams().any(|(open, _)| open == *key));
    if setup.teams.values().all(|it| !it.tickets.default)
        && let Some(team) = former.or(setup.default_team()).cloned().and_then(|key| setup.teams.get_mut(&key))
    {
        team.tickets.default = true;
    }
    Ok(())
}

pub fn follow<E: From<store::Error> + From<Problem>>(
    c: &mut Conn,
    workspace: WorkspaceId,
    before: &Setup,
    after: &Setup,
) -> std::result::Result<(), E> {
    let in_use = store::ticket::numbers::identifiers_in_use(c, workspace)?;
    for (key, team) in &after.teams {
        let (old, identifier) = (before.teams.get(key), &team.tickets.identifier);
        if team.archived && old.is_some_and(|old| old.archived && *old != Team { revision: old.revision, ..team.clone() }) {
            return Err(Problem::at("archived", "this team is archived; restore it first").within("teams", key).into());
        }
        if in_use.iter().any(|(it, owner)| it == identifier && owner != key) {
            let why = format!("another team's tickets still open by {identifier}; choose another");
            return Err(Problem::at("identifier", why).under("tickets").within("teams", key).into());
        }
        if old.is_none_or(|old| old.tickets.identifier != *identifier) {
            store::ticket::numbers::give_identifier(c, workspace, identifier, key)?;
        }
    }
    for key in before.teams.keys().filter(|key| !after.teams.contains_key(*key)) {
        if store::ticket::team_has_any(c, workspace, key)? {
            return Err(Problem::at("tickets", "this team has tickets; move them, or archive the team")
                .within("teams", key)
                .into());
        }
        store::staffing::forget_team(c, workspace, key)?;
    }
    for (gone, _) in before.assignees(&[]).filter(|(old, _)| after.assignees(&[]).all(|(it, _)| it != *old)) {
        store::ticket::unassign(c, workspace, &gone)?;
    }
    Ok(())
}
