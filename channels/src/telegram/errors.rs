//! teloxide drops Telegram's status codes, so failures are told apart by their wording.

use std::error::Error;

use teloxide::{ApiError, RequestError};

use crate::SendError;

pub(super) fn classify(error: RequestError) -> SendError {
    let retry = |reason: String| SendError::Retry { after: None, reason };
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
        RequestError::Api(ApiError::Unknown(text)) => retry(text),
        RequestError::Api(_) | RequestError::MigrateToChatId(_) => SendError::Refused(error.to_string()),
        // Telegram said yes, in a shape that teloxide does not know.
        RequestError::InvalidJson { raw, .. } if is_success(&raw) => {
            SendError::OutcomeUnknown("Telegram's answer could not be read".to_owned())
        }
        RequestError::InvalidJson { .. } => retry("Telegram answered with an error page".to_owned()),
        RequestError::Network(error) if error.is_connect() || error.is_builder() => {
            retry(format!("no connection: {}", cause(&*error)))
        }
        RequestError::Network(error) => SendError::OutcomeUnknown(format!("no answer: {}", cause(&*error))),
        RequestError::Io(error) => retry(error.to_string()),
    }
}

fn is_success(answer: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(answer).is_ok_and(|answer| answer.get("ok") == Some(&true.into()))
}

/// The innermost error. The outermost quotes the URL, which holds the token.
fn cause(error: &dyn Error) -> String {
    std::iter::successors(error.source(), |&error| error.source())
        .last()
        .map_or_else(|| "unknown cause".to_owned(), ToString::to_string)
}
