//! Who is in a room, and what they are doing.

use maud::{Html, html};

use super::Open;
use crate::domain::room::RoomKey;
use crate::domain::room::venue::{Speaker, Venue};
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, avatar, badge, capital, icon};

pub(super) fn face(it: &Speaker) -> Html {
    it.avatar.as_ref().map_or_else(|| avatar(&it.name), |emoji| html! { span.avatar aria-hidden="true" { (emoji) } })
}

pub(super) fn head(open: &Open<'_>) -> Html {
    let (desk, members) = (open.desk, open.visited.venue.iter().flat_map(|venue| &venue.members));
    let mut seen = std::collections::HashSet::new();
    let busy = Vec::from_iter(
        members.filter(|it| seen.insert(&it.agent)).filter_map(|it| Some((it, open.floor()?.activity(&it.agent)?))),
    );
    html! {
        header #head {
            div.spread {
                div.actions {
                    @if open.thread.is_some() { a.button.quiet href=(open.url) aria-label="Back to the chat" { (icon("back")) } }
                    @else { a.button.quiet.to-list href=(desk.url(if open.is_ticket() { "tickets" } else { "chats" })) aria-label="Back to the list" { (icon("back")) } }
                    h2 { bdi { (open.visited.title()) } @if open.thread.is_some() { span.muted { " · thread" } } }
                }
                div.actions #strip role="status" {
                    @for (it, activity) in busy { (badge(if activity == "working" { "accent" } else { "waiting" }, format!("{} is {activity}", it.name))) }
                }
                div.actions {
                    @if let Some(work) = open.floor().and_then(|floor| floor.current.as_ref()?.work) {
                        a.button #watch href=(desk.url(format!("work/{work}"))) { "Watch" }
                        form #stop method="post" action=(open.address("")) { input type="hidden" name="work" value=(work); button.danger { "Stop" } }
                    }
                    button.quiet #show-details type="button" popovertarget="details" aria-label="Details" { (icon("more")) }
                }
            }
        }
    }
}

pub(super) fn pane(open: &Open<'_>) -> Html {
    let (desk, board) = (open.desk, open.floor().map_or(&[][..], |floor| &floor.board));
    html! {
        aside.stack #details popover aria-label="Members" {
            @if !board.is_empty() {
                div.facts #board {
                    h3 { "Team board" }
                    @for item in board { p.line { (badge(if item.done { "good" } else { "plain" }, if item.done { "Done" } else { "To do" })) bdi { (item.text) } } }
                }
            }
            @match &open.visited.venue {
                Some(Venue { key: RoomKey::Assistant(_), .. }) => (assistant(open)),
                Some(venue) => {
                    @for it in &venue.members { (member(it, matches!(venue.key, RoomKey::Team(_)))) }
                    @if let (RoomKey::Team(key), true) = (&venue.key, desk.manages()) { a.button href=(desk.url(format!("teams/{key}/chat"))) { "Chat settings" } }
                }
                None => p.muted { "This chat is closed, and can only be read." },
            }
        }
    }
}

fn member(it: &Speaker, is_in_team: bool) -> Html {
    let line = it.reports_to.as_ref().map(|above| format!("Reports to {above}")).or(is_in_team.then(|| "Leads".to_owned()));
    html! {
        div.who {
            (face(it))
            div {
                strong { (it.name) }
                p.caption { (Vec::from_iter(it.title.iter().chain(&line).cloned()).join(" · ")) }
                @if let Some(why) = it.absence { (badge("waiting", capital(why.trim_start_matches("is ")))) }
            }
        }
    }
}

fn assistant(open: &Open<'_>) -> Html {
    let setup = open.desk.setup();
    let form = Form::of(setup.assistant_model.iter().map(|model| ("model", model)));
    html! {
        p.muted { "Only you see this chat. The assistant acts with your role, can approve nothing, and asks before it removes anything." }
        @match setup.assistant() {
            Some(model) => p { "It runs on " code { (model.to_string()) } "." },
            None => (alert("waiting", "It has no language model, so it only quotes Sotto's docs.")),
        }
        @if open.desk.manages() {
            form.stack #assistant-model method="post" action=(open.address("")) {
                input type="hidden" name="do" value="model";
                (form.field("model", "Model").optional().placeholder("PROVIDER/MODEL").help("Without one, the first that an agent has."))
                div { button { "Save" } }
            }
        }
    }
}
