//! A workspace's first page. Its checklist is ticked from real data, so it resumes anywhere.

use maud::{Html, html};

use super::parts::{alert, ask_an_admin, empty, heading, icon, post_button};
use super::visit::{Desk, Visit, redirect};
use super::{Page, backup, channels, layout, teams, usage};
use crate::domain::plan::Responder;
use crate::{actions, store};

struct Task {
    title: &'static str,
    text: &'static str,
    is_done: bool,
    /// Each is a label and a path. The first is the usual one.
    ways: Vec<(&'static str, String)>,
}

pub(super) async fn home(visit: Visit) -> Page {
    let own = visit.me()?.roles.iter().filter_map(|(id, _)| visit.gateway.catalog.get(*id));
    let content =
        html! { p { "You belong to no workspace. Ask an admin for an invitation." } (post_button("/sign-out", "Sign out")) };
    Ok(match own.min_by_key(|workspace| workspace.is_sample) {
        Some(workspace) => redirect(&format!("/app/{}", workspace.slug)),
        None => layout::bare(&visit.request, "No workspace", content),
    })
}

pub(super) async fn show(desk: Desk) -> Page {
    let (standings, id) = (actions::channel::list(&desk.gateway, &desk.actor).await?, desk.workspace.id);
    let (mut tasks, mut report) = (Vec::new(), None);
    if desk.manages() {
        report = Some(actions::usage::report(&desk.gateway, &desk.actor, None).await?);
        tasks = self::tasks(&desk, desk.gateway.store.read(move |c| store::usage::has_run(c, id)).await?);
    }
    let (is_set_up, has_teams) =
        (tasks.iter().all(|task| task.is_done), desk.setup().gates.allow_teams() && !desk.setup().teams.is_empty());
    let content = html! {
        (heading("Overview", "", ""))
        @if desk.workspace.is_sample { (alert("plain", "This is the sample shop. Try anything: its facts are invented.")) }
        @if let Some(report) = &report { (usage::cap_warning(&desk, report)) }
        (teams::releases::reminders(&desk))
        @for (title, release, url) in teams::releases::news(&desk) { (alert("plain", html! { a href=(url) { (title) } ": " bdi { (release.note) } })) }
        @if !is_set_up { (checklist(&desk, &tasks)) }
        (backup::notices(&desk).await?)
        @if let Some(report) = report.filter(|_| is_set_up) { (usage::figures(&desk, "This month", &report)) }
        @if has_teams { section.stack { h2 { "Teams" } (teams::list::cards(&desk)) } }
        @if !standings.is_empty() { section.stack { h2 { "Channels" } (channels::list::rows(&desk, &standings)) } }
        @if !desk.manages() && !has_teams && standings.is_empty() {
            (empty("home", "Nothing is live yet", "Teams and channels appear here.", ask_an_admin()))
        }
    };
    desk.page("Overview", content)
}

fn tasks(desk: &Desk, (has_tested, has_answered): (bool, bool)) -> Vec<Task> {
    let setup = desk.setup();
    let task = |title, text, is_done, ways: &[(&'static str, &str)]| Task {
        title,
        text,
        is_done,
        ways: ways.iter().map(|(label, path)| (*label, desk.url(path))).collect(),
    };
    let is_tested = has_tested || has_answered;
    let mut tasks = if setup.gates.allow_teams() {
        let team = setup.teams.keys().next().map_or_else(|| "teams".to_owned(), |key| format!("teams/{key}"));
        let ways = [("Start from a ready-written team", "ready-team"), ("Write your own", "teams")];
        let is_approved = setup.teams.values().any(|team| team.approved() > 0);
        vec![
            task(
                "Build a team",
                "A coordinator writes every reply, and asks specialists in private.",
                !setup.teams.is_empty(),
                &ways,
            ),
            task("Approve its plan", "No specialist is asked until you say so.", is_approved, &[("Review the plan", &team)]),
            task(
                "Test it",
                "Ask what a customer would, and watch who is consulted.",
                is_tested,
                &[("Test & watch", &format!("{team}#stage"))],
            ),
        ]
    } else {
        let agent = setup.agents.keys().next().map_or_else(|| "agents".to_owned(), |key| format!("agents/{key}/chat"));
        vec![
            task(
                "Create an agent",
                "Give it instructions and knowledge.",
                !setup.agents.is_empty(),
                &[("New agent", "new-agent")],
            ),
            task("Try it", "Ask what a customer would.", is_tested, &[("Open a chat", &agent)]),
        ]
    };
    let live = setup.channels.iter().find(|(_, channel)| channel.active && channel.responder != Responder::People);
    let ways = [("Add web chat", "new-channel/web"), ("Other channels", "channels")];
    tasks.push(task("Go live", "Choose where customers reach it.", live.is_some(), &ways));
    let channel = live.map_or_else(|| "channels".to_owned(), |(key, _)| format!("channels/{key}"));
    tasks.push(task("Get a first reply", "Write to it as a customer.", has_answered, &[("Open the channel", &channel)]));
    tasks
}

fn checklist(desk: &Desk, tasks: &[Task]) -> Html {
    let (next, done) = (tasks.iter().position(|task| !task.is_done), tasks.iter().filter(|task| task.is_done).count());
    html! {
        section.card.stack {
            div.spread { h2 { "Get your first reply" } span.muted { (done) " of " (tasks.len()) " done" } }
            ol.checklist {
                @for (place, task) in tasks.iter().enumerate() {
                    li.done[task.is_done].next[next == Some(place)] {
                        span.mark { @if task.is_done { (icon("check")) span.unseen { "Done:" } } @else { (place + 1) } }
                        div { strong { (task.title) } p.muted { (task.text) } }
                        @if next == Some(place) {
                            div.actions { @for (rank, (label, url)) in task.ways.iter().enumerate() { a.button.primary[rank == 0] href=(url) { (label) } } }
                        }
                    }
                }
            }
        }
        @if desk.setup().providers.is_empty() {
            (alert("plain", html! {
                "Without a provider, agents use the built-in answerer. It needs no key, and quotes their knowledge as written. "
                a href=(desk.url("new-provider")) { "Add a provider" } " for a language model."
            }))
        }
    }
}
