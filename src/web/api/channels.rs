use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::channel::Standing;
use crate::actions::file::ChannelEntry;
use crate::actions::provider::Slot;
use crate::actions::{self, Actor};
use crate::domain::clock::Timestamp;
use crate::domain::health::Trouble;
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};
use channels::Finding;

#[derive(Deserialize)]
pub(super) struct One {
    channel: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ChannelView {
    key: String,
    kind: String,
    responder: Responder,
    active: bool,
    healthy: bool,
    troubles: Vec<Trouble>,
    last_conversation: Option<Timestamp>,
    /// Known where the gateway has a public address.
    webhook_url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FindingView {
    /// `good`, `advice` or `fault`.
    level: &'static str,
    text: String,
}

impl From<Finding> for FindingView {
    fn from(finding: Finding) -> Self {
        match finding {
            Finding::Good(text) => Self { level: "good", text },
            Finding::Advice(text) => Self { level: "advice", text },
            Finding::Fault(text) => Self { level: "fault", text },
        }
    }
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<ChannelView>>> {
    let workspace = actor.workspace(&site.gateway, Role::Agent)?;
    let view = |Standing { key, channel, troubles, last_conversation }| {
        let hooked = workspace.channels.get(&key).filter(|channel| channel.adapter.is_some());
        let webhook_url = hooked.and_then(|channel| site.gateway.hook_url(channel)).map(String::from);
        let (kind, responder, active) = (channel.kind, channel.responder, channel.active);
        ChannelView { key, kind, responder, active, healthy: troubles.is_empty(), troubles, last_conversation, webhook_url }
    };
    Ok(Page::whole(actions::channel::list(&site.gateway, &actor).await?.into_iter().map(view)))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<ChannelEntry>> {
    let channel = actor.workspace(&site.gateway, Role::Admin)?.setup.channels.get(&one.channel).cloned();
    Ok(Json(actions::export::channel(channel.ok_or_else(HttpError::not_found)?)))
}

pub(super) async fn save(
    actor: Actor,
    one: Path<One>,
    entry: Body<ChannelEntry>,
    site: Data<Site>,
) -> HttpResult<Json<ChannelEntry>> {
    actions::channel::save(&site.gateway, &actor, Slot::Key(one.channel.clone()), entry.0).await?;
    show(actor, one, site).await
}

pub(super) async fn remove(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(actions::channel::remove(&site.gateway, &actor, one.channel.clone()).await.map(|()| Done)?)
}

pub(super) async fn check(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<Page<FindingView>>> {
    let findings = actions::channel::check(&site.gateway, &actor, &one.channel).await?;
    Ok(Page::whole(findings.into_iter().map(FindingView::from)))
}
