use actix_web::HttpResponse;
use actix_web::web::{Data, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conversations::{One, find};
use crate::actions::Actor;
use crate::domain::attachment::{Attachment, MediaKind};
use crate::domain::id::WorkspaceId;
use crate::domain::message::Message;
use crate::store;
use crate::web::Site;
use crate::web::download::download;
use crate::web::error::{HttpError, HttpResult};

#[derive(Deserialize)]
pub struct Place {
    seq: i64,
    index: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AttachmentView {
    #[schemars(with = "String")]
    kind: MediaKind,
    name: Option<String>,
    mime: Option<String>,
    bytes: Option<usize>,
    transcript: Option<String>,
    problem: Option<String>,
}

impl From<Attachment> for AttachmentView {
    fn from(Attachment { kind, name, mime, bytes, transcript, problem, .. }: Attachment) -> Self {
        Self { kind, name, mime, bytes, transcript, problem }
    }
}

pub async fn show(actor: Actor, one: Path<One>, place: Path<Place>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let (conversation, seq) = (find(&actor, &one, &site).await?, place.seq);
    let message = site.gateway.store.read(move |c| store::message::get(c, conversation.id, seq)).await?;
    nth(&site, conversation.workspace, message, place.index).await
}

pub(super) async fn nth(site: &Site, workspace: WorkspaceId, message: Option<Message>, index: usize) -> HttpResult<HttpResponse> {
    let attachment = message.and_then(|message| message.attachments.0.into_iter().nth(index));
    let Attachment { file, name, mime, .. } = attachment.ok_or_else(HttpError::not_found)?;
    download(site, workspace, &file, name.as_deref(), mime.as_deref()).await
}
