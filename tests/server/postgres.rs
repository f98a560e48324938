//! Runs every other test here again, on a PostgreSQL server of its own.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::support::free_port;
use crate::support::home::{Output, POSTGRES, is_root};

struct Cluster(TempDir);

impl Cluster {
    /// PostgreSQL refuses to run as root.
    fn run(&self, program: &str, arguments: &[&str]) {
        let program = PathBuf::from(Output::of(Command::new("pg_config").arg("--bindir")).ok().trim()).join(program);
        let is_root = is_root();
        let mut command = Command::new(if is_root { "runuser" } else { "env" });
        if is_root {
            Output::of(Command::new("chown").arg("postgres").arg(self.0.path())).ok();
            command.args(["-u", "postgres", "--"]);
        }
        Output::of(command.arg(program).args(["-D", "data"]).args(arguments).current_dir(self.0.path())).ok();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("pg_ctl", &["stop", "-m", "immediate"]);
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs, found by pg_config"]
fn the_whole_suite_passes_on_postgresql() {
    let (cluster, port) = (Cluster(TempDir::new().unwrap()), free_port());
    cluster.run("initdb", &["-U", "sotto", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]);
    let options = format!("-p {port} -h 127.0.0.1 -c unix_socket_directories= -c max_connections=400 -c fsync=off");
    cluster.run("pg_ctl", &["start", "-w", "-l", "log", "-o", &options]);
    let mut suite = Command::new(std::env::current_exe().unwrap());
    assert!(
        suite.arg("--test-threads=4").env(POSTGRES, format!("postgres://sotto@127.0.0.1:{port}")).status().unwrap().success()
    );
}
