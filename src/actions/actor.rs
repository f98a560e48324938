use std::sync::Arc;

use super::{Error, Result};
use crate::domain::id::{PersonId, WorkspaceId};
use crate::domain::receipt::Receipt;
use crate::domain::role::Role;
use crate::domain::room::floor::Asker;
use crate::gateway::Gateway;
use crate::gateway::catalog::Workspace;
use crate::store::person::Person;
use crate::store::{self, Conn};

/// No agent can have it as its key.
const OPERATOR: &str = "(operator)";

/// Someone who has proved to belong to a workspace.
#[derive(Debug, Clone)]
pub struct Actor {
    pub(super) workspace: WorkspaceId,
    pub(super) role: Role,
    pub(super) id: String,
    /// For the audit log.
    pub(super) name: String,
    /// For colleagues.
    pub(super) called: String,
    /// They themselves, or whoever made their token.
    pub(super) person: Option<PersonId>,
}

impl Actor {
    /// Whoever can open the database can do anything.
    pub async fn operator(gateway: &Gateway, slug: &str) -> Result<Self> {
        let workspaces = gateway.store.read(store::workspace::all).await?;
        let found = workspaces.iter().find(|workspace| workspace.slug == slug).ok_or_else(|| {
            let known: Vec<_> = workspaces.iter().map(|workspace| format!("`{}`", workspace.slug)).collect();
            let mend =
                if known.is_empty() { "`sotto apply` makes one".to_owned() } else { format!("use {}", known.join(" or ")) };
            Error::NotFound(format!("workspace `{slug}`; {mend}"))
        })?;
        Ok(Self::operator_of(found.id))
    }

    pub(super) fn operator_of(workspace: WorkspaceId) -> Self {
        let name = "The operator".to_owned();
        Self { workspace, role: Role::Owner, id: OPERATOR.to_owned(), called: name.clone(), name, person: None }
    }

    pub(super) fn of(person: &Person, workspace: WorkspaceId, role: Role) -> Self {
        let name = format!("{} ({})", person.name, person.email);
        Self { workspace, role, id: person.id.to_string(), name, called: person.name.clone(), person: Some(person.id) }
    }

    /// For a service that has proved an address. None unless it is a member's.
    pub async fn with_email(gateway: &Gateway, workspace: WorkspaceId, email: &str) -> store::Result<Option<Self>> {
        let (email, members) =
            (email.trim().to_lowercase(), gateway.store.read(move |c| store::person::members(c, workspace)).await?);
        Ok(members.iter().find(|(person, _)| person.email == email).map(|(person, role)| Self::of(person, workspace, *role)))
    }

    pub fn asker(&self) -> Asker {
        let Self { role, id, name, called, person, .. } = self.clone();
        Asker { id, name, called, role, person }
    }

    /// With no more of a role than they have now.
    pub(super) async fn asking(
        gateway: &Gateway,
        workspace: WorkspaceId,
        Asker { id, name, called, role, person }: Asker,
    ) -> Result<Self> {
        let key = id.clone();
        let load = move |c: &mut Conn| {
            let members = store::person::members(c, workspace)?.into_iter().map(|(it, role)| (it.id.to_string(), role));
            let tokens = store::token::all(c, workspace)?.into_iter().map(|it| (it.id.to_string(), it.role));
            Ok(members.chain(tokens).find(|(id, _)| *id == key).map(|(_, role)| role))
        };
        let today = gateway.store.read(load).await?.ok_or(Error::Forbidden(Role::Agent))?;
        Ok(Self { workspace, role: role.min(today), id, name: format!("{name}, through an agent"), called, person })
    }

    pub(super) fn is_operator(&self) -> bool {
        self.id == OPERATOR
    }

    /// None for a token.
    pub fn in_person(&self) -> Option<PersonId> {
        self.id.parse().ok()
    }

    pub fn is(&self, role: Role) -> bool {
        self.role >= role
    }

    /// A provider's own words may tell of its account, so only admins read them.
    pub(super) fn redact(&self, receipts: &mut [Receipt]) {
        receipts.iter_mut().filter(|_| !self.is(Role::Admin)).for_each(Receipt::hide_errors);
    }

    /// The workspace, if the role is high enough.
    pub fn acting_as(&self, role: Role) -> Result<WorkspaceId> {
        if self.is(role) { Ok(self.workspace) } else { Err(Error::Forbidden(role)) }
    }

    /// As [`Self::acting_as`], with the workspace's set-up.
    pub fn workspace(&self, gateway: &Gateway, role: Role) -> Result<Arc<Workspace>> {
        gateway.catalog.get(self.acting_as(role)?).ok_or_else(|| Error::NotFound("such workspace".to_owned()))
    }
}
