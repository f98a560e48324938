//! The admin API.

mod agents;
mod attachments;
mod cases;
mod channels;
mod contacts;
mod conversations;
mod extract;
mod held;
mod inbox;
mod knowledge;
mod memory;
mod messages;
mod openapi;
mod people;
mod previews;
mod providers;
mod receipts;
mod releases;
mod replays;
mod reviews;
mod rooms;
mod saved_replies;
mod schedules;
mod slack;
mod teams;
mod tests;
mod tickets;
mod tools;
mod usage;
mod workspace;

use std::sync::LazyLock;

use actix_web::HttpResponse;
use actix_web::http::Method;

pub(super) use self::attachments::show as attachment;
pub(super) use self::contacts::export as contact_file;
pub(super) use self::extract::admit;
use self::extract::{Body, Done, Page, Paging};
pub(super) use self::held::original as held_original;
use self::openapi::Api;
pub(super) use self::rooms::attachment as room_attachment;
pub(super) use self::usage::csv_file;
use super::Route;
use crate::domain::role::Role::{Admin, Agent, Owner};

pub(super) fn routes() -> Vec<Route> {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| table().document().to_string());
    let mut routes = table().routes;
    routes
        .push(Route::get("/api/v1/openapi.json", async || HttpResponse::Ok().content_type("application/json").body(&**DOCUMENT)));
    routes
}

