//! Starting a replay, and its results side by side.

use maud::{Html, html};

use super::Named;
use crate::actions::replay::{self as action, Options, USUAL_TOKENS};
use crate::domain::case::Check;
use crate::domain::replay::{CaseResult, Finding, Performance, Replay, ReplayState};
use crate::domain::text::{clip_middle, duration, grouped};
use crate::store;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{ago, back, badge, capital, counted, empty, heading, markdown, post_button};
use crate::web::console::visit::{Desk, redirect};
use crate::web::console::watch::outcome;
use crate::web::error::HttpResult;

const RESULTS: usize = 25;

pub async fn list(desk: Desk) -> Page {
    let mut form = Form::of([("last", 50), ("tokens", USUAL_TOKENS.max(Named::in_path(&desk)?.team.limits.tokens))]);
    form.set("what", "cases");
    page(&desk, &form).await
}

pub async fn start(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let started = async {
        let last = (form.get("what") == "conversations").then(|| form.parse("last")).transpose()?;
        let options = Options {
            last,
            tokens: form.optional("tokens")?,
            judge: form.optional("judge")?,
            at_once: form.optional("at_once")?,
        };
        action::start(&desk.gateway, &desk.actor, named.key, options).await
    };
    let done = started.await.map(|it| redirect(&format!("{}/replays/{}", named.url, it.id)));
    form.conclude(done, async |form| page(&desk, form).await).await
}

pub async fn stop(desk: Desk) -> Page {
    let (named, id) = (Named::in_path(&desk)?, desk.id()?);
    desk.report(
        action::stop(&desk.gateway, &desk.actor, named.key, id).await,
        &format!("{}/replays/{id}", named.url),
        "It is stopped",
    )
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let named = Named::in_path(desk)?;
    let all = action::list(&desk.gateway, &desk.actor, named.key).await?;
    let content = html! {
        (named.head(desk, "replays", html! {}))
        div.split {
            @if all.is_empty() {
                (empty("play", "See what a change would do", "A replay plays the same customers against production and the draft. Nothing reaches them, and no tool changes anything.", html! {}))
            } @else {
                ul.card.rows { @for it in &all { li { (line(desk, &named, it)) } } }
            }
            form.card.stack.replay method="post" {
                h2 { "New replay" }
                (form.field("what", "Play").choices([("cases", "The cases"), ("conversations", "The last real conversations")]))
                div.for-conversations { (form.field("last", "How many").number()) }
                (form.field("tokens", "Token budget").number().help("It stops before it could spend more."))
                details.stack open[form.has_error()] {
                    summary { "More" }
                    (form.field("judge", "Judge").optional().placeholder("PROVIDER/MODEL").help("For criteria and simulated customers. Without one: the reviewer's model, or the coordinator's."))
                    (form.field("at_once", "Cases at a time").number().optional().placeholder("4"))
                }
                (form.submit("Start replay"))
            }
        }
    };
    desk.page(&format!("Replays of {}", named.name), content)
}

/// For the screens on which someone approves or releases.
pub(super) async fn latest(desk: &Desk, named: &Named<'_>) -> HttpResult<Html> {
    let latest = action::list(&desk.gateway, &desk.actor, named.key).await?.into_iter().next();
    Ok(html! {
        div.latest {
            @match &latest {
                Some(it) => {
                    (line(desk, named, it))
                    @if !action::is_current(&desk.gateway, &desk.actor, it).await? { (badge("waiting", "The team has changed since")) }
                },
                None => p.grow.muted { "No replay has tried this yet." },
            }
            a.button href={ (named.url) "/replays" } { "Replay" }
        }
    })
}

fn line(desk: &Desk, named: &Named<'_>, it: &Replay) -> Html {
    html! {
        div.grow {
            a.title href={ (named.url) "/replays/" (it.id) } { (title(it)) }
            p.caption { (it.started_by) " · " (ago(it.started_at, desk.gateway.clock.now())) }
        }
        div.actions { (findings(it)) }
    }
}

fn title(it: &Replay) -> String {
    let what = counted(it.cases, if it.of_conversations { "conversation" } else { "case" });
    if it.has_draft { format!("{what}: v{} against the draft", it.release) } else { format!("{what}: v{} alone", it.release) }
}

fn findings(it: &Replay) -> Html {
    html! {
        @match it.state {
            ReplayState::Running => (badge("accent", format!("Running: {} of {}", it.played(), it.cases))),
            ReplayState::OutOfTokens => (badge("waiting", format!("Out of tokens after {}", it.played()))),
            ReplayState::Stopped => (badge("waiting", format!("Stopped after {}", it.played()))),
            ReplayState::Done => {},
        }
        @for (finding, count) in &it.findings { (badge(tone(*finding), format!("{count} {}", name(*finding, it)))) }
    }
}

