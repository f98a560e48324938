//! What came in and got no answer: automatic mail, and signed payloads that no adapter could read.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Page, Paging};
use crate::actions::{Actor, held};
use crate::domain::attachment::FileKey;
use crate::domain::clock::Timestamp;
use crate::domain::id::HeldId;
use crate::store::held::Held;
use crate::web::Site;
use crate::web::download::download;
use crate::web::error::HttpResult;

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
    let found = held::page(&site.gateway, &actor, paging.cursor, paging.wanted()).await?;
    let view = |Held { id, workspace_id, channel_id, reason, sender, summary, created_at, .. }| {
        let channel = site.gateway.catalog.channel(workspace_id, channel_id).map(|channel| channel.key.clone());
        HeldView { id, channel, reason, sender, summary, created_at }
    };
    Ok(paging.page(found.into_iter().map(view).collect(), |last| last.id))
}

pub async fn original(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let held = held::find(&site.gateway, &actor, one.id).await?;
    let workspace = held.workspace_id;
    let is_mail = site.gateway.catalog.channel(workspace, held.channel_id).is_some_and(|channel| channel.is_mail());
    download(&site, workspace, &FileKey(held.file), Some(if is_mail { "original.eml" } else { "original.json" }), None).await
}