#[rustfmt::skip]
fn table() -> Api {
    let [get, post, put, patch, delete] = &[Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
    Api::default()
        .add(get, "/conversations", Agent, conversations::list, "List customers' conversations")
        .add(get, "/conversations/{id}", Agent, conversations::show, "Show a conversation")
        .add(get, "/conversations/{id}/messages", Agent, messages::list, "List its messages")
        .add(post, "/conversations/{id}/messages", Agent, messages::write, "Reply, or add a private note")
        .add(post, "/conversations/{id}/take-over", Agent, conversations::take_over, "Take it over")
        .add(post, "/conversations/{id}/hand-back", Agent, conversations::hand_back, "Hand it back")
        .add(post, "/conversations/{id}/resolve", Agent, conversations::resolve, "Resolve it")
        .add(get, "/conversations/{id}/receipts", Agent, receipts::list, "List its turns, with their steps")
        .add(get, "/conversations/{id}/messages/{seq}/attachments/{index}", Agent, attachments::show, "Download an attachment")
        .add(post, "/conversations", Agent, conversations::start, "Start one, by email or template")
        .add(post, "/conversations/{id}/files", Agent, messages::write_with_files, "Reply or add a note, with files beside the fields `text` and `private`")
        .add(post, "/conversations/{id}/messages/{seq}/retry", Agent, conversations::retry, "Send a failed reply again")
        .add(post, "/conversations/{id}/assign", Agent, conversations::assign, "Assign it to a person, or to nobody")
        .add(post, "/conversations/{id}/snooze", Agent, conversations::snooze, "Snooze it")
        .add(post, "/conversations/{id}/read", Agent, conversations::mark_read, "Mark it as read")
        .add(post, "/conversations/{id}/draft", Agent, conversations::ask_for_draft, "Take it over, and ask the team for a draft")
        .add(put, "/conversations/{id}/labels", Agent, conversations::label, "Replace its labels")
        .add(get, "/inbox", Agent, conversations::of_view, "List a view, or search")
        .add(post, "/inbox/hand-back", Agent, inbox::hand_back, "Hand several conversations back")
        .add(post, "/inbox/resolve", Agent, inbox::resolve, "Resolve several conversations")
        .add(post, "/inbox/pause", Agent, inbox::pause, "Pause automated replies on every channel")
        .add(post, "/inbox/resume", Admin, inbox::resume, "End the pause")
        .add(get, "/inbox/settings", Admin, inbox::settings, "Show hours, notifications, sentences and retention")
        .add(put, "/inbox/settings", Admin, inbox::set_settings, "Replace them, all but the pause")
        .add(get, "/inbox/webhook-secret", Admin, inbox::webhook_secret, "Show the secret that signs the outgoing webhook")
        .add(get, "/assignees", Agent, inbox::assignees, "List who can be assigned")
        .add(get, "/channels/{channel}/templates", Agent, inbox::templates, "List a channel's approved templates")
        .add(get, "/contacts", Agent, contacts::list, "List contacts")
        .add(get, "/contacts/{id}", Agent, contacts::show, "Show a contact, with their conversations")
        .add(put, "/contacts/{id}", Agent, contacts::edit, "Replace their name, address and number")
        .add(delete, "/contacts/{id}", Admin, contacts::erase, "Erase them and all that they wrote")
        .add(post, "/contacts/{id}/merge", Agent, contacts::merge, "Merge another contact into them")
        .add(post, "/contacts/{id}/block", Agent, contacts::block, "Block them")
        .add(post, "/contacts/{id}/unblock", Agent, contacts::unblock, "Unblock them")
        .add(get, "/contacts/{id}/export", Admin, contacts::export, "Export all that is kept about them")
        .add(post, "/imports/contacts", Admin, contacts::import, "Import contacts from a CSV file")
        .add(post, "/imports/saved-replies", Admin, saved_replies::import, "Import saved replies from a CSV file")
        .add(get, "/saved-replies", Agent, saved_replies::list, "List saved replies")
        .add(post, "/saved-replies", Agent, saved_replies::save, "Add or replace a saved reply")
        .add(delete, "/saved-replies", Agent, saved_replies::remove, "Remove a saved reply")
        .add(get, "/held", Agent, held::list, "List what came in and got no answer")
        .add(get, "/held/{id}/original", Agent, held::original, "Download it as it came")
        .add(get, "/teams", Agent, teams::list, "List teams")
        .add(post, "/teams", Admin, teams::create, "Create a team")
        .add(post, "/ready-team", Admin, teams::add_ready, "Add the ready-written team, with its agents")
        .add(get, "/teams/{team}", Agent, teams::show, "Show a team")
        .add(patch, "/teams/{team}", Admin, teams::change, "Change its name, replies, limits, reviewer or quick routing")
        .add(get, "/teams/{team}/routing", Agent, teams::agreement, "Say how often quick routing agrees with the coordinator")
        .add(delete, "/teams/{team}", Admin, teams::disband, "Disband it")
        .add(put, "/teams/{team}/specialists/{agent}", Admin, teams::connect, "Add a teammate, or edit its connection")
        .add(delete, "/teams/{team}/specialists/{agent}", Admin, teams::disconnect, "Remove a teammate")
        .add(post, "/teams/{team}/approve", Admin, teams::approve, "Approve its pending connections")
        .add(post, "/teams/{team}/tests", Admin, tests::of_team, "Run a test")
        .add(get, "/teams/{team}/runs", Agent, tests::recent, "List its last turns")
        .add(get, "/teams/{team}/releases", Agent, releases::list, "List its releases")
        .add(post, "/teams/{team}/releases", Owner, releases::release, "Release its draft")
        .add(post, "/teams/{team}/releases/{number}/roll-back", Owner, releases::roll_back, "Make an earlier release live again")
        .add(put, "/teams/{team}/protection", Admin, releases::protect, "Protect it, or as an owner stop doing so")
        .add(get, "/teams/{team}/draft", Admin, releases::draft, "Show how its draft differs from production")
        .add(delete, "/teams/{team}/draft", Admin, releases::discard, "Discard its draft")
        .add(post, "/teams/{team}/draft/request", Admin, releases::ask, "Ask the owners to release it")
        .add(get, "/teams/{team}/previews", Admin, previews::list, "List its preview links")
        .add(post, "/teams/{team}/previews", Admin, previews::create, "Make one")
        .add(delete, "/teams/{team}/previews/{id}", Admin, previews::revoke, "Revoke one")
        .add(get, "/teams/{team}/feedback", Admin, previews::feedback, "List the newest feedback from previews")
        .add(get, "/teams/{team}/cases", Admin, cases::list, "List its cases")
        .add(post, "/teams/{team}/cases", Admin, cases::create, "Write a case")
        .add(post, "/teams/{team}/cases/from-conversation", Admin, cases::from_conversation, "Save a conversation as a case")
        .add(post, "/teams/{team}/cases/import", Admin, cases::import, "Import cases from a CSV file")
        .add(put, "/teams/{team}/cases/{id}", Admin, cases::replace, "Replace a case")
        .add(delete, "/teams/{team}/cases/{id}", Admin, cases::remove, "Delete a case")
        .add(get, "/teams/{team}/replays", Admin, replays::list, "List its last replays")
        .add(post, "/teams/{team}/replays", Admin, replays::start, "Start a replay")
        .add(get, "/teams/{team}/replays/{id}", Admin, replays::show, "Show how far it is")
        .add(get, "/teams/{team}/replays/{id}/results", Admin, replays::results, "List its results, the worst first")
        .add(post, "/teams/{team}/replays/{id}/stop", Admin, replays::stop, "Stop it")
        .add(get, "/agents", Agent, agents::list, "List agents")
        .add(get, "/agents/{agent}", Agent, agents::show, "Show an agent")
        .add(put, "/agents/{agent}", Admin, agents::save, "Create or replace an agent")
        .add(delete, "/agents/{agent}", Admin, agents::delete, "Delete an agent")
        .add(post, "/agents/{agent}/knowledge", Admin, knowledge::save_article, "Add or replace an article")
        .add(delete, "/agents/{agent}/knowledge", Admin, knowledge::remove, "Remove a source")
        .add(post, "/agents/{agent}/tests", Admin, tests::of_agent, "Try an agent alone")
        .add(patch, "/agents/{agent}/knowledge", Admin, knowledge::mark, "Mark a source as internal or public")
        .add(post, "/agents/{agent}/files", Admin, knowledge::upload, "Import files, sent beside the field `internal`")
        .add(post, "/agents/{agent}/sites", Admin, knowledge::add_site, "Import a help centre, or read it again")
        .add(get, "/imports", Admin, knowledge::imports, "List imports of knowledge, with their progress")
        .add(get, "/embedding", Admin, knowledge::embedding, "Show the embedding model")
        .add(put, "/embedding", Admin, knowledge::set_embedding, "Name it, or none")
        .add(get, "/gaps", Admin, knowledge::gaps, "List the questions that no knowledge answered, in groups")
        .add(post, "/gaps/{id}/article", Admin, knowledge::fill_gap, "Close a group with an article")
        .add(delete, "/gaps/{id}", Admin, knowledge::dismiss_gap, "Dismiss a group")
        .add(get, "/conversations/{id}/messages/{seq}/passages", Admin, knowledge::grounds, "Show the passages behind a reply, and who else got them")
        .add(post, "/conversations/{id}/messages/{seq}/correction", Admin, knowledge::correct, "Correct one of them")
        .add(get, "/tools", Admin, tools::list, "List tools")
        .add(put, "/tools/{key}", Admin, tools::save, "Create or replace a tool")
        .add(delete, "/tools/{key}", Admin, tools::remove, "Remove a tool")
        .add(post, "/tools/{key}/try", Admin, tools::try_out, "Really call it")
        .add(get, "/mcp", Admin, tools::servers, "List MCP servers")
        .add(put, "/mcp/{key}", Admin, tools::save_server, "Create or replace an MCP server")
        .add(delete, "/mcp/{key}", Admin, tools::remove_server, "Remove an MCP server")
        .add(get, "/mcp/{key}/tools", Admin, tools::offers, "List what it offers")
        .add(get, "/reviews", Agent, reviews::open, "List what waits in the review queue")
        .add(get, "/reviews/history", Agent, reviews::history, "List what has left it")
        .add(post, "/reviews/{id}/decision", Agent, reviews::decide, "Decide a review")
        .add(get, "/memory", Agent, memory::list, "List the facts about the workspace")
        .add(post, "/memory", Admin, memory::save, "Add one")
        .add(put, "/memory/{fact}", Admin, memory::save, "Reword one")
        .add(delete, "/memory/{fact}", Admin, memory::remove, "Remove one")
        .add(post, "/agents/{agent}/tell", Admin, memory::tell, "Tell an agent what to remember or forget about the workspace")
        .add(get, "/contacts/{id}/memory", Agent, memory::list, "List the facts about a contact")
        .add(post, "/contacts/{id}/memory", Agent, memory::save, "Add one")
        .add(put, "/contacts/{id}/memory/{fact}", Agent, memory::save, "Reword one")
        .add(delete, "/contacts/{id}/memory/{fact}", Agent, memory::remove, "Remove one")
        .add(get, "/schedules", Agent, schedules::list, "List scheduled tasks")
        .add(post, "/schedules", Admin, schedules::create, "Create one")
        .add(put, "/schedules/{id}", Admin, schedules::replace, "Replace one")
        .add(delete, "/schedules/{id}", Admin, schedules::remove, "Delete one, with its results")
        .add(post, "/schedules/{id}/runs", Agent, schedules::run_now, "Run it now")
        .add(get, "/schedules/{id}/runs", Admin, schedules::runs, "List its runs")
        .add(get, "/tickets", Agent, tickets::list, "List or search tickets")
        .add(post, "/tickets", Agent, tickets::open, "Open a ticket")
        .add(get, "/tickets/{ticket}", Agent, tickets::show, "Show one, by any key that it has had")
        .add(patch, "/tickets/{ticket}", Agent, tickets::change, "Change, assign or move it")
        .add(delete, "/tickets/{ticket}", Admin, tickets::remove, "Delete it, with its comments")
        .add(get, "/teams/{team}/members", Agent, tickets::members, "List a team's people and agents, with their roles and presence")
        .add(put, "/teams/{team}/people/{id}", Admin, tickets::place, "Add a person, change their role, or have them lead")
        .add(delete, "/teams/{team}/people/{id}", Admin, tickets::take_out, "Take them out")
        .add(get, "/teams/{team}/archive", Admin, tickets::orphans, "Show what archiving would leave without an assignee")
        .add(put, "/teams/{team}/archive", Admin, tickets::archive, "Archive or restore it")
        .add(get, "/rooms", Agent, rooms::list, "List the rooms")
        .add(get, "/rooms/{room}", Agent, rooms::show, "Show a room, with its members and its board")
        .add(get, "/rooms/{room}/messages", Agent, rooms::messages, "List its messages and notices")
        .add(post, "/rooms/{room}/messages", Agent, rooms::write, "Write in it")
        .add(post, "/rooms/{room}/files", Agent, rooms::write_with_files, "The same with files, beside the fields `text` and `thread`")
        .add(get, "/rooms/{room}/messages/{seq}/attachments/{index}", Agent, rooms::attachment, "Download an attachment")
        .add(post, "/rooms/{room}/messages/{seq}/decision", Agent, rooms::decide, "Answer what the assistant has asked")
        .add(post, "/rooms/{room}/stop", Agent, rooms::stop, "Stop the agent that is working")
        .add(get, "/teams/{team}/room/messages", Agent, rooms::messages, "List the messages of a team's room")
        .add(post, "/teams/{team}/room/messages", Agent, rooms::write, "Write in it")
        .add(get, "/work/{id}", Agent, rooms::work, "Show a work thread")
        .add(put, "/assistant", Admin, rooms::set_assistant_model, "Name the assistant's model")
        .add(get, "/slack/manifest", Admin, slack::manifest, "Print the Slack app's manifest")
        .add(put, "/slack", Owner, slack::save, "Connect Slack, with the keys of the workspace file")
        .add(delete, "/slack", Owner, slack::remove, "Disconnect Slack")
        .add(post, "/slack/check", Admin, slack::check, "Check its tokens, scopes and channels")
        .add(get, "/providers", Admin, providers::list, "List providers")
        .add(put, "/providers/{provider}", Admin, providers::save, "Create or replace a provider")
        .add(delete, "/providers/{provider}", Admin, providers::remove, "Remove a provider")
        .add(post, "/providers/{provider}/check", Admin, providers::check, "Test it, and list its models")
        .add(get, "/channels", Agent, channels::list, "List channels, with their health")
        .add(get, "/channels/{channel}", Admin, channels::show, "Show a channel's settings, without secrets")
        .add(put, "/channels/{channel}", Admin, channels::save, "Create or replace a channel")
        .add(delete, "/channels/{channel}", Admin, channels::remove, "Remove a channel that has no messages")
        .add(post, "/channels/{channel}/check", Admin, channels::check, "Check its connection")
        .add(get, "/usage", Admin, usage::show, "Show a month's usage, tests included")
        .add(get, "/usage.csv", Admin, usage::export, "Export it")
        .add(get, "/budget", Admin, usage::budget, "Show the prices and the cap")
        .add(put, "/budget", Owner, usage::set_budget, "Replace the prices and the cap")
        .add(get, "/people", Admin, people::list, "List people")
        .add(patch, "/people/{id}", Admin, people::set_role, "Change a role")
        .add(delete, "/people/{id}", Admin, people::remove, "Remove a person")
        .add(get, "/invitations", Admin, people::invitations, "List open invitations")
        .add(post, "/invitations", Admin, people::invite, "Invite a person")
        .add(delete, "/invitations/{id}", Admin, people::withdraw, "Withdraw an invitation")
        .add(get, "/tokens", Admin, workspace::tokens, "List tokens")
        .add(post, "/tokens", Admin, workspace::create_token, "Create a token")
        .add(delete, "/tokens/{id}", Admin, workspace::revoke_token, "Revoke a token")
        .add(get, "/audit", Admin, workspace::audit, "Read the audit log")
        .add(get, "/workspace", Agent, workspace::show, "Show the workspace")
        .add(patch, "/workspace", Owner, workspace::rename, "Rename it")
        .add(post, "/workspaces", Owner, workspace::create, "Create another, for the person who made the token")
}
