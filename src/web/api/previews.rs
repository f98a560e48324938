use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::Serialize;

use super::teams::{One, Owned};
use super::{Body, Done, Page};
use crate::actions::Actor;
use crate::actions::preview::{self as action, NewPreview, Remark};
use crate::domain::id::PreviewId;
use crate::store::preview::Preview;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Serialize, JsonSchema)]
pub(super) struct Created {
    #[serde(flatten)]
    preview: Preview,
    /// It is shown only now.
    link: String,
}

pub(super) async fn list(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<Preview>>> {
    Ok(Page::whole(action::list(&site.gateway, &actor, &one.team).await?))
}

pub(super) async fn create(
    actor: Actor,
    one: Path<One>,
    new: Body<NewPreview>,
    site: Data<Site>,
) -> HttpResult<(Json<Created>, StatusCode)> {
    let (preview, path) = action::create(&site.gateway, &actor, &one.team, new.0).await?;
    Ok((Json(Created { preview, link: site.gateway.link_to(&path) }), StatusCode::CREATED))
}

pub(super) async fn revoke(actor: Actor, one: Path<Owned<PreviewId>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::revoke(&site.gateway, &actor, &one.team, one.id).await.map(|()| Done)?)
}

pub(super) async fn feedback(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<Remark>>> {
    Ok(Page::whole(action::feedback(&site.gateway, &actor, &one.team).await?))
}
