//! Test & watch. The server words a turn as events, and one player shows them: live, played back, or from a script.

pub mod chat;
pub mod demo;
mod timeline;

use actix_web::HttpResponse;
use maud::{Html, html};

pub use self::timeline::outcome;
use self::timeline::{Event, meters};
use super::Page;
use super::form::Form;
use super::parts::{ago, badge, icon};
use super::visit::{Desk, redirect};
use crate::actions;
use crate::actions::playback::Playback;
use crate::domain::plan::Responder;
use crate::domain::text::duration;
use crate::store::turn::Run;
use crate::web::error::{HttpError, HttpResult};

/// Starts the test in `form`, and leads to the page that shows it.
pub async fn start(desk: &Desk, responder: Responder, form: &Form) -> actions::Result<HttpResponse> {
    let page = page_url(desk, &responder);
    let started = actions::test::start(&desk.gateway, &desk.actor, responder, form.optional("run")?, form.text("text")).await?;
    Ok(redirect(&format!("{page}?run={}&live#stage", started.conversation.id)))
}

/// The run that the address names, or else the form.
pub async fn asked_for(desk: &Desk, responder: &Responder, form: &Form) -> HttpResult<Option<Playback>> {
    let Some(run) = desk.query("run").or_else(|| form.has("run").then(|| form.text("run"))) else { return Ok(None) };
    let (id, turn) = (run.parse().ok().ok_or_else(HttpError::not_found)?, desk.parsed("turn"));
    Ok(Some(actions::playback::load(&desk.gateway, &desk.actor, responder, id, turn).await?))
}

/// A turn's events so far, for the player.
pub(super) async fn events(desk: Desk) -> Page {
    let responder = desk.part("team").map_or_else(|| Responder::Agent(desk.key("agent")), |key| Responder::Team(key.to_owned()));
    if matches!(responder, Responder::Team(_)) {
        actions::team::check_gates(&desk.setup().gates)?;
    }
    let playback = asked_for(&desk, &responder, &Form::default()).await?.ok_or_else(HttpError::not_found)?;
    let events = timeline::of(desk.setup(), &playback).pop().unwrap_or_default();
    Ok(HttpResponse::Ok().content_type("text/html; charset=utf-8").body(html! { @for event in events { (event) } }.into_string()))
}

fn base_url(desk: &Desk, responder: &Responder) -> String {
    desk.url(responder.to_string().replace(':', "s/"))
}

fn page_url(desk: &Desk, responder: &Responder) -> String {
    base_url(desk, responder) + if matches!(responder, Responder::Agent(_)) { "/chat" } else { "" }
}

/// With `form`, it can run a test.
pub fn pane(desk: &Desk, responder: &Responder, playback: Option<&Playback>, form: Option<&Form>) -> Html {
    let (base, is_team) = (base_url(desk, responder), matches!(responder, Responder::Team(_)));
    let plan = playback.map(|playback| &playback.plan).or_else(|| desk.workspace.newest_plan(responder).map(|(_, plan)| plan));
    let mut earlier = playback.map(|playback| timeline::of(desk.setup(), playback)).unwrap_or_default();
    let (last, turn) = (earlier.pop().unwrap_or_default(), playback.and_then(|it| it.scenes.last()).map(|it| &it.receipt.turn));
    let running = playback.zip(turn).filter(|(_, turn)| turn.outcome.is_none());
    let source = running.map(|(playback, turn)| format!("{base}/events?run={}&turn={}", playback.conversation.id, turn.number));
    let elapsed = running.map(|(_, turn)| desk.gateway.clock.now().since(turn.started_at).as_millis());
    let continued =
        playback.map(|it| &it.conversation).filter(|it| it.is_test && turn.is_some_and(|turn| turn.number == it.turn));
    let is_draft = turn.map_or_else(|| plan != desk.workspace.plans.get(responder).map(|(_, live)| live), |turn| turn.of_draft);
    let is_live = desk.query("live").is_some();
    html! {
        section.card.watch aria-labelledby="watch" {
            div.spread {
                div.actions {
                    h2 #watch { @if is_team { "Test & watch" } @else { "Chat" } }
                    @if is_draft { (badge("waiting", "Draft")) }
                    @if playback.is_some() && !is_live && running.is_none() { (badge("plain", "Playback: no model is called")) }
                }
                @if let Some(playback) = playback.filter(|_| form.is_some()) {
                    div.actions {
                        @if is_team { a href={ (base) "/case?conversation=" (playback.conversation.id) } { "Save as a case" } }
                        a href={ (page_url(desk, responder)) "#stage" } { "New test" }
                    }
                }
            }
            (meters(plan.map(|plan| plan.limits).unwrap_or_default(), last.last(), is_team))
            @if playback.is_some() { (log(&earlier, &last, source, elapsed)) }
            @if let Some(form) = form {
                form.composer method="post" action={ (base) "/tests#stage" } {
                    @if let Some(conversation) = continued { input type="hidden" name="run" value=(conversation.id); }
                    (form.alert())
                    div.entry {
                        textarea name="text" rows="1" required dir="auto" data-enter-sends data-resume[is_live]
                            aria-label=(if continued.is_some() { "Follow-up" } else { "A customer's message" })
                            placeholder=(if continued.is_some() { "Follow up…" } else { "Write as a customer would…" }) { (form.get("text")) }
                        button.primary { (icon("play")) @if is_team { "Run test" } @else { "Send" } }
                    }
                    @if playback.is_none() { (suggestions(desk, responder)) }
                    p.caption { "Tests reach no customer. They spend tokens, and are limited to " (desk.gateway.limits.tests_per_minute) " a minute." }
                }
            }
        }
    }
}

