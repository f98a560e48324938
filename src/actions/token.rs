use super::{Actor, Result};
use crate::domain::id::TokenId;
use crate::domain::role::Role;
use crate::domain::vault::{digest, random_token};
use crate::gateway::Gateway;
use crate::store;
use crate::store::token::Token;

/// The token is shown this once.
pub async fn create(gateway: &Gateway, actor: &Actor, role: Role) -> Result<String> {
    let workspace_id = actor.acting_as(role.max(Role::Admin))?;
    let secret = format!("sotto_{}", random_token());
    let token = Token { digest: digest(&secret), id: TokenId::generate(), workspace_id, role, created_at: gateway.clock.now() };
    gateway.store.write(move |c| store::token::insert(c, &token)).await?;
    Ok(secret)
}

pub async fn authenticate(gateway: &Gateway, secret: &str) -> Result<Option<Actor>> {
    let digest = digest(secret);
    let token = gateway.store.read(move |c| store::token::find(c, &digest)).await?;
    Ok(token.map(|token| Actor { workspace: token.workspace_id, role: token.role, id: token.id.to_string() }))
}
