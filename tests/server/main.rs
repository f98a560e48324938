//! Tests through the real server, with a scripted model and stand-ins for the platforms.
#![cfg(test)]

mod admin_api;
mod browser;
mod builtin;
mod commands;
mod consulting;
mod first_run;
mod hostile_model;
mod imports;
mod limits;
mod model_faults;
mod operations;
mod outbox;
mod people;
mod postgres;
mod providers;
mod store;
mod support;
mod telegram;
mod web_chat;
mod workspace_file;
