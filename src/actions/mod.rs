//! What a person can do, one function each: check the role, change, audit. The console, the API and the command line
//! all call these.

pub mod account;
mod actor;
pub mod agent;
pub mod apply;
pub mod audit;
pub mod backup;
pub mod case;
pub mod channel;
pub mod compose;
pub mod contact;
pub mod conversation;
pub mod correction;
pub mod export;
pub mod feedback;
pub mod file;
pub mod gap;
pub mod held;
pub mod import;
pub mod inbox;
pub mod inbox_settings;
pub mod knowledge;
pub mod link;
pub mod memory;
mod password;
pub mod patch;
pub mod people;
pub mod playback;
pub mod powers;
pub mod preview;
pub mod provider;
pub mod release;
pub mod replay;
pub mod review;
pub mod room;
pub mod sample;
pub mod saved_reply;
pub mod schedule;
mod setup;
pub mod slack;
pub mod sso;
pub mod staffing;
pub mod team;
pub mod test;
pub mod ticket;
pub mod token;
pub mod tool;
pub mod usage;
pub mod visitor;
pub mod workspace;

use std::time::Duration;

pub use self::actor::Actor;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::gateway::{Gateway, Tx};
use crate::store;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this needs the role `{0}`")]
    Forbidden(Role),
    #[error("there is no {0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("the text is longer than {0} characters")]
    TooLong(usize),
    #[error("{0}")]
    Conflict(String),
    #[error("Teams is not in your plan")]
    NotInPlan,
    #[error("that is too many tries; try again in {}", wait(*.0))]
    Throttled(u64),
    #[error(transparent)]
    Setup(#[from] Problem),
    #[error(transparent)]
    Store(#[from] store::Error),
}

/// For whatever a customer or a person types.
pub fn check_text(gateway: &Gateway, text: &str) -> Result<()> {
    let most = gateway.limits.message_characters;
    if text.trim().is_empty() {
        return Err(Error::Invalid("the text is empty".to_owned()));
    }
    if text.chars().nth(most).is_some() { Err(Error::TooLong(most)) } else { Ok(()) }
}

/// Counts one attempt at `what`, of which `most` are allowed in `period`.
fn throttle(tx: &mut Tx<'_>, what: &str, most: usize, period: Duration) -> Result<()> {
    let wait = store::throttle::attempt(tx.c, what, most, period, tx.now)?;
    wait.map_or(Ok(()), |wait| Err(Error::Throttled(wait.as_secs() + 1)))
}

fn missing(what: &str, key: &str) -> Error {
    Error::NotFound(format!("{what} `{key}`"))
}

fn wait(seconds: u64) -> String {
    if seconds < 120 { format!("{seconds} s") } else { format!("{} minutes", seconds.div_ceil(60)) }
}

fn check_webhook(gateway: &Gateway, url: Option<&String>) -> Result<()> {
    Ok(url.map_or(Ok(()), |url| gateway.net.check_ahead(url)).map_err(|why| Problem::at("webhook_url", why))?)
}
