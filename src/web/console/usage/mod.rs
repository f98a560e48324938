//! What a month has used and cost.

pub mod budget;
mod charts;

use maud::{Html, html};

use self::charts::{METRICS, Metric};
use super::Page;
use super::parts::{alert, empty, heading, icon};
use super::visit::Desk;
use crate::actions;
use crate::domain::budget::WARNING_PERCENT;
use crate::domain::calendar::Month;
use crate::domain::money::Money;
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::domain::text::{duration, grouped};
use crate::domain::usage::{Grouping, Report, Totals};
use crate::web::api::csv_file;
use crate::web::error::{HttpError, HttpResult};

fn month(desk: &Desk) -> HttpResult<Option<Month>> {
    desk.query("month").map(|month| month.parse().map_err(HttpError::bad_request)).transpose()
}

pub(super) async fn export(desk: Desk) -> Page {
    Ok(csv_file(actions::usage::csv(&desk.gateway, &desk.actor, month(&desk)?).await?))
}

pub(super) async fn show(desk: Desk) -> Page {
    let report = actions::usage::report(&desk.gateway, &desk.actor, month(&desk)?).await?;
    let (month, [usual, ..]) = (report.month, &METRICS);
    let metric = METRICS.iter().find(|metric| desk.query("metric").as_deref() == Some(metric.key)).unwrap_or(usual);
    let (is_now, is_owner) = (month >= Month::of(desk.gateway.clock.now()), desk.actor.is(Role::Owner));
    let actions = html! {
        a.button.quiet href={ "?month=" (month.plus(-1)) } aria-label="The month before" { (icon("back")) }
        strong { (month.name()) }
        @if !is_now { a.button.quiet href={ "?month=" (month.plus(1)) } aria-label="The month after" { (icon("forward")) } }
        a.button href=(desk.url(format!("usage.csv?month={month}"))) { "Export CSV" }
        @if is_owner { a.button href=(desk.url("budget")) { "Prices and cap" } }
    };
    let content = html! {
        (heading("Usage", "Tests are included. Days are in UTC.", actions))
        @if is_now { (cap_warning(&desk, &report)) }
        div.split.even {
            @if desk.setup().gates.early_access { (team_activity(&report.of_teams())) }
            (cap(&desk, &report.total()))
        }
        @if report.lines.is_empty() {
            (empty("usage", "Nothing was used in this month", "Run a test, or connect a channel.", html! { a.button href=(desk.url("")) { "Go to the overview" } }))
        } @else {
            (figures(&desk, "All activity", &report))
            (conversations(&report.total()))
            (breakdowns(&desk, &report, metric))
            (releases(&desk, &report))
        }
    };
    desk.page("Usage", content)
}

pub fn cap_warning(desk: &Desk, report: &Report) -> Html {
    let total = report.total();
    match desk.setup().budget.percent_used(total.tokens, total.cost) {
        100.. => alert("failed", "The monthly cap is met. Customers get the fallback reply, and wait for a person."),
        percent @ WARNING_PERCENT.. => alert("waiting", format!("{percent}% of the monthly cap is used.")),
        _ => html! {},
    }
}

fn figure(label: &str, value: String) -> Html {
    html! { div { dt { (label) } dd { (value) } } }
}

pub fn figures(desk: &Desk, title: &str, report: &Report) -> Html {
    let (currency, totals) = (&desk.setup().budget.currency, &report.total());
    html! {
        section.card.stack {
            h2 { (title) }
            dl.figures {
                @for metric in &METRICS { (figure(metric.label, metric.words(totals, currency))) }
                @if totals.cached_tokens > 0 { (figure("Cached tokens", grouped(totals.cached_tokens))) }
                @if totals.cache_savings.0 > 0 { (figure("Saved by caching", format!("{} {currency}", totals.cache_savings.rounded()))) }
                @if totals.whatsapp_messages > 0 { (figure("WhatsApp messages", grouped(totals.whatsapp_messages))) }
            }
            @if !report.unpriced.is_empty() {
                (alert("waiting", html! {
                    "The cost leaves out " (Vec::from_iter(report.unpriced.iter().cloned()).join(", ")) ", which has no price. "
                    @if desk.actor.is(Role::Owner) { a href=(desk.url("budget")) { "Enter prices" } } @else { "An owner can enter it." }
                }))
            }
        }
    }
}

