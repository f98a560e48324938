//! The one HTTP error, as `application/problem+json`.

use actix_web::error::JsonPayloadError;
use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use serde_json::json;

use crate::{actions, store};

pub(super) type HttpResult<T> = Result<T, HttpError>;

#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub(super) struct HttpError {
    pub status: StatusCode,
    detail: String,
    pub retry_after: Option<u64>,
}

impl HttpError {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        Self { status, detail: detail.to_string(), retry_after: None }
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is nothing at this address")
    }

    pub fn bad_request(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn unauthorized() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "send a valid token as `Authorization: Bearer TOKEN`")
    }

    pub fn too_large(most_bytes: usize) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is larger than {most_bytes} bytes"))
    }

    /// The cause goes to the log, and not to the client.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "this could not be done just now; try again")
    }
}

impl ResponseError for HttpError {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        if self.status == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        }
        if let Some(seconds) = self.retry_after {
            response.insert_header((header::RETRY_AFTER, seconds));
        }
        let problem = json!({ "title": self.status.canonical_reason(), "status": self.status.as_u16(), "detail": self.detail });
        response.content_type("application/problem+json").json(problem)
    }
}

impl From<store::Error> for HttpError {
    fn from(error: store::Error) -> Self {
        Self::internal(error)
    }
}

impl From<actions::Error> for HttpError {
    fn from(error: actions::Error) -> Self {
        let status = match error {
            actions::Error::Forbidden(_) | actions::Error::NotInPlan => StatusCode::FORBIDDEN,
            actions::Error::NotFound(_) => StatusCode::NOT_FOUND,
            actions::Error::Invalid(_) | actions::Error::Setup(_) => StatusCode::UNPROCESSABLE_ENTITY,
            actions::Error::TooLong(_) => StatusCode::PAYLOAD_TOO_LARGE,
            actions::Error::Conflict(_) => StatusCode::CONFLICT,
            actions::Error::Throttled(wait) => {
                return Self { retry_after: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, error) };
            }
            actions::Error::Store(error) => return error.into(),
        };
        Self::new(status, error)
    }
}

impl From<JsonPayloadError> for HttpError {
    fn from(error: JsonPayloadError) -> Self {
        match error {
            JsonPayloadError::Overflow { limit } | JsonPayloadError::OverflowKnownLength { limit, .. } => Self::too_large(limit),
            JsonPayloadError::Deserialize(error) => Self::bad_request(format!("the body can't be read: {error}")),
            other => Self::bad_request(other),
        }
    }
}
