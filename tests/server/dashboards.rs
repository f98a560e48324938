use std::process::Command;

use crate::support::home::Output;
use crate::support::http::{CLIENT, send};
use crate::support::prelude::*;

#[tokio::test]
async fn the_dashboard_and_the_alerts_name_only_what_is_exported() {
    let app = TestApp::start_with(&team(&[], ""), &["--metrics-token=scrape"]).await;
    let exported = send(CLIENT.get(format!("{}/metrics", app.url)).bearer_auth("scrape")).await.text;
    let dashboard: Value = serde_json::from_str(include_str!("../../dashboards/grafana.json")).unwrap();
    let queries = dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| column(&panel["targets"], "expr")).collect();
    for file in [queries, include_str!("../../dashboards/alerts.yml").to_owned()] {
        let uses: Vec<_> = file.split("sotto_").skip(1).map(|rest| rest.split(['[', ')']).next().unwrap()).collect();
        assert!(uses.len() > 5);
        for used in uses {
            let name = format!("sotto_{}", used.split('{').next().unwrap());
            let series: Vec<_> = exported.lines().filter(|line| line.split(['{', ' ']).next() == Some(&name)).collect();
            let values = used.split('"').skip(1).step_by(2).flat_map(|values| values.split('|'));
            let is_exported = |value| series.iter().any(|line| line.contains(&format!("\"{value}\"")));
            assert!(!series.is_empty() && values.into_iter().all(is_exported), "sotto_{used} is not exported");
        }
    }
}

#[test]
#[ignore = "needs promtool"]
fn promtool_accepts_the_alert_rules() {
    let rules = concat!(env!("CARGO_MANIFEST_DIR"), "/dashboards/alerts.yml");
    assert!(Output::of(Command::new("promtool").args(["check", "rules", rules])).ok().contains("SUCCESS"));
}