fn tone(finding: Finding) -> &'static str {
    match finding {
        Finding::Regressed | Finding::Failing => "failed",
        Finding::Unjudged | Finding::Changed => "waiting",
        Finding::Improved | Finding::Same => "good",
    }
}

fn name(finding: Finding, of: &Replay) -> &'static str {
    match finding {
        Finding::Same if !of.has_draft => "passed",
        Finding::Unjudged => "not judged",
        other => other.into(),
    }
}

pub async fn show(desk: Desk) -> Page {
    let (named, first) = (Named::in_path(&desk)?, desk.parsed("from").unwrap_or(0));
    let it = action::find(&desk.gateway, &desk.actor, named.key, desk.id()?).await?;
    let results = action::results(&desk.gateway, &desk.actor, named.key, it.id, first, RESULTS).await?;
    let (is_running, currency) = (it.state == ReplayState::Running, &desk.setup().budget.currency);
    let content = html! {
        (back(&format!("{}/replays", named.url), "Replays"))
        div.stack #replay data-follow=[is_running.then_some(1_000)] {
            (heading(&title(&it), "", html! {
                @if is_running { (post_button(&format!("{}/replays/{}/stop", named.url, it.id), "Stop")) }
                @else if it.has_draft { a.button href={ (named.url) "/releases" } { "Releases" } }
            }))
            section.card.stack {
                div.actions #findings { (findings(&it)) }
                div.meters {
                    label.meter { span.spread { span.muted { "Played" } (it.played()) " of " (it.cases) } progress value=(it.played()) max=(it.cases) {} }
                    label.meter { span.spread { span.muted { "Tokens" } (grouped(it.tokens)) " of " (grouped(it.token_budget)) } progress value=(it.tokens) max=(it.token_budget) {} }
                }
                table.compared {
                    tr { td {} th { "Tokens" } th { "Cost" } th { "Time for a turn" } }
                    @for (side, effort) in sides(&it, it.production, it.draft) {
                        tr { th { (side) } td { (grouped(effort.tokens)) } td { (effort.written_cost(currency)) } td { (duration(effort.ms_per_turn())) } }
                    }
                }
            }
            @for (place, each) in (first..).zip(&results) { @if let Some(finding) = each.finding { (result(&desk, &it, place, each, finding)) } }
            @if first.saturating_add(RESULTS) < it.played() { a href={ "?from=" (first + RESULTS) } { "More results" } }
        }
    };
    desk.page("Replay", content)
}

fn sides<T>(it: &Replay, production: T, draft: T) -> impl Iterator<Item = (String, T)> {
    [(format!("Production, v{}", it.release), production), ("Draft".to_owned(), draft)]
        .into_iter()
        .take(1 + usize::from(it.has_draft))
}

fn result(desk: &Desk, replay: &Replay, place: usize, it: &CaseResult, finding: Finding) -> Html {
    html! {
        details.card.stack.result #{ "result-" (finding) (place) } open[finding != Finding::Same] {
            summary {
                (badge(tone(finding), capital(name(finding, replay)))) " " bdi { (it.case.name) }
                @if it.production.routing() != it.draft.routing() { " " (badge("plain", "Routed differently")) }
            }
            div.split.even { @for (side, each) in sides(replay, &it.production, &it.draft) { (performance(&side, each)) } }
            @if let Some(id) = it.conversation { p { a href=(desk.url(format!("inbox/{id}"))) { "The real conversation" } } }
        }
    }
}

fn performance(side: &str, it: &Performance) -> Html {
    html! {
        div.facts {
            h3 { (side) " · " (grouped(it.effort.tokens)) " tokens · " (duration(store::big(it.effort.duration_ms))) }
            @for turn in &it.exchanges {
                p.bubble.words.theirs dir="auto" { (clip_middle(&turn.asked, 1_000)) }
                p.bubble.words dir="auto" { (markdown(&turn.reply)) }
                p.caption.route {
                    (outcome(turn.outcome))
                    @if !turn.specialists.is_empty() { " · asked " (turn.specialists.join(", ")) }
                    @if !turn.tools.is_empty() { " · called " (turn.tools.join(", ")) }
                    @if let Some(reason) = &turn.reason { " · " bdi { (reason) } }
                }
            }
            ul.checks { @for each in &it.checks { (check(each)) } }
        }
    }
}

fn check(it: &Check) -> Html {
    html! {
        li {
            @match it.passed { Some(true) => (badge("good", "Passed")), Some(false) => (badge("failed", "Failed")), None => (badge("waiting", "Not judged")) }
            " " bdi { (it.expected) }
            @if it.model_judged { " " (badge("plain", "Model-judged")) }
            @if let Some(reason) = &it.reason { p.caption { (reason) } }
        }
    }
}
