//! The code alone decides: throttling comes as HTTP 400, and some lasting faults as 500.

use std::time::Duration;

use serde_json::Value;

use crate::SendError;
use crate::json::Fields;

/// WhatsApp takes one message to a customer in this time.
const PER_CUSTOMER: Duration = Duration::from_secs(6);

pub(super) fn classify(error: &Value, reason: String) -> SendError {
    match error.number("code") {
        Some(131_056) => SendError::Retry { after: Some(PER_CUSTOMER), reason },
        Some(1 | 2 | 4 | 80_007 | 130_429 | 131_000 | 131_016 | 131_057 | 133_004) => SendError::retry(reason),
        Some(131_047) => SendError::WindowClosed,
        Some(0 | 3 | 10 | 190 | 200..=299 | 131_005) => SendError::CredentialsDead(reason),
        // The account is blocked.
        Some(33 | 368 | 131_031 | 131_037 | 131_042 | 131_045 | 131_048 | 133_010) => SendError::CredentialsDead(reason),
        _ => SendError::Refused(reason),
    }
}
