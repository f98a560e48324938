//! Sources, imports, gaps and corrections.

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::Deserialize;

use super::agents::{self, AgentView, One};
use super::{Body, Done, Page};
use crate::actions::correction::{self, Correction, Grounds};
use crate::actions::gap::{self, Filling, Group};
use crate::actions::{self, Actor, knowledge as action};
use crate::domain::id::{ConversationId, GapId};
use crate::domain::knowledge::{self, Embedding, Import};
use crate::domain::plan::Model;
use crate::domain::role::Role;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};
use crate::web::upload::Uploaded;

type Begun = HttpResult<(Json<Page<Import>>, StatusCode)>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Article {
    name: String,
    /// Markdown, or CSV where the name ends in `.csv`.
    text: String,
    /// Left out, it stays as it is, and a new article is public.
    internal: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Named {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Marked {
    name: String,
    internal: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSite {
    /// Of a help centre, or of its sitemap.
    url: String,
    /// 24 unless given, and 0 for never.
    refresh_hours: Option<u32>,
    /// Left out, it stays as it is, and a new site is public.
    internal: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EmbeddingModel {
    /// `PROVIDER/MODEL`, or null.
    model: Option<Model>,
}

#[derive(Deserialize)]
pub(super) struct OneGap {
    id: GapId,
}

#[derive(Deserialize)]
pub(super) struct OneReply {
    id: ConversationId,
    seq: i64,
}

pub(super) async fn save_article(
    actor: Actor,
    one: Path<One>,
    Body(it): Body<Article>,
    site: Data<Site>,
) -> HttpResult<Json<AgentView>> {
    action::save_article(&site.gateway, &actor, one.agent.clone(), &it.name, it.text, it.internal).await?;
    agents::show(actor, one, site).await
}

pub(super) async fn mark(actor: Actor, one: Path<One>, Body(it): Body<Marked>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::set_internal(&site.gateway, &actor, one.agent.clone(), it.name, it.internal).await.map(|()| Done)?)
}

pub(super) async fn remove(actor: Actor, one: Path<One>, source: Query<Named>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove(&site.gateway, &actor, one.agent.clone(), source.0.name).await.map(|()| Done)?)
}

pub(super) async fn upload(actor: Actor, one: Path<One>, form: Uploaded, site: Data<Site>) -> Begun {
    let internal = form.field("internal").and_then(|it| it.parse().ok());
    let internal = internal
        .ok_or_else(|| HttpError::bad_request("set the field `internal` to true, or to false if customers may read it"))?;
    Ok((Page::whole(action::upload(&site.gateway, &actor, one.agent.clone(), form.files, internal).await?), StatusCode::CREATED))
}

pub(super) async fn add_site(actor: Actor, one: Path<One>, Body(it): Body<NewSite>, site: Data<Site>) -> Begun {
    let wanted = knowledge::Site::new(&it.url, it.refresh_hours).map_err(actions::Error::from)?;
    Ok((Page::whole(action::add_site(&site.gateway, &actor, one.agent.clone(), wanted, it.internal).await?), StatusCode::CREATED))
}

pub(super) async fn imports(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<Import>>> {
    Ok(Page::whole(action::imports(&site.gateway, &actor).await?.into_iter().rev()))
}

pub(super) async fn embedding(actor: Actor, site: Data<Site>) -> HttpResult<Json<Embedding>> {
    Ok(Json(actor.workspace(&site.gateway, Role::Admin)?.setup.embedding.clone()))
}

pub(super) async fn set_embedding(actor: Actor, Body(it): Body<EmbeddingModel>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::set_embedding_model(&site.gateway, &actor, it.model).await.map(|()| Done)?)
}

pub(super) async fn gaps(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<Group>>> {
    Ok(Page::whole(gap::list(&site.gateway, &actor).await?))
}

pub(super) async fn fill_gap(actor: Actor, one: Path<OneGap>, filling: Body<Filling>, site: Data<Site>) -> HttpResult<Done> {
    Ok(gap::fill(&site.gateway, &actor, one.id, filling.0).await.map(|()| Done)?)
}

pub(super) async fn dismiss_gap(actor: Actor, one: Path<OneGap>, site: Data<Site>) -> HttpResult<Done> {
    Ok(gap::dismiss(&site.gateway, &actor, one.id).await.map(|()| Done)?)
}

pub(super) async fn grounds(actor: Actor, one: Path<OneReply>, site: Data<Site>) -> HttpResult<Json<Grounds>> {
    Ok(Json(correction::grounds(&site.gateway, &actor, one.id, one.seq).await?))
}

pub(super) async fn correct(actor: Actor, one: Path<OneReply>, it: Body<Correction>, site: Data<Site>) -> HttpResult<Done> {
    Ok(correction::correct(&site.gateway, &actor, one.id, one.seq, it.0).await.map(|()| Done)?)
}
