//! Charts as SVG, which needs no script and no inline style.

use maud::{Html, html};

use crate::domain::calendar::date_of;
use crate::domain::money::Money;
use crate::domain::text::{duration, grouped};
use crate::domain::usage::{Grouping, Report, Totals};

pub struct Metric {
    pub key: &'static str,
    pub label: &'static str,
    value: fn(&Totals) -> i64,
}

pub static METRICS: [Metric; 8] = [
    Metric { key: "turns", label: "Turns", value: |it| it.turns },
    Metric { key: "consultations", label: "Consultations", value: |it| it.consultations },
    Metric { key: "hand-offs", label: "Hand-offs", value: |it| it.hand_offs },
    Metric { key: "fallbacks", label: "Fallbacks", value: |it| it.fallbacks },
    Metric { key: "limits", label: "Limits met", value: |it| it.limits_met },
    Metric { key: "time", label: "Reply time", value: |it| it.average_duration_ms },
    Metric { key: "tokens", label: "Tokens", value: |it| it.tokens },
    Metric { key: "cost", label: "Cost", value: |it| it.cost.0 },
];

impl Metric {
    pub fn words(&self, totals: &Totals, currency: &str) -> String {
        let value = (self.value)(totals);
        match self.key {
            "time" => duration(value),
            "cost" => format!("{} {currency}", Money(value).rounded()),
            _ => grouped(value),
        }
    }

    /// A specialist has no turns, and hands nothing off.
    pub fn for_specialists(&self) -> &Self {
        let [_, consultations, ..] = &METRICS;
        if matches!(self.key, "turns" | "hand-offs" | "fallbacks") { consultations } else { self }
    }

    /// In percent. Whatever is not nothing stays visible.
    fn share(&self, totals: &Totals, most: &Totals) -> i128 {
        let [value, most] = [totals, most].map(|it| i128::from((self.value)(it)));
        (value * 100 / most.max(1)).max(value.min(1))
    }
}

pub fn days(report: &Report, metric: &Metric, currency: &str) -> Html {
    let by_day = report.by(Grouping::Day);
    let most = by_day.values().copied().max_by_key(metric.value).unwrap_or_default();
    html! {
        span.caption { "Most in a day: " (metric.words(&most, currency)) }
        ol.columns {
            @for date in report.month.days().map(date_of) {
                @let totals = by_day.get(&date.to_string()).copied().unwrap_or_default();
                @let (share, words) = (metric.share(&totals, &most), format!("{}: {}", date.strftime("%-d %B"), metric.words(&totals, currency)));
                li title=(words) {
                    svg role="img" aria-label=(words) { rect y={ (100 - share) "%" } width="100%" height={ (share) "%" } rx="2" {} }
                    span aria-hidden="true" { (date.day()) }
                }
            }
        }
    }
}

pub fn bars(mut rows: Vec<(String, Totals)>, metric: &Metric, currency: &str) -> Html {
    rows.sort_by_key(|(_, totals)| -(metric.value)(totals));
    let most = rows.first().map(|(_, totals)| *totals).unwrap_or_default();
    html! {
        @if rows.is_empty() { p.muted { "None in this month." } }
        @for (name, totals) in &rows {
            div.bar {
                div.spread { span { (name) } strong { (metric.words(totals, currency)) } }
                svg aria-hidden="true" { rect width={ (metric.share(totals, &most)) "%" } height="100%" rx="3" {} }
            }
        }
    }
}
