//! What keeps a channel from working.

use diesel::Queryable;
use serde::Serialize;

use super::clock::Timestamp;
use super::column::named_enum;

named_enum! {
    #[derive(Hash)]
    pub enum Side {
        Receiving,
        Sending,
        /// The last check found a fault.
        Check,
    }
}

#[derive(Debug, Clone, Queryable, Serialize, schemars::JsonSchema)]
pub struct Trouble {
    pub side: Side,
    pub reason: String,
    pub since: Timestamp,
}
