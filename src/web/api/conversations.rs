use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attachments::AttachmentView;
use super::{Body, Page, Paging};
use crate::actions::{Actor, conversation as action};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::ConversationId;
use crate::domain::message::{Author, Delivery, Message};
use crate::domain::role::Role;
use crate::store::outbox::Part;
use crate::store::{self, Conn};
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub(super) struct One {
    id: ConversationId,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ConversationView {
    id: ConversationId,
    channel: Option<String>,
    status: Status,
    undelivered: bool,
    consultations: usize,
    created_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct MessageView {
    seq: i64,
    author: Author,
    author_id: Option<String>,
    private: bool,
    edit: bool,
    verified: bool,
    text: String,
    attachments: Vec<AttachmentView>,
    created_at: Timestamp,
    /// One for each message that the platform gets.
    parts: Vec<PartView>,
}

#[derive(Serialize, JsonSchema)]
struct PartView {
    /// Whether it only asks the customer to write again.
    template: bool,
    delivery: Delivery,
    error: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewMessage {
    text: String,
    /// Required, so that a note never reaches the customer by a slip.
    private: bool,
}

pub(super) async fn list(
    actor: Actor,
    paging: Query<Paging<ConversationId>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<ConversationView>>> {
    let (workspace, before, most) = (actor.acting_as(Role::Agent)?, paging.cursor, paging.wanted());
    let found = site.gateway.store.read(move |c| store::conversation::page(c, workspace, before, most)).await?;
    Ok(paging.page(found.iter().map(|each| view(&site, each)).collect(), |last| last.id))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<ConversationView>> {
    Ok(Json(view(&site, &find(&actor, &one, &site).await?)))
}

pub(super) async fn messages(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<i64>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<MessageView>>> {
    let (conversation, before, most) = (find(&actor, &one, &site).await?, paging.cursor, paging.wanted());
    let load = move |c: &mut Conn| {
        let messages = store::message::page(c, &conversation, before, most)?;
        let [first, last] = [messages.last(), messages.first()].map(|message| message.map_or(0, |message| message.seq));
        Ok((store::outbox::of_messages(c, &conversation, first, last)?, messages))
    };
    let (parts, messages) = site.gateway.store.read(load).await?;
    Ok(paging.page(messages.into_iter().map(|message| message_view(message, &parts)).collect(), |last| last.seq))
}

pub(super) async fn write(
    actor: Actor,
    one: Path<One>,
    message: Body<NewMessage>,
    site: Data<Site>,
) -> HttpResult<(Json<MessageView>, StatusCode)> {
    let message = match message.0 {
        NewMessage { text, private: true } => action::add_note(&site.gateway, &actor, one.id, text).await?,
        NewMessage { text, private: false } => action::reply(&site.gateway, &actor, one.id, text).await?,
    };
    Ok((Json(message_view(message, &[])), StatusCode::CREATED))
}

pub(super) async fn take_over(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<ConversationView>> {
    Ok(Json(view(&site, &action::take_over(&site.gateway, &actor, one.id).await?)))
}

pub(super) async fn hand_back(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<ConversationView>> {
    Ok(Json(view(&site, &action::hand_back(&site.gateway, &actor, one.id).await?)))
}

pub(super) async fn resolve(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<ConversationView>> {
    Ok(Json(view(&site, &action::resolve(&site.gateway, &actor, one.id).await?)))
}

pub(super) async fn find(actor: &Actor, one: &One, site: &Site) -> HttpResult<Conversation> {
    let (workspace, id) = (actor.acting_as(Role::Agent)?, one.id);
    site.gateway.store.read(move |c| store::conversation::find(c, workspace, id)).await?.ok_or_else(HttpError::not_found)
}

fn view(site: &Site, conversation: &Conversation) -> ConversationView {
    let Conversation { id, undelivered, consultations, created_at, .. } = *conversation;
    let workspace = site.gateway.catalog.get(conversation.workspace);
    let channel = workspace.zip(conversation.channel).and_then(|(workspace, id)| Some(workspace.channel(id)?.key.clone()));
    ConversationView {
        id,
        channel,
        status: conversation.status(site.gateway.clock.now()),
        undelivered,
        consultations,
        created_at,
    }
}

fn message_view(
    Message { seq, author, author_id, private, edited_at, verified, text, attachments, created_at }: Message,
    parts: &[Part],
) -> MessageView {
    let parts = parts.iter().filter(|part| part.seq == seq).map(|part| PartView {
        template: part.part == Part::TEMPLATE,
        delivery: part.delivery,
        error: part.error.clone(),
    });
    let (edit, attachments) = (edited_at.is_some(), attachments.0.into_iter().map(Into::into).collect());
    MessageView { seq, author, author_id, private, edit, verified, text, attachments, created_at, parts: parts.collect() }
}
