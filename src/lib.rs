//! Sotto, a customer-support gateway. `ARCHITECTURE.md` has the map.

pub mod actions;
pub mod backup;
pub mod cli;
pub mod domain;
pub mod gateway;
pub mod knowledge;
pub mod net;
pub mod providers;
pub mod runtime;
pub mod slack;
pub mod store;
pub mod tools;
pub mod web;
