use actix_web::HttpResponse;
use actix_web::http::header::{self, Charset, ContentDisposition, DispositionParam, DispositionType, ExtendedValue};
use actix_web::web::{Data, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conversations::{One, find};
use crate::actions::Actor;
use crate::domain::attachment::{Attachment, FileKey, MediaKind};
use crate::domain::id::WorkspaceId;
use crate::store;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};

/// Types that no browser runs. A stranger chose the file's type, so any other is not passed on.
const HARMLESS: &[&str] =
    &["image/jpeg", "image/png", "image/gif", "image/webp", "audio/ogg", "audio/mpeg", "audio/mp4", "video/mp4"];

#[derive(Deserialize)]
pub(super) struct Place {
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

pub(super) async fn show(actor: Actor, one: Path<One>, place: Path<Place>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let (conversation, seq) = (find(&actor, &one, &site).await?, place.seq);
    let message = site.gateway.store.read(move |c| store::message::get(c, conversation.id, seq)).await?;
    let attachment = message.and_then(|message| message.attachments.0.into_iter().nth(place.index));
    let Attachment { file, name, mime, .. } = attachment.ok_or_else(HttpError::not_found)?;
    download(&site, conversation.workspace, &file, name.as_deref(), mime.as_deref()).await
}

pub(super) async fn download(
    site: &Site,
    workspace: WorkspaceId,
    file: &FileKey,
    name: Option<&str>,
    mime: Option<&str>,
) -> HttpResult<HttpResponse> {
    let bytes = site.gateway.files.get(workspace, file).await?.ok_or_else(HttpError::not_found)?;
    let mime = mime.and_then(|mime| mime.split(';').next()).filter(|mime| HARMLESS.contains(mime));
    let name =
        name.map(|name| ExtendedValue { charset: Charset::Ext("UTF-8".to_owned()), language_tag: None, value: name.into() });
    let parameters = name.into_iter().map(DispositionParam::FilenameExt).collect();
    Ok(HttpResponse::Ok()
        .content_type(mime.unwrap_or("application/octet-stream"))
        .insert_header(ContentDisposition { disposition: DispositionType::Attachment, parameters })
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .insert_header((header::CACHE_CONTROL, "private, max-age=3600"))
        .body(bytes))
}
