//! Stored files, for a browser to save and never to run.

use actix_web::HttpResponse;
use actix_web::http::header::{self, Charset, ContentDisposition, DispositionParam, DispositionType, ExtendedValue, HeaderValue};
use actix_web::web::{Data, Path};

use super::error::{HttpError, HttpResult};
use super::{Route, Site};
use crate::domain::attachment::FileKey;
use crate::domain::id::WorkspaceId;

/// Types that no browser runs. A stranger chose the file's type, so any other is not passed on.
pub(super) const HARMLESS: &[&str] =
    &["image/jpeg", "image/png", "image/gif", "image/webp", "audio/ogg", "audio/mpeg", "audio/mp4", "audio/webm", "video/mp4"];

pub(super) fn routes() -> Vec<Route> {
    vec![Route::get("/files/{token}", by_link)]
}

async fn by_link(token: Path<String>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let link = site.gateway.read_file_link(&token).ok_or_else(HttpError::not_found)?;
    let mut response = download(&site, link.workspace, &link.file, link.name.as_deref(), link.mime.as_deref()).await?;
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    Ok(response)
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