fn team_activity(totals: &Totals) -> Html {
    html! {
        section.card.stack #team-activity {
            h2 { "Team activity" }
            dl.figures {
                (figure("Consultations", grouped(totals.consultations)))
                (figure("Tokens", grouped(totals.tokens)))
                (figure("Average duration", duration(totals.average_duration_ms)))
            }
        }
    }
}

fn share(part: i64, whole: i64) -> String {
    (part * 100 + whole / 2).checked_div(whole).map_or("–".to_owned(), |percent| format!("{percent}%"))
}

/// For each turn, so that a release of one day compares with one of a month.
fn releases(desk: &Desk, report: &Report) -> Html {
    let all = report.by_release();
    html! {
        @if !all.is_empty() {
            section.card.stack #releases {
                h2 { "Customers' turns by release" }
                table.compared {
                    tr { td {} th { "Turns" } th { "Hand-offs" } th { "Fallbacks" } th { "Reply time" } th { "Tokens a turn" } th { "Cost a turn" } }
                    @for ((team, number), it) in all.iter().rev().filter(|(_, it)| it.turns > 0) {
                        tr {
                            th { (desk.setup().team_name(team)) " v" (number) }
                            td { (grouped(it.turns)) } td { (share(it.hand_offs, it.turns)) } td { (share(it.fallbacks, it.turns)) }
                            td { (duration(it.average_duration_ms)) } td { (grouped(it.tokens / it.turns)) } td { (Money(it.cost.0 / it.turns).rounded()) }
                        }
                    }
                }
            }
        }
    }
}

fn conversations(totals: &Totals) -> Html {
    html! {
        section.card.stack #conversations {
            h2 { "Conversations that ended" }
            dl.figures {
                (figure("Resolved", grouped(totals.resolved)))
                (figure("Without a person", share(totals.resolved_alone, totals.resolved)))
                (figure("Time to first reply", duration(totals.average_first_reply_ms)))
                (figure("Ratings", grouped(totals.ratings)))
                (figure("Rated good", share(totals.good_ratings, totals.ratings)))
            }
        }
    }
}

fn cap(desk: &Desk, used: &Totals) -> Html {
    let budget = &desk.setup().budget;
    let meter = |label: &str, (used, cap): (i64, i64), words: String| {
        html! { label.meter { span.spread { span.muted { (label) } (words) } progress value=(used) max=(cap) {} } }
    };
    html! {
        section.card.stack {
            h2 { "Monthly cap" }
            @if let Some(cap) = budget.cap_tokens { (meter("Tokens", (used.tokens, cap), format!("{} of {}", grouped(used.tokens), grouped(cap)))) }
            @if let Some(cap) = budget.cap_money { (meter(&budget.currency, (used.cost.0, cap.0), format!("{} of {}", used.cost.rounded(), cap.rounded()))) }
            @if !budget.has_cap() { p.muted { "There is none. An owner can set one in tokens or in money, and is told at " (WARNING_PERCENT) "%." } }
        }
    }
}

fn breakdowns(desk: &Desk, report: &Report, metric: &Metric) -> Html {
    let (setup, currency) = (desk.setup(), &desk.setup().budget.currency);
    let name = |grouping, key: &str| match (grouping, key.parse()) {
        (Grouping::Team, Ok(Responder::Team(team))) => setup.team_name(&team).to_owned(),
        (Grouping::Team, Ok(Responder::Agent(agent))) => format!("{}, alone", setup.agent_name(&agent)),
        (Grouping::Specialist, _) => setup.agent_name(key).to_owned(),
        _ if key.is_empty() => "Tests".to_owned(),
        _ => key.to_owned(),
    };
    html! {
        nav.tabs #charts aria-label="What the charts show" {
            @for each in &METRICS {
                a href={ "?month=" (report.month) "&metric=" (each.key) "#charts" } aria-current=[(each.key == metric.key).then_some("true")] { (each.label) }
            }
        }
        section.card.stack { h2 { (metric.label) " by day" } (charts::days(report, metric, currency)) }
        div.grid {
            @for grouping in [Grouping::Team, Grouping::Specialist, Grouping::Channel] {
                @let metric = if grouping == Grouping::Specialist { metric.for_specialists() } else { metric };
                @let rows = report.by(grouping).into_iter().map(|(key, totals)| (name(grouping, &key), totals)).collect();
                section.card.stack { h2 { (metric.label) " by " (grouping) } (charts::bars(rows, metric, currency)) }
            }
        }
    }
}
