//! What a person can do, one function each. The API and the command line both call these.

pub mod apply;
pub mod channel;
pub mod conversation;
pub mod export;
pub mod file;
pub mod sample;
pub mod test;
pub mod token;

use crate::domain::id::WorkspaceId;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::gateway::Gateway;
use crate::store;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this needs the role `{0}`")]
    Forbidden(Role),
    #[error("there is no {0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("the text is longer than {0} characters")]
    TooLong(usize),
    #[error("{0}")]
    Conflict(&'static str),
    #[error(transparent)]
    Setup(#[from] Problem),
    #[error(transparent)]
    Store(#[from] store::Error),
}

/// Someone who has proved to belong to a workspace.
#[derive(Debug, Clone)]
pub struct Actor {
    workspace: WorkspaceId,
    role: Role,
    id: String,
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
        Ok(Self { workspace: found.id, role: Role::Owner, id: "operator".to_owned() })
    }

    /// The workspace, if the role is high enough.
    pub fn acting_as(&self, role: Role) -> Result<WorkspaceId> {
        if self.role >= role { Ok(self.workspace) } else { Err(Error::Forbidden(role)) }
    }
}

/// For whatever a customer or a person types.
pub fn check_text(gateway: &Gateway, text: &str) -> Result<()> {
    let most = gateway.limits.message_characters;
    if text.trim().is_empty() {
        return Err(Error::Invalid("the text is empty".to_owned()));
    }
    if text.chars().nth(most).is_some() { Err(Error::TooLong(most)) } else { Ok(()) }
}
