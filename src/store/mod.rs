//! Every query, once, for SQLite and PostgreSQL.
//!
//! Queries are plain functions of a [`Conn`]. [`Store`] runs them on its own threads.

#[macro_use]
mod conn;

pub mod audit;
pub mod backup;
pub mod bus;
pub mod case;
pub mod channel;
pub mod contact;
pub mod conversation;
mod database;
pub mod directory;
pub mod dump;
pub mod erase;
mod executor;
mod files;
pub mod gap;
pub mod held;
pub mod import;
pub mod inbox;
pub mod installation;
pub mod job;
pub mod knowledge;
pub mod link;
pub mod memory;
pub mod message;
pub mod migrate;
pub mod node;
pub mod outbox;
pub mod person;
pub mod plan;
mod prepared;
pub mod preview;
pub mod rate;
pub mod removals;
pub mod replay;
pub mod review;
pub mod room;
pub mod saved_reply;
pub mod schedule;
mod schema;
pub mod search;
pub mod session;
pub mod setup;
pub mod staffing;
pub mod throttle;
pub mod ticket;
pub mod token;
pub mod transfer;
pub mod turn;
pub mod usage;
pub mod workspace;

pub use self::conn::Conn;
pub use self::database::Database;
pub use self::executor::Store;
pub use self::files::{Files, bucket, path as file_path};
use crate::domain::problem::Problem;
use crate::domain::vault::VaultError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("a query failed: {0}")]
    Query(#[from] diesel::result::Error),
    #[error("a stored value can't be read: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("a file can't be stored or read: {0}")]
    Files(#[from] object_store::Error),
    #[error(transparent)]
    Vault(#[from] VaultError),
    #[error("the stored set-up breaks a rule: {0}")]
    Setup(#[from] Problem),
    #[error("the database has schema {found}, and this version of Sotto knows only {known}; run a newer one")]
    NewerSchema { found: i64, known: i64 },
}

/// A count as a `BIGINT`.
pub(crate) fn big(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

fn from_json<T: serde::de::DeserializeOwned>(bodies: Vec<String>) -> Result<Vec<T>> {
    bodies.into_iter().map(|body| Ok(serde_json::from_str(&body)?)).collect()
}
