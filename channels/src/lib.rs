//! One adapter per messaging platform. This crate knows no database and no model.
//!
//! An [`Adapter`] verifies and parses what a platform delivers, and sends one part of a reply.
//! Ordering, retries and pacing belong to the gateway, which reads the adapter's [`Capabilities`].

mod adapter;
mod markdown;
mod rich_text;
mod secret;
mod settings;
mod split;
mod telegram;
pub mod web;

pub use adapter::{Adapter, Batch, Capabilities, Event, Hook, Inbound, Network, SendError, Unverified};
pub use rich_text::{RichText, Run, Style};
pub use secret::Secret;
pub use settings::{BadSetting, KINDS, Kind, Settings, base_url, read};
pub use split::{Length, split};
