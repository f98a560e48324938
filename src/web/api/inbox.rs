use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Done, Page};
use crate::actions::conversation::{self, Change};
use crate::actions::patch::Patch;
use crate::actions::{self, Actor, compose, inbox_settings};
use crate::domain::id::{ConversationId, PersonId};
use crate::domain::inbox::Inbox;
use crate::domain::role::Role;
use crate::gateway::webhook;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Chosen {
    ids: Vec<ConversationId>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Count {
    count: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Colleague {
    id: PersonId,
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TemplateView {
    name: String,
    language: String,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct WebhookSecret {
    secret: Option<String>,
}

pub(super) async fn hand_back(actor: Actor, chosen: Body<Chosen>, site: Data<Site>) -> HttpResult<Json<Count>> {
    Ok(Json(Count { count: conversation::apply_to_all(&site.gateway, &actor, &chosen.0.ids, &Change::HandBack).await? }))
}

pub(super) async fn resolve(actor: Actor, chosen: Body<Chosen>, site: Data<Site>) -> HttpResult<Json<Count>> {
    Ok(Json(Count {
        count: conversation::apply_to_all(&site.gateway, &actor, &chosen.0.ids, &Change::Resolve { seen: None }).await?,
    }))
}

pub(super) async fn pause(actor: Actor, site: Data<Site>) -> HttpResult<Done> {
    Ok(inbox_settings::pause(&site.gateway, &actor, true).await.map(|()| Done)?)
}

pub(super) async fn resume(actor: Actor, site: Data<Site>) -> HttpResult<Done> {
    Ok(inbox_settings::pause(&site.gateway, &actor, false).await.map(|()| Done)?)
}

pub(super) async fn settings(actor: Actor, site: Data<Site>) -> HttpResult<Json<Inbox>> {
    Ok(Json(actor.workspace(&site.gateway, Role::Admin)?.setup.inbox.clone()))
}

pub(super) async fn set_settings(actor: Actor, new: Body<Patch<Inbox>>, site: Data<Site>) -> HttpResult<Json<Inbox>> {
    inbox_settings::patch(&site.gateway, &actor, new.0).await?;
    settings(actor, site).await
}

pub(super) async fn webhook_secret(actor: Actor, site: Data<Site>) -> HttpResult<Json<WebhookSecret>> {
    Ok(Json(WebhookSecret { secret: webhook::secret(&site.gateway, &*actor.workspace(&site.gateway, Role::Admin)?) }))
}

pub(super) async fn assignees(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<Colleague>>> {
    Ok(Page::whole(actions::staffing::staff(&site.gateway, &actor).await?.into_iter().map(|(id, name)| Colleague { id, name })))
}

pub(super) async fn templates(
    actor: Actor,
    path: Path<(String, String)>,
    site: Data<Site>,
) -> HttpResult<Json<Page<TemplateView>>> {
    let offers = compose::templates(&site.gateway, &actor, &path.1).await?;
    Ok(Page::whole(offers.into_iter().map(|it| TemplateView { name: it.name, language: it.language, text: it.text })))
}
