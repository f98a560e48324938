//! A team's draft, and all that has been live.

use std::collections::HashSet;
use std::time::Duration;

use maud::{Html, html};
use similar::{ChangeTag, TextDiff};

use super::{Named, replays, review};
use crate::actions;
use crate::actions::release::{self as action, Proposal, Reach};
use crate::domain::clock::DAY;
use crate::domain::difference::Difference;
use crate::domain::id::PlanId;
use crate::domain::plan::{Plan, Responder};
use crate::domain::release::Release;
use crate::domain::role::Role;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{ago, alert, badge, confirm, counted};
use crate::web::console::visit::Desk;
use crate::web::error::{HttpError, HttpResult};

const RELEASES: usize = 10;
/// Past this, a long text's difference is rougher.
const DIFF_TIME: Duration = Duration::from_millis(5);

/// Each button's question names whoever else is concerned.
const WARNED: Reach = Reach { others: true };

pub async fn show(desk: Desk) -> Page {
    let (named, before) = (Named::in_path(&desk)?, desk.parsed("before"));
    let all = action::list(&desk.gateway, &desk.actor, named.key, before, RELEASES).await?;
    let content = html! {
        (named.head(&desk, "releases", protection(&desk, &named)))
        @if desk.manages() {
            @if named.team.protected && named.team.pending().next().is_some() { (review::plan(&desk, &named).await?) }
            @if let Some((id, changes)) = action::draft(&desk.gateway, &desk.actor, named.key)? { (draft(&desk, &named, id, &changes).await?) }
        }
        ul.card.rows.releases { @for (release, changes) in &all { (row(&desk, &named, release, changes)) } }
        @if let Some((last, _)) = all.last().filter(|(last, _)| last.number > 1) { a href={ "?before=" (last.number) } { "Older releases" } }
    };
    desk.page(&format!("Releases of {}", named.name), content)
}

fn protection(desk: &Desk, named: &Named<'_>) -> Html {
    html! {
        form.actions method="post" action={ (named.url) "/protection" } {
            @if !named.team.protected {
                span.muted { "Each edit goes live at once." }
                @if desk.manages() { button name="protected" value="true" { "Protect" } }
            } @else {
                span.muted { "Edits wait in a draft for an owner." }
                @if desk.actor.is(Role::Owner) { button { "Stop protecting" } }
            }
        }
    }
}

async fn draft(desk: &Desk, named: &Named<'_>, id: PlanId, changes: &[Difference]) -> HttpResult<Html> {
    let (request, is_owner) = (named.team.release_request.as_ref(), desk.actor.is(Role::Owner));
    let form = Form::of(request.map(|it| ("note", &it.note)));
    let consequence = format!("The team and its agents go back to what customers get.{}", shared(desk, named));
    Ok(html! {
        section.card.stack #draft {
            div.spread {
                div.actions { h2 { "Draft" } (badge("waiting", "Customers don't get this yet")) }
                (confirm(&format!("{}/draft/discard?draft={id}", named.url), "Discard", "Discard the draft?", &consequence))
            }
            @if let Some(request) = request {
                (alert("accent", html! {
                    (request.author) " asked for a release " (ago(request.created_at, desk.gateway.clock.now())) "."
                    @if request.draft != id { " The draft has been edited since." }
                }))
            }
            (differences(changes))
            (replays::latest(desk, named).await?)
            form.stack method="post" action={ (named.url) @if is_owner { "/releases" } @else { "/draft/request" } } {
                input type="hidden" name="draft" value=(id);
                (form.field("note", "Note").optional().help("Why it changes. Staff read this."))
                div.actions { button.primary { @if is_owner { "Release as v" (named.release + 1) } @else { "Ask an owner to release" } } }
            }
        }
    })
}

fn row(desk: &Desk, named: &Named<'_>, release: &Release, changes: &[Difference]) -> Html {
    let number = release.number;
    let consequence = if named.team.protected {
        "Customers get it from their next turn. Your edits since then stay in the draft.".to_owned()
    } else {
        format!("The team and its agents become as they were, from the next turn. The history is kept.{}", shared(desk, named))
    };
    html! {
        li #{ "v" (number) } {
            div.grow {
                p { strong { "v" (number) } " " @if number == named.release { (badge("good", "Live")) " " } bdi { (release.note) } }
                p.caption { @if !release.author.is_empty() { (release.author) " · " } (ago(release.created_at, desk.gateway.clock.now())) }
            }
            @if number != named.release && desk.actor.is(Role::Owner) {
                (confirm(&format!("{}/releases/{number}/roll-back", named.url), &format!("Roll back to v{number}"), &format!("Make v{number} live again?"), &consequence))
            }
            @if !changes.is_empty() { details.stack { summary.caption { (counted(changes.len(), "change")) } (differences(changes)) } }
        }
    }
}

