use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conversations::{ConversationView, view};
use super::{Body, Done, Page, Paging};
use crate::actions::contact::{self as action, Card, Details};
use crate::actions::import::Imported;
use crate::actions::{self, Actor};
use crate::domain::id::ContactId;
use crate::store::directory::Profile;
use crate::web::Site;
use crate::web::error::HttpResult;
use crate::web::upload::Uploaded;

#[derive(Deserialize)]
pub struct One {
    id: ContactId,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Wanted {
    /// Part of a name, an address or a number.
    q: Option<String>,
    cursor: Option<ContactId>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Other {
    other: ContactId,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ContactView {
    #[serde(flatten)]
    profile: Profile,
    conversations: Vec<ConversationView>,
}

pub(super) async fn list(actor: Actor, wanted: Query<Wanted>, site: Data<Site>) -> HttpResult<Json<Page<Profile>>> {
    let Wanted { q, cursor, limit } = wanted.0;
    let paging = Paging { cursor, limit };
    Ok(paging.page(action::list(&site.gateway, &actor, &q.unwrap_or_default(), cursor, paging.wanted()).await?, |last| last.id))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<ContactView>> {
    let Card { profile, conversations, .. } = action::show(&site.gateway, &actor, one.id).await?;
    Ok(Json(ContactView { profile, conversations: conversations.into_iter().map(|row| view(&site, row)).collect() }))
}

pub(super) async fn edit(actor: Actor, one: Path<One>, details: Body<Details>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::edit(&site.gateway, &actor, one.id, details.0).await.map(|()| Done)?)
}

pub(super) async fn merge(actor: Actor, one: Path<One>, with: Body<Other>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::merge(&site.gateway, &actor, one.id, with.0.other).await.map(|()| Done)?)
}

pub(super) async fn block(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::block(&site.gateway, &actor, one.id, true).await.map(|()| Done)?)
}

pub(super) async fn unblock(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::block(&site.gateway, &actor, one.id, false).await.map(|()| Done)?)
}

pub(super) async fn erase(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::erase(&site.gateway, &actor, one.id).await.map(|()| Done)?)
}

pub async fn export(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let (whole, name) =
        (action::export(&site.gateway, &actor, one.id).await?, ContentDisposition::attachment(format!("{}.json", one.id)));
    Ok(HttpResponse::Ok().content_type("application/json").insert_header(name).body(format!("{whole:#}")))
}

pub(super) async fn import(actor: Actor, form: Uploaded, site: Data<Site>) -> HttpResult<Json<Imported>> {
    Ok(Json(actions::import::contacts(&site.gateway, &actor, form.only_file()?).await?))
}