/// All of its turns, with no player.
pub fn steps(desk: &Desk, playback: &Playback) -> Html {
    html! { div.log role="log" aria-label="What happened" { @for events in timeline::of(desk.setup(), playback) { ol { @for event in events { (event) } } } } }
}

fn log(earlier: &[Vec<Event>], last: &[Event], source: Option<String>, elapsed: Option<u128>) -> Html {
    html! {
        div.log role="log" aria-label="What happened" tabindex="0" {
            @for events in earlier { ol { @for event in events { (event) } } }
            ol #scene data-source=[source] data-elapsed=[elapsed] { @for event in last { (event) } }
        }
    }
}

/// The first question that each specialist's articles answer.
fn suggestions(desk: &Desk, responder: &Responder) -> Html {
    let members = desk
        .workspace
        .plans
        .get(responder)
        .into_iter()
        .flat_map(|(_, plan)| plan.specialists.iter().map(|specialist| &specialist.member).chain([&plan.coordinator]));
    let questions = members.filter_map(|member| {
        let lines = desk
            .setup()
            .agents
            .get(&member.agent)?
            .knowledge
            .iter()
            .filter_map(|it| it.text.as_ref())
            .flat_map(|text| text.lines());
        lines
            .filter_map(|line| line.strip_prefix('#'))
            .map(|line| line.trim_start_matches('#').trim())
            .find(|line| line.ends_with('?'))
    });
    html! { div.actions.suggestions { @for question in questions.take(3) { button type="button" data-suggest { (question) } } } }
}

pub fn recent(desk: &Desk, page: &str, runs: &[(Run, Option<String>)], shown: Option<&Playback>) -> Html {
    let shown = shown.and_then(|playback| Some((playback.conversation.id, playback.scenes.last()?.receipt.turn.number)));
    html! {
        section.card.stack.recent {
            h2 { "Recent activity" }
            @if runs.is_empty() { p.muted { "Tests and customers' turns appear here. Choose one to play it back, with no model call." } }
            @for (run, asked) in runs {
                a href={ (page) "?run=" (run.conversation) "&turn=" (run.turn) "#stage" } aria-current=[(shown == Some((run.conversation, run.turn))).then_some("true")] {
                    span.asked dir="auto" { (asked.as_deref().filter(|text| !text.is_empty()).unwrap_or("A turn")) }
                    span.caption {
                        @if run.is_test { "Test" } @else { "Customer" }
                        @if let Some(ended) = run.outcome { " · " (outcome(ended)) }
                        @if let Some(ms) = run.duration_ms { " · " (duration(ms)) }
                        " · " (ago(run.started_at, desk.gateway.clock.now()))
                    }
                }
            }
        }
    }
}
