use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::{self, Actor};
use crate::domain::clock::Timestamp;
use crate::domain::id::{LinkId, PersonId};
use crate::domain::role::Role;
use crate::store::link::Link;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize)]
pub(super) struct One<Id> {
    pub id: Id,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct PersonView {
    id: PersonId,
    name: String,
    email: String,
    role: Role,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct InvitationView {
    id: LinkId,
    email: String,
    role: Role,
    expires_at: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewRole {
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewInvitation {
    email: String,
    role: Role,
    /// The one that they join, if not the default.
    team: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Invited {
    /// Only a path where the gateway has no public address.
    link: String,
    mailed: bool,
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<PersonView>>> {
    let members = actions::people::members(&site.gateway, &actor).await?.into_iter().rev();
    Ok(Page::whole(members.map(|(person, role)| PersonView { id: person.id, name: person.name, email: person.email, role })))
}

pub(super) async fn set_role(actor: Actor, one: Path<One<PersonId>>, new: Body<NewRole>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::people::set_role(&site.gateway, &actor, one.id, Some(new.0.role)).await.map(|()| Done)?)
}

pub(super) async fn remove(actor: Actor, one: Path<One<PersonId>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::people::set_role(&site.gateway, &actor, one.id, None).await.map(|()| Done)?)
}

pub(super) async fn invitations(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<InvitationView>>> {
    let links = actions::people::invitations(&site.gateway, &actor).await?.into_iter();
    Ok(Page::whole(links.map(|Link { id, email, role, expires_at, .. }| InvitationView { id, email, role, expires_at })))
}

pub(super) async fn invite(
    actor: Actor,
    Body(new): Body<NewInvitation>,
    site: Data<Site>,
) -> HttpResult<(Json<Invited>, StatusCode)> {
    let path = actions::people::invite(&site.gateway, &actor, &new.email, new.role, new.team.as_deref()).await?;
    Ok((Json(Invited { link: site.gateway.link_to(&path), mailed: site.gateway.can_mail() }), StatusCode::CREATED))
}

pub(super) async fn withdraw(actor: Actor, one: Path<One<LinkId>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::people::withdraw(&site.gateway, &actor, one.id).await.map(|()| Done)?)
}
