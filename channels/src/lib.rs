//! One adapter per messaging platform. This crate knows no database and no model.
//!
//! An [`Adapter`] verifies and parses what a platform delivers, and sends one part of a reply.
//! Ordering, retries and pacing belong to the gateway, which reads the adapter's [`Capabilities`].

mod adapter;
pub mod email;
mod event;
mod host;
mod http;
mod json;
mod markdown;
mod markup;
mod messenger;
mod meta;
mod outbound;
mod rich_text;
mod secret;
mod settings;
mod split;
mod telegram;
pub mod web;
mod whatsapp;

pub use adapter::{Adapter, Batch, Capabilities, Download, Finding, Header, Hook, SendError, Unverified, Window};
pub use event::{Contact, Event, Held, Inbound, Mail, Media, MediaKind, Progress, Source, Status};
pub use host::{Host, Peer};
pub use markup::{Markup, parts};
pub use outbound::{File, Offer, Outbound, Template};
pub use rich_text::{RichText, Run, Style};
pub use secret::Secret;
pub use settings::{BadSetting, KINDS, Kind, Settings, base_url, read};
pub use split::{Length, split};
