//! Ids, types and rules. Nothing here does I/O.

pub mod attachment;
pub mod budget;
pub mod calendar;
pub mod clock;
mod column;
pub mod conversation;
pub mod health;
pub mod id;
pub mod job;
pub mod knowledge;
pub mod limits;
pub mod message;
pub mod money;
pub mod person;
pub mod plan;
pub mod problem;
pub mod receipt;
pub mod reply;
pub mod role;
pub mod setup;
pub mod team;
pub mod text;
pub mod usage;
pub mod vault;
