//! What came in and got no answer: automatic mail, and signed payloads that no adapter could read.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Page, Paging};
use crate::actions::Actor;
use crate::domain::attachment::FileKey;
use crate::domain::clock::Timestamp;
use crate::domain::id::HeldId;
use crate::domain::role::Role;
use crate::store;
use crate::store::held::Held;
use crate::web::Site;
use crate::web::download::download;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub struct One {
    id: HeldId,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct HeldView {
    id: HeldId,
    channel: Option<String>,
    reason: String,
    sender: Option<String>,
    summary: String,
    created_at: Timestamp,
}

pub(super) async fn list(actor: Actor, paging: Query<Paging<HeldId>>, site: Data<Site>) -> HttpResult<Json<Page<HeldView>>> {
    let (workspace, before, most) = (actor.acting_as(Role::Agent)?, paging.cursor, paging.wanted());
    let found = site.gateway.store.read(move |c| store::held::page(c, workspace, before, most)).await?;
    let view = |Held { id, channel_id, reason, sender, summary, created_at, .. }| {
        let channel = site.gateway.catalog.channel(workspace, channel_id).map(|channel| channel.key.clone());
        HeldView { id, channel, reason, sender, summary, created_at }
    };
    Ok(paging.page(found.into_iter().map(view).collect(), |last| last.id))
}

pub async fn original(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let (workspace, id) = (actor.acting_as(Role::Agent)?, one.id);
    let held = site.gateway.store.read(move |c| store::held::find(c, workspace, id)).await?.ok_or_else(HttpError::not_found)?;
    let is_mail = site.gateway.catalog.channel(workspace, held.channel_id).is_some_and(|channel| channel.is_mail());
    download(&site, workspace, &FileKey(held.file), Some(if is_mail { "original.eml" } else { "original.json" }), None).await
}