/// An agent or a tool is one thing, wherever it works.
fn shared(desk: &Desk, named: &Named<'_>) -> String {
    let plans = &desk.workspace.plans;
    let parts = |plan: &Plan| {
        Vec::from_iter(plan.members().flat_map(|it| it.tools.keys().map(|key| format!("tool {key}")).chain([it.agent.clone()])))
    };
    let own: HashSet<_> = [named.responder(), Responder::Draft(named.key.to_owned())]
        .iter()
        .filter_map(|it| plans.get(it))
        .flat_map(|(_, plan)| parts(plan))
        .collect();
    let sharing = desk.setup().plans().filter(|(_, plan)| parts(plan).iter().any(|part| own.contains(part)));
    match Vec::from_iter(sharing.filter_map(|(other, _)| desk.setup().bystander(&other, named.key))).as_slice() {
        [] => String::new(),
        names => format!(" That also takes back edits to the agents and tools that it shares with {}.", names.join(", ")),
    }
}

fn differences(all: &[Difference]) -> Html {
    html! { dl.differences { @for it in all { dt { (it.subject) } dd.words dir="auto" { (marked(&it.before, &it.after)) } } } }
}

/// `after`, with the words that came and went. A space alone does not break a change up.
fn marked(before: &str, after: &str) -> Html {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_words(before, after);
    // Each has what went, what came, and what stayed after them.
    let mut stretches: Vec<[String; 3]> = Vec::new();
    for change in diff.iter_all_changes() {
        let is_kept = change.tag() == ChangeTag::Equal;
        if stretches.last().is_none_or(|[.., kept]| !is_kept && !kept.trim().is_empty()) {
            stretches.push(Default::default());
        }
        let Some([old, new, kept]) = stretches.last_mut() else { continue };
        if !is_kept {
            let space = std::mem::take(kept);
            old.push_str(&space);
            new.push_str(&space);
        }
        match change.tag() {
            ChangeTag::Equal => kept,
            ChangeTag::Delete => old,
            ChangeTag::Insert => new,
        }
        .push_str(change.value());
    }
    html! { @for [old, new, kept] in &stretches { @if !old.is_empty() { del { (old) } } @if !new.is_empty() { ins { (new) } } (kept) } }
}

fn proposal(form: &Form) -> actions::Result<Proposal> {
    Ok(Proposal { draft: form.parse("draft")?, note: form.text("note") })
}

fn report<T>(desk: &Desk, result: actions::Result<T>, notice: &str) -> Page {
    desk.report(result, &format!("{}/releases", Named::in_path(desk)?.url), notice)
}

pub async fn release(desk: Desk, form: Form) -> Page {
    let released = async { action::release(&desk.gateway, &desk.actor, &desk.key("team"), proposal(&form)?).await };
    report(&desk, released.await, "The draft is live")
}

pub async fn ask(desk: Desk, form: Form) -> Page {
    let asked = async { action::ask(&desk.gateway, &desk.actor, &desk.key("team"), proposal(&form)?).await };
    report(&desk, asked.await, "The owners are asked")
}

pub async fn discard(desk: Desk) -> Page {
    let seen = desk.parsed("draft");
    report(&desk, action::discard(&desk.gateway, &desk.actor, &desk.key("team"), seen, WARNED).await, "The draft is discarded")
}

pub async fn roll_back(desk: Desk) -> Page {
    let number = desk.key("number").parse().ok().ok_or_else(HttpError::not_found)?;
    report(
        &desk,
        action::roll_back(&desk.gateway, &desk.actor, &desk.key("team"), number, WARNED).await,
        &format!("Customers get v{number} again"),
    )
}

pub async fn protect(desk: Desk, form: Form) -> Page {
    let notice = if form.is_on("protected") { "The team is protected" } else { "Edits go live at once again" };
    report(&desk, action::protect(&desk.gateway, &desk.actor, &desk.key("team"), form.is_on("protected")).await, notice)
}

/// For the pages on which a team is edited.
pub fn reminders(desk: &Desk) -> Html {
    let drafts =
        desk.setup().teams.iter().filter(|(key, _)| desk.workspace.plans.contains_key(&Responder::Draft((*key).clone())));
    html! {
        @for (key, team) in drafts.filter(|_| desk.manages() && desk.setup().gates.allow_teams()) {
            (alert("waiting", html! {
                strong { (desk.setup().team_name(key)) } " has edits that its customers don't get yet. "
                @if let Some(request) = &team.release_request { (request.author) " asks for a release. " }
                a href=(desk.url(format!("teams/{key}/releases"))) { "Open the draft" }
            }))
        }
    }
}

/// Those of the last day, of teams that are live.
pub fn news(desk: &Desk) -> impl Iterator<Item = (String, &Release, String)> {
    let is_news = |(key, it): &(&String, &Release)| {
        it.number > 1
            && desk.gateway.clock.now().since(it.created_at) < DAY
            && !desk.setup().live_on(&Responder::Team((*key).clone())).is_empty()
    };
    let told = desk.workspace.releases.iter().filter(|_| desk.setup().gates.allow_teams()).filter(is_news);
    told.map(|(key, it)| {
        (format!("{} v{} is live", desk.setup().team_name(key), it.number), it, desk.url(format!("teams/{key}/releases")))
    })
}
