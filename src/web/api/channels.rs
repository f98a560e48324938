use actix_web::web::{Data, Json, Path};
use channels::Finding;
use serde::{Deserialize, Serialize};

use super::Page;
use crate::actions::{self, Actor};
use crate::domain::health::Trouble;
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::store;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub(super) struct One {
    channel: String,
}

#[derive(Serialize)]
pub(super) struct ChannelView {
    key: String,
    kind: String,
    responder: Responder,
    healthy: bool,
    troubles: Vec<Trouble>,
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<ChannelView>>> {
    let id = actor.acting_as(Role::Agent)?;
    let workspace = site.gateway.catalog.get(id).ok_or_else(HttpError::not_found)?;
    let all = site.gateway.store.read(move |c| store::channel::troubles(c, id)).await?;
    let views = workspace.setup.channels.iter().map(|(key, channel)| {
        let troubles: Vec<_> = all.iter().filter(|(id, _)| *id == channel.id).map(|(_, trouble)| trouble.clone()).collect();
        let (kind, responder) = (channel.kind.clone(), channel.responder.clone());
        ChannelView { key: key.clone(), kind, responder, healthy: troubles.is_empty(), troubles }
    });
    Ok(Json(Page { items: views.collect(), next: None }))
}

pub(super) async fn check(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<Finding>>> {
    Ok(Json(Page { items: actions::channel::check(&site.gateway, &actor, &one.channel).await?, next: None }))
}
