//! One table of what a person can reach. It feeds the navigation, the command bar and the keys.

use maud::{Html, html};

use super::parts::icon;
use super::visit::Desk;
use crate::domain::role::Role::{self, Admin, Agent, Owner};

pub struct Place {
    pub label: &'static str,
    pub path: &'static str,
    pub icon: &'static str,
    role: Role,
    keys: &'static str,
    /// The first parts of the other paths that belong to it.
    owns: &'static [&'static str],
}

#[rustfmt::skip]
const PLACES: &[Place] = &[
    Place { label: "Overview", path: "", icon: "home", role: Agent, keys: "g o", owns: &[] },
    Place { label: "Inbox", path: "inbox", icon: "inbox", role: Agent, keys: "g i", owns: &["new-conversation", "held", "saved-replies", "inbox-settings", "sentences"] },
    Place { label: "Chats", path: "chats", icon: "chat", role: Agent, keys: "g h", owns: &["work", "slack"] },
    Place { label: "Tickets", path: "tickets", icon: "ticket", role: Agent, keys: "g b", owns: &["new-ticket"] },
    Place { label: "Review queue", path: "reviews", icon: "review", role: Agent, keys: "g r", owns: &[] },
    Place { label: "Contacts", path: "contacts", icon: "contacts", role: Agent, keys: "g d", owns: &[] },
    Place { label: "Teams", path: "teams", icon: "team", role: Agent, keys: "g t", owns: &["new-team", "ready-team", "watch-it-work"] },
    Place { label: "Agents", path: "agents", icon: "agent", role: Agent, keys: "g a", owns: &["new-agent"] },
    Place { label: "Knowledge", path: "knowledge", icon: "book", role: Admin, keys: "g n", owns: &["gaps", "corrections"] },
    Place { label: "Tools", path: "tools", icon: "tool", role: Admin, keys: "g x", owns: &["new-tool", "mcp", "new-mcp"] },
    Place { label: "Memory", path: "memory", icon: "memory", role: Agent, keys: "g y", owns: &[] },
    Place { label: "Schedules", path: "schedules", icon: "clock", role: Agent, keys: "g w", owns: &["new-schedule"] },
    Place { label: "Channels", path: "channels", icon: "web", role: Agent, keys: "g c", owns: &["new-channel"] },
    Place { label: "Providers", path: "providers", icon: "provider", role: Admin, keys: "g m", owns: &["new-provider"] },
    Place { label: "Usage", path: "usage", icon: "usage", role: Admin, keys: "g u", owns: &["budget"] },
    Place { label: "People", path: "people", icon: "person", role: Admin, keys: "g p", owns: &[] },
    Place { label: "API tokens", path: "tokens", icon: "key", role: Admin, keys: "g k", owns: &[] },
    Place { label: "Audit log", path: "audit", icon: "list", role: Admin, keys: "g l", owns: &[] },
    Place { label: "Settings", path: "settings", icon: "settings", role: Owner, keys: "g s", owns: &["new-workspace"] },
];

const ACTIONS: &[(&str, &str, Role)] = &[
    ("Ask the assistant", "chats/assistant", Agent),
    ("Connect Slack", "slack", Admin),
    ("New conversation", "new-conversation", Agent),
    ("Saved replies", "saved-replies", Agent),
    ("Held mail and payloads", "held", Agent),
    ("Business hours, notifications and retention", "inbox-settings", Admin),
    ("Sotto's own sentences", "sentences", Admin),
    ("New ticket", "new-ticket", Agent),
    ("New team", "new-team", Admin),
    ("New agent", "new-agent", Admin),
    ("Gaps in the knowledge", "gaps", Admin),
    ("New tool", "new-tool", Admin),
    ("New schedule", "new-schedule", Admin),
    ("Add a provider", "new-provider", Admin),
    ("Add web chat", "new-channel/web", Admin),
    ("Invite a person", "people", Admin),
    ("Prices and monthly cap", "budget", Owner),
    ("Watch it work", "watch-it-work", Agent),
];

/// On the open conversation. Each presses the control that has its key.
const INBOX_KEYS: [(&str, &str); 8] = [
    ("Reply", "r"),
    ("Add a note", "n"),
    ("Take over", "t"),
    ("Hand back", "h"),
    ("Resolve, and open the next", "e"),
    ("Next conversation", "j"),
    ("Previous conversation", "k"),
    ("Search conversations", "/"),
];

impl Place {
    pub fn is_current(&self, desk: &Desk) -> bool {
        let first = desk.request.path().split('/').nth(3).unwrap_or_default();
        first == self.path || self.owns.contains(&first)
    }
}

pub fn places(desk: &Desk) -> impl Iterator<Item = &'static Place> {
    let gates = &desk.setup().gates;
    PLACES.iter().filter(|place| {
        desk.actor.is(place.role)
            && (place.path != "teams" || gates.early_access)
            && (place.path != "tickets" || gates.allow_teams())
    })
}

pub fn bar(desk: &Desk) -> Html {
    let (setup, has_teams) = (desk.setup(), desk.setup().gates.allow_teams());
    let row = |symbol: &str, label: &str, url: String, kind: &str| {
        html! { li { a href=(url) { (icon(symbol)) span { (label) } span.muted { (kind) } } } }
    };
    let is_open = |(_, path, role): &&(&str, &str, Role)| {
        desk.actor.is(*role) && (has_teams || !matches!(*path, "new-team" | "watch-it-work" | "new-ticket"))
    };
    html! {
        dialog #commands aria-label="Commands" closedby="any" {
            input type="search" aria-label="Search pages, actions, teams, agents and channels" placeholder="Go to, or do…";
            ul {
                @for (label, key) in INBOX_KEYS.iter().filter(|_| desk.request.path().starts_with(&desk.url("inbox/")) || desk.request.path() == desk.url("inbox")) {
                    li { a href="#main" data-presses=(key) { (icon("inbox")) span { (label) } kbd { (key) } } }
                }
                @for place in places(desk) {
                    li { a href=(desk.url(place.path)) data-keys=(place.keys) { (icon(place.icon)) span { (place.label) } kbd { (place.keys) } } }
                }
                @for (label, path, _) in ACTIONS.iter().filter(is_open) { (row("plus", label, desk.url(path), "")) }
                @for (key, _) in setup.open_teams().filter(|_| has_teams) { (row("team", setup.team_name(key), desk.url(format!("teams/{key}")), "Team")) }
                @if desk.manages() {
                    @for (key, agent) in &setup.agents { (row("agent", &agent.name, desk.url(format!("agents/{key}")), "Agent")) }
                    @for (key, channel) in &setup.channels { (row(&channel.kind, key, desk.url(format!("channels/{key}")), "Channel")) }
                }
                (row("person", "Account, theme and keys", "/account".to_owned(), ""))
            }
            p.muted.none hidden { "Nothing matches." }
        }
    }
}
