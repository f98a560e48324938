//! What `/metrics` shows. No label names a workspace or a contact.

use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGauge, Opts, Registry, Result, TextEncoder};
use strum::VariantArray;

use crate::domain::receipt::{Ending, Limit, Outcome, Step};

const TURN_SECONDS: [f64; 11] = [0.01, 0.1, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 90.0];

pub struct Metrics {
    registry: Registry,
    pub(super) messages: IntCounterVec,
    pub(super) sends: IntCounterVec,
    turns: IntCounterVec,
    limits: IntCounterVec,
    turn_seconds: Histogram,
    model_calls: IntCounterVec,
    consultations: IntCounter,
    tokens: IntCounter,
    turns_running: IntGauge,
    sends_running: IntGauge,
    channels_unhealthy: IntGauge,
}

impl Metrics {
    pub(super) fn new() -> Result<Self> {
        fn add<C: Collector + Clone + 'static>(registry: &Registry, collector: Result<C>) -> Result<C> {
            let collector = collector?;
            registry.register(Box::new(collector.clone())).map(|()| collector)
        }
        let registry = Registry::new_custom(Some("sotto".to_owned()), None)?;
        let by = |name, help, labels: &[&str]| add(&registry, IntCounterVec::new(Opts::new(name, help), labels));
        let seconds =
            HistogramOpts::new("turn_seconds", "Time from a turn's admission to its reply").buckets(TURN_SECONDS.into());
        let metrics = Self {
            messages: by("messages_total", "Customers' messages stored", &["kind"])?,
            sends: by("sends_total", "Attempts to send one part of a reply", &["kind", "result"])?,
            turns: by("turns_total", "Turns that ended in a reply", &["outcome"])?,
            limits: by("limits_met_total", "Turns that ran into a limit", &["limit"])?,
            model_calls: by("model_calls_total", "Requests to models", &["result"])?,
            turn_seconds: add(&registry, Histogram::with_opts(seconds))?,
            consultations: add(&registry, IntCounter::new("consultations_total", "Consultations granted"))?,
            tokens: add(&registry, IntCounter::new("tokens_total", "Tokens charged to turns"))?,
            turns_running: add(&registry, IntGauge::new("turns_running", "Turns under way on this node"))?,
            sends_running: add(
                &registry,
                IntGauge::new("sends_running", "Sends under way on this node, or waiting for their pace"),
            )?,
            channels_unhealthy: add(&registry, IntGauge::new("channels_unhealthy", "Channels that can't send or receive"))?,
            registry,
        };
        metrics.start_at_zero();
        Ok(metrics)
    }

    /// Prometheus sees no rise in a series that begins at 1.
    fn start_at_zero(&self) {
        let show = |counter: &IntCounterVec, labels: &[&str]| counter.with_label_values(labels).reset();
        Outcome::VARIANTS.iter().for_each(|outcome| show(&self.turns, &[outcome.into()]));
        Limit::VARIANTS.iter().for_each(|limit| show(&self.limits, &[limit.into()]));
        ["ok", "failed"].into_iter().for_each(|result| show(&self.model_calls, &[result]));
        for kind in channels::KINDS {
            show(&self.messages, &[kind.name]);
            ["sent", "refused", "outcome_unknown"].into_iter().for_each(|result| show(&self.sends, &[kind.name, result]));
        }
    }

    pub(super) fn count_step(&self, step: &Step) {
        if step.tool_use().is_none() {
            self.model_calls.with_label_values(&[if step.error.is_some() { "failed" } else { "ok" }]).inc();
        }
        self.consultations.inc_by(step.granted().try_into().unwrap_or_default());
        self.tokens.inc_by(step.tokens.try_into().unwrap_or_default());
    }

    pub(super) fn count_turn(&self, ending: &Ending, duration: Duration) {
        self.turns.with_label_values(&[<&str>::from(ending.outcome)]).inc();
        self.turn_seconds.observe(duration.as_secs_f64());
        if let Some(limit) = ending.limit {
            self.limits.with_label_values(&[<&str>::from(limit)]).inc();
        }
    }

    pub(super) fn text(&self, turns: usize, sends: usize, troubled: Option<usize>) -> Result<String> {
        if let Some(troubled) = troubled {
            self.channels_unhealthy.set(troubled.try_into().unwrap_or_default());
        }
        self.turns_running.set(turns.try_into().unwrap_or_default());
        self.sends_running.set(sends.try_into().unwrap_or_default());
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}
