use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::people::One;
use super::{Body, Done, Page, Paging};
use crate::actions::{self, Actor};
use crate::domain::clock::Timestamp;
use crate::domain::id::{AuditId, TokenId};
use crate::domain::role::Role;
use crate::domain::setup::Gates;
use crate::store::audit::Entry;
use crate::store::token::Token;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Serialize, JsonSchema)]
pub(super) struct WorkspaceView {
    slug: String,
    name: String,
    gates: Gates,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewName {
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TokenView {
    id: TokenId,
    name: String,
    role: Role,
    created_at: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewToken {
    name: String,
    role: Role,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct CreatedToken {
    /// It is shown this once.
    token: String,
}

pub(super) async fn show(actor: Actor, site: Data<Site>) -> HttpResult<Json<WorkspaceView>> {
    Ok(view(&*actor.workspace(&site.gateway, Role::Agent)?))
}

pub(super) async fn rename(actor: Actor, new: Body<NewName>, site: Data<Site>) -> HttpResult<Json<WorkspaceView>> {
    actions::workspace::rename(&site.gateway, &actor, &new.0.name).await?;
    show(actor, site).await
}

pub(super) async fn create(actor: Actor, new: Body<NewName>, site: Data<Site>) -> HttpResult<(Json<WorkspaceView>, StatusCode)> {
    let slug = actions::workspace::create(&site.gateway, &actor, &new.0.name).await?;
    Ok((view(&*site.gateway.catalog.find(&slug).ok_or_else(HttpError::not_found)?), StatusCode::CREATED))
}

fn view(workspace: &crate::gateway::catalog::Workspace) -> Json<WorkspaceView> {
    Json(WorkspaceView { slug: workspace.slug.clone(), name: workspace.name.clone(), gates: workspace.setup.gates.clone() })
}

pub(super) async fn tokens(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<TokenView>>> {
    let tokens = actions::token::list(&site.gateway, &actor).await?.into_iter();
    Ok(Page::whole(tokens.map(|Token { id, name, role, created_at, .. }| TokenView { id, name, role, created_at })))
}

pub(super) async fn create_token(
    actor: Actor,
    Body(new): Body<NewToken>,
    site: Data<Site>,
) -> HttpResult<(Json<CreatedToken>, StatusCode)> {
    let token = actions::token::create(&site.gateway, &actor, new.role, &new.name).await?;
    Ok((Json(CreatedToken { token }), StatusCode::CREATED))
}

pub(super) async fn revoke_token(actor: Actor, one: Path<One<TokenId>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::token::revoke(&site.gateway, &actor, one.id).await.map(|()| Done)?)
}

pub(super) async fn audit(actor: Actor, paging: Query<Paging<AuditId>>, site: Data<Site>) -> HttpResult<Json<Page<Entry>>> {
    Ok(paging.page(actions::audit::page(&site.gateway, &actor, paging.cursor, paging.wanted()).await?, |last| last.id))
}
