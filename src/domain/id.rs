//! Ids are UUIDs of version 7: made without the database, and sorted by time.

use std::fmt;
use std::str::FromStr;

use diesel::deserialize::FromSqlRow;
use diesel::expression::AsExpression;
use diesel::sql_types::Binary;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::column::{column, written_as_text};

#[derive(Debug, thiserror::Error)]
#[error("not an id of this kind")]
pub struct BadId;

macro_rules! ids {
    ($($name:ident $prefix:literal,)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, AsExpression, FromSqlRow, Serialize, Deserialize)]
        #[diesel(sql_type = Binary)]
        #[serde(into = "String", try_from = "String")]
        pub struct $name(Uuid);

        impl $name {
            /// Sorts after every id.
            pub const LAST: Self = Self(Uuid::max());

            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }

            /// For what is known by its content, and not by its time.
            pub fn of_content(content: impl AsRef<[u8]>) -> Self {
                Self(Uuid::from_bytes(super::vault::digest(content).first_chunk().copied().unwrap_or_default()))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}{}", $prefix, self.0.simple())
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(text: &str) -> Result<Self, BadId> {
                text.strip_prefix($prefix).and_then(|uuid| uuid.parse().ok()).map(Self).ok_or(BadId)
            }
        }

        written_as_text!($name);
        column!($name, Binary, [u8], |id| id.0.as_bytes(), Vec<u8>, |bytes| Uuid::from_slice(&bytes).map(Self));
    )*};
}

ids! {
    WorkspaceId "ws_",
    ChannelId "chan_",
    ContactId "contact_",
    IdentityId "ident_",
    ConversationId "conv_",
    PlanId "plan_",
    SourceId "source_",
    TokenId "token_",
    NodeId "node_",
    HeldId "held_",
    JobId "job_",
    PersonId "person_",
    LinkId "link_",
    AuditId "audit_",
    PassageId "passage_",
    ImportId "import_",
    GapId "gap_",
    ReviewId "review_",
    FactId "fact_",
    ScheduleId "schedule_",
    RunId "run_",
    CaseId "case_",
    ReplayId "replay_",
    PreviewId "preview_",
}
