//! The console: pages that the server renders, and forms that work as plain HTML.

mod account;
mod agents;
mod assets;
mod audit;
mod backup;
mod channels;
mod commands;
mod contacts;
mod cookies;
mod form;
mod guard;
mod held;
mod inbox;
mod inbox_settings;
mod knowledge;
mod layout;
mod links;
mod memory;
mod model_picker;
mod overview;
mod parts;
mod people;
mod preview;
mod providers;
mod rating;
mod reviews;
mod rooms;
mod saved_replies;
mod schedules;
mod sentences;
mod settings;
mod sign_in;
mod slack;
mod sso;
mod teams;
mod tickets;
mod tokens;
mod tools;
mod usage;
mod visit;
mod watch;

use actix_web::http::Method;
use actix_web::{FromRequest, Handler, HttpResponse, Responder};

pub(super) use self::guard::{not_found, serve};
use super::api;
use super::error::HttpResult;
use super::route::{Access, Reader, Route};
use crate::domain::role::Role;

type Page = HttpResult<HttpResponse>;

const ANYONE: Reader = Reader::Anyone;
const SIGNED_IN: Reader = Reader::SignedIn;
const AGENT: Reader = Reader::Member(Role::Agent);
const ADMIN: Reader = Reader::Member(Role::Admin);
const OWNER: Reader = Reader::Member(Role::Owner);

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/assets/{name}", assets::serve),
        get("/", SIGNED_IN, overview::home),
        get("/sign-in", ANYONE, sign_in::show),
        post("/sign-in", ANYONE, sign_in::submit),
        post("/sign-out", SIGNED_IN, sign_in::leave),
        get("/forgot", ANYONE, sign_in::forgot),
        post("/forgot", ANYONE, sign_in::mail_reset),
        get("/link/{secret}", ANYONE, links::show),
        post("/link/{secret}", ANYONE, links::submit),
        get("/oidc/start", ANYONE, sso::start),
        get("/oidc/callback", ANYONE, sso::finish),
        get("/account", SIGNED_IN, account::show),
        post("/account", SIGNED_IN, account::save),
        post("/account/password", SIGNED_IN, account::change_password),
        get("/rate/{token}/{verdict}", ANYONE, rating::show),
        post("/rate/{token}/{verdict}", ANYONE, rating::submit),
        get("/preview/{secret}", ANYONE, preview::show),
        post("/preview/{secret}", ANYONE, preview::submit),
        get("", AGENT, overview::show),
        get("/inbox", AGENT, inbox::show),
        post("/inbox", AGENT, inbox::deeds::in_bulk),
        get("/inbox/{id}", AGENT, inbox::show),
        post("/inbox/{id}", AGENT, inbox::deeds::change),
        post("/inbox/{id}/messages", AGENT, inbox::composer::send),
        post("/inbox/{id}/typing", AGENT, inbox::composer::typing),
        get("/inbox/{id}/files/{seq}/{index}", AGENT, api::attachment),
        get("/calls", AGENT, inbox::calls),
        post("/pause", AGENT, inbox::deeds::pause),
        get("/new-conversation", AGENT, inbox::start::show),
        post("/new-conversation", AGENT, inbox::start::submit),
        get("/channels/{channel}/templates", AGENT, inbox::templates::fields),
        get("/chats", AGENT, rooms::show),
        get("/chats/{room}", AGENT, rooms::show),
        post("/chats/{room}", AGENT, rooms::change),
        post("/chats/{room}/messages", AGENT, rooms::send),
        get("/chats/{room}/files/{seq}/{index}", AGENT, api::room_attachment),
        get("/work/{id}", AGENT, rooms::work::show),
        get("/slack", ADMIN, slack::show),
        post("/slack", OWNER, slack::save),
        post("/slack/remove", OWNER, slack::remove),
        get("/teams/{team}/chat", ADMIN, teams::chat::show),
        post("/teams/{team}/chat", ADMIN, teams::chat::save),
        get("/tickets", AGENT, tickets::list::show),
        get("/new-ticket", AGENT, tickets::edit::show),
        post("/new-ticket", AGENT, tickets::edit::save),
        get("/tickets/{ticket}", AGENT, tickets::page::show),
        post("/tickets/{ticket}", AGENT, tickets::page::change),
        get("/tickets/{ticket}/edit", AGENT, tickets::edit::show),
        post("/tickets/{ticket}/edit", AGENT, tickets::edit::save),
        post("/tickets/{ticket}/delete", ADMIN, tickets::page::remove),
        get("/teams/{team}/work", AGENT, teams::work::show),
        post("/teams/{team}/work", ADMIN, teams::work::save),
        post("/teams/{team}/people", ADMIN, teams::work::place),
        get("/teams/{team}/archive", ADMIN, teams::work::show_archiving),
        post("/teams/{team}/archive", ADMIN, teams::work::archive),
        get("/held", AGENT, held::list),
        get("/held/{id}/original", AGENT, api::held_original),
        get("/contacts", AGENT, contacts::list),
        post("/contacts", ADMIN, contacts::import),
        get("/contacts/{id}", AGENT, contacts::page::show),
        post("/contacts/{id}", AGENT, contacts::page::save),
        post("/contacts/{id}/block", AGENT, contacts::page::block),
        post("/contacts/{id}/merge", AGENT, contacts::page::merge),
        post("/contacts/{id}/erase", ADMIN, contacts::page::erase),
        get("/contacts/{id}/export", ADMIN, api::contact_file),
        get("/saved-replies", AGENT, saved_replies::show),
        post("/saved-replies", AGENT, saved_replies::save),
        post("/saved-replies/remove", AGENT, saved_replies::remove),
        post("/saved-replies/import", ADMIN, saved_replies::import),
        get("/inbox-settings", ADMIN, inbox_settings::show),
        post("/inbox-settings", ADMIN, inbox_settings::save),
        get("/sentences", ADMIN, sentences::show),
        post("/sentences", ADMIN, sentences::save),
        get("/teams", AGENT, teams::list::show),
        get("/new-team", ADMIN, teams::new::show),
        post("/new-team", ADMIN, teams::new::create),
        get("/ready-team", ADMIN, teams::new::show_ready),
        post("/ready-team", ADMIN, teams::new::add_ready),
        get("/watch-it-work", AGENT, watch::demo::show),
        get("/teams/{team}", AGENT, teams::page::show),
        post("/teams/{team}/approve", ADMIN, teams::review::approve),
        post("/teams/{team}/name", ADMIN, teams::settings::rename),
        post("/teams/{team}/routing", ADMIN, teams::routing::switch),
        get("/teams/{team}/settings", ADMIN, teams::settings::show),
        post("/teams/{team}/settings", ADMIN, teams::settings::save),
        post("/teams/{team}/disband", ADMIN, teams::settings::disband),
        get("/teams/{team}/teammate", ADMIN, teams::teammate::show),
        post("/teams/{team}/teammate", ADMIN, teams::teammate::save),
        post("/teams/{team}/teammates/{agent}/remove", ADMIN, teams::teammate::remove),
        post("/teams/{team}/tests", ADMIN, teams::page::test),
        get("/teams/{team}/events", AGENT, watch::events),
        get("/teams/{team}/releases", AGENT, teams::releases::show),
        post("/teams/{team}/releases", OWNER, teams::releases::release),
        post("/teams/{team}/releases/{number}/roll-back", OWNER, teams::releases::roll_back),
        post("/teams/{team}/protection", ADMIN, teams::releases::protect),
        post("/teams/{team}/draft/request", ADMIN, teams::releases::ask),
        post("/teams/{team}/draft/discard", ADMIN, teams::releases::discard),
        get("/teams/{team}/previews", ADMIN, teams::previews::show),
        post("/teams/{team}/previews", ADMIN, teams::previews::create),
        post("/teams/{team}/previews/{id}/revoke", ADMIN, teams::previews::revoke),
        get("/teams/{team}/cases", ADMIN, teams::cases::list),
        post("/teams/{team}/cases", ADMIN, teams::cases::import),
        get("/teams/{team}/case", ADMIN, teams::cases::show),
        post("/teams/{team}/case", ADMIN, teams::cases::save),
        post("/teams/{team}/cases/{id}/delete", ADMIN, teams::cases::remove),
        get("/teams/{team}/replays", ADMIN, teams::replays::list),
        post("/teams/{team}/replays", ADMIN, teams::replays::start),
        get("/teams/{team}/replays/{id}", ADMIN, teams::replays::show),
        post("/teams/{team}/replays/{id}/stop", ADMIN, teams::replays::stop),
        get("/agents", AGENT, agents::list),
        get("/new-agent", ADMIN, agents::show),
        post("/new-agent", ADMIN, agents::save),
        get("/agents/{agent}", ADMIN, agents::show),
        post("/agents/{agent}", ADMIN, agents::save),
        post("/agents/{agent}/delete", ADMIN, agents::delete),
        get("/agents/{agent}/article", ADMIN, knowledge::article::show),
        post("/agents/{agent}/article", ADMIN, knowledge::article::save),
        post("/agents/{agent}/article/remove", ADMIN, knowledge::article::remove),
        get("/agents/{agent}/chat", ADMIN, watch::chat::show),
        post("/agents/{agent}/tests", ADMIN, watch::chat::test),
        get("/agents/{agent}/events", ADMIN, watch::events),
        post("/agents/{agent}/article/mark", ADMIN, knowledge::article::mark),
        get("/agents/{agent}/knowledge", ADMIN, knowledge::sources::show),
        post("/agents/{agent}/knowledge", ADMIN, knowledge::sources::add_site),
        post("/agents/{agent}/files", ADMIN, knowledge::sources::upload),
        get("/knowledge", ADMIN, knowledge::show),
        post("/knowledge", ADMIN, knowledge::save),
        get("/gaps", ADMIN, knowledge::gaps::show),
        post("/gaps/{id}", ADMIN, knowledge::gaps::close),
        get("/corrections/{id}/{seq}", ADMIN, knowledge::correction::show),
        post("/corrections/{id}/{seq}", ADMIN, knowledge::correction::save),
        get("/tools", ADMIN, tools::list),
        get("/new-tool", ADMIN, tools::tool::show),
        post("/new-tool", ADMIN, tools::tool::save),
        get("/tools/{key}", ADMIN, tools::tool::show),
        post("/tools/{key}", ADMIN, tools::tool::save),
        post("/tools/{key}/try", ADMIN, tools::tool::try_out),
        post("/tools/{key}/remove", ADMIN, tools::tool::remove),
        get("/new-mcp", ADMIN, tools::server::show),
        post("/new-mcp", ADMIN, tools::server::save),
        get("/mcp/{key}", ADMIN, tools::server::show),
        post("/mcp/{key}", ADMIN, tools::server::save),
        post("/mcp/{key}/remove", ADMIN, tools::server::remove),
        get("/reviews", AGENT, reviews::show),
        post("/reviews/{id}", AGENT, reviews::decide),
        get("/memory", AGENT, memory::show),
        post("/memory", ADMIN, memory::edit),
        post("/memory/tell", ADMIN, memory::tell),
        post("/contacts/{id}/memory", AGENT, memory::edit),
        get("/schedules", AGENT, schedules::list),
        get("/new-schedule", ADMIN, schedules::page::show),
        post("/new-schedule", ADMIN, schedules::page::save),
        get("/schedules/{id}", ADMIN, schedules::page::show),
        post("/schedules/{id}", ADMIN, schedules::page::save),
        post("/schedules/{id}/run", AGENT, schedules::run_now),
        post("/schedules/{id}/delete", ADMIN, schedules::remove),
        get("/providers", ADMIN, providers::list),
        get("/new-provider", ADMIN, providers::show),
        post("/new-provider", ADMIN, providers::save),
        get("/providers/{provider}", ADMIN, providers::show),
        post("/providers/{provider}", ADMIN, providers::save),
        get("/providers/{provider}/models", ADMIN, providers::models),
        post("/providers/{provider}/check", ADMIN, providers::check),
        post("/providers/{provider}/remove", ADMIN, providers::remove),
        get("/channels", AGENT, channels::list::show),
        get("/new-channel/{kind}", ADMIN, channels::show),
        post("/new-channel/{kind}", ADMIN, channels::save),
        get("/channels/{channel}", ADMIN, channels::show),
        post("/channels/{channel}", ADMIN, channels::save),
        get("/channels/{channel}/preview", ADMIN, channels::connection::preview),
        post("/channels/{channel}/check", ADMIN, channels::check),
        post("/channels/{channel}/remove", ADMIN, channels::remove),
        get("/usage", ADMIN, usage::show),
        get("/usage.csv", ADMIN, usage::export),
        get("/budget", OWNER, usage::budget::show),
        post("/budget", OWNER, usage::budget::save),
        get("/people", ADMIN, people::show),
        post("/people", ADMIN, people::invite),
        post("/people/{id}/role", ADMIN, people::set_role),
        post("/people/{id}/remove", ADMIN, people::remove),
        post("/invitations/{id}/withdraw", ADMIN, people::withdraw),
        get("/tokens", ADMIN, tokens::list),
        post("/tokens", ADMIN, tokens::create),
        post("/tokens/{id}/revoke", ADMIN, tokens::revoke),
        get("/audit", ADMIN, audit::show),
        post("/recovery-key", OWNER, backup::confirm),
        get("/settings", OWNER, settings::show),
        post("/settings", OWNER, settings::rename),
        post("/new-workspace", OWNER, settings::create_workspace),
    ]
}

fn get<F: Handler<Args, Output: Responder + 'static>, Args: FromRequest + 'static>(path: &str, by: Reader, handler: F) -> Route {
    Route::new(Method::GET, &whole(path, by), Access::Page(by), handler)
}

fn post<F: Handler<Args, Output: Responder + 'static>, Args: FromRequest + 'static>(path: &str, by: Reader, handler: F) -> Route {
    Route::new(Method::POST, &whole(path, by), Access::Page(by), handler)
}

fn whole(path: &str, reader: Reader) -> String {
    if matches!(reader, Reader::Member(_)) { format!("/app/{{workspace}}{path}") } else { path.to_owned() }
}
