//! Logs on standard error, and traces to wherever OpenTelemetry's own variables say.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, bail};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer, fmt};

/// Sends the last traces when it is dropped.
pub(super) struct Telemetry(Option<SdkTracerProvider>);

/// A gateway logs JSON, unless a person is watching.
pub(super) fn start(is_gateway: bool) -> anyhow::Result<Telemetry> {
    let is_json = match variable("SOTTO_LOG_FORMAT").as_deref() {
        None => is_gateway && !stderr().is_terminal(),
        Some("json") => true,
        Some("text") => false,
        Some(_) => bail!("SOTTO_LOG_FORMAT must be `json` or `text`"),
    };
    let log = fmt::layer().with_writer(stderr).with_ansi(stderr().is_terminal());
    let log = if is_json { log.json().flatten_event(true).with_current_span(false).boxed() } else { log.boxed() };
    let usual = if is_gateway { "warn,sotto=info" } else { "warn,sotto::cli=info" };
    let filter = EnvFilter::try_from_env("SOTTO_LOG").unwrap_or_else(|_| EnvFilter::new(usual));
    // The exporter's client can't be made on an async thread.
    let provider = if is_gateway { tokio::task::block_in_place(exporter)? } else { None };
    let traces = provider
        .as_ref()
        .map(|it| tracing_opentelemetry::layer().with_tracer(it.tracer("sotto")).with_filter(EnvFilter::new("sotto=debug")));
    tracing_subscriber::registry().with(log.with_filter(filter)).with(traces).init();
    Ok(Telemetry(provider))
}

fn exporter() -> anyhow::Result<Option<SdkTracerProvider>> {
    let is = |name, value: &str| variable(name).is_some_and(|given| given.eq_ignore_ascii_case(value));
    let has_address =
        variable("OTEL_EXPORTER_OTLP_ENDPOINT").or_else(|| variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")).is_some();
    if !(has_address || is("OTEL_TRACES_EXPORTER", "otlp"))
        || is("OTEL_SDK_DISABLED", "true")
        || is("OTEL_TRACES_EXPORTER", "none")
    {
        return Ok(None);
    }
    let exporter = opentelemetry_otlp::SpanExporter::builder().build().context("traces go out as `http/protobuf` only")?;
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|all| all.contains("service.name="));
    let resource = if is_named { Resource::builder() } else { Resource::builder().with_service_name("sotto") };
    Ok(Some(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource.build()).build()))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        drop(self.0.take().map(|provider| provider.shutdown()));
    }
}
