//! Logs and traces.

use crate::support::fake::Fake;
use crate::support::home::Process;
use crate::support::prelude::*;

#[tokio::test]
async fn each_turn_has_one_trace_in_json_logs_and_at_the_collector_without_its_words() {
    let (mut app, collector) = (TestApp::usual().await, Fake::start(|call| call.path.clone(), |_| Answer::new(200, "")));
    app.stop().await;
    let (log, mut command) = (app.home.path("log"), app.home.command(&["--allow-networks=127.0.0.1"]));
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url).env("OTEL_EXPORTER_OTLP_HEADERS", "x-team=support");
    let mut process = Process::start(command.stderr(std::fs::File::create(&log).unwrap()), false);
    app.turn_to(&process.url);
    app.model.script("front", [consult(&["billing"])]);
    for _ in 0..2 {
        let visitor = app.visitor().await;
        visitor.says("Confidential").await;
        visitor.answered(1).await;
    }
    process.signal("TERM");
    assert!(process.child.wait().unwrap().success());

    let log = std::fs::read_to_string(log).unwrap();
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let ids = Vec::from_iter(
        lines.filter(|line| line["message"] == "a turn ended").map(|mut line| line["spans"][0]["trace_id"].take()),
    );
    assert!(ids.len() == 2 && ids[0] != ids[1], "{log}");
    let calls = collector.calls("/v1/traces");
    let exported = Vec::from_iter(calls.iter().flat_map(|call| call.bytes.clone()));
    let count = |bytes: &[u8]| exported.windows(bytes.len()).filter(|window| *window == bytes).count();
    // The turn and its calls to models.
    assert_eq!(Vec::from_iter(ids.iter().map(|id| count(&hex::decode(id.as_str().unwrap()).unwrap()))), [4, 2]);
    assert!(calls[0].headers["x-team"] == "support" && count(b"main/billing") == 1);
    assert!(count(b"Confidential") == 0 && !log.contains("Confidential"));
}
