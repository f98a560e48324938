//! Subcodes come first: the codes 10 and 200 can be about one customer or about the whole channel.

use serde_json::Value;

use crate::SendError;
use crate::json::Fields;

pub(super) fn classify(error: &Value, reason: String) -> SendError {
    match (error.number("code").unwrap_or_default(), error.number("error_subcode").unwrap_or_default()) {
        (_, 2_018_278 | 2_534_022 | 2_018_065) => SendError::WindowClosed,
        // This customer can't be reached, or another app holds the conversation.
        (551, _) | (_, 1_545_041 | 2_018_108 | 2_018_001 | 2_534_014 | 2_018_300 | 2_018_321 | 2_534_037) => {
            SendError::Refused(reason)
        }
        (_, 2_018_027 | 2_018_028) => {
            SendError::Refused(format!("The app needs Meta's review before it may write to customers: {reason}"))
        }
        (_, 2_534_013 | 2_534_077 | 2_534_029 | 2_018_338) => SendError::CredentialsDead(reason),
        (3 | 10 | 102 | 190 | 200..=299 | 368 | 2_022, _) => SendError::CredentialsDead(reason),
        (1 | 2 | 4 | 17 | 32 | 613 | 80_001 | 80_002 | 80_006, _) => SendError::retry(reason),
        _ if error.has("is_transient") => SendError::retry(reason),
        _ => SendError::Refused(reason),
    }
}
