//! Authentic payloads that no adapter could read.

use actix_web::web::{Data, Json, Query};
use serde::Serialize;

use super::{Page, Paging};
use crate::actions::Actor;
use crate::domain::clock::Timestamp;
use crate::domain::id::PayloadId;
use crate::domain::role::Role;
use crate::store;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Serialize)]
pub(super) struct PayloadView {
    id: PayloadId,
    channel: Option<String>,
    body: String,
    created_at: Timestamp,
}

pub(super) async fn list(
    actor: Actor,
    paging: Query<Paging<PayloadId>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<PayloadView>>> {
    let (id, before, most) = (actor.acting_as(Role::Agent)?, paging.cursor, paging.wanted());
    let payloads = site.gateway.store.read(move |c| store::message::unreadable(c, id, before, most)).await?;
    let workspace = site.gateway.catalog.get(id);
    let views = payloads.into_iter().map(|payload| PayloadView {
        id: payload.id,
        channel: workspace.as_ref().and_then(|workspace| Some(workspace.channel(payload.channel)?.key.clone())),
        body: String::from_utf8_lossy(&payload.body).into_owned(),
        created_at: payload.created_at,
    });
    Ok(paging.page(views.collect(), |last| last.id))
}
