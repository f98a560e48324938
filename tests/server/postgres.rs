//! Runs every other test here again, on a PostgreSQL server of its own.

use std::process::Command;

use crate::support::cluster::Cluster;
use crate::support::home::POSTGRES;

#[test]
#[ignore = "needs PostgreSQL's server programs, found by pg_config"]
fn the_whole_suite_passes_on_postgresql() {
    let (cluster, mut suite) = (Cluster::quick(), Command::new(std::env::current_exe().unwrap()));
    assert!(suite.arg("--test-threads=4").env(POSTGRES, &cluster.url).status().unwrap().success());
}
