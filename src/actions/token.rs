use std::sync::Arc;

use super::{Actor, Error, Result, audit};
use crate::domain::id::TokenId;
use crate::domain::person;
use crate::domain::role::Role;
use crate::domain::vault::{digest, random_token};
use crate::gateway::{Gateway, Tx};
use crate::store;
use crate::store::token::Token;

/// The token is shown this once.
pub async fn create(gateway: &Arc<Gateway>, actor: &Actor, role: Role, name: &str) -> Result<String> {
    let (workspace_id, name) = (actor.acting_as(role.max(Role::Admin))?, person::name("name", name)?);
    let (secret, actor) = (format!("sotto_{}", random_token()), actor.clone());
    let (digest, id) = (digest(&secret), TokenId::generate());
    let create = move |tx: &mut Tx<'_>| {
        audit::record(tx, &actor, "Created a token", format!("{name}, as {role}"))?;
        let token = Token { digest, id, workspace_id, role, name, made_by: actor.person, created_at: tx.now };
        store::token::insert(tx.c, &token).map_err(Error::from)
    };
    gateway.change(create).await.map(|()| secret)
}

pub async fn list(gateway: &Gateway, actor: &Actor) -> Result<Vec<Token>> {
    let workspace = actor.acting_as(Role::Admin)?;
    Ok(gateway.store.read(move |c| store::token::all(c, workspace)).await?)
}

pub async fn revoke(gateway: &Arc<Gateway>, actor: &Actor, id: TokenId) -> Result<()> {
    let token = list(gateway, actor).await?.into_iter().find(|token| token.id == id);
    let (token, actor) = (token.ok_or_else(|| Error::NotFound("such token".to_owned()))?, actor.clone());
    actor.acting_as(token.role)?;
    gateway.change(move |tx| revoke_in(tx, &actor, token)).await
}

pub(super) fn revoke_in(tx: &mut Tx<'_>, actor: &Actor, token: Token) -> Result<()> {
    store::token::remove(tx.c, &token)?;
    audit::record(tx, actor, "Revoked a token", token.name)
}

pub async fn authenticate(gateway: &Gateway, secret: &str) -> Result<Option<Actor>> {
    let digest = digest(secret);
    let token = gateway.store.read(move |c| store::token::find(c, &digest)).await?;
    Ok(token.map(|Token { id, workspace_id, role, name, made_by, .. }| Actor {
        workspace: workspace_id,
        role,
        id: id.to_string(),
        name: format!("The token “{name}”"),
        called: format!("“{name}”"),
        person: made_by,
    }))
}
