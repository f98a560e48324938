//! Tests through the real server, with a scripted model and stand-ins for the platforms.
#![cfg(test)]

mod admin_api;
mod attachments;
mod browser;
mod builtin;
mod channel_check;
mod channel_health;
mod commands;
mod consulting;
mod delivery;
mod email;
mod email_reading;
mod first_run;
mod hostile_model;
mod https;
mod imap;
mod imports;
mod limits;
mod messenger;
mod model_faults;
mod operations;
mod outbox;
mod people;
mod postgres;
mod providers;
mod public_data;
mod store;
mod support;
mod telegram;
mod web_chat;
mod whatsapp;
mod workspace_file;
