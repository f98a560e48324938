use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::Deserialize;

use super::teams::{One, Owned};
use super::{Body, Done, Page, Paging};
use crate::actions::import::Imported;
use crate::actions::{Actor, case as action};
use crate::domain::case::TestCase;
use crate::domain::id::{CaseId, ConversationId};
use crate::store::case::SavedCase;
use crate::web::Site;
use crate::web::error::HttpResult;
use crate::web::upload::Uploaded;

type Created = HttpResult<(Json<SavedCase>, StatusCode)>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Origin {
    /// A customer's, or a test.
    conversation: ConversationId,
    /// Left out, its first words.
    name: Option<String>,
}

pub(super) async fn list(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<CaseId>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<SavedCase>>> {
    Ok(paging.page(action::list(&site.gateway, &actor, &one.team, paging.cursor, paging.wanted()).await?, |last| last.id))
}

pub(super) async fn create(actor: Actor, one: Path<One>, case: Body<TestCase>, site: Data<Site>) -> Created {
    Ok((Json(action::save(&site.gateway, &actor, &one.team, None, None, case.0).await?), StatusCode::CREATED))
}

pub(super) async fn from_conversation(actor: Actor, one: Path<One>, Body(origin): Body<Origin>, site: Data<Site>) -> Created {
    let mut case = action::from_conversation(&site.gateway, &actor, &one.team, origin.conversation).await?;
    case.name = origin.name.unwrap_or(case.name);
    Ok((Json(action::save(&site.gateway, &actor, &one.team, None, Some(origin.conversation), case).await?), StatusCode::CREATED))
}

pub(super) async fn replace(
    actor: Actor,
    one: Path<Owned<CaseId>>,
    case: Body<TestCase>,
    site: Data<Site>,
) -> HttpResult<Json<SavedCase>> {
    action::save(&site.gateway, &actor, &one.team, Some(one.id), None, case.0).await?;
    Ok(Json(action::find(&site.gateway, &actor, &one.team, one.id).await?))
}

pub(super) async fn remove(actor: Actor, one: Path<Owned<CaseId>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::remove(&site.gateway, &actor, &one.team, one.id).await.map(|()| Done)?)
}

pub(super) async fn import(actor: Actor, one: Path<One>, form: Uploaded, site: Data<Site>) -> HttpResult<Json<Imported>> {
    Ok(Json(action::import(&site.gateway, &actor, &one.team, form.only_file()?).await?))
}
