use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use channels::Template;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attachments::AttachmentView;
use super::conversations::{One, find};
use super::{Body, Page, Paging};
use crate::actions::Actor;
use crate::actions::compose::{self, Writing};
use crate::domain::clock::Timestamp;
use crate::domain::message::{Author, Delivery, Message};
use crate::store::outbox::Part;
use crate::store::{self, Conn};
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};
use crate::web::upload::Uploaded;

type Created = HttpResult<(Json<MessageView>, StatusCode)>;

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
    #[serde(default)]
    text: String,
    /// `name`, `language` and `values` of a WhatsApp template, which goes first.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    template: Option<Template>,
    /// Required, so that a note never reaches the customer by a slip.
    private: bool,
}

pub(super) async fn list(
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

pub(super) async fn write(actor: Actor, one: Path<One>, message: Body<NewMessage>, site: Data<Site>) -> Created {
    let NewMessage { text, template, private } = message.0;
    add(&actor, &one, Writing { text, template, files: Vec::new(), seen: None }, private, &site).await
}

pub(super) async fn write_with_files(actor: Actor, one: Path<One>, form: Uploaded, site: Data<Site>) -> Created {
    let private = form
        .field("private")
        .and_then(|it| it.parse().ok())
        .ok_or_else(|| HttpError::bad_request("set `private` to true or false"))?;
    let text = form.field("text").unwrap_or_default().to_owned();
    add(&actor, &one, Writing { text, template: None, files: form.files, seen: None }, private, &site).await
}

async fn add(actor: &Actor, one: &One, writing: Writing, private: bool, site: &Site) -> Created {
    let message = if private {
        compose::add_note(&site.gateway, actor, one.id, writing).await?
    } else {
        compose::reply(&site.gateway, actor, one.id, writing).await?
    };
    Ok((Json(message_view(message, &[])), StatusCode::CREATED))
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
