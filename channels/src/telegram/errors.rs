//! teloxide drops Telegram's status codes, so failures are told apart by their wording.

use teloxide::{ApiError, RequestError};

use crate::SendError;
use crate::http::network_failure;

pub(super) fn classify(error: RequestError) -> SendError {
    match error {
        RequestError::RetryAfter(wait) => {
            SendError::Retry { after: Some(wait.duration()), reason: "Too Many Requests".to_owned() }
        }
        RequestError::Api(ApiError::InvalidToken) => {
            SendError::CredentialsDead("Telegram does not accept the bot token".to_owned())
        }
        RequestError::Api(ApiError::Unknown(text)) if text.starts_with("Unauthorized") => SendError::CredentialsDead(text),
        RequestError::Api(ApiError::Unknown(text)) if text.starts_with("Bad Request") || text.starts_with("Forbidden") => {
            SendError::Refused(text)
        }
        RequestError::Api(ApiError::Unknown(text)) => SendError::retry(text),
        RequestError::Api(_) | RequestError::MigrateToChatId(_) => SendError::Refused(error.to_string()),
        // Telegram said yes, in a shape that teloxide does not know.
        RequestError::InvalidJson { raw, .. } if is_success(&raw) => {
            SendError::OutcomeUnknown("Telegram's answer could not be read".to_owned())
        }
        RequestError::InvalidJson { .. } => SendError::retry("Telegram answered with an error page"),
        RequestError::Network(error) => network_failure(&*error, error.is_connect() || error.is_builder()),
        RequestError::Io(error) => SendError::retry(error),
    }
}

fn is_success(answer: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(answer).is_ok_and(|answer| answer.get("ok") == Some(&true.into()))
}
