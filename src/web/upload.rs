//! A form with files.

use actix_multipart::Multipart;
use actix_web::dev::Payload;
use actix_web::http::StatusCode;
use actix_web::{FromRequest, HttpRequest};
use futures_util::TryStreamExt;
use futures_util::future::LocalBoxFuture;

use super::error::{HttpError, HttpResult};
use super::{FORM_BYTES, request};
use crate::domain::attachment::Upload;

const MOST_FILES: usize = 10;
const MOST_PARTS: usize = 100;

#[derive(Default)]
pub(super) struct Uploaded {
    pub fields: Vec<(String, String)>,
    pub files: Vec<Upload>,
}

impl Uploaded {
    /// The files together may have `most_bytes`.
    pub async fn read(mut parts: Multipart, most_bytes: usize) -> HttpResult<Self> {
        let (mut whole, mut room) = (Self::default(), [FORM_BYTES, most_bytes]);
        let too_large = || {
            let detail = format!("send {MOST_FILES} files at most, of {} MB together", most_bytes >> 20);
            HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
        };
        while let Some(mut part) = parts.try_next().await.map_err(HttpError::bad_request)? {
            let file_name = part.content_disposition().and_then(|it| it.get_filename()).map(str::to_owned);
            let ([for_fields, for_files], mut bytes) = (&mut room, Vec::new());
            let room = if file_name.is_some() { for_files } else { for_fields };
            while let Some(chunk) = part.try_next().await.map_err(HttpError::bad_request)? {
                *room = room.checked_sub(chunk.len()).ok_or_else(too_large)?;
                bytes.extend_from_slice(&chunk);
            }
            let mime = part.content_type().map_or("application/octet-stream", |it| it.essence_str()).to_owned();
            match file_name {
                // A browser sends an empty part where no file was chosen.
                Some(name) if name.is_empty() && bytes.is_empty() => whole.fields.push(Default::default()),
                Some(name) => whole.files.push(Upload { name, mime, bytes }),
                None => whole.fields.push((
                    part.name().unwrap_or_default().to_owned(),
                    String::from_utf8(bytes).map_err(HttpError::bad_request)?,
                )),
            }
            if whole.files.len() > MOST_FILES || whole.fields.len() > MOST_PARTS {
                return Err(too_large());
            }
        }
        Ok(whole)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn only_file(mut self) -> HttpResult<Vec<u8>> {
        let file = self.files.pop().filter(|_| self.files.is_empty());
        file.map(|file| file.bytes).ok_or_else(|| HttpError::bad_request("send one file"))
    }
}

impl FromRequest for Uploaded {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let parts = Multipart::from_request(request, payload);
        let most_bytes = request::site(request).map(|site| site.gateway.limits.attachment_bytes);
        Box::pin(async move { Ok(Self::read(parts.await?, most_bytes?).await?) })
    }
}
